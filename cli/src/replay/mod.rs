//! Runs the controller over recorded runs, and prices what it would have done.
//!
//! This module plays both the host and the provider. It assumes that the agent would otherwise
//! have acted the same, so every figure is an estimate.

mod driver;
mod events;
mod played;
mod player;
mod provider;
mod recording;
mod removed;
mod sample;
mod stream;
mod totals;

pub use events::{Event, Events, Record, Sent};
pub use played::Played;
pub(crate) use played::{Intervention, PlayedTurn};
pub(crate) use recording::RecordedCache;
pub(crate) use removed::Memory;
pub(crate) use sample::task_log as sample;
pub use stream::{Options, Stream};
pub use totals::Totals;
