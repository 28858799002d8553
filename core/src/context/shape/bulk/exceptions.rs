//! Finds the lines that break a rule which nearly all others follow. A sample without them would
//! say that the rule has no exception.

use rustc_hash::{FxHashMap, FxHashSet};

use super::pattern::{MAX_COMPARED_BYTES, MIN_ALIKE, RARE_ONE_IN};
use crate::lines::clip;

/// The places of the `lines` that lack a word which nearly all have, or that have something else
/// beside a common word than nearly all do. The exceptions to the firmest rules come first.
pub(super) fn exceptions<'t>(lines: impl Iterator<Item = (usize, &'t str)>) -> Vec<usize> {
    let mut places = Vec::new();
    let mut uses: FxHashMap<&str, Vec<(usize, [&str; 2])>> = FxHashMap::default();
    for (at, line) in lines {
        places.push(at);
        for (word, sides) in words(clip(line, MAX_COMPARED_BYTES)) {
            uses.entry(word).or_default().push((at, sides));
        }
    }
    let mut ranked = Vec::new();
    for uses in uses.values().filter(|uses| uses.len() >= MIN_ALIKE) {
        let holders: FxHashSet<usize> = uses.iter().map(|&(at, _)| at).collect();
        if is_few(places.len() - holders.len(), places.len()) {
            let lacking = places.iter().filter(|at| !holders.contains(at));
            ranked.extend(lacking.map(|&at| (places.len() - holders.len(), at)));
        }
        let mut followers: FxHashMap<(usize, &str), FxHashSet<usize>> = FxHashMap::default();
        for &(at, sides) in uses {
            for side in sides.into_iter().enumerate() {
                followers.entry(side).or_default().insert(at);
            }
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

/// Each word of a line, with the signs just before it, such as those of a comment or a negation, and
/// all that follows it up to the end of the next word.
fn words(line: &str) -> impl Iterator<Item = (&str, [&str; 2])> {
    let in_word = |symbol: char| symbol.is_alphanumeric() || symbol == '_';
    let word_end = move |text: &str| {
        let start = text.find(in_word).unwrap_or(text.len());
        text[start..].find(|symbol| !in_word(symbol)).map_or(text.len(), |end| start + end)
    };
    let mut rest = line;
    std::iter::from_fn(move || {
        let (signs, text) = rest.split_at(rest.find(in_word)?);
        let (word, after) = text.split_at(word_end(text));
        rest = after;
        Some((word, [signs.trim(), &after[..word_end(after)]]))
    })
}
