//! Which rules an output is open to. A call can only rule cuts out: each rule still needs its own
//! proof from the text.

use super::{marker, structure};
use crate::sense::{Command, Observation, continues_process};
use crate::{Activity, Role};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Genre {
    /// What a program printed as it ran.
    Log,
    /// Files, diffs, or lines that the agent picked.
    Text,
    Matches,
    /// The names of files.
    Names,
    /// An edit tool's report.
    Echo,
    /// Anything else. It is untouched unless it would flood the window.
    Data,
}

impl Genre {
    pub fn of(seen: &Observation) -> Self {
        let is_shell = seen.role == Role::Shell;
        // A tool named `execute` may take a query rather than a command.
        let runs_no_command =
            is_shell && seen.commands.is_empty() && !continues_process(seen.call.tool);
        let is_filtered =
            seen.commands.iter().any(|it| it.piped && it.activity == Some(Activity::Search));
        // Beside markers of its own, the model could not tell which are ours.
        if runs_no_command || marker::may_hold_one(seen.call.output) || structure::is_json(seen) {
            return Self::Data;
        }
        match seen.activity {
            Activity::Check | Activity::Install | Activity::Run if !is_filtered => Self::Log,
            Activity::Search if !seen.commands.iter().any(Command::numbers_lines) => Self::Matches,
            Activity::List => Self::Names,
            Activity::Edit if !is_shell => Self::Echo,
            Activity::Plan | Activity::Other => Self::Data,
            _ => Self::Text,
        }
    }
}
