//! A conversation that is driven by whole histories, as a Python class.

use economizer::{
    Answered, Edits, HostRequest, Ledger, Message, Outcome, Prices, Request, Route, Turn,
};
use pyo3::prelude::*;

use crate::errors::refusal;
use crate::input::{Billed, In, Json, Text, given};
use crate::output::Out;
use crate::run::Run;
use crate::shared::{Reduced, Shared, caught, reduce};
use crate::trace::Trace;

/// One conversation, from `Controller.conversation`. It holds no text of the history.
///
/// Give `request` each whole history and apply the edits, then give `response` what was billed.
#[pyclass(frozen, module = "economizer")]
pub struct Conversation(pub Shared<economizer::Conversation>);

#[pymethods]
impl Conversation {
    /// The conversation of a run that has only just begun.
    #[staticmethod]
    fn of(py: Python, run: &Run) -> PyResult<Self> {
        run.0.with(py, |run| {
            Self(Shared::new(economizer::Conversation::of(economizer::Run::clone(run))))
        })
    }

    /// Reads what `save` wrote.
    #[staticmethod]
    fn load(saved: Text) -> PyResult<Self> {
        Ok(Self(Shared::new(caught(|| economizer::Conversation::load(&saved))?.map_err(refusal)?)))
    }

    /// The conversation as versioned lines of JSON. Any process can load it and carry on.
    fn save(&self, py: Python) -> PyResult<String> {
        self.0.with(py, |conversation| conversation.save())
    }

    /// What the conversation has cost so far, and what each lever saved.
    #[getter]
    fn ledger(&self, py: Python) -> PyResult<Out<Ledger>> {
        self.0.with(py, |conversation| Out(conversation.ledger()))
    }

    /// Says how to change a request before it is sent. The same history gives the same edits.
    ///
    /// `tools` holds definitions in any SDK's shape, and `forced` the names of those that the model
    /// must call. `now` is in Unix seconds. `Session.request` describes the flags.
    #[pyo3(signature = (
        history, tools = None, *, system = None, forced = None, now = None,
        provider_keeps_history = false, fixed_tools = false, lacks_cache_markers = false,
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keyword arguments")]
    fn request(
        &self,
        py: Python,
        history: Vec<In<Message>>,
        tools: Option<Vec<Json>>,
        system: Option<Text>,
        forced: Option<Vec<String>>,
        now: Option<f64>,
        provider_keeps_history: bool,
        fixed_tools: bool,
        lacks_cache_markers: bool,
    ) -> PyResult<Out<Edits>> {
        let request = HostRequest {
            system: system.as_deref().unwrap_or_default(),
            history: &history.into_iter().map(|message| message.0).collect::<Vec<_>>(),
            tools: &tools.into_iter().flatten().map(|tool| tool.0).collect::<Vec<_>>(),
            forced: &forced.unwrap_or_default(),
            now,
            provider_keeps_history,
            fixed_tools,
            lacks_cache_markers,
            ..HostRequest::default()
        };
        let edits = self.0.detached(py, |conversation| conversation.request(&request).cloned())?;
        edits.map(Out).map_err(refusal)
    }

    /// Reports the response to the last request. `usage` is as the provider's SDK gave it.
    #[pyo3(signature = (usage = None, *, at = None, id = None, prices = None))]
    fn response(
        &self,
        py: Python,
        usage: Option<Billed>,
        at: Option<f64>,
        id: Option<String>,
        prices: Option<In<Prices>>,
    ) -> PyResult<()> {
        let usage = usage.map(|usage| usage.0).unwrap_or_default();
        let turn = Turn { usage, at, id, prices: prices.map(|prices| prices.0) };
        self.0.with(py, |conversation| conversation.response(turn))
    }

    /// Says what to run for a call of the model's. For a route that is neither direct nor a
    /// dispatch, run nothing and give any result: the next request replaces it.
    fn route(&self, py: Python, tool: Text, input: Json) -> PyResult<Out<Route>> {
        self.0.with(py, |conversation| Out(conversation.route(&tool, &input.0)))
    }

    /// The open questions for a model. Answer them after a request, then repeat that request.
    fn requests(&self, py: Python) -> PyResult<Vec<Out<Request>>> {
        self.0.with(py, |conversation| conversation.requests().into_iter().map(Out).collect())
    }

    /// Takes a model's reply to a request, and charges its `usage`.
    #[pyo3(signature = (id, text, usage = None))]
    fn answer(
        &self,
        py: Python,
        id: &str,
        text: Text,
        usage: Option<Billed>,
    ) -> PyResult<Out<Answered>> {
        let usage = usage.map(|usage| usage.0);
        self.0.with(py, |conversation| Out(conversation.answer(id, &text, usage)))
    }

    /// The record to learn from. The outcome is "unknown" unless given. It can go on afterwards.
    #[pyo3(signature = (outcome = None))]
    fn finish(&self, py: Python, outcome: Option<In<Outcome>>) -> PyResult<Trace> {
        let trace = self.0.with(py, |conversation| conversation.finish(given(outcome)))?;
        trace.map(Trace).map_err(refusal)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        reduce::<Self>(py, self.save(py)?)
    }

    fn __repr__(&self, py: Python) -> PyResult<String> {
        Ok(format!("<Conversation spent={:.0}>", self.ledger(py)?.0.spent))
    }
}
