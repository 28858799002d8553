//! Decides whether a call shows anything that this prompt had not seen.

use serde::{Deserialize, Serialize};

use super::figures::{Receipt, measures};
use super::opaque::may_be_an_image;
use super::recent_hashes::RecentHashes;
use crate::lines::Line;
use crate::sense::{Observation, steady_hash};
use crate::{Activity, hash};

/// In a very short page, even one new line is more than a frame.
const LINES_PER_FRAME_LINE: usize = 4;
/// A read tool may frame a page with a line or two that name its range.
const FRAME_LINES: usize = 2;
/// More changed lines than this are news without a closer look, which bounds the work per call.
const MAX_NOISY_LINES: usize = 256;
/// A counter that others use too rises by more than one from call to call.
const MAX_COUNTER_STEP: u64 = 16;
/// With more numbers rising at once, a result is a table or a moving log.
const MAX_COUNTERS: usize = 3;

/// Whether a call shows anything new.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Novelty {
    News,
    /// The old answer after an edit, which may be all that the agent wanted to know. Or a first
    /// repeat whose output differs: taking out noise is slow, so it starts only there, and there is
    /// nothing yet to compare with.
    Unclear,
    Nothing,
}

/// What a call's result means for the failures before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FailureChange {
    /// A failure that was not met before, or a known one whose figures moved after a change.
    NewFailure,
    KnownFailure,
    /// It failed before, and now it does not.
    Recovery,
    Uneventful,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct News {
    /// Calls made, and failures met.
    events: RecentHashes,
    /// What the agent has been shown, and so still has in its context.
    shown: RecentHashes,
    /// The calls since the last new edit.
    #[serde(default)]
    since_edit: RecentHashes,
}

/// Keeps the kinds of fact in a [`RecentHashes`] apart.
#[derive(Clone, Copy)]
enum Memo {
    Called,
    Denied,
    Abridged,
    CallFailed,
    Failure,
    FileShown,
    NoiseRemoved,
    Attached,
    Measured,
    Counted,
}

impl Memo {
    fn about(self, subject: u64) -> u32 {
        hash::short(hash::chain(subject, [self as u8]))
    }
}

impl News {
    pub fn forget_output(&mut self) {
        self.shown = RecentHashes::default();
    }

    /// Forgets a read's lines, so that the agent may go back for those that it was not sent.
    pub fn forget_read(&mut self, seen: &Observation) {
        if only_reads(seen) && self.shown.insert(Memo::Abridged.about(seen.identity)) {
            for line in &seen.lines {
                self.shown.remove(key(line));
            }
        }
    }

    /// `polls` says that the agent waited for this result.
    pub fn weigh(
        &mut self,
        seen: &Observation,
        failure: Option<u32>,
        polls: bool,
    ) -> (Novelty, FailureChange) {
        // A call that was denied has yet to run.
        let fact = if seen.denied { Memo::Denied } else { Memo::Called };
        let new_call = self.events.insert(fact.about(seen.identity));
        let new_edit = new_call && !seen.edits.is_empty();
        if new_edit {
            self.since_edit = RecentHashes::default();
        }
        let is_check = !only_reads(seen) || failure.is_some();
        let checks_edit = is_check && self.since_edit.insert(hash::short(seen.identity));
        let change = self.change(seen, failure, new_call || checks_edit);
        // After a wait or an edit, a number that rises is what the agent came to see.
        let counters_are_news = polls || checks_edit;
        let lines = seen.lines.get(seen.body.clone()).unwrap_or_default();

        let novelty = match (change, failure) {
            (FailureChange::KnownFailure, Some(failure)) => {
                let novelty = self.compare(failure.into(), lines, counters_are_news);
                if new_edit { Novelty::News } else { novelty }
            }
            // A counter in its message gives an old failure a new signature.
            (FailureChange::NewFailure, _)
                if !new_call && !counters_are_news && self.only_counts_up(seen.identity, lines) =>
            {
                Novelty::Nothing
            }
            (FailureChange::Uneventful, _) if !new_call => {
                match self.compare(seen.identity, lines, counters_are_news) {
                    Novelty::Nothing if checks_edit => Novelty::Unclear,
                    novelty => novelty,
                }
            }
            (FailureChange::Uneventful, _) if only_reads(seen) => self.read(&seen.reads, lines),
            // A new question is news even when its answer is empty.
            _ => {
                self.count_unseen(lines);
                Novelty::News
            }
        };
        let attached = seen.call.attachments.map(|parts| Memo::Attached.about(hash::of(parts)));
        let shows_more =
            attached.is_some_and(|parts| self.shown.insert(parts)) || may_be_an_image(seen);
        (if shows_more { Novelty::News } else { novelty }, change)
    }

    /// `changed` says that the call or the code is not what it was.
    fn change(&mut self, seen: &Observation, failure: Option<u32>, changed: bool) -> FailureChange {
        let failed = Memo::CallFailed.about(seen.identity);
        let Some(failure) = failure else {
            return if self.events.remove(failed) {
                FailureChange::Recovery
            } else {
                FailureChange::Uneventful
            };
        };
        self.events.insert(failed);
        let figures = hash::chain(measures(seen), failure.to_le_bytes());
        let moved = self.events.insert(Memo::Measured.about(figures)) && changed;
        if self.events.insert(Memo::Failure.about(failure.into())) || moved {
            FailureChange::NewFailure
        } else {
            FailureChange::KnownFailure
        }
    }

    /// A new way to ask for the same lines is no news.
    fn read(&mut self, paths: &[String], lines: &[Line]) -> Novelty {
        let mut new_file = false;
        for path in paths {
            new_file |= self.shown.insert(Memo::FileShown.about(hash::of(path)));
        }
        let unseen = self.count_unseen(lines);
        if new_file || unseen > FRAME_LINES.min(lines.len() / LINES_PER_FRAME_LINE) {
            Novelty::News
        } else {
            Novelty::Nothing
        }
    }

    /// Compares the output of a repeated call or failure, `subject`, with what came before.
    fn compare(&mut self, subject: u64, lines: &[Line], counters_are_news: bool) -> Novelty {
        let changed: Vec<&Line> =
            lines.iter().filter(|line| self.shown.insert(key(line))).collect();
        if changed.is_empty() {
            return Novelty::Nothing;
        }
        let first_look = self.shown.insert(Memo::NoiseRemoved.about(subject));
        let mut unseen = changed.len() > MAX_NOISY_LINES;
        for line in changed.into_iter().take(MAX_NOISY_LINES) {
            // Inverted, so that a line without noise does not meet its own plain hash.
            unseen |= self.shown.insert(!steady_hash(line.text));
        }
        unseen &= !self.only_counts_up(subject, lines) || counters_are_news;
        match (unseen, first_look) {
            (false, _) => Novelty::Nothing,
            (true, true) => Novelty::Unclear,
            (true, false) => Novelty::News,
        }
    }

    /// Whether an earlier result had the same form, and the same numbers or slightly lower ones.
    fn only_counts_up(&mut self, subject: u64, lines: &[Line]) -> bool {
        let Some(Receipt { form, numbers }) = Receipt::read(lines) else { return false };
        let form = hash::chain(subject, form.to_le_bytes());
        let mut is_known = !self.shown.insert(Memo::Counted.about(form));
        let mut risen = 0;
        for (place, number) in (0_u64..).zip(numbers) {
            let fact = |number: u64| {
                let parts = [place, number].map(u64::to_le_bytes);
                Memo::Counted.about(hash::chain(form, parts.as_flattened()))
            };
            let mut earlier = number.saturating_sub(MAX_COUNTER_STEP)..=number;
            is_known &= earlier.any(|earlier| self.shown.contains(fact(earlier)));
            risen += usize::from(self.shown.insert(fact(number)));
        }
        is_known && risen <= MAX_COUNTERS
    }

    fn count_unseen(&mut self, lines: &[Line]) -> usize {
        lines.iter().filter(|line| self.shown.insert(key(line))).count()
    }
}

fn only_reads(seen: &Observation) -> bool {
    seen.activity == Activity::Read && seen.edits.is_empty()
}

/// Counts the line's number too: the same text at another place in a file is another line.
fn key(line: &Line) -> u32 {
    if line.gutter == 0 { line.hash } else { hash::key(line.text) }
}
