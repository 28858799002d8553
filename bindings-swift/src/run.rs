//! One conversation, and its record.

use std::sync::Mutex;

use economizer::{
    Answered, Call, Ledger, Outcome, Policy, Preparation, Request, Result, Route, Step, Turn, Usage,
};

use crate::{lock, parse};

/// One conversation. It borrows nothing from its controller.
#[derive(uniffi::Object)]
pub struct Run(pub(crate) Mutex<economizer::Run>);

#[uniffi::export]
impl Run {
    /// Continues from what `save` gave, in any language.
    #[uniffi::constructor]
    fn load(saved: &str) -> Result<Self> {
        Ok(Self(economizer::Run::load(saved)?.into()))
    }

    /// The run as JSON.
    fn save(&self) -> String {
        lock(&self.0).save()
    }

    /// The lines to add to the prompt, the tools to load, the budget, and why.
    fn policy(&self) -> Policy {
        lock(&self.0).policy()
    }

    /// Reports a later message of the user's.
    fn prompt(&self, text: &str) {
        lock(&self.0).prompt(text);
    }

    /// Says what to change before the next request. `now` is in Unix seconds.
    #[uniffi::method(default(now = None))]
    fn prepare(&self, now: Option<f64>) -> Preparation {
        lock(&self.0).prepare(now)
    }

    /// Reports a model response, before its calls are observed. `at` is in Unix seconds.
    #[uniffi::method(default(usage = None, at = None, id = None))]
    fn turn(&self, usage: Option<Usage>, at: Option<f64>, id: Option<String>) {
        lock(&self.0).turn(Turn { usage: usage.unwrap_or_default(), at, id, prices: None });
    }

    /// Says how to get the output of a call. `input` is the JSON of its arguments.
    fn route(&self, tool: &str, input: &str) -> Result<Route> {
        Ok(lock(&self.0).route(tool, &parse("input", input)?))
    }

    /// Reports a finished call, and says what to send and whether to carry on. `input` is the JSON
    /// of its arguments. `verbatim` says that you must send this output as it is. `attachments` is
    /// any text that identifies the result's images and other parts that are not text. `at` is when
    /// the call finished, in Unix seconds.
    #[uniffi::method(default(
        exit_code = None, is_error = false, verbatim = false, attachments = None, at = None
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are Swift's labelled arguments")]
    #[expect(clippy::needless_pass_by_value, reason = "uniffi cannot lend an optional string")]
    fn observe(
        &self,
        tool: &str,
        input: &str,
        output: &str,
        exit_code: Option<i64>,
        is_error: bool,
        verbatim: bool,
        attachments: Option<String>,
        at: Option<f64>,
    ) -> Result<Step> {
        let input = &parse("input", input)?;
        let attachments = attachments.as_deref();
        let call = Call { tool, input, output, exit_code, is_error, verbatim, attachments, at };
        Ok(lock(&self.0).observe(call))
    }

    /// Reports that the host compacted the history itself.
    fn compacted(&self) {
        lock(&self.0).compacted();
    }

    /// The open questions for a model.
    fn requests(&self) -> Vec<Request> {
        lock(&self.0).requests()
    }

    /// Takes a model's reply to a request, and charges its `usage` to this task.
    #[uniffi::method(default(usage = None))]
    fn answer(&self, id: &str, text: &str, usage: Option<Usage>) -> Answered {
        lock(&self.0).answer(id, text, usage)
    }

    /// What the run has cost so far, and what each lever saved.
    fn ledger(&self) -> Ledger {
        lock(&self.0).ledger()
    }

    /// The record to learn from. The run can go on afterwards.
    fn finish(&self, outcome: Outcome) -> Trace {
        Trace(lock(&self.0).finish(outcome))
    }
}

/// A finished run. It holds no tool output.
#[derive(uniffi::Object)]
pub struct Trace(pub(crate) economizer::Trace);

#[uniffi::export]
impl Trace {
    /// Reads what `save` gave, in any language.
    #[uniffi::constructor]
    fn load(saved: &str) -> Result<Self> {
        economizer::Trace::load(saved).map(Self)
    }

    /// The trace as JSON.
    fn save(&self) -> String {
        self.0.save()
    }

    /// The task's id.
    fn id(&self) -> String {
        self.0.id().into()
    }

    /// How the run ended.
    fn outcome(&self) -> Outcome {
        self.0.outcome()
    }

    /// What the run cost, and what each lever saved.
    fn ledger(&self) -> Ledger {
        self.0.ledger()
    }
}
