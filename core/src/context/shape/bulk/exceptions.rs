//! Finds the lines that break a rule which nearly all others follow. A sample without them would
//! say that the rule has no exception.

use rustc_hash::{FxHashMap, FxHashSet};

use super::pattern::{MAX_COMPARED_BYTES, MIN_ALIKE, RARE_ONE_IN};
use crate::lines::clip;

/// The places of the `lines` that lack a word which nearly all have, or that go on after a common
/// word otherwise than nearly all do. The exceptions to the firmest rules come first.
pub(super) fn exceptions<'t>(lines: impl Iterator<Item = (usize, &'t str)>) -> Vec<usize> {
    let mut places = Vec::new();
    let mut uses: FxHashMap<&str, Vec<(usize, &str)>> = FxHashMap::default();
    for (at, line) in lines {
        places.push(at);
        for (word, sequel) in sequels(clip(line, MAX_COMPARED_BYTES)) {
            uses.entry(word).or_default().push((at, sequel));
        }
    }
    let mut ranked = Vec::new();
    for uses in uses.values().filter(|uses| uses.len() >= MIN_ALIKE) {
        let holders: FxHashSet<usize> = uses.iter().map(|&(at, _)| at).collect();
        if is_few(places.len() - holders.len(), places.len()) {
            let lacking = places.iter().filter(|at| !holders.contains(at));
            ranked.extend(lacking.map(|&at| (places.len() - holders.len(), at)));
        }
        let mut followers: FxHashMap<&str, FxHashSet<usize>> = FxHashMap::default();
        for &(at, sequel) in uses {
            followers.entry(sequel).or_default().insert(at);
        }
        for followers in followers.values() {
            let others = holders.len() - followers.len();
            if followers.len() >= MIN_ALIKE && is_few(others, holders.len()) {
                ranked.extend(holders.difference(followers).map(|&at| (others, at)));
            }
        }
    }
    ranked.sort_unstable();
    let mut is_listed = FxHashSet::default();
    ranked.into_iter().map(|(_, at)| at).filter(|&at| is_listed.insert(at)).collect()
}

fn is_few(part: usize, whole: usize) -> bool {
    part * RARE_ONE_IN <= whole
}

/// Each word of a line, with all that follows it up to the end of the next word.
fn sequels(line: &str) -> impl Iterator<Item = (&str, &str)> {
    let in_word = |symbol: char| symbol.is_alphanumeric() || symbol == '_';
    let word_end = move |text: &str| {
        let start = text.find(in_word).unwrap_or(text.len());
        text[start..].find(|symbol| !in_word(symbol)).map_or(text.len(), |end| start + end)
    };
    let mut rest = line;
    std::iter::from_fn(move || {
        rest = &rest[rest.find(in_word)?..];
        let (word, after) = rest.split_at(word_end(rest));
        rest = after;
        Some((word, &after[..word_end(after)]))
    })
}
