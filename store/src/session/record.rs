//! A conversation as a store holds it: a header, then the core's journal among the session's notes.
//!
//! ```text
//! #{"version":1,"stamp":"…"}
//! {"version":…,"kind":"conversation",…}
//! #{"request":"…"}
//! ```

use economizer::internal::Bookmarks;
use serde::{Deserialize, Serialize};

use super::system::new_id;
use super::task_log::{Entry, TaskLog};
use crate::backend::Write;
use crate::{Error, Result, Store};

const VERSION: u32 = 1;
/// Starts each line that is the session's own.
const OURS: char = '#';

#[derive(Serialize, Deserialize)]
struct Header {
    version: u32,
    /// Differs after each replacement, so a writer that missed one cannot append.
    stamp: String,
}

/// What a session knows of a conversation, beside what the core does.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Note {
    /// The key of the newest request.
    Request(String),
    /// Whether there are turns that the state has not learned.
    Unlearned(bool),
    Learned(Box<Bookmarks>),
    /// The part of the ledger's saving that a gateway has put in its totals.
    Counted(Saving),
    Log(Entry),
    WholeLog(TaskLog),
}

/// What all levers together saved, less what they cost.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Saving {
    pub tokens: f64,
    pub dollars: f64,
}

/// The sum of a conversation's notes.
#[derive(Debug, Default)]
pub(super) struct Notes {
    pub key: String,
    pub unlearned: bool,
    pub learned: Bookmarks,
    pub counted: Saving,
    pub log: TaskLog,
    unsaved: String,
}

impl Notes {
    pub fn add(&mut self, note: Note) {
        self.unsaved += &line(&note);
        self.apply(note);
    }

    fn apply(&mut self, note: Note) {
        match note {
            Note::Request(key) => self.key = key,
            Note::Unlearned(unlearned) => self.unlearned = unlearned,
            Note::Learned(bookmarks) => self.learned = *bookmarks,
            Note::Counted(saving) => self.counted = saving,
            Note::Log(entry) => self.log.add(entry),
            Note::WholeLog(log) => self.log = log,
        }
    }

    /// The lines since this was last called.
    pub fn take_unsaved(&mut self) -> String {
        std::mem::take(&mut self.unsaved)
    }

    pub fn whole(&self) -> String {
        let (key, log) = (self.key.clone(), self.log.clone());
        [
            Note::Request(key),
            Note::Unlearned(self.unlearned),
            Note::Learned(Box::new(self.learned.clone())),
            Note::Counted(self.counted),
            Note::WholeLog(log),
        ]
        .map(|n| line(&n))
        .concat()
    }
}

fn line(value: &impl Serialize) -> String {
    // Only a map with keys that are not text can fail to serialise, and no note has one.
    format!("{OURS}{}\n", serde_json::to_string(value).unwrap_or_default())
}

/// Where a conversation is stored, and how it stood there when this process last looked.
#[derive(Debug)]
pub(super) struct Record {
    id: String,
    header: String,
    length: usize,
}

/// All that a record holds.
pub(super) struct Contents {
    pub record: Record,
    pub journal: String,
    pub notes: Notes,
    /// A kill cut its last line short, so nothing can be appended.
    pub is_torn: bool,
}

impl Record {
    /// One that is not in the store yet.
    pub fn new() -> Self {
        Self { id: new_id(), header: String::new(), length: 0 }
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    /// The record with this id, unless it has expired.
    pub fn read(store: &Store, id: &str) -> Result<Option<Contents>> {
        let bytes = store.backend.journal(store.scope, id)?;
        let text = String::from_utf8_lossy(&bytes);
        let mut lines = text.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        let Some(header) = lines.next() else { return Ok(None) };

        let refused = |cause| Error::State { place: format!("conversation {id}"), cause };
        let damaged = |error: serde_json::Error| {
            refused(economizer::Error::DamagedState { problem: error.to_string() })
        };
        let Header { version, .. } =
            serde_json::from_str(header.trim_start_matches(OURS)).map_err(damaged)?;
        if version > VERSION {
            let newer = economizer::Error::NewerState { found: version, supported: VERSION };
            return Err(refused(newer));
        }
        let (mut journal, mut notes) = (String::new(), Notes::default());
        for line in lines {
            match line.strip_prefix(OURS) {
                Some(note) => notes.apply(serde_json::from_str(note).map_err(damaged)?),
                None => journal += line,
            }
        }
        let record = Self { id: id.into(), header: header.into(), length: bytes.len() };
        Ok(Some(Contents { record, journal, notes, is_torn: !text.ends_with('\n') }))
    }

    /// Adds lines, unless another writer came first. `key` then leads here.
    pub fn append(&mut self, store: &Store, lines: &str, key: Option<&str>) -> Result<bool> {
        let written = store.backend.write(store.scope, &self.write(false, lines, key))?;
        if written {
            self.length += lines.len();
        }
        Ok(written)
    }

    /// Replaces all lines, unless another writer came first. `key` then leads here.
    pub fn replace(&mut self, store: &Store, lines: &str, key: &str) -> Result<bool> {
        let header = line(&Header { version: VERSION, stamp: new_id() });
        let whole = [&header, lines].concat();
        let written = store.backend.write(store.scope, &self.write(true, &whole, Some(key)))?;
        if written {
            (self.header, self.length) = (header, whole.len());
        }
        Ok(written)
    }

    fn write<'a>(&'a self, replace: bool, text: &'a str, key: Option<&'a str>) -> Write<'a> {
        let (seen_start, seen_length) = (self.header.as_bytes(), self.length);
        Write { id: &self.id, seen_start, seen_length, replace, bytes: text.as_bytes(), key }
    }
}
