//! A pure controller that lowers what a coding agent costs, without touching the model or the
//! harness.
//!
//! Before each task it computes (ΔP, U, B) = C(τ, S): from the task and what it has learned about
//! the repository, the lines to add to the prompt, the tools to load and the turn budget. It then
//! watches the run, and learns from the finished trace.
//!
//! ```
//! use economizer::{Action, Call, Controller, Outcome, Task, Tool, Turn, Usage};
//! use serde_json::json;
//!
//! // Stand-ins for your model and your shell. This model never learns.
//! let model = |_prefix: &str, _tools: &[String], _history: &[String]| {
//!     (json!({ "command": "make" }), Usage { input: 900, output: 40, ..Usage::default() })
//! };
//! let shell = |_input| ("make: *** No rule to make target 'all'.  Stop.", 2);
//!
//! let mut controller = Controller::default();
//! let tools = vec![Tool::new("bash", 400), Tool::new("browser", 9000)];
//! let prompt = "Fix the build.".to_owned();
//! let mut run = controller.begin(Task { id: "412".into(), prompt, tools, ..Task::default() })?;
//! let policy = run.policy();
//!
//! let mut history = Vec::new();
//! loop {
//!     let (input, usage) = model(&policy.prefix, &policy.tools, &history);
//!     run.turn(Turn { usage, ..Turn::default() });
//!     let (output, code) = shell(input.clone());
//!     let step = run.observe(Call::new("bash", &input, output).exit_code(code));
//!     history.push(step.output);
//!     match step.action {
//!         Action::Continue => {}
//!         Action::Redirect { message, .. } => history.push(message),
//!         Action::Abort { .. } | Action::Notify { .. } => break,
//!     }
//! }
//!
//! let trace = run.finish(Outcome::Unknown);
//! assert_eq!(trace.outcome(), Outcome::Aborted);
//! controller.learn(&trace);
//! let saved: String = controller.save(); // Keep it wherever you like.
//! assert_eq!(Controller::load(&saved)?.status().tasks, 1);
//! # Ok::<(), economizer::Error>(())
//! ```
//!
//! A [`Controller`] is S for one repository and one agent, a [`Run`] is one conversation, and a
//! [`Trace`] is the record of a finished run. A host that declares more in [`Host`] saves more.
//!
//! A [`Conversation`] drives a run from whole histories, and is the easier way in for most hosts.
//!
//! What the crate returns may gain fields and variants, and says so with `#[non_exhaustive]`. What a
//! host fills in may gain fields too, so end each such literal with `..Default::default()`. The
//! enums that a host must obey, such as [`Action`], are exhaustive, so that none is missed.
//!
//! The crate reads no file, clock or random source. Time is an argument, a model call is a
//! [`Request`] that the host may answer, and the same inputs give the same bytes on every platform.

#![forbid(unsafe_code)]
#![cfg_attr(
    not(test),
    deny(clippy::disallowed_macros, clippy::disallowed_methods, clippy::disallowed_types)
)]

mod arrivals;
mod config;
mod context;
mod controller;
mod conversation;
mod cost;
mod decision;
mod echo;
mod error;
mod events;
mod guard;
mod hash;
mod holdout;
mod instructions;
mod json_size;
mod lines;
mod model;
mod overwrite;
mod own_tool;
mod packed;
mod policy;
mod run;
mod saved;
#[cfg(feature = "schema")]
mod schema;
mod sense;
mod setting;
mod skills;
mod stored;
#[cfg(feature = "uniffi")]
mod swift;
mod task;
mod tools;
mod trace;
#[cfg(feature = "workflow")]
pub mod workflow;

pub use arrivals::Arrival;
pub use config::Config;
pub use context::{
    CacheAdvice, CacheLifetime, ContextConfig, ContextStatus, Cut, CutKind, Elided, LineRange,
    OutputStatus, Preparation, Rewrite, RewriteReason, Summary,
};
pub use controller::{Controller, Learned, Status};
pub use conversation::{
    CacheMarkers, Change, Conversation, Edits, Follower, HostRequest, Message, Speaker, ToolCall,
    Unsaved,
};
pub use cost::{Balance, Ledger, Prices, Usage};
pub use decision::{CacheMiss, Decision};
pub use error::{Error, Result};
pub use events::{Call, Outcome, Turn};
pub use guard::{Action, GuardConfig, GuardStatus, Stuck};
pub use holdout::{Effect, Estimate, Group, HoldoutStatus};
pub use model::{Answered, Request, RequestKind};
pub use overwrite::{Overwrite, OverwriteReason};
pub use own_tool::{OwnTool, Route};
pub use policy::{Policy, Step};
pub use run::Run;
#[cfg(feature = "schema")]
pub use schema::schema;
pub use sense::{Activity, Failure, Role, SignatureRule, redact, signature};
pub use setting::Mode;
pub use skills::{SkillChange, SkillEvidence, SkillOrigin, SkillState, SkillStatus, SkillsConfig};
pub use task::{Deferral, Host, Task, Tool};
pub use tools::{MaskReason, Masked, ToolStatus, ToolsConfig};
pub use trace::Trace;

/// The levers that a [`Ledger`] is kept by, and how they count tokens and words.
pub mod pricing {
    pub use crate::cost::{Lever, TokenRate, input_words, tokens, whole, words};
}

/// What only the `economizer` command and the store need. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::arrivals::Bookmarks;
    pub use crate::context::cache_life;
    pub use crate::cost::{Meter, Recording};
    pub use crate::holdout::Sample;
    pub use crate::sense::{Redactor, call_label};
}

#[cfg(feature = "uniffi")]
uniffi::setup_scaffolding!();
