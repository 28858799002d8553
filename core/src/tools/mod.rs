//! U: which tools are loaded.
//!
//! [`Usefulness`] is what S knows of each tool, and [`Toolbox`] is one run's catalogue.

mod config;
mod entry;
mod loader;
mod mentions;
mod name;
mod needed;
mod relevance;
mod stored;
mod toolbox;
mod used;
mod usefulness;

use serde::{Deserialize, Serialize};

pub use config::ToolsConfig;
pub(crate) use loader::through_loader;
pub(crate) use needed::Wording;
pub(crate) use toolbox::Toolbox;
pub(crate) use used::{ToolCount, ToolUse};
pub(crate) use usefulness::Usefulness;

/// A tool that a run does not load.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
#[non_exhaustive]
pub struct Masked {
    /// The tool's name.
    pub tool: String,
    /// Why it is left out.
    pub reason: MaskReason,
}

/// Why a tool is masked.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Enum))]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum MaskReason {
    /// It has gone uncalled for too long.
    Idle {
        /// The tasks in a row that listed it and did not call it.
        tasks: u32,
    },
    /// Loading it on demand is cheaper than sending its schema on every turn.
    OnDemand {
        /// The expected saving per task, in uncached input tokens, with misses charged.
        saving: f64,
    },
    /// It was never called here, and the relevance judge ruled it out for this task.
    Irrelevant,
    /// The settings leave it out.
    Excluded,
}

/// What S knows of one tool that can be masked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
#[non_exhaustive]
pub struct ToolStatus {
    /// Its name; absent where a very large catalogue left no room to save it.
    pub name: Option<String>,
    /// The tasks in a row that listed it and did not call it.
    pub idle_tasks: u32,
    /// Why a host like the last one would not load it; absent when it would.
    pub masked: Option<MaskReason>,
    /// It was called during a re-audit, so idleness no longer masks it.
    pub pinned: bool,
    /// The user gave it back, so it is never masked.
    pub kept: bool,
}
