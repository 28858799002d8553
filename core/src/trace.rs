//! The small, redacted record of a finished run.

mod stored;

use crate::context::Tally;
use crate::cost::PrefixUse;
use crate::guard::Stint;
use crate::skills::Notes;
use crate::tools::ToolUse;
use crate::{Ledger, Outcome, Prices};

/// What one of the user's prompts left for each lever.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    /// A hash of the task's id and of all that happened up to this prompt's end.
    pub digest: u64,
    pub notes: Notes,
    pub stint: Stint,
    pub tally: Tally,
    pub ledger: Ledger,
}

/// A finished run, for [`Controller::learn`](crate::Controller::learn). It holds no tool output.
#[derive(Clone, Debug)]
pub struct Trace {
    pub(crate) id: String,
    pub(crate) outcome: Outcome,
    pub(crate) prices: Prices,
    /// The ΔP that the run was given.
    pub(crate) skills: String,
    /// Absent when the run never had a turn.
    pub(crate) prefix: Option<PrefixUse>,
    pub(crate) tools: ToolUse,
    pub(crate) parts: Vec<Part>,
}

impl Trace {
    /// The task's id.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// How the run ended. A run that the guard stopped is aborted, whatever the host said.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// What the run cost, and what each lever saved.
    pub fn ledger(&self) -> Ledger {
        self.parts.iter().map(|part| &part.ledger).sum()
    }
}
