//! What the levers know about a call.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::activity::Activity;
use super::failure::obstacle::Obstacle;
use super::files::touched::Edit;
use super::privacy::outline::Outline;
use super::shell::command::Command;
use crate::lines::Line;
use crate::{Call, Role};

/// One call, read once. Only `label`, `outlines` and a failure's signature are safe to store or to show.
#[derive(Debug)]
pub(crate) struct Observation<'a> {
    pub call: Call<'a>,
    pub role: Role,
    pub activity: Activity,
    /// The same for the same tool and arguments, whatever their description or timeout.
    pub identity: u64,
    /// The command in outline, or the tool with its file, as one short line.
    pub label: String,
    /// The simple commands of a shell call, in order.
    pub commands: Vec<Command<'a>>,
    /// What may be kept of the first few `commands`, one for each.
    pub outlines: Vec<Outline>,
    /// The files that it showed, repository-relative where possible.
    pub reads: Vec<String>,
    /// Whether it asked for particular lines rather than a whole file.
    pub ranged: bool,
    /// Whether it slept or blocked on purpose.
    pub waits: bool,
    /// The files that it changed. A failed edit changes none.
    pub edits: Vec<Edit<'a>>,
    /// The output's lines. Of an oversized output, only those at its start and its end.
    pub lines: Vec<Line<'a>>,
    /// For an oversized output: the index in `lines` before which bytes were skipped, and how many.
    pub skipped: Option<(usize, usize)>,
    /// The lines that the tool itself printed, inside any wrapper that the harness put around them.
    pub body: Range<usize>,
    pub failure: Option<Failure>,
    /// The indices in `lines` that state the failure's cause, in order.
    pub cause: Vec<usize>,
    /// Set when the failure lies in the environment rather than in the code.
    pub obstacle: Option<Obstacle>,
    /// A person or a permission rule refused the call, or the harness dropped it. That is not a
    /// failure.
    pub denied: bool,
}

/// Why a call failed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
#[non_exhaustive]
pub struct Failure {
    /// Sixteen hex digits: the same for the same cause, whatever the noise around it.
    pub signature: String,
    /// The cause, quoted from the output in one short line. The controller never saves or sends it.
    pub line: String,
}

/// How a failure's signature is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Enum))]
#[serde(rename_all = "snake_case")]
pub enum SignatureRule {
    /// The published rule: the first error line, without numbers, addresses and paths.
    FirstErrorLine,
    /// The lines that state the cause, without their noise.
    Cause,
}
