use std::path::PathBuf;

use economizer::{Call, Config, Conversation, Host};
use economizer_prices::Overrides;
use economizer_store::{Opening, Options, Reply, Routed, SessionRequest, Store};
use napi_derive::napi;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::exchange::Exchange;
use crate::run::{Run, Trace};
use crate::wire::{self, Printed, Result, decode, encode, parse, refusal, store_refusal};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Settings {
    agent: String,
    root: PathBuf,
    url: Option<String>,
    path: Option<PathBuf>,
    in_memory: bool,
    own_state: bool,
    config: Option<Value>,
    host: Host,
    single_user: bool,
    prices: Option<Overrides>,
    window: Option<u32>,
    log: Option<PathBuf>,
}

#[napi]
pub struct Sessions(economizer_store::Sessions);

#[napi]
impl Sessions {
    #[napi(constructor, catch_unwind)]
    pub fn new(settings: String) -> Result<Self> {
        let settings: Settings = decode("options", &settings)?;
        let config = settings.config.map(|overrides| Config::default().with(&overrides));
        let options = Options {
            root: Some(settings.root),
            store: settings.in_memory.then(Store::in_memory).or(settings.path.map(Store::at)),
            url: settings.url,
            own_state: settings.own_state,
            config: config.transpose().map_err(refusal)?,
            host: settings.host,
            single_user: settings.single_user,
            prices: settings.prices.unwrap_or_default().into(),
            window: settings.window,
            log: settings.log,
            ..Options::new(settings.agent)
        };
        economizer_store::Sessions::new(options).map(Self).map_err(store_refusal)
    }

    #[napi(catch_unwind)]
    pub fn session(&self) -> Session {
        let (scope, model, exchange) = Default::default();
        Session { inner: self.0.session(), sessions: self.0.clone(), scope, model, exchange }
    }

    #[napi(catch_unwind)]
    pub fn event_session(&self, scope: Option<String>) -> EventSession {
        EventSession(self.0.event_session(scope.as_deref()))
    }

    #[napi(catch_unwind)]
    pub fn state(&self, scope: Option<String>) -> State {
        State(self.0.store(scope.as_deref()))
    }

    #[napi(catch_unwind)]
    pub fn take_warnings(&self) -> Vec<String> {
        self.0.take_warnings()
    }
}

/// What was learned in one scope, for its questions.
#[napi]
pub struct State(Store);

#[napi]
impl State {
    #[napi(catch_unwind)]
    pub fn requests(&self) -> Result<String> {
        encode(&self.0.controller().map_err(store_refusal)?.requests())
    }

    #[napi(catch_unwind)]
    pub fn answer(&self, id: String, text: String, usage: String) -> Result<String> {
        let usage = wire::usage(&usage)?;
        encode(&self.0.update(|state| state.answer(&id, &text, usage)).map_err(store_refusal)?)
    }
}

#[napi]
pub struct Session {
    inner: economizer_store::Session,
    sessions: economizer_store::Sessions,
    scope: Option<String>,
    model: Option<String>,
    exchange: Exchange,
}

/// The request that `Session::update` was last given.
macro_rules! last_request {
    ($session:ident) => {
        SessionRequest {
            scope: $session.scope.as_deref(),
            model: $session.model.as_deref(),
            ..SessionRequest::new($session.exchange.request())
        }
    };
}

#[napi]
impl Session {
    /// Takes the request that `task`, `request` and `preview` are about.
    #[napi(catch_unwind)]
    pub fn update(
        &mut self,
        scope: Option<String>,
        model: Option<String>,
        head: String,
        added: String,
        tools: Option<String>,
    ) -> Result<()> {
        (self.scope, self.model) = (scope, model);
        self.exchange.update(&head, &added, tools.as_deref())
    }

    #[napi(catch_unwind)]
    pub fn task(&mut self) -> Result<String> {
        encode(&self.inner.task(&last_request!(self)))
    }

    #[napi(catch_unwind)]
    pub fn request(&mut self, run: Option<&Run>) -> Result<String> {
        let edits = self
            .inner
            .request_with(&last_request!(self), run.map(|run| economizer::Run::clone(&run.0)));
        self.exchange.reply(edits)
    }

    #[napi(catch_unwind)]
    pub fn preview(&mut self) -> Result<String> {
        encode(&self.inner.preview(&last_request!(self)))
    }

    #[napi(catch_unwind)]
    pub fn response(&mut self, about: String, usage: String) -> Result<()> {
        self.inner.response(&reply(&about, &usage)?);
        Ok(())
    }

    #[napi(catch_unwind)]
    pub fn policy(&self) -> Result<String> {
        encode(&self.inner.conversation().and_then(Conversation::run).map(economizer::Run::policy))
    }

    #[napi(catch_unwind)]
    pub fn route(&self, tool: String, input: String) -> Result<String> {
        routed(self.inner.route(&tool, parse("input", &input)?))
    }

    #[napi(catch_unwind)]
    pub fn requests(&self) -> Result<String> {
        encode(&self.inner.requests())
    }

    #[napi(catch_unwind)]
    pub fn answer(&mut self, id: String, text: String, usage: String) -> Result<String> {
        encode(&self.inner.answer(&id, &text, wire::usage(&usage)?))
    }

    #[napi(catch_unwind)]
    pub fn finish(&mut self, outcome: String) -> Result<Option<Trace>> {
        Ok(self.inner.finish(decode("outcome", &outcome)?).map(Trace))
    }

    #[napi(catch_unwind)]
    pub fn take_traces(&mut self) -> Vec<Trace> {
        self.inner.take_traces().into_iter().map(Trace).collect()
    }

    #[napi(catch_unwind)]
    pub fn take_decisions(&mut self) -> Result<String> {
        encode(&self.inner.take_decisions())
    }

    #[napi(catch_unwind)]
    pub fn take_fault(&mut self) -> Option<String> {
        self.inner.take_fault()
    }

    /// Hands the conversation back and frees the history. V8 cannot see their size, so it would be
    /// in no hurry to.
    #[napi(catch_unwind)]
    pub fn release(&mut self) {
        (self.inner, self.exchange) = (self.sessions.session(), Exchange::default());
    }
}

#[napi]
pub struct EventSession(economizer_store::EventSession);

#[napi]
impl EventSession {
    #[napi(catch_unwind)]
    pub fn task(&mut self, start: String) -> Result<String> {
        encode(&self.0.task(&opening(&start)?))
    }

    #[napi(catch_unwind)]
    pub fn begin(&mut self, start: String, run: Option<&Run>) -> Result<()> {
        self.0.begin(opening(&start)?, run.map(|run| economizer::Run::clone(&run.0)));
        Ok(())
    }

    #[napi(catch_unwind)]
    pub fn restore(&mut self, saved: String) {
        self.0.restore(&saved);
    }

    #[napi(catch_unwind)]
    pub fn keep(&mut self, id: String, original: String) {
        self.0.keep(&id, &original);
    }

    #[napi(catch_unwind)]
    pub fn save(&self) -> Option<String> {
        self.0.save()
    }

    #[napi(catch_unwind)]
    pub fn policy(&self) -> Result<String> {
        encode(&self.0.policy())
    }

    #[napi(catch_unwind)]
    pub fn prompt(&mut self, text: String) {
        self.0.prompt(&text);
    }

    #[napi(catch_unwind)]
    pub fn prepare(&mut self) -> Option<String> {
        self.0.prepare()
    }

    #[napi(catch_unwind)]
    pub fn response(&mut self, about: String, usage: String) -> Result<()> {
        self.0.turn(&reply(&about, &usage)?);
        Ok(())
    }

    #[napi(catch_unwind)]
    pub fn route(&mut self, tool: String, input: String) -> Result<String> {
        routed(self.0.route(&tool, parse("input", &input)?))
    }

    #[napi(catch_unwind)]
    pub fn observe(
        &mut self,
        tool: String,
        input: String,
        output: Printed<'_>,
        exit_code: Option<i64>,
        is_error: bool,
    ) -> Result<Option<String>> {
        let (input, output) = (parse("input", &input)?, wire::text(&output));
        Ok(self.0.observe(Call { exit_code, is_error, ..Call::new(&tool, &input, &output) }))
    }

    #[napi(catch_unwind)]
    pub fn compacted(&mut self) {
        self.0.compacted();
    }

    #[napi(catch_unwind)]
    pub fn stop(&self) -> Option<&str> {
        self.0.stop()
    }

    #[napi(catch_unwind)]
    pub fn requests(&self) -> Result<String> {
        encode(&self.0.requests())
    }

    #[napi(catch_unwind)]
    pub fn answer(&mut self, id: String, text: String, usage: String) -> Result<String> {
        encode(&self.0.answer(&id, &text, wire::usage(&usage)?))
    }

    #[napi(catch_unwind)]
    pub fn finish(&mut self, outcome: String) -> Result<Option<Trace>> {
        Ok(self.0.finish(decode("outcome", &outcome)?).map(Trace))
    }

    #[napi(catch_unwind)]
    pub fn take_traces(&mut self) -> Vec<Trace> {
        self.0.take_traces().into_iter().map(Trace).collect()
    }

    #[napi(catch_unwind)]
    pub fn take_decisions(&mut self) -> Result<String> {
        encode(&self.0.take_decisions())
    }

    #[napi(catch_unwind)]
    pub fn take_fault(&mut self) -> Option<String> {
        self.0.take_fault()
    }
}

fn opening(json: &str) -> Result<Opening> {
    #[derive(Deserialize)]
    struct Fields {
        prompt: String,
        tools: Vec<Value>,
        host: Host,
        model: Option<String>,
    }
    let Fields { prompt, tools, host, model } = decode("opening", json)?;
    Ok(Opening { prompt, tools, host, model })
}

fn reply(about: &str, usage: &str) -> Result<Reply> {
    #[derive(Default, Deserialize)]
    #[serde(default, deny_unknown_fields)]
    struct Fields {
        text: Option<String>,
        model: Option<String>,
        tier: Option<String>,
        id: Option<String>,
    }
    let Fields { text, model, tier, id } = decode("response", about)?;
    let billed = Reply::billed(&parse("usage", usage)?).map_err(refusal)?;
    let (text, tier) = (text.unwrap_or_default(), tier.or(billed.tier));
    Ok(Reply { text, model, tier, id, ..billed })
}

fn routed(Routed { tool, input, reply, is_error }: Routed) -> Result<String> {
    let mut routed = json!({ "tool": tool, "input": input });
    if let Some(reply) = reply {
        (routed["reply"], routed["isError"]) = (reply.into(), is_error.into());
    }
    encode(&routed)
}
