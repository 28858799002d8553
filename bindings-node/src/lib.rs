//! The native half of the npm package. It converts values and errors, and decides nothing.
//!
//! The classes in `js/` wrap it and carry the documentation. Every export has `catch_unwind`,
//! without which a panic would abort the process.

#![expect(missing_docs, clippy::missing_errors_doc, reason = "`js/` documents the API")]
#![expect(clippy::needless_pass_by_value, reason = "Node-API hands over owned strings")]

pub mod controller;
pub mod conversation;
mod exchange;
pub mod run;
pub mod session;
pub mod store;
mod wire;
pub mod workflow;

use economizer::{Host, Ledger, Prices, Tool};
use napi_derive::napi;

use wire::{Printed, Result, decode, encode, parse, refusal};

#[napi(catch_unwind)]
pub fn signature(command: String, output: Printed<'_>, exit_code: Option<i64>) -> Result<String> {
    encode(&economizer::signature(&command, &wire::text(&output), exit_code))
}

#[napi(catch_unwind)]
pub fn redact(text: Printed<'_>) -> String {
    economizer::redact(&wire::text(&text)).into()
}

#[napi(catch_unwind)]
pub fn usage_from_provider(usage: String) -> Result<String> {
    encode(&wire::usage(&usage)?)
}

#[napi(catch_unwind)]
pub fn tools_from_definition(definition: String) -> Result<String> {
    encode(&Tool::from_definition(&parse("definition", &definition)?).map_err(refusal)?)
}

#[napi(catch_unwind)]
pub fn library_host() -> Result<String> {
    encode(&Host::library())
}

#[napi(catch_unwind)]
pub fn net_saving(ledger: String) -> Result<String> {
    encode(&decode::<Ledger>("ledger", &ledger)?.net())
}

#[napi(catch_unwind)]
pub fn net_dollars(ledger: String) -> Result<String> {
    encode(&decode::<Ledger>("ledger", &ledger)?.net_dollars())
}

#[napi(catch_unwind)]
pub fn cost(prices: String, usage: String) -> Result<String> {
    encode(&decode::<Prices>("prices", &prices)?.cost(&wire::usage(&usage)?.unwrap_or_default()))
}

/// Lets the tests see what becomes of a panic. Release builds do not have it.
#[cfg(debug_assertions)]
#[napi(catch_unwind)]
#[allow(clippy::panic, clippy::missing_panics_doc, reason = "that is its job")]
pub fn panic() {
    panic!("on purpose");
}
