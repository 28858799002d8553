//! Free functions. Those that start with `_` become methods of the generated classes.

use economizer::{Config, Edits, Failure, Host, Ledger, Message, Prices, Tool, Usage};
use pyo3::prelude::*;

use crate::errors::refusal;
use crate::input::{Billed, Defined, In, Settings, Text};
use crate::output::Out;
use crate::shared::caught;

/// Whether a shell command failed, and why. The same failure has the same signature under noise.
#[pyfunction]
#[pyo3(signature = (command, output, exit_code = None))]
pub fn signature(
    command: Text,
    output: Text,
    exit_code: Option<i64>,
) -> PyResult<Option<Out<Failure>>> {
    caught(|| economizer::signature(&command, &output, exit_code).map(Out))
}

/// Replaces the secrets in `text`.
#[pyfunction]
pub fn redact(text: Text) -> PyResult<String> {
    caught(|| economizer::redact(&text).into_owned())
}

/// The published controller (Li et al., arXiv 2610.22732), which serves as the baseline.
#[pyfunction(name = "_config_paper")]
pub fn config_paper() -> Out<Config> {
    Out(Config::paper())
}

#[pyfunction(name = "_config_with")]
pub fn config_with(config: In<Config>, overrides: Settings) -> PyResult<Out<Config>> {
    overrides.over(&config.0).map(Out).map_err(refusal)
}

/// A host that owns its agent loop: it can do everything, but does not rewrite history.
#[pyfunction(name = "_host_library")]
pub fn host_library() -> Out<Host> {
    Out(Host::library())
}

#[pyfunction(name = "_ledger_net")]
pub fn ledger_net(ledger: In<Ledger>) -> f64 {
    ledger.0.net()
}

#[pyfunction(name = "_ledger_net_dollars")]
pub fn ledger_net_dollars(ledger: In<Ledger>) -> f64 {
    ledger.0.net_dollars()
}

#[pyfunction(name = "_prices_cost")]
pub fn prices_cost(prices: In<Prices>, usage: Billed) -> f64 {
    prices.0.cost(&usage.0)
}

/// Reads a definition in Anthropic's, OpenAI's, Gemini's or MCP's shape. Gemini's can hold several.
#[pyfunction(name = "_tool_from_definition")]
pub fn tool_from_definition(definition: Defined) -> Vec<Out<Tool>> {
    definition.0.into_iter().map(Out).collect()
}

/// Reads usage as Anthropic, OpenAI or Gemini report it.
#[pyfunction(name = "_usage_from_provider")]
pub fn usage_from_provider(usage: Billed) -> Out<Usage> {
    Out(usage.0)
}

#[pyfunction(name = "_edits_apply")]
pub fn edits_apply(edits: In<Edits>, history: Vec<In<Message>>) -> PyResult<Vec<Out<Message>>> {
    let history: Vec<_> = history.into_iter().map(|message| message.0).collect();
    caught(|| edits.0.apply(&history).into_iter().map(Out).collect())
}
