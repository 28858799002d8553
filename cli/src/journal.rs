//! Every run that `learn` or a hook has put into a state. The controller knows only its last 2,000
//! traces, and a hook's trace of a conversation is not the one that its transcript gives.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use economizer::{Arrival, Controller, Trace};
use economizer_store::{LockedFile, StateFile};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::hosts::Harness;
use crate::log::Conversation;

/// For this many tasks after a run, the controller is asked about it, since only it can tell
/// whether its state was then saved. The rest of its memory is for forks, which add no task.
const RECENT_TASKS: u32 = 1000;

/// Names a run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct RunHash(u64);

impl RunHash {
    /// A hook knows a conversation only by the id that its harness gave it.
    fn followed(harness: Harness, trace: &Trace) -> Self {
        Self(xxh3_64(format!("{harness:?} {}", trace.id()).as_bytes()))
    }
}

/// A recorded run, ready to be learned.
pub struct Lesson {
    /// Of all that it holds, since attempts at one task share its id.
    content: RunHash,
    followed: RunHash,
    trace: Trace,
}

impl Lesson {
    pub fn new(conversation: &Conversation, trace: Trace) -> Result<Self> {
        let content = RunHash(xxh3_64(&serde_json::to_vec(conversation)?));
        let harness = Harness::named(conversation.harness.as_deref().unwrap_or_default());
        Ok(Self { content, followed: RunHash::followed(harness, &trace), trace })
    }
}

pub struct Journal {
    file: LockedFile,
    /// What the file held when it was opened.
    saved: Option<Vec<u8>>,
    /// The state's count of tasks once each run was in it.
    learned_at: BTreeMap<RunHash, u32>,
}

impl Journal {
    pub fn beside(state: &StateFile, controller: &Controller) -> Result<Self> {
        let path = state.path().canonicalize().unwrap_or_else(|_| state.path().into());
        let path = path.with_added_extension("learned");
        let file = LockedFile::open(&path)?;
        let saved = file.read()?;
        let learned_at = saved.as_deref().map(serde_json::from_slice).transpose();
        let learned_at = learned_at.with_context(|| {
            format!("{} is damaged; without it, old runs may count twice", path.display())
        })?;
        let mut journal = Self { file, saved, learned_at: learned_at.unwrap_or_default() };
        // The state has lost these: it was removed, or restored, or a kill came before its save.
        let tasks = controller.status().tasks;
        journal.learned_at.retain(|_, &mut at| at <= tasks);
        Ok(journal)
    }

    /// Notes that `controller` has just learned `trace` from a hook.
    pub fn note_followed(
        mut self,
        controller: &Controller,
        harness: Harness,
        trace: &Trace,
    ) -> Result<()> {
        self.learned_at
            .entry(RunHash::followed(harness, trace))
            .or_insert(controller.status().tasks);
        self.save()
    }

    /// Has `controller` learn the runs that are new to it. The caller then saves its state.
    pub fn teach(mut self, controller: &mut Controller, runs: &[Lesson]) -> Result<Vec<Arrival>> {
        let mut tasks = controller.status().tasks;
        let learn = |Lesson { content, followed, trace }: &Lesson| {
            if self.learned_at.contains_key(followed)
                || self.learned_at.get(content).is_some_and(|at| tasks - at >= RECENT_TASKS)
            {
                return Arrival::Duplicate;
            }
            let arrival = controller.learn(trace).arrival;
            tasks = tasks.saturating_add((arrival == Arrival::New).into());
            self.learned_at.entry(*content).or_insert(tasks);
            arrival
        };
        let arrivals = runs.iter().map(learn).collect();
        self.save()?;
        Ok(arrivals)
    }

    /// A hook comes here after every prompt, and only a conversation's first changes anything.
    fn save(&self) -> Result<()> {
        let content = serde_json::to_vec(&self.learned_at)?;
        if self.saved.as_ref() != Some(&content) {
            self.file.replace_durably(&content)?;
        }
        Ok(())
    }
}
