//! Reads a call once: what it does, which files it touches, whether and how it failed.
//!
//! ```text
//! arguments -> input -> shell -> command -> activity, files -> touched, workspace
//!                             \-> outline -> label
//! output    -> wrapper -> noise -> marks -> failure -> cause, obstacle
//! ```
//!
//! `reader` joins the two into an [`Observation`].

mod activity;
mod cause;
mod command;
mod failure;
mod files;
mod input;
mod label;
mod marks;
mod noise;
mod observation;
mod obstacle;
mod outline;
mod paper;
mod path_word;
mod phrases;
pub(crate) mod public;
mod reader;
mod redact;
mod role;
mod search;
mod shell;
mod test_lines;
mod text;
mod touched;
mod vocabulary;
mod windows;
mod wording;
mod workspace;
mod wrapper;

pub(crate) use label::relabel;
pub(crate) use marks::{is_alarming, is_pass};
pub(crate) use noise::{has_codes, plain, steady_hash, steady_text};
pub use observation::{Activity, Failure, SignatureRule};
pub(crate) use observation::{Command, Edit, Link, Observation, Obstacle};
pub(crate) use outline::{OMITTED, Outline, TAKE_A_FOLDER};
pub(crate) use path_word::is_name;
pub(crate) use reader::Sense;
pub use reader::{call_label, redact_output, signature};
pub use redact::redact;
pub(crate) use role::{continues_process, role_of};
pub(crate) use search::SearchScope;
pub(crate) use text::base_name;

#[cfg(test)]
mod tests;
