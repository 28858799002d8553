//! The journal as it is saved.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use super::key::Key;

const VERSION: u32 = 2;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Entries {
    version: u32,
    /// The state's count of tasks once each run was in it.
    pub learned_at: BTreeMap<Key, u32>,
    /// The runs of which it is not known that the state was then saved.
    pub unconfirmed: BTreeSet<Key>,
}

#[derive(Deserialize)]
struct Header {
    version: Option<u32>,
}

impl Entries {
    pub fn new(learned_at: BTreeMap<Key, u32>) -> Self {
        Self { version: VERSION, learned_at, unconfirmed: BTreeSet::new() }
    }

    /// `name` stands for the file in messages.
    pub fn read(saved: &[u8], name: impl std::fmt::Display) -> Result<Self> {
        let saved = saved.strip_prefix("\u{feff}".as_bytes()).unwrap_or(saved);
        let damaged = || format!("{name} is damaged; without it, old runs may count twice");
        let Header { version } = serde_json::from_slice(saved).with_context(damaged)?;
        match version {
            // Version 1 had no number, and held only `learned_at`.
            None => serde_json::from_slice(saved).map(Self::new).with_context(damaged),
            Some(..=VERSION) => serde_json::from_slice(saved).with_context(damaged),
            Some(later) => bail!("{name} has format version {later}, and needs a later release"),
        }
    }
}
