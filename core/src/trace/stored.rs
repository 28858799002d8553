//! A trace as it is saved. Each lever's own `stored` module has the format of its part.

use serde::{Deserialize, Serialize};

use super::{Part, Trace};
use crate::Outcome;
use crate::context::Tally;
use crate::cost::{PrefixUse, StoredLedger, StoredPrices};
use crate::guard::Stint;
use crate::saved::{self, stored_as};
use crate::skills::Notes;
use crate::tools::ToolUse;

const KIND: &str = "trace";

#[derive(Serialize, Deserialize)]
struct StoredTrace {
    id: String,
    outcome: Outcome,
    prices: StoredPrices,
    skills: String,
    prefix: Option<PrefixUse>,
    tools: ToolUse,
    parts: Vec<Part>,
}

impl Trace {
    /// The trace as versioned JSON.
    pub fn save(&self) -> String {
        let Self { id, outcome, prices, skills, prefix, tools, parts } = self.clone();
        let prices = prices.into();
        saved::save(KIND, &StoredTrace { id, outcome, prices, skills, prefix, tools, parts })
    }

    /// Reads what [`Trace::save`] wrote, in this release or an earlier one.
    ///
    /// # Errors
    ///
    /// [`DamagedState`](crate::Error::DamagedState) or [`NewerState`](crate::Error::NewerState).
    pub fn load(saved: &str) -> crate::Result<Self> {
        let StoredTrace { id, outcome, prices, skills, prefix, tools, parts } =
            saved::load(KIND, saved)?;
        Ok(Self { id, outcome, prices: prices.into(), skills, prefix, tools, parts })
    }
}

#[derive(Serialize, Deserialize)]
struct StoredPart {
    digest: u64,
    #[serde(default)]
    notes: Notes,
    #[serde(default)]
    stint: Stint,
    #[serde(default)]
    tally: Tally,
    ledger: StoredLedger,
}

stored_as!(Part, StoredPart);

impl From<Part> for StoredPart {
    fn from(Part { digest, notes, stint, tally, ledger }: Part) -> Self {
        Self { digest, notes, stint, tally, ledger: ledger.into() }
    }
}

impl From<StoredPart> for Part {
    fn from(StoredPart { digest, notes, stint, tally, ledger }: StoredPart) -> Self {
        Self { digest, notes, stint, tally, ledger: ledger.into() }
    }
}
