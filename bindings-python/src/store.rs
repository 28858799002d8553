//! The state file and the originals. `economizer.FileStore` is built on the former.

use std::path::PathBuf;

use economizer_store::{Error, Repository, StateFile};
use pyo3::prelude::*;

use crate::controller::Controller;
use crate::errors::raise;
use crate::input::Text;
use crate::shared::{Shared, caught};

fn failure(error: Error) -> PyErr {
    match &error {
        Error::State { cause, .. } => raise(error.code(), &error.to_string(), cause),
        _ => raise(error.code(), &error.to_string(), &()),
    }
}

#[pyfunction(name = "_root_and_label")]
pub fn root_and_label(folder: PathBuf) -> (String, String) {
    let (root, label) = Repository::root_and_label(&folder);
    (root.display().to_string(), label)
}

#[pyfunction(name = "_state_path")]
pub fn state_path(root: PathBuf, agent: &str) -> PyResult<PathBuf> {
    Ok(StateFile::for_repository(root, agent).map_err(failure)?.path().into())
}

#[pyfunction(name = "_load_state")]
pub fn load_state(py: Python, path: PathBuf) -> PyResult<Controller> {
    let loaded = py.detach(|| caught(|| StateFile::new(path).load()))?.map_err(failure)?;
    Ok(Controller(Shared::new(loaded.unwrap_or_default())))
}

/// Calls `change` with the newest state, under the file's lock. If it raises, nothing is changed.
#[pyfunction(name = "_update_state")]
#[pyo3(signature = (path, change: "object") -> "object")]
pub fn update_state(py: Python, path: PathBuf, change: Py<PyAny>) -> PyResult<Py<PyAny>> {
    let apply = |state: &mut economizer::Controller| {
        Python::attach(|py| {
            let lent = Py::new(py, Controller(Shared::new(state.clone())))?;
            let result = change.call1(py, (&lent,))?;
            *state = lent.get().0.with(py, |changed| changed.clone())?;
            Ok(result)
        })
    };
    py.detach(|| caught(|| StateFile::new(path).update(apply)))?.map_err(failure)?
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
