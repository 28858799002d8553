//! Stores and originals. `FileStore` and `RedisStore` are built on the former.

use std::path::PathBuf;

use economizer::{Config, Learned};
use economizer_store::Error;
use pyo3::prelude::*;

use crate::controller::Controller;
use crate::errors::raise;
use crate::input::{In, Text};
use crate::output::Out;
use crate::shared::{Shared, caught};
use crate::trace::Trace;

pub fn failure(error: Error) -> PyErr {
    match &error {
        Error::State { cause, .. } | Error::Options(cause) => {
            raise(error.code(), &error.to_string(), cause)
        }
        _ => raise(error.code(), &error.to_string(), &()),
    }
}

/// A store's place, scope and settings.
#[pyclass(frozen, name = "_Store", module = "economizer")]
pub struct Store(pub economizer_store::Store);

#[pymethods]
impl Store {
    #[new]
    #[pyo3(signature = (root, agent, config, *, path = None, url = None, scope = None))]
    fn new(
        root: PathBuf,
        agent: &str,
        config: In<Config>,
        path: Option<PathBuf>,
        url: Option<&str>,
        scope: Option<Text>,
    ) -> PyResult<Self> {
        let store = match path {
            Some(path) => economizer_store::Store::at(path),
            None => economizer_store::Store::open(url, root, agent).map_err(failure)?,
        };
        Ok(Self(store.configured(config.0).scoped(scope.as_deref())))
    }

    #[staticmethod]
    fn in_memory() -> Self {
        Self(economizer_store::Store::in_memory())
    }

    /// The state's file, or its server.
    #[getter]
    fn place(&self) -> String {
        self.0.to_string()
    }

    fn load(&self, py: Python) -> PyResult<Controller> {
        let loaded = py.detach(|| caught(|| self.0.controller()))?.map_err(failure)?;
        Ok(Controller(Shared::new(loaded)))
    }

    fn learn(&self, py: Python, trace: &Trace) -> PyResult<Out<Learned>> {
        py.detach(|| caught(|| self.0.learn(&trace.0)))?.map(Out).map_err(failure)
    }

    /// Calls `change` with the newest state. If it raises, nothing is changed.
    #[pyo3(signature = (change: "object") -> "object")]
    fn update(&self, py: Python, change: Py<PyAny>) -> PyResult<Py<PyAny>> {
        let apply = |state: &mut economizer::Controller| {
            Python::attach(|py| {
                let lent = Py::new(py, Controller(Shared::new(state.clone())))?;
                let result = change.call1(py, (&lent,))?;
                *state = lent.get().0.with(py, |changed| changed.clone())?;
                Ok(result)
            })
        };
        py.detach(|| caught(|| self.0.update(apply)))?.map_err(failure)?
    }
}

/// Outputs kept for recall: in memory, up to 64 MiB, or as private files in `folder`, for a week.
#[pyclass(frozen, module = "economizer")]
pub struct Originals(Shared<economizer_store::Originals>);

#[pymethods]
impl Originals {
    #[new]
    #[pyo3(signature = (folder = None))]
    fn new(folder: Option<PathBuf>) -> Self {
        use economizer_store::Originals;
        let originals = folder.map_or_else(Originals::in_memory, Originals::in_folder);
        originals.expire();
        Self(Shared::new(originals))
    }

    /// Keeps a tool's output under the id in `Step.original`.
    fn keep(&self, py: Python, id: &str, text: Text) -> PyResult<()> {
        self.0.detached(py, |originals| originals.keep(id, &text))?.map_err(failure)
    }

    /// The text kept under `id`, or None if there is none any more.
    fn recall(&self, py: Python, id: &str) -> PyResult<Option<String>> {
        self.0.detached(py, |originals| originals.recall(id))?.map_err(failure)
    }
}
