//! What a conversation itself remembers of having been learned.

use std::collections::VecDeque;

use super::{End, keep_last};
use crate::Trace;
use crate::trace::Counted;

/// A rewind seldom goes back over more prompts.
const MAX_BOOKMARKS: usize = 64;

/// Where the learned traces of one conversation ended. A controller forgets old traces, so whoever
/// keeps a conversation keeps these with it, and it counts once however late it goes on.
#[derive(Clone, Debug, Default)]
pub struct Bookmarks {
    pub(super) ends: VecDeque<End>,
    /// What was counted at the last of them.
    pub(super) counted: Option<Counted>,
}

impl Bookmarks {
    /// `trace`, knowing how much of it was learned before.
    pub fn put_in(&self, trace: Trace) -> Trace {
        Trace { bookmarks: self.clone(), ..trace }
    }

    /// Notes that `trace` has been learned.
    pub fn add(&mut self, trace: &Trace) {
        keep_last(&mut self.ends, End::of(trace), MAX_BOOKMARKS);
        self.counted = Some(trace.counted());
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    pub(super) fn counted_at(&self, end: End) -> Option<Counted> {
        self.counted.clone().filter(|_| self.ends.back() == Some(&end))
    }
}
