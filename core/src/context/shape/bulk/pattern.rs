//! Finds the lines that differ only in names and figures, and the odd ones among them.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::context::shape::form::{Piece, pieces};

/// How many lines make a pattern.
pub(super) const MIN_ALIKE: usize = 12;
/// A value is rare on at most one line in this many.
const RARE_ONE_IN: usize = 8;
/// A figure stands out at this many times the median.
const OUTLIER_RATIO: f64 = 3.0;
/// Enough for an address with its mask, or a date with its hour.
const MAX_PARTS: usize = 6;

/// For each of some lines with one pattern, whether it is the first, the last, or unlike the rest.
pub(super) fn outliers(lines: &[&str], may_drop_figures: bool) -> Vec<bool> {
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
            Piece::Figure(_) if may_drop_figures => {
                mark_extreme(texts(), &mut stands_out);
                mark_extreme_parts(texts(), &mut stands_out);
                mark_miscounts(texts(), &mut stands_out);
            }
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

fn segments(name: &str) -> impl DoubleEndedIterator<Item = &str> {
    name.split(['/', '\\', '.', ':']).filter(|segment| !segment.is_empty())
}

/// Marks where a count skips or repeats, since its two ends would suggest that it is whole.
fn mark_miscounts<'t>(figures: impl Iterator<Item = &'t str>, stands_out: &mut [bool]) {
    let counts: Vec<Option<u64>> = figures.map(|figure| figure.parse().ok()).collect();
    let follows =
        |at: usize| counts[at - 1].zip(counts[at]).is_some_and(|(a, b)| a.abs_diff(b) == 1);
    let breaks: Vec<usize> = (1..counts.len()).filter(|&at| !follows(at)).collect();
    if breaks.len() * RARE_ONE_IN <= counts.len() {
        for at in breaks {
            stands_out[at - 1..=at].fill(true);
        }
    }
}

/// Marks the smallest and the largest figure, and those far above the median.
fn mark_extreme<'t>(figures: impl Iterator<Item = &'t str>, stands_out: &mut [bool]) {
    let mut sorted: Vec<(f64, usize)> =
        figures.enumerate().filter_map(|(at, figure)| Some((value(figure)?, at))).collect();
    sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let Some(&(median, _)) = sorted.get(sorted.len() / 2) else { return };
    let large = sorted.iter().filter(|(value, _)| *value > median * OUTLIER_RATIO);
    large.chain(sorted.first()).chain(sorted.last()).for_each(|&(_, at)| stands_out[at] = true);
}

/// An address, a version or a date is several numbers. Marks the smallest and the largest of each.
fn mark_extreme_parts<'t>(figures: impl Iterator<Item = &'t str>, stands_out: &mut [bool]) {
    let mut ranges: Vec<[(u64, usize); 2]> = Vec::new();
    for (at, figure) in figures.enumerate().filter(|(_, figure)| value(figure).is_none()) {
        let parts = figure.split(|c: char| !c.is_ascii_digit()).filter_map(|it| it.parse().ok());
        for (place, part) in parts.take(MAX_PARTS).enumerate() {
            match ranges.get_mut(place) {
                Some([low, high]) => (*low, *high) = ((part, at).min(*low), (part, at).max(*high)),
                None => ranges.push([(part, at); 2]),
            }
        }
    }
    ranges.into_iter().flatten().for_each(|(_, at)| stands_out[at] = true);
}

/// The number in a figure such as `12.5ms`.
fn value(figure: &str) -> Option<f64> {
    figure.trim_end_matches(char::is_alphabetic).parse().ok()
}
