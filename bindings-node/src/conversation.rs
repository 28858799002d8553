use economizer::{Edits, Message, Turn};
use napi_derive::napi;

use crate::exchange::Exchange;
use crate::run::Trace;
use crate::wire::{self, Result, decode, encode, parse, refusal};

#[napi]
pub struct Conversation {
    inner: economizer::Conversation,
    exchange: Exchange,
}

impl From<economizer::Conversation> for Conversation {
    fn from(inner: economizer::Conversation) -> Self {
        Self { inner, exchange: Exchange::default() }
    }
}

#[napi]
impl Conversation {
    #[napi(factory, catch_unwind)]
    pub fn load(saved: String) -> Result<Self> {
        economizer::Conversation::load(&saved).map(Self::from).map_err(refusal)
    }

    #[napi(catch_unwind)]
    pub fn save(&self) -> String {
        self.inner.save()
    }

    #[napi(catch_unwind)]
    pub fn request(
        &mut self,
        head: String,
        added: String,
        tools: Option<String>,
    ) -> Result<String> {
        self.exchange.update(&head, &added, tools.as_deref())?;
        let edits = self.inner.request(&self.exchange.request()).map_err(refusal)?;
        self.exchange.reply(edits)
    }

    #[napi(catch_unwind)]
    pub fn response(&mut self, turn: String, usage: String) -> Result<()> {
        let usage = wire::usage(&usage)?.unwrap_or_default();
        self.inner.response(Turn { usage, ..decode("turn", &turn)? });
        Ok(())
    }

    #[napi(catch_unwind)]
    pub fn route(&self, tool: String, input: String) -> Result<String> {
        encode(&self.inner.route(&tool, &parse("input", &input)?))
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
    pub fn ledger(&self) -> Result<String> {
        encode(&self.inner.ledger())
    }

    #[napi(catch_unwind)]
    pub fn finish(&self, outcome: String) -> Result<Trace> {
        self.inner.finish(decode("outcome", &outcome)?).map(Trace).map_err(refusal)
    }
}

#[napi(catch_unwind)]
pub fn apply_edits(edits: String, history: String) -> Result<String> {
    let history: Vec<Message> = decode("history", &history)?;
    encode(&decode::<Edits>("edits", &edits)?.apply(&history))
}
