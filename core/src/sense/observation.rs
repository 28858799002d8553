//! What the levers know about a call.

use std::borrow::Cow;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::outline::Outline;
use crate::lines::Line;
use crate::{Call, Role};

/// One call, read once. Only `label`, `outlines` and `failure` are safe to store or to show.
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

/// One simple command, with quotes resolved and `bash -c` opened.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Command<'a> {
    /// `NAME=value` prefixes, and those exported earlier in the same call.
    pub variables: Vec<(Cow<'a, str>, Cow<'a, str>)>,
    /// Every word after the variables.
    pub words: Vec<Cow<'a, str>>,
    /// How many leading words only launch the program, as `uv run` or `python -m` do.
    pub launcher: usize,
    /// Its input comes from a pipe.
    pub piped: bool,
    /// `None` for a command that only sets things up, filters or prints its arguments.
    pub activity: Option<Activity>,
    /// The file after `<`.
    pub input: Option<Cow<'a, str>>,
    /// The text after `<<` or `<<<`.
    pub here_document: Option<Cow<'a, str>>,
    pub output: Option<Redirect<'a>>,
    /// How the next command follows it.
    pub link: Link,
    /// Its failure may not show: `||` follows, or its errors go to `/dev/null`.
    pub hushed: bool,
}

/// Where `>` or `>>` sends a command's output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Redirect<'a> {
    pub path: Cow<'a, str>,
    pub appends: bool,
}

/// The operator after a command.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Link {
    /// `&&`, the only one that hands a failure on to the exit code.
    And,
    Pipe,
    /// `;`, `||`, `&`, a new line or the end.
    #[default]
    Then,
}

/// A change to one file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Edit<'a> {
    /// Repository-relative where possible.
    pub path: String,
    /// The run itself created the file, now or earlier, or it lies in a temporary folder.
    pub scratch: bool,
    /// The new text, when the whole file was written.
    pub content: Option<&'a str>,
    /// The tool said that it replaced an existing file.
    pub overwrote: bool,
}

/// A fault of the environment. The names come from output: match them against what the agent
/// typed, and never put them in a prompt.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Obstacle {
    MissingProgram(String),
    MissingModule(String),
    MissingVariable,
    Unreachable,
    Encoding,
    /// The compiler, the package manager or the display is not one that the project can use.
    Toolchain,
    /// The folder holds no project.
    NoProject,
    /// npm cannot choose among the versions that packages ask of their peers.
    PeerConflict,
    /// The option's name, with its dashes.
    UnknownOption(String),
    /// An unknown subcommand, target or test label.
    Usage,
}

/// What a call does, which is also the kind of output that it gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Enum))]
#[serde(rename_all = "snake_case")]
pub enum Activity {
    /// Shows files.
    Read,
    /// Finds text in files.
    Search,
    /// Lists file names.
    List,
    /// Shows version control's diffs, log or status.
    History,
    /// Changes files.
    Edit,
    /// Tests, builds or lints.
    Check,
    /// Installs or fetches packages.
    Install,
    /// Runs any other program.
    Run,
    /// Updates a to-do list.
    Plan,
    /// Uses any other tool.
    Other,
}

/// Why a call failed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
pub struct Failure {
    /// Sixteen hex digits: the same for the same cause, whatever the noise around it.
    pub signature: String,
    /// The cause in one short line, without the values that were typed, and redacted.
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
