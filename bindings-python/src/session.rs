//! The store's sessions. `economizer.session` adds what only Python can do: calling the user's code.

use std::path::PathBuf;

use economizer::{
    Answered, Call, Config, Decision, Edits, Host, HostRequest, Message, Outcome, Policy, Request,
    Task,
};
use economizer_prices::Overrides;
use economizer_store::{Opening, Options, Reply, Routed, SessionRequest};
use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::Value;

use crate::errors::refusal;
use crate::input::{Billed, In, Json, Text, read};
use crate::output::{Out, to_python};
use crate::run::Run;
use crate::shared::{Shared, caught};
use crate::store::{Store, failure};
use crate::trace::Trace;

/// A call's tool and input, its reply if it has one, and whether that is an error.
type RoutedFields<'py> = (String, Bound<'py, PyAny>, Option<String>, bool);

/// The traces for the user's own store to learn, the decisions, and the first fault.
type News = (Vec<Trace>, Vec<Out<Decision>>, Option<String>);

/// The conversations of one kind of agent.
#[pyclass(frozen, name = "_Sessions", module = "economizer")]
pub struct Sessions(economizer_store::Sessions);

#[pymethods]
impl Sessions {
    #[new]
    #[pyo3(signature = (
        agent, *, host, root, store, url, own_state, config, single_user, prices, window, log, repo,
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keyword arguments")]
    fn new(
        agent: String,
        host: In<Host>,
        root: Option<PathBuf>,
        store: Option<&Store>,
        url: Option<String>,
        own_state: bool,
        config: Option<In<Config>>,
        single_user: bool,
        prices: Json,
        window: Option<u32>,
        log: Option<PathBuf>,
        repo: Option<String>,
    ) -> PyResult<Self> {
        let options = Options {
            agent,
            root,
            store: store.map(|store| store.0.clone()),
            url,
            own_state,
            config: config.map(|config| config.0),
            host: host.0,
            single_user,
            prices: read::<Option<Overrides>>("Prices", prices.0)?.unwrap_or_default().into(),
            window,
            log,
            repo,
        };
        caught(|| economizer_store::Sessions::new(options))?.map(Self).map_err(failure)
    }

    fn session(&self) -> Session {
        Session(Shared::new(Held { session: self.0.session(), next: Next::default() }))
    }

    fn event_session(&self, scope: Option<Text>) -> EventSession {
        EventSession(Shared::new(self.0.event_session(scope.as_deref())))
    }

    fn store(&self, scope: Option<Text>) -> Store {
        Store(self.0.store(scope.as_deref()))
    }

    fn take_warnings(&self) -> Vec<String> {
        self.0.take_warnings()
    }
}

/// A session that keeps the last request, so that Python converts only what is new in the next.
#[pyclass(frozen, name = "_Session", module = "economizer")]
pub struct Session(Shared<Held>);

struct Held {
    session: economizer_store::Session,
    next: Next,
}

#[derive(Default)]
struct Next {
    history: Vec<Message>,
    tools: Vec<Value>,
    /// How many leading messages are as in the last request that was edited.
    unchanged: usize,
    details: Details,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Details {
    system: String,
    forced: Vec<String>,
    model: Option<String>,
    scope: Option<String>,
    provider_keeps_history: bool,
    fixed_tools: bool,
    lacks_cache_markers: bool,
}

impl Next {
    fn request(&self) -> SessionRequest<'_> {
        let details = &self.details;
        let request = HostRequest {
            system: &details.system,
            forced: &details.forced,
            provider_keeps_history: details.provider_keeps_history,
            fixed_tools: details.fixed_tools,
            lacks_cache_markers: details.lacks_cache_markers,
            unchanged: self.unchanged,
            ..HostRequest::new(&self.history, &self.tools)
        };
        SessionRequest { request, scope: details.scope.as_deref(), model: details.model.as_deref() }
    }
}

#[pymethods]
impl Session {
    /// Sets the next request: `kept` messages of the last, then `added`. With no `tools`, they stay.
    fn set_request(
        &self,
        py: Python,
        kept: usize,
        added: Vec<In<Message>>,
        tools: Option<Vec<Json>>,
        details: Json,
    ) -> PyResult<()> {
        let details = read("request", details.0)?;
        self.0.with(py, |Held { next, .. }| {
            next.history.truncate(kept);
            next.history.extend(added.into_iter().map(|message| message.0));
            if let Some(tools) = tools {
                next.tools = tools.into_iter().map(|tool| tool.0).collect();
            }
            (next.unchanged, next.details) = (next.unchanged.min(kept), details);
        })
    }

    fn task(&self, py: Python) -> PyResult<Option<Out<Task>>> {
        self.0.detached(py, |held| held.session.task(&held.next.request()).map(Out))
    }

    /// Edits the request. Returns the first message whose form may differ from the last time, and
    /// the edits, which leave out the changes before that message unless they are to be `whole`.
    fn edit(&self, py: Python, run: Option<&Run>, whole: bool) -> PyResult<(usize, Out<Edits>)> {
        let run = run.map(|run| run.0.with(py, |run| economizer::Run::clone(run))).transpose()?;
        self.0.detached(py, |Held { session, next }| {
            let mut request = next.request();
            if whole {
                request.request.unchanged = 0;
            }
            session.request_with(&request, run);
            next.unchanged = next.history.len();
            let (since, edits) = session.new_edits();
            (since, Out(edits))
        })
    }

    fn response(&self, py: Python, usage: Json, text: Text, model: Option<String>) -> PyResult<()> {
        let reply = reply(&usage, text, model)?;
        self.0.detached(py, |held| held.session.response(&reply))
    }

    fn route<'py>(&self, py: Python<'py>, tool: Text, input: Json) -> PyResult<RoutedFields<'py>> {
        fields(py, self.0.with(py, |held| held.session.route(&tool, input.0))?)
    }

    fn requests(&self, py: Python) -> PyResult<Vec<Out<Request>>> {
        self.0.with(py, |held| held.session.requests().into_iter().map(Out).collect())
    }

    #[pyo3(signature = (id, text, usage = None))]
    fn answer(
        &self,
        py: Python,
        id: &str,
        text: Text,
        usage: Option<Billed>,
    ) -> PyResult<Out<Answered>> {
        self.0.detached(py, |held| Out(held.session.answer(id, &text, usage.map(|usage| usage.0))))
    }

    fn finish(&self, py: Python, outcome: In<Outcome>) -> PyResult<Option<Trace>> {
        self.0.detached(py, |held| held.session.finish(outcome.0).map(Trace))
    }

    fn take(&self, py: Python) -> PyResult<News> {
        self.0.with(py, |Held { session, .. }| {
            let traces = session.take_traces().into_iter().map(Trace).collect();
            (traces, session.take_decisions().into_iter().map(Out).collect(), session.take_fault())
        })
    }
}

/// A session that is told of events.
#[pyclass(frozen, name = "_EventSession", module = "economizer")]
pub struct EventSession(Shared<economizer_store::EventSession>);

/// The user's message, the tools' definitions, the host's abilities and the model.
type OpeningFields<'a> = (Text<'a>, Vec<Json>, In<Host>, Option<String>);

#[pymethods]
impl EventSession {
    fn task(&self, py: Python, opening: OpeningFields) -> PyResult<Option<Out<Task>>> {
        let opening = self::opening(opening);
        self.0.with(py, |session| session.task(&opening).map(Out))
    }

    fn begin(&self, py: Python, opening: OpeningFields, run: Option<&Run>) -> PyResult<()> {
        let run = run.map(|run| run.0.with(py, |run| economizer::Run::clone(run))).transpose()?;
        let opening = self::opening(opening);
        self.0.detached(py, |session| session.begin(opening, run))
    }

    #[getter]
    fn policy(&self, py: Python) -> PyResult<Option<Out<Policy>>> {
        self.0.with(py, |session| session.policy().map(Out))
    }

    #[getter]
    fn stop(&self, py: Python) -> PyResult<Option<String>> {
        self.0.with(py, |session| session.stop().map(str::to_owned))
    }

    fn prompt(&self, py: Python, text: Text) -> PyResult<()> {
        self.0.with(py, |session| session.prompt(&text))
    }

    fn prepare(&self, py: Python) -> PyResult<Option<String>> {
        self.0.with(py, economizer_store::EventSession::prepare)
    }

    fn response(&self, py: Python, usage: Json, text: Text, model: Option<String>) -> PyResult<()> {
        let reply = reply(&usage, text, model)?;
        self.0.with(py, |session| session.turn(&reply))
    }

    fn route<'py>(&self, py: Python<'py>, tool: Text, input: Json) -> PyResult<RoutedFields<'py>> {
        fields(py, self.0.detached(py, |session| session.route(&tool, input.0))?)
    }

    fn observe(
        &self,
        py: Python,
        tool: Text,
        input: Json,
        output: Text,
        exit_code: Option<i64>,
        is_error: bool,
    ) -> PyResult<Option<String>> {
        let call = Call { exit_code, is_error, ..Call::new(&tool, &input.0, &output) };
        self.0.detached(py, |session| session.observe(call))
    }

    fn keep(&self, py: Python, id: &str, original: Text) -> PyResult<bool> {
        self.0.detached(py, |session| session.keep(id, &original))
    }

    fn compacted(&self, py: Python) -> PyResult<()> {
        self.0.with(py, economizer_store::EventSession::compacted)
    }

    fn requests(&self, py: Python) -> PyResult<Vec<Out<Request>>> {
        self.0.with(py, |session| session.requests().into_iter().map(Out).collect())
    }

    #[pyo3(signature = (id, text, usage = None))]
    fn answer(
        &self,
        py: Python,
        id: &str,
        text: Text,
        usage: Option<Billed>,
    ) -> PyResult<Out<Answered>> {
        self.0.with(py, |session| Out(session.answer(id, &text, usage.map(|usage| usage.0))))
    }

    fn finish(&self, py: Python, outcome: In<Outcome>) -> PyResult<Option<Trace>> {
        self.0.detached(py, |session| session.finish(outcome.0).map(Trace))
    }

    fn save(&self, py: Python) -> PyResult<Option<String>> {
        self.0.with(py, |session| session.save())
    }

    fn restore(&self, py: Python, saved: Text) -> PyResult<()> {
        self.0.with(py, |session| session.restore(&saved))
    }

    fn take(&self, py: Python) -> PyResult<News> {
        self.0.with(py, |session| {
            let traces = session.take_traces().into_iter().map(Trace).collect();
            (traces, session.take_decisions().into_iter().map(Out).collect(), session.take_fault())
        })
    }
}

fn opening((prompt, tools, host, model): OpeningFields) -> Opening {
    Opening {
        prompt: prompt.into_string(),
        tools: tools.into_iter().map(|tool| tool.0).collect(),
        host: host.0,
        model,
    }
}

fn reply(usage: &Json, text: Text, model: Option<String>) -> PyResult<Reply> {
    Ok(Reply { text: text.into_string(), model, ..Reply::billed(&usage.0).map_err(refusal)? })
}

fn fields(py: Python<'_>, routed: Routed) -> PyResult<RoutedFields<'_>> {
    Ok((routed.tool, to_python(py, &routed.input)?, routed.reply, routed.is_error))
}
