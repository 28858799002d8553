//! One conversation, as a Python class.

use economizer::{Answered, Call, Ledger, Outcome, Policy, Preparation, Request, Route, Step};
use economizer_prices::{Overrides, PricedRun, Reported};
use pyo3::inspect::PyStaticExpr;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::errors::refusal;
use crate::input::{Billed, In, Json, Printed, Text, given, pricing};
use crate::output::Out;
use crate::shared::{Reduced, Shared, caught, reduce};
use crate::trace::Trace;

/// From this size on, reading an output takes long enough to let other threads run meanwhile.
const LARGE_OUTPUT_BYTES: usize = 64 * 1024;

/// One conversation, from `Controller.begin`. It holds hashes and ids, never tool output.
///
/// Read `policy`. Then for each response of the model call `turn`, and for each of its calls
/// `route` and `observe`. End with `finish`.
#[pyclass(frozen, module = "economizer")]
pub struct Run(pub Shared<PricedRun>);

#[pymethods]
impl Run {
    /// Reads what `save` wrote.
    #[staticmethod]
    fn load(saved: Text) -> PyResult<Self> {
        Ok(Self(Shared::new(caught(|| PricedRun::load(&saved))?.map_err(refusal)?)))
    }

    /// The run as versioned JSON. Loading it changes no later decision.
    fn save(&self, py: Python) -> PyResult<String> {
        self.0.with(py, |run| run.save())
    }

    /// The prefix, the tools and the budget, and why. It is fixed from the first turn on.
    #[getter]
    fn policy(&self, py: Python) -> PyResult<Out<Policy>> {
        self.0.with(py, |run| Out(run.policy()))
    }

    /// What the run has cost so far, and what each lever saved.
    #[getter]
    fn ledger(&self, py: Python) -> PyResult<Out<Ledger>> {
        self.0.with(py, |run| Out(run.ledger()))
    }

    /// Reports a later message of the user's. The guard counts afresh from here.
    fn prompt(&self, py: Python, text: Text) -> PyResult<()> {
        self.0.with(py, |run| run.prompt(&text))
    }

    /// Says what to change before the next request. `now` is in Unix seconds.
    ///
    /// Only a host that rewrites history or uses the plan needs this.
    #[pyo3(signature = (now = None))]
    fn prepare(&self, py: Python, now: Option<f64>) -> PyResult<Out<Preparation>> {
        self.0.with(py, |run| Out(run.prepare(now)))
    }

    /// Reports a response of the model, before its calls are observed.
    ///
    /// `usage` is as the provider's SDK gave it, and `at` is in Unix seconds. A response reported
    /// again under the same `id` counts once. `model` and `prices` replace those given before. A
    /// model with no known price is named in a warning, once.
    #[pyo3(signature = (usage = None, *, at = None, id = None, model = None, prices = None))]
    fn turn(
        &self,
        py: Python,
        usage: Option<Json>,
        at: Option<f64>,
        id: Option<String>,
        model: Option<String>,
        prices: Option<In<Overrides>>,
    ) -> PyResult<()> {
        let usage = usage.map(|usage| usage.0).unwrap_or_default();
        let reported = Reported { usage, at, id, pricing: pricing(model, prices) };
        for gap in self.0.with(py, |run| run.respond(reported))?.map_err(refusal)? {
            py.import("warnings")?.call_method1("warn", (format!("economizer: {gap}"),))?;
        }
        Ok(())
    }

    /// Says how to get the output of a call. A host whose policy has no own tools can skip this.
    fn route(&self, py: Python, tool: Text, input: Json) -> PyResult<Out<Route>> {
        self.0.with(py, |run| Out(run.route(&tool, &input.0)))
    }

    /// Reports a finished call, and says what to send and whether to carry on.
    ///
    /// `verbatim` says that the host must send this one output as it is. `attachments` is any
    /// text that identifies the result's images and other parts that are not text. `at` is when
    /// the call finished, in Unix seconds.
    #[pyo3(signature = (
        tool, input, output, *, exit_code = None, is_error = false, verbatim = false,
        attachments = None, at = None,
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keyword arguments")]
    fn observe<'py>(
        &self,
        py: Python<'py>,
        tool: Text,
        input: Json,
        output: Printed<'_, 'py>,
        exit_code: Option<i64>,
        is_error: bool,
        verbatim: bool,
        attachments: Option<Text>,
        at: Option<f64>,
    ) -> PyResult<Observed<'py>> {
        let Printed { text: output, object } = output;
        let call = Call {
            tool: &tool,
            input: &input.0,
            output: &output,
            exit_code,
            is_error,
            verbatim,
            attachments: attachments.as_deref(),
            at,
        };
        let observe = |run: &mut PricedRun| run.observe(call);
        let step = if output.len() < LARGE_OUTPUT_BYTES {
            self.0.with(py, observe)?
        } else {
            self.0.detached(py, observe)?
        };
        let unchanged = object.filter(|_| step.cuts.is_empty()).map(Borrowed::to_owned);
        Ok(Observed { step, unchanged })
    }

    /// Reports that the host compacted the history itself.
    fn compacted(&self, py: Python) -> PyResult<()> {
        self.0.with(py, |run| run.compacted())
    }

    /// The open questions for a model: relevance, whether the run is stuck, a redirect, a summary.
    fn requests(&self, py: Python) -> PyResult<Vec<Out<Request>>> {
        self.0.with(py, |run| run.requests().into_iter().map(Out).collect())
    }

    /// Takes a model's reply to a request, and charges its `usage` to this task.
    #[pyo3(signature = (id, text, usage = None))]
    fn answer(
        &self,
        py: Python,
        id: &str,
        text: Text,
        usage: Option<Billed>,
    ) -> PyResult<Out<Answered>> {
        self.0.with(py, |run| Out(run.answer(id, &text, usage.map(|usage| usage.0))))
    }

    /// The record to learn from. The outcome is "unknown" unless given. The run can go on.
    #[pyo3(signature = (outcome = None))]
    fn finish(&self, py: Python, outcome: Option<In<Outcome>>) -> PyResult<Trace> {
        self.0.with(py, |run| Trace(run.finish(given(outcome))))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        reduce::<Self>(py, self.save(py)?)
    }

    fn __repr__(&self, py: Python) -> PyResult<String> {
        let Trace(so_far) = self.finish(py, None)?;
        Ok(format!("<Run {:?} spent={:.0}>", so_far.id(), so_far.ledger().spent))
    }
}

/// A step that hands back the caller's own `str` where nothing was cut, and so decodes no copy.
struct Observed<'py> {
    step: Step,
    unchanged: Option<Bound<'py, PyString>>,
}

impl<'py> IntoPyObject<'py> for Observed<'py> {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    const OUTPUT_TYPE: PyStaticExpr = Out::<Step>::OUTPUT_TYPE;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        let Some(output) = self.unchanged else {
            return Out(self.step).into_pyobject(py);
        };
        let step = Out(Step { output: String::new(), ..self.step }).into_pyobject(py)?;
        step.getattr(intern!(py, "__dict__"))?.set_item(intern!(py, "output"), output)?;
        Ok(step)
    }
}
