//! A trace as it is saved. Each lever's own `stored` module has the format of its part.

use serde::{Deserialize, Serialize};

use super::{Checkpoint, Checkpoints, Counted, PromptPart, Trace};
use crate::arrivals::Bookmarks;
use crate::context::ContextTally;
use crate::cost::{PrefixUse, StoredLedger, StoredPrices};
use crate::guard::PromptRecord;
use crate::saved;
use crate::skills::Notes;
use crate::stored::stored_as;
use crate::tools::{ToolCount, ToolUse};
use crate::trace::Arm;
use crate::{Outcome, packed};

const KIND: &str = "trace";

#[derive(Serialize, Deserialize)]
struct StoredTrace {
    id: String,
    outcome: Outcome,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    arm: Option<Arm>,
    prices: StoredPrices,
    skills: String,
    prefix: Option<PrefixUse>,
    tools: ToolUse,
    parts: Vec<PromptPart>,
    #[serde(default, skip_serializing_if = "Bookmarks::is_empty")]
    bookmarks: Bookmarks,
}

impl Trace {
    /// The trace as versioned JSON.
    pub fn save(&self) -> String {
        let Self { id, outcome, arm, prices, skills, prefix, tools, parts, bookmarks } =
            self.clone();
        let prices = prices.into();
        saved::save(
            KIND,
            &StoredTrace { id, outcome, arm, prices, skills, prefix, tools, parts, bookmarks },
        )
    }

    /// Reads what [`Trace::save`] wrote, in this release or an earlier one.
    ///
    /// # Errors
    ///
    /// [`DamagedState`](crate::Error::DamagedState) or [`NewerState`](crate::Error::NewerState).
    pub fn load(saved: &str) -> crate::Result<Self> {
        let StoredTrace { id, outcome, arm, prices, skills, prefix, tools, parts, bookmarks } =
            saved::load(KIND, saved)?;
        Ok(Self {
            id,
            outcome,
            arm,
            prices: prices.into(),
            skills,
            prefix,
            tools,
            parts,
            bookmarks,
        })
    }
}

#[derive(Serialize, Deserialize)]
struct StoredPart {
    digest: u64,
    #[serde(default)]
    checkpoints: Checkpoints,
    #[serde(default)]
    notes: Notes,
    #[serde(default)]
    #[serde(rename = "stint")]
    guard_record: PromptRecord,
    #[serde(default)]
    tally: ContextTally,
    ledger: StoredLedger,
}

stored_as!(PromptPart, StoredPart);

impl From<PromptPart> for StoredPart {
    fn from(
        PromptPart { digest, checkpoints, notes, guard_record, tally, ledger }: PromptPart,
    ) -> Self {
        Self { digest, checkpoints, notes, guard_record, tally, ledger: ledger.into() }
    }
}

impl From<StoredPart> for PromptPart {
    fn from(
        StoredPart { digest, checkpoints, notes, guard_record, tally, ledger }: StoredPart,
    ) -> Self {
        Self { digest, checkpoints, notes, guard_record, tally, ledger: ledger.into() }
    }
}

/// There is one for each turn and each call, so they are packed.
#[derive(Default, Serialize, Deserialize)]
struct StoredCheckpoints {
    #[serde(with = "packed::wide")]
    digests: Vec<u64>,
    /// Each spend, after the number of checkpoints in a row that have it.
    spent: Vec<(usize, f64)>,
}

stored_as!(Checkpoints, StoredCheckpoints);

impl From<Checkpoints> for StoredCheckpoints {
    fn from(Checkpoints(all): Checkpoints) -> Self {
        let rows = all.chunk_by(|one, next| one.spent.total_cmp(&next.spent).is_eq());
        Self {
            digests: all.iter().map(|checkpoint| checkpoint.digest).collect(),
            spent: rows.map(|row| (row.len(), row[0].spent)).collect(),
        }
    }
}

impl From<StoredCheckpoints> for Checkpoints {
    fn from(StoredCheckpoints { digests, spent }: StoredCheckpoints) -> Self {
        let spent = spent.into_iter().flat_map(|(count, spent)| std::iter::repeat_n(spent, count));
        Self(
            digests
                .into_iter()
                .zip(spent)
                .map(|(digest, spent)| Checkpoint { digest, spent })
                .collect(),
        )
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct StoredCounted {
    outcome: Outcome,
    #[serde(rename = "stint")]
    guard_record: PromptRecord,
    tally: ContextTally,
    ledger: StoredLedger,
    tools: ToolCount,
}

stored_as!(Counted, StoredCounted);

impl From<Counted> for StoredCounted {
    fn from(Counted { outcome, guard_record, tally, ledger, tools }: Counted) -> Self {
        Self { outcome, guard_record, tally, ledger: ledger.into(), tools }
    }
}

impl From<StoredCounted> for Counted {
    fn from(StoredCounted { outcome, guard_record, tally, ledger, tools }: StoredCounted) -> Self {
        Self { outcome, guard_record, tally, ledger: ledger.into(), tools }
    }
}
