//! Finds the lines that differ only in names and figures, and the odd ones among them.

use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::context::shape::form::{Piece, pieces};

/// How many lines make a pattern.
pub(super) const MIN_ALIKE: usize = 12;
/// A value is rare on at most one line in this many.
const RARE_ONE_IN: usize = 8;
/// A figure stands out at this many times the median.
const OUTLIER_RATIO: f64 = 3.0;

/// The same for lines that differ only in their names and figures.
pub(super) fn pattern(line: &str) -> u64 {
    pieces(line).fold(0, |hash, piece| {
        let piece = match piece {
            Piece::Word(_) => piece,
            Piece::Name(_) => Piece::Name(""),
            Piece::Figure(_) => Piece::Figure(""),
        };
        FxBuildHasher.hash_one((hash, piece))
    })
}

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
            Piece::Figure(_) if may_drop_figures => mark_extreme(texts(), &mut stands_out),
            Piece::Figure(_) => stands_out.fill(true),
            _ => {}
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

/// Marks the smallest and the largest figure, and those far above the median.
fn mark_extreme<'t>(figures: impl Iterator<Item = &'t str>, stands_out: &mut [bool]) {
    let value = |figure: &str| figure.trim_end_matches(char::is_alphabetic).parse::<f64>().ok();
    let mut sorted: Vec<(f64, usize)> =
        figures.enumerate().filter_map(|(at, figure)| Some((value(figure)?, at))).collect();
    sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let Some(&(median, _)) = sorted.get(sorted.len() / 2) else { return };
    let large = sorted.iter().filter(|(value, _)| *value > median * OUTLIER_RATIO);
    large.chain(sorted.first()).chain(sorted.last()).for_each(|&(_, at)| stands_out[at] = true);
}
