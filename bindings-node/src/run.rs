use economizer::{Call, Turn};
use economizer_prices::{PricedRun, Reported};
use napi::Either;
use napi_derive::napi;

use crate::wire::{self, Printed, Result, decode, encode, parse, refusal};

#[napi]
pub struct Run(pub(crate) PricedRun);

#[napi]
impl Run {
    #[napi(factory, catch_unwind)]
    pub fn load(saved: String) -> Result<Self> {
        PricedRun::load(&saved).map(Self).map_err(refusal)
    }

    #[napi(catch_unwind)]
    pub fn save(&self) -> String {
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
    pub fn prepare(&mut self, now: String) -> Result<String> {
        encode(&self.0.prepare(decode("now", &now)?))
    }

    /// Returns the warnings for what could not be priced.
    #[napi(catch_unwind)]
    pub fn turn(&mut self, turn: String, usage: String, pricing: String) -> Result<String> {
        let Turn { at, id, .. } = decode("turn", &turn)?;
        let (usage, pricing) = (parse("usage", &usage)?, decode("turn", &pricing)?);
        let gaps = self.0.respond(Reported { usage, at, id, pricing }).map_err(refusal)?;
        encode(&gaps.iter().map(ToString::to_string).collect::<Vec<_>>())
    }

    #[napi(catch_unwind)]
    pub fn route(&self, tool: String, input: String) -> Result<String> {
        encode(&self.0.route(&tool, &parse("input", &input)?))
    }

    /// Returns the step as a line of JSON, and then its output, which is thus never escaped. A string
    /// that is not cut comes back empty, since JavaScript still holds it.
    #[napi(catch_unwind)]
    #[allow(clippy::too_many_arguments, reason = "an object would be slower to read")]
    pub fn observe(
        &mut self,
        tool: String,
        input: String,
        output: Printed<'_>,
        exit_code: Option<i64>,
        is_error: bool,
        verbatim: bool,
        attachments: Option<String>,
        at: String,
    ) -> Result<String> {
        let (input, text) = (parse("input", &input)?, wire::text(&output));
        let (attachments, at) = (attachments.as_deref(), decode("at", &at)?);
        let call = Call {
            tool: &tool,
            input: &input,
            output: &text,
            exit_code,
            is_error,
            verbatim,
            attachments,
            at,
        };
        let mut step = self.0.observe(call);
        let sent = std::mem::take(&mut step.output);
        // U+FFFD may stand for a lone surrogate, which JavaScript's copy would still hold.
        let held = step.cuts.is_empty()
            && matches!(&output, Either::A(text) if !text.contains(char::REPLACEMENT_CHARACTER));
        Ok([encode(&step)?.as_str(), "\n", if held { "" } else { &sent }].concat())
    }

    #[napi(catch_unwind)]
    pub fn compacted(&mut self) {
        self.0.compacted();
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
    pub fn ledger(&self) -> Result<String> {
        encode(&self.0.ledger())
    }

    #[napi(catch_unwind)]
    pub fn finish(&self, outcome: String) -> Result<Trace> {
        Ok(Trace(self.0.finish(decode("outcome", &outcome)?)))
    }
}

#[napi]
pub struct Trace(pub(crate) economizer::Trace);

#[napi]
impl Trace {
    #[napi(factory, catch_unwind)]
    pub fn load(saved: String) -> Result<Self> {
        economizer::Trace::load(&saved).map(Self).map_err(refusal)
    }

    #[napi(catch_unwind)]
    pub fn save(&self) -> String {
        self.0.save()
    }

    #[napi(catch_unwind)]
    pub fn id(&self) -> &str {
        self.0.id()
    }

    #[napi(catch_unwind)]
    pub fn outcome(&self) -> Result<String> {
        encode(&self.0.outcome())
    }

    #[napi(catch_unwind)]
    pub fn ledger(&self) -> Result<String> {
        encode(&self.0.ledger())
    }
}
