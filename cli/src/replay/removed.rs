//! The price of removed text: a call that uses a word seen only there has to fetch it again.
//!
//! The controller estimates this within a bound on its memory. Here every word counts.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use economizer::pricing::{Lever, TokenRate, input_words, words};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

/// Text that one cut or elision took out.
#[derive(Clone, Copy, Debug)]
pub(super) struct Removal<'a> {
    pub call: u32,
    pub lever: Lever,
    pub tokens: f64,
    /// The whole output that it was taken from.
    pub original: &'a str,
}

/// An output in the model's context.
#[derive(Debug)]
struct Shown<'a> {
    text: Cow<'a, str>,
    original: &'a str,
}

/// How often each word occurs in some texts, by its hash.
#[derive(Debug, Default)]
struct WordCounts(FxHashMap<u64, i64>);

impl WordCounts {
    fn add(&mut self, text: &str, times: i64) {
        words(text).for_each(|word| *self.0.entry(xxh3_64(word.as_bytes())).or_default() += times);
    }

    fn contains(&self, word: &str) -> bool {
        self.0.get(&xxh3_64(word.as_bytes())).is_some_and(|&count| count > 0)
    }
}

/// What the model has seen since the last compaction, and what was kept from it.
#[derive(Debug, Default)]
pub(super) struct Memory<'a> {
    said: FxHashSet<&'a str>,
    /// By call.
    visible: BTreeMap<u32, Shown<'a>>,
    /// The calls in `visible` whose words no question has needed yet.
    uncounted: BTreeSet<u32>,
    /// The words of the other visible outputs, and of all that was fetched.
    in_sight: WordCounts,
    /// What came back, each with the call that needed it. Only a summary takes it away again.
    fetched: Vec<(u32, Removal<'a>)>,
    /// Each is taken when it is fetched.
    removals: Vec<Option<Removal<'a>>>,
    /// The latest removal that holds each word. The word may be visible too, which is checked only
    /// when it is used.
    suspects: FxHashMap<&'a str, usize>,
}

impl<'a> Memory<'a> {
    pub fn hear(&mut self, prompt: &'a str) {
        self.said.extend(words(prompt));
    }

    pub fn show(&mut self, call: u32, text: Cow<'a, str>, original: &'a str) {
        self.visible.insert(call, Shown { text, original });
        self.uncounted.insert(call);
    }

    /// Takes an output out of the model's sight, and returns its tokens.
    pub fn elide(&mut self, call: u32, rate: TokenRate) -> f64 {
        let Some(Shown { text, original }) = self.visible.remove(&call) else { return 0.0 };
        if !self.uncounted.remove(&call) {
            self.in_sight.add(&text, -1);
        }
        let tokens = rate.tokens(text.len());
        self.remove(Removal { call, lever: Lever::Elision, tokens, original });
        tokens
    }

    /// Takes away all that was shown up to `last_call`.
    pub fn fold(&mut self, last_call: u32, rate: TokenRate) {
        while let Some((&call, _)) = self.visible.range(..=last_call).next() {
            self.elide(call, rate);
        }
        let later =
            self.fetched.split_off(self.fetched.partition_point(|&(by, _)| by <= last_call));
        for (_, removal) in std::mem::replace(&mut self.fetched, later) {
            self.in_sight.add(removal.original, -1);
            self.remove(Removal { lever: Lever::Elision, ..removal });
        }
    }

    pub fn remove(&mut self, removal: Removal<'a>) {
        let index = self.removals.len();
        self.suspects.extend(words(removal.original).map(|word| (word, index)));
        self.removals.push(Some(removal));
    }

    /// The removals that a call's input shows a need for, each with the word that shows it.
    pub fn needed_by(&mut self, call: u32, input: &'a Value) -> Vec<(&'a str, Removal<'a>)> {
        let mut needed = Vec::new();
        input_words(input, &mut |word| {
            let suspect = self.said.insert(word).then(|| self.suspects.get(word)).flatten();
            if let Some(&index) = suspect
                && self.removals[index].is_some()
                && !self.is_visible(word)
                && let Some(removal) = self.removals[index].take()
            {
                self.in_sight.add(removal.original, 1);
                self.fetched.push((call, removal));
                needed.push((word, removal));
            }
        });
        needed
    }

    /// Reads each output at most once, the newest first, and only until the word turns up.
    fn is_visible(&mut self, word: &str) -> bool {
        while !self.in_sight.contains(word) {
            let Some(call) = self.uncounted.pop_last() else { return false };
            self.in_sight.add(&self.visible[&call].text, 1);
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{Memory, TokenRate};

    #[test]
    fn a_word_is_fetched_only_once_its_last_copy_is_out_of_sight() {
        let inputs = ["first_word", "second_word", "third_word"].map(|word| json!(word));
        let text = "first_word second_word third_word";
        let mut memory = Memory::default();
        (1..=2).for_each(|call| memory.show(call, text.into(), text));
        memory.elide(1, TokenRate::default());
        assert!(memory.needed_by(3, &inputs[0]).is_empty());
        memory.elide(2, TokenRate::default());
        assert_eq!(memory.needed_by(4, &inputs[1])[0].1.call, 2);
        memory.fold(4, TokenRate::default());
        assert_eq!(memory.needed_by(5, &inputs[2]).len(), 1);
    }
}
