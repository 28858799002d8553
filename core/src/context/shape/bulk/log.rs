//! Shortens a long log. A line goes only if its many neighbours have the same words, and nothing in its
//! names or figures sets it apart from them. So a verdict stays, in whatever language it is.

use rustc_hash::{FxHashMap, FxHashSet};

use super::budget::focus;
use super::exceptions::exceptions;
use super::pattern::{MIN_ALIKE, RARE_ONE_IN, outliers, segments};
use crate::context::history::History;
use crate::context::shape::form::{Piece, pattern, pieces};
use crate::context::shape::row::Row;
use crate::context::shape::structure;
use crate::sense::{Observation, is_alarming};

/// A log up to this size is sent whole: a cut would save too little to risk a turn spent on recall.
const LARGE_BYTES: usize = 6000;
/// A longer line is no mere report of progress.
const MAX_LINE_BYTES: usize = 1000;
/// The last lines stay, because a program sums up at its end.
const END_LINES: usize = 10;
/// The lines that stay on each side of an error, which often has its place or its cause there.
const NEAR_ERROR: usize = 4;
/// The lines that stay on each side of any other that stays, as samples of what was left out.
const NEAR_OTHER: usize = 1;

/// Unless the log `is_huge`, even a line that only counts stays, and a failed command loses nothing:
/// its like lines may be the list of what is wrong.
pub(super) fn mark(rows: &mut [Row], seen: &Observation, history: &History, is_huge: bool) {
    let size: usize = rows.iter().filter(|row| row.is_open()).map(Row::bytes).sum();
    if size <= LARGE_BYTES || seen.failure.is_some() && !is_huge {
        return;
    }
    let (tables, diffs) = (structure::tables(rows), structure::diffs(rows));
    let alarms: Vec<bool> = rows.iter().map(|row| is_alarming(&row.text)).collect();
    let pattern_at = |at: usize| {
        let row = &rows[at];
        let may_go = row.is_open() && !(tables[at] || diffs[at] || alarms[at]);
        (may_go && is_narration(&row.text)).then(|| pattern(&row.text))
    };
    let patterns: Vec<Option<u64>> = (0..rows.len()).map(pattern_at).collect();
    let mut is_usual = Vec::with_capacity(rows.len());
    for alike in patterns.chunk_by(|a, b| a.is_some() && a == b) {
        let run = &rows[is_usual.len()..][..alike.len()];
        if run.len() < MIN_ALIKE {
            is_usual.extend(run.iter().map(|_| false));
        } else {
            let lines: Vec<&str> = run.iter().map(Row::text).collect();
            let mut stands_out = outliers(&lines, is_huge);
            let odd = exceptions(lines.iter().copied().enumerate());
            odd.into_iter().chain(with_two_names(&lines)).for_each(|at| stands_out[at] = true);
            is_usual.extend(stands_out.into_iter().map(|stands_out| !stands_out));
        }
    }

    let mut goes = is_usual.clone();
    for (at, is_named) in focus(rows, history).into_iter().enumerate() {
        if is_named || !is_usual[at] && rows[at].routine.is_none() {
            let near = if alarms[at] { NEAR_ERROR } else { NEAR_OTHER };
            goes[at.saturating_sub(near)..rows.len().min(at + near + 1)].fill(false);
        }
    }
    goes[rows.len().saturating_sub(END_LINES)..].fill(false);
    rows.iter_mut().zip(goes).for_each(|(row, goes)| row.bulk = goes);
}

/// The places of the `lines` that name two things, as one that moves a file to another name does.
/// What nearly all of them share, such as a folder or an extension, is no part of a name.
fn with_two_names(lines: &[&str]) -> Vec<usize> {
    fn names(line: &str) -> impl Iterator<Item = &str> {
        pieces(line)
            .filter_map(|piece| if let Piece::Name(name) = piece { Some(name) } else { None })
    }
    let mut holders: FxHashMap<&str, usize> = FxHashMap::default();
    for line in lines {
        for segment in names(line).flat_map(segments).collect::<FxHashSet<_>>() {
            *holders.entry(segment).or_default() += 1;
        }
    }
    let is_own = |segment: &&str| (lines.len() - holders[segment]) * RARE_ONE_IN > lines.len();
    let has_two = |&at: &usize| {
        let own = names(lines[at]).map(|name| segments(name).filter(is_own).collect::<Vec<_>>());
        own.filter(|own| !own.is_empty()).collect::<FxHashSet<_>>().len() > 1
    };
    (0..lines.len()).filter(has_two).collect()
}

/// Whether a line tells in words what a program is doing, unlike code, data, or a finding about a
/// line of a file.
fn is_narration(line: &str) -> bool {
    let line = line.trim();
    let is_word = |piece| matches!(piece, Piece::Word(word) if word.contains(char::is_alphabetic));
    let mut start = pieces(line);
    let is_finding = matches!(
        [start.next(), start.next(), start.next()],
        [Some(Piece::Name(_)), Some(Piece::Word(":" | "(")), Some(Piece::Figure(_))]
    );
    let is_code = line.starts_with(['"', '{']) || line.ends_with([';', ',', '{', '}']);
    line.len() <= MAX_LINE_BYTES
        && !(is_finding || is_code || line.contains(" = ") || structure::may_be_compared(line))
        && pieces(line).any(is_word)
}
