//! HTTP requests to a model under [`Sessions`]: all that a proxy and a transport share.
//!
//! It does no networking. Its host moves the bytes, and nothing here fails the agent.

mod exchange;
mod logbook;

pub use exchange::Exchange;
pub use logbook::Totals;

use std::sync::Arc;
use std::time::Duration;

use economizer::{Decision, Host, Outcome};
use economizer_wire::{
    Client, Endpoint, ProviderRequest, Purpose, error_body, is_subscription_login,
};

use self::logbook::Logbook;
use crate::scope::digest;
use crate::session::{Caller, contained};
use crate::{Options, Result, SessionRequest, Sessions};

/// Clients do not retry a request that was refused with this status.
const BAD_REQUEST: u16 = 400;

/// What a [`Gateway`] is told beyond the [`Options`] of its sessions.
#[derive(Clone, Copy, Debug, Default)]
pub struct GatewayOptions {
    /// Nobody is watching, so a run that is proved stuck is stopped. Otherwise that happens only
    /// where the agent's own headers say so.
    pub unattended: bool,
    /// A request that names no scope has one for its API key, and so learns apart from other keys.
    pub scope_by_key: bool,
}

/// A request on its way to a provider.
#[derive(Clone, Copy, Default)]
pub struct HttpRequest<'a> {
    /// Such as `POST`.
    pub method: &'a str,
    /// The path with its query, or the whole URL.
    pub path: &'a str,
    /// Names in any case, with their values.
    pub headers: &'a [(&'a str, &'a str)],
    /// The whole body. A compressed one goes out as it came.
    pub body: &'a [u8],
    /// The tenant, user or repository that it belongs to.
    pub scope: Option<&'a str>,
}

/// What to do with a request.
#[derive(Debug)]
pub enum Passage {
    /// It is not for a model. Send it as it is.
    Untouched,
    /// Send it with `accept-encoding: identity`, and show the response to `exchange`.
    Forward {
        /// The body to send in place of its own.
        body: Option<Vec<u8>>,
        /// Counts the response.
        exchange: Exchange,
    },
    /// The run is stuck. Send nothing, and answer with this JSON, which says why.
    Refuse {
        /// The HTTP status.
        status: u16,
        /// An error in the provider's own form.
        body: String,
    },
}

/// Edits the requests of any number of agents. Make it once: a clone is the same one.
///
/// ```
/// use economizer_store::{Gateway, GatewayOptions, HttpRequest, Options, Passage, Store};
///
/// let options = Options { store: Some(Store::in_memory()), ..Options::new("my-proxy") };
/// let gateway = Gateway::new(options, GatewayOptions::default())?;
///
/// let body = br#"{"model":"gpt-5.5","messages":[{"role":"user","content":"Hello"}]}"#;
/// let request = HttpRequest { method: "POST", path: "/v1/chat/completions", body, ..HttpRequest::default() };
/// if let Passage::Forward { body: edited, mut exchange } = gateway.request(&request) {
///     let _to_send = edited.as_deref().unwrap_or(body);
///     exchange.response(200, None);
///     exchange.feed(br#"{"usage":{"prompt_tokens":900,"completion_tokens":9}}"#);
/// }
/// assert!(gateway.totals().spent > 0.0);
/// # Ok::<(), economizer_store::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Gateway {
    sessions: Sessions,
    options: GatewayOptions,
    logbook: Arc<Logbook>,
}

impl Gateway {
    /// A gateway whose host is [`Host::wire`], whatever `sessions` says.
    ///
    /// # Errors
    ///
    /// As for [`Sessions::new`].
    pub fn new(sessions: Options, options: GatewayOptions) -> Result<Self> {
        let sessions = Sessions::new(Options { host: Host::wire(), ..sessions })?;
        Ok(Self { sessions, options, logbook: Arc::default() })
    }

    /// Says what to do with a request. It waits for the store, so keep it off an event loop.
    pub fn request(&self, http: &HttpRequest) -> Passage {
        let is_served =
            http.method.eq_ignore_ascii_case("POST") && !is_subscription_login(http.headers);
        let Some(endpoint) = Endpoint::of(http.path).filter(|_| is_served) else {
            return Passage::Untouched;
        };
        let client = Client::of(http.path, http.headers);
        let mut exchange = Exchange::new(self.clone(), &endpoint, client.request_id);
        let edited = contained(|| self.edit(http, &endpoint, &client, &mut exchange));
        match edited.unwrap_or_else(|panic| Err(panic.into())) {
            Ok(Edited::Send(body)) => Passage::Forward { body, exchange },
            Ok(Edited::Stop(reason)) => {
                self.logbook.note_stop();
                Passage::Refuse { status: BAD_REQUEST, body: error_body(endpoint.api, &reason) }
            }
            Err(fault) => {
                self.logbook.pass_through(&fault);
                Passage::Forward { body: None, exchange }
            }
        }
    }

    fn edit(
        &self,
        http: &HttpRequest,
        endpoint: &Endpoint,
        client: &Client,
        exchange: &mut Exchange,
    ) -> std::result::Result<Edited, String> {
        if client.is_compressed {
            return Err("the request is compressed".into());
        }
        if client.is_signed {
            return Err("the request is signed, so an edit would have it refused".into());
        }
        let provider = ProviderRequest::read(endpoint, http.body).map_err(|it| it.to_string())?;
        exchange.model = provider.model().map(str::to_owned);

        let owner = digest(client.keys.join("\n").as_bytes());
        let own_scope = self.options.scope_by_key.then(|| format!("key {owner:032x}"));
        let request = SessionRequest {
            request: provider.host_request(),
            scope: http.scope.or(own_scope.as_deref()),
            model: provider.model(),
        };
        let is_attended = !(self.options.unattended || client.is_headless);
        let mut session = self.sessions.session().for_caller(Caller { owner, is_attended });
        let body = match provider.purpose() {
            Purpose::Turn if !client.is_side_request => {
                let edits = session.request(&request);
                self.logbook.tell(edits.stop.iter().chain(&edits.notice).cloned());
                let edited = match &edits.stop {
                    Some(reason) => Edited::Stop(format!("economizer: {reason}")),
                    None => Edited::Send(provider.edited(edits)),
                };
                exchange.hold(session);
                return Ok(edited);
            }
            // A history without tools is a single question's, unless we know it.
            Purpose::Side if request.request.tools.is_empty() => {
                session.preview_if_known(&request).and_then(|edits| provider.edited(&edits))
            }
            Purpose::Turn | Purpose::Side => provider.edited(&session.preview(&request)),
            _ => None,
        };
        self.logbook.tell(session.take_fault());
        Ok(Edited::Send(body))
    }

    /// What has gone through so far.
    pub fn totals(&self) -> Totals {
        self.logbook.totals()
    }

    /// Whether it has refused a request in order to stop a stuck run.
    pub fn has_stopped(&self) -> bool {
        self.logbook.has_stopped()
    }

    /// Faults, warnings and notices since this was last called, for the host to log. They hold no
    /// key, and no request's body.
    pub fn take_messages(&self) -> Vec<String> {
        [self.logbook.take_messages(), self.sessions.take_warnings()].concat()
    }

    /// What was decided since this was last called, up to the last 1,024 decisions. Each has the
    /// client's id for its request, if it gave one.
    pub fn take_decisions(&self) -> Vec<(Option<String>, Decision)> {
        self.logbook.take_decisions()
    }

    /// Learns from the conversations that have had no request for `at_least` this long. They can
    /// still go on. Call it now and then, and with no time at all before the process ends.
    pub fn finish_idle(&self, at_least: Duration) {
        self.logbook.tell(self.sessions.finish_idle(at_least, Outcome::Unknown));
    }
}

enum Edited {
    Send(Option<Vec<u8>>),
    Stop(String),
}
