//! Finds the lines that differ only in names and figures, and the odd ones among them.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::context::shape::form::{Piece, pattern, pieces};
use crate::lines::clip;

/// How many lines make a pattern.
pub(super) const MIN_ALIKE: usize = 12;
/// A value is rare on at most one line in this many.
pub(super) const RARE_ONE_IN: usize = 8;
/// A pattern is unusual on less than one line in this many, so the bar rises with the text's length.
const UNUSUAL_ONE_IN: usize = 50;
/// If more than one line in this many is unusual, the text follows no pattern.
const MAX_UNUSUAL_ONE_IN: usize = 4;
/// Only the start of a line is compared, which bounds the work on very long lines.
pub(super) const MAX_COMPARED_BYTES: usize = 400;

/// In a text of `length` lines that mostly follow a few patterns, the places of the `lines` that do
/// not. Those in other words come first.
pub(super) fn unusual<'t>(
    lines: impl Iterator<Item = (usize, &'t str)>,
    length: usize,
) -> Vec<usize> {
    let mut patterns: FxHashMap<u64, (Vec<usize>, Vec<&str>)> = FxHashMap::default();
    for (at, line) in lines {
        let line = clip(line, MAX_COMPARED_BYTES);
        let (places, texts) = patterns.entry(pattern(line)).or_default();
        places.push(at);
        texts.push(line);
    }
    let (mut other_words, mut other_values) = (Vec::new(), Vec::new());
    for (places, texts) in patterns.into_values() {
        if places.len() < MIN_ALIKE.max(length / UNUSUAL_ONE_IN) {
            other_words.extend(places);
        } else {
            let places = places.into_iter().zip(outliers(&texts, true));
            other_values.extend(places.filter_map(|(at, is_odd)| is_odd.then_some(at)));
        }
    }
    // Where every line has a figure of its own, one in other words still stands out.
    let is_few = |unusual: &Vec<usize>| unusual.len() <= length / MAX_UNUSUAL_ONE_IN;
    [other_words, other_values].into_iter().filter(is_few).flatten().collect()
}

/// For each of some lines with one pattern, whether it is the first, the last, or unlike the rest.
/// A figure that varies sets its line apart, unless it only counts the lines.
pub(super) fn outliers(lines: &[&str], may_drop_counts: bool) -> Vec<bool> {
    let mut stands_out: Vec<bool> =
        (0..lines.len()).map(|at| at == 0 || at + 1 == lines.len()).collect();
    let mut lines: Vec<_> = lines.iter().map(|line| pieces(line)).collect();
    while let Some(column) = lines.iter_mut().map(Iterator::next).collect::<Option<Vec<_>>>() {
        let texts =
            || column.iter().map(|&(Piece::Word(it) | Piece::Name(it) | Piece::Figure(it))| it);
        if column.iter().all(|piece| *piece == column[0]) {
            continue;
        }
        mark_rare(texts(), &mut stands_out);
        mark_rare(texts().map(|text| text.replace(char::is_numeric, "")), &mut stands_out);
        match column[0] {
            Piece::Figure(_) if may_drop_counts => mark_miscounts(texts(), &mut stands_out),
            Piece::Figure(_) => stands_out.fill(true),
            Piece::Name(_) => {
                // A name's ends say what kind of thing it is: its top folder, and its extension.
                mark_rare(texts().map(|name| segments(name).next()), &mut stands_out);
                mark_rare(texts().map(|name| segments(name).next_back()), &mut stands_out);
            }
            Piece::Word(_) => {}
        }
    }
    stands_out
}

/// Marks the rare values, if most are common. Where all differ, they are just names.
fn mark_rare<T: Hash + Eq>(values: impl Iterator<Item = T>, stands_out: &mut [bool]) {
    let mut places: FxHashMap<T, Vec<usize>> = FxHashMap::default();
    values.enumerate().for_each(|(at, value)| places.entry(value).or_default().push(at));
    let lines = stands_out.len();
    let rare = || places.values().filter(|places| places.len() * RARE_ONE_IN <= lines).flatten();
    if rare().count() <= lines / 2 {
        let firsts = places.values().filter_map(|places| places.first());
        rare().chain(firsts).for_each(|&at| stands_out[at] = true);
    }
}

pub(super) fn segments(name: &str) -> impl DoubleEndedIterator<Item = &str> {
    name.split(['/', '\\', '.', ':']).filter(|segment| !segment.is_empty())
}

/// Marks the lines whose figure is not one step from both its neighbours'. The others can be told
/// from the lines that stay.
fn mark_miscounts<'t>(figures: impl Iterator<Item = &'t str>, stands_out: &mut [bool]) {
    let counts: Vec<Option<u64>> = figures.map(|figure| figure.parse().ok()).collect();
    let steps: Vec<Option<i128>> =
        counts.array_windows().map(|&[a, b]| Some(i128::from(b?) - i128::from(a?))).collect();
    for (at, &[before, after]) in (1..).zip(steps.array_windows()) {
        stands_out[at] |= before != after || before.is_none_or(|step| step.abs() > 1);
    }
}
