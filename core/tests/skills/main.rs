//! The skills lever, through the public API.

#![expect(clippy::unwrap_used, reason = "a test should stop at the first error")]

mod agent;
mod disjoint;
mod harm;
mod lifecycle;
mod miner;
mod properties;
mod proposer;
mod safety;
mod secrets;
