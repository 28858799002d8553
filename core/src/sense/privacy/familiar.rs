//! The words that a run has met in text which no typed value can have shaped.
//!
//! A program can print a value back in any form, so no search for the value finds every copy. But
//! each form is a word that the run has not met before.

use rustc_hash::FxHashSet;

use super::public;
use super::redact::MASK;
use crate::sense::text::is_number;

/// A lone word or number this short is too short to be a secret.
const MAX_SHORT_BYTES: usize = 2;
/// Counts of tests, lines and seconds have up to this many digits, and a PIN has more.
const MAX_COUNT_DIGITS: usize = 3;

#[derive(Debug, Default)]
pub(crate) struct Familiar {
    /// In lower case.
    shown: FxHashSet<String>,
    /// Numbers that would pass for counts, but were typed, as a card's code may be.
    typed_counts: FxHashSet<String>,
}

impl Familiar {
    pub fn add(&mut self, text: &str) {
        self.shown.extend(parts(text).map(str::to_lowercase));
    }

    pub fn doubt_counts_in(&mut self, typed: &str) {
        let counts = parts(typed).filter(|part| part.len() > MAX_SHORT_BYTES && is_count(part));
        self.typed_counts.extend(counts.map(str::to_owned));
    }

    /// Whether all of `text` is familiar or well known.
    pub fn has(&self, text: &str) -> bool {
        text.split_whitespace().all(|word| self.has_word(word))
    }

    /// Masks each word of `text` that is not.
    pub fn keep_in(&self, text: &str) -> String {
        let pieces = text.split_inclusive(char::is_whitespace).flat_map(|piece| {
            let (word, space) = piece.split_at(piece.trim_end().len());
            [if self.has_word(word) { word } else { MASK }, space]
        });
        pieces.collect()
    }

    fn has_word(&self, word: &str) -> bool {
        // Many short parts together could be a secret.
        let is_alone = parts(word).nth(1).is_none();
        parts(word).all(|part| {
            let is_short = part.len() <= MAX_SHORT_BYTES || is_count(part);
            let is_known = self.shown.contains(&part.to_lowercase())
                || if is_short { is_alone } else { public::is_common(part) };
            is_known && !self.typed_counts.contains(part)
        })
    }
}

fn is_count(part: &str) -> bool {
    part.len() <= MAX_COUNT_DIGITS && is_number(part)
}

fn parts(text: &str) -> impl Iterator<Item = &str> {
    text.split(|symbol: char| !symbol.is_alphanumeric()).filter(|part| !part.is_empty())
}
