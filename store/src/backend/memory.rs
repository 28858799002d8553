//! A store that lives as long as its process.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use super::{Backend, Change, Lasting, Write};
use crate::folders::LIFETIME;
use crate::scope::Scope;
use crate::{Originals, Result};

#[derive(Debug)]
pub(crate) struct Memory {
    states: Mutex<HashMap<Scope, Lasting>>,
    conversations: Mutex<HashMap<(Scope, String), Journal>>,
    keys: Mutex<HashMap<(Scope, String), String>>,
    originals: Mutex<Originals>,
}

#[derive(Debug)]
struct Journal {
    bytes: Vec<u8>,
    changed: Instant,
}

impl Memory {
    pub fn new() -> Self {
        Self {
            states: Mutex::default(),
            conversations: Mutex::default(),
            keys: Mutex::default(),
            originals: Mutex::new(Originals::in_memory()),
        }
    }
}

/// A change that panics has altered nothing yet.
fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Backend for Memory {
    fn describe(&self, _: Scope) -> String {
        "memory".into()
    }

    fn state(&self, scope: Scope) -> Result<Option<Vec<u8>>> {
        Ok(lock(&self.states).get(&scope).and_then(|lasting| lasting.state.clone()))
    }

    fn update(&self, scope: Scope, change: Change) -> Result<()> {
        let mut states = lock(&self.states);
        let mut after = states.get(&scope).cloned().unwrap_or_default();
        change(&mut after)?;
        states.insert(scope, after);
        Ok(())
    }

    fn find(&self, scope: Scope, keys: &[String]) -> Result<Option<String>> {
        let known = lock(&self.keys);
        Ok(keys.iter().find_map(|key| known.get(&(scope, key.clone()))).cloned())
    }

    fn journal(&self, scope: Scope, id: &str) -> Result<Vec<u8>> {
        let conversations = lock(&self.conversations);
        Ok(conversations.get(&(scope, id.into())).map_or_else(Vec::new, |kept| kept.bytes.clone()))
    }

    fn write(&self, scope: Scope, write: &Write) -> Result<bool> {
        let changed = Instant::now();
        let mut conversations = lock(&self.conversations);
        let journal = (conversations.entry((scope, write.id.into())))
            .or_insert(Journal { bytes: Vec::new(), changed });
        if journal.bytes.len() != write.seen_length || !journal.bytes.starts_with(write.seen_start)
        {
            return Ok(false);
        }
        if write.replace {
            journal.bytes.clear();
        }
        journal.bytes.extend(write.bytes);
        journal.changed = changed;
        if let Some(key) = write.key {
            lock(&self.keys).insert((scope, key.into()), write.id.into());
        }
        Ok(true)
    }

    fn keep(&self, scope: Scope, id: &str, original: &str) -> Result<()> {
        lock(&self.originals).keep(&format!("{scope}-{id}"), original)
    }

    fn recall(&self, scope: Scope, id: &str) -> Result<Option<String>> {
        lock(&self.originals).recall(&format!("{scope}-{id}"))
    }

    fn expire(&self) {
        let mut conversations = lock(&self.conversations);
        let before = conversations.len();
        conversations.retain(|_, journal| journal.changed.elapsed() < LIFETIME);
        if conversations.len() < before {
            lock(&self.keys)
                .retain(|&(scope, _), id| conversations.contains_key(&(scope, id.clone())));
        }
    }
}
