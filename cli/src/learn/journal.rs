//! Every run that `learn` has put into a state. The controller knows only its last 2,000 traces.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use economizer::{Arrival, Controller, Trace};
use economizer_store::{LockedFile, StateFile};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::log::Conversation;

/// For this many tasks after a run, the controller is asked about it, since only it can tell
/// whether its state was then saved. The rest of its memory is for forks, which add no task.
const RECENT_TASKS: u32 = 1000;

/// Names a recorded run by all that it holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RunHash(u64);

impl RunHash {
    pub fn of(conversation: &Conversation) -> Result<Self> {
        Ok(Self(xxh3_64(&serde_json::to_vec(conversation)?)))
    }
}

pub struct Journal {
    file: LockedFile,
    /// The state's count of tasks once each run was in it.
    learned_at: BTreeMap<RunHash, u32>,
}

impl Journal {
    pub fn beside(state: &StateFile) -> Result<Self> {
        let path = state.path().canonicalize().unwrap_or_else(|_| state.path().into());
        let path = path.with_added_extension("learned");
        let file = LockedFile::open(&path)?;
        let learned_at = file.read()?.map(|saved| serde_json::from_slice(&saved)).transpose();
        let learned_at = learned_at.with_context(|| {
            format!("{} is damaged; without it, old runs may count twice", path.display())
        })?;
        Ok(Self { file, learned_at: learned_at.unwrap_or_default() })
    }

    /// Has `controller` learn the runs that are new to it. The caller then saves its state.
    pub fn teach(
        mut self,
        controller: &mut Controller,
        runs: &[(RunHash, Trace)],
    ) -> Result<Vec<Arrival>> {
        let mut tasks = controller.status().tasks;
        // The state has lost these: it was removed, or restored, or a kill came before its save.
        self.learned_at.retain(|_, &mut at| at <= tasks);
        let learn = |(hash, trace): &(RunHash, Trace)| {
            if self.learned_at.get(hash).is_some_and(|at| tasks - at >= RECENT_TASKS) {
                return Arrival::Duplicate;
            }
            let arrival = controller.learn(trace).arrival;
            tasks = tasks.saturating_add((arrival == Arrival::New).into());
            self.learned_at.entry(*hash).or_insert(tasks);
            arrival
        };
        let arrivals = runs.iter().map(learn).collect();
        self.file.replace_durably(&serde_json::to_vec(&self.learned_at)?)?;
        Ok(arrivals)
    }
}
