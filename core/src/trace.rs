//! The small, redacted record of a finished run.

mod arm;
mod stored;

pub(crate) use self::arm::Arm;
use crate::arrivals::Bookmarks;
use crate::context::ContextTally;
use crate::cost::PrefixUse;
use crate::guard::PromptRecord;
use crate::skills::Notes;
use crate::tools::{ToolCount, ToolUse};
use crate::{Ledger, Outcome, Prices, hash};

/// What one of the user's prompts left for each lever.
#[derive(Clone, Debug)]
pub(crate) struct PromptPart {
    /// A hash of the task's id and of all that happened up to this prompt's end.
    pub digest: u64,
    /// The earlier points of this prompt at which the run could have been finished.
    pub checkpoints: Checkpoints,
    pub notes: Notes,
    pub guard_record: PromptRecord,
    pub tally: ContextTally,
    pub ledger: Ledger,
}

impl PromptPart {
    /// Its checkpoints, and then its end.
    pub fn points(&self) -> impl Iterator<Item = Checkpoint> {
        let end = Checkpoint { digest: self.digest, spent: self.ledger.spent };
        self.checkpoints.0.iter().copied().chain([end])
    }
}

/// Those of one prompt, oldest first.
#[derive(Clone, Debug, Default)]
pub(crate) struct Checkpoints(pub Vec<Checkpoint>);

/// A point between two events of a run.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Checkpoint {
    pub digest: u64,
    /// What its prompt had cost by then.
    pub spent: f64,
}

/// What a controller took from the last prompt of a trace, and takes back if the run goes on.
#[derive(Clone, Debug, Default)]
pub(crate) struct Counted {
    pub outcome: Outcome,
    pub guard_record: PromptRecord,
    pub tally: ContextTally,
    pub ledger: Ledger,
    /// Of the whole conversation.
    pub tools: ToolCount,
}

/// A finished run, for [`Controller::learn`](crate::Controller::learn). It holds no tool output.
#[derive(Clone, Debug)]
pub struct Trace {
    pub(crate) id: String,
    pub(crate) outcome: Outcome,
    /// Absent when the holdout does not count the run.
    pub(crate) arm: Option<Arm>,
    pub(crate) prices: Prices,
    /// The ΔP that the run was given.
    pub(crate) skills: String,
    /// Absent when the run never had a turn.
    pub(crate) prefix: Option<PrefixUse>,
    pub(crate) tools: ToolUse,
    pub(crate) parts: Vec<PromptPart>,
    pub(crate) bookmarks: Bookmarks,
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

    /// Names the conversation by its first prompt, which its forks share.
    pub(crate) fn name(&self) -> u32 {
        self.parts.first().map_or(0, |first| hash::short(first.digest))
    }

    /// What the first `prompts` prompts show of the tools.
    pub(crate) fn tools_after(&self, prompts: usize) -> ToolCount {
        let only_prompt_aborted = self.parts.len() == 1 && self.outcome == Outcome::Aborted;
        let stopped = self.parts.first().is_some_and(|first| first.guard_record.aborted);
        self.tools.after(prompts, !only_prompt_aborted && !stopped)
    }

    /// What learning this trace takes from its last prompt.
    pub(crate) fn counted(&self) -> Counted {
        self.counted_until(self.parts.len().saturating_sub(1), usize::MAX)
    }

    /// What was taken from a prompt whose run was finished at checkpoint number `place`. Only the
    /// spend is known for that point, so all else is taken to be counted whole, and never twice.
    pub(crate) fn counted_until(&self, prompt: usize, place: usize) -> Counted {
        let Some(part) = self.parts.get(prompt) else { return Counted::default() };
        let (mut ledger, mut tools) = (part.ledger, self.tools_after(prompt + 1));
        if let Some(checkpoint) = part.checkpoints.0.get(place) {
            ledger.spend(checkpoint.spent - part.ledger.spent, &self.prices);
            // A tool's first call may have come after that point, and must not be overlooked.
            tools.misses = self.tools_after(prompt).misses;
        }
        let (guard_record, tally) = (part.guard_record.clone(), part.tally.clone());
        Counted { outcome: self.outcome, guard_record, tally, ledger, tools }
    }
}
