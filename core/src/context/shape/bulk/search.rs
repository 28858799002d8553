//! Shortens a search over many files. Only matches go, and they are counted under their file.

use rustc_hash::{FxHashMap, FxHashSet};

use super::budget::{Rank, clip_line, focus, keep_best};
use super::exceptions::exceptions;
use crate::context::history::History;
use crate::context::shape::row::Row;
use crate::context::shape::structure;

/// Matches of more than this many bytes are shortened to `BUDGET_BYTES`: about sixty lines.
const LARGE_BYTES: usize = 6000;
const BUDGET_BYTES: usize = 4000;
/// A longer match is in a generated file.
const LONGEST_MATCH: usize = 300;
/// A file's definitions, and lines that the task names, rank as if it had this many times fewer
/// matches before them.
const PREFERENCE: Rank = 8;

pub(super) fn mark(rows: &mut [Row], history: &History) {
    let is_match = |row: &Row| row.path > 0 && row.is_open();
    let size = |rows: &[Row]| rows.iter().filter(|it| is_match(it)).map(Row::bytes).sum::<usize>();
    // With context around its matches, a search is a way of reading.
    if size(rows) <= LARGE_BYTES || rows.iter().any(|row| row.path > 0 && row.is_context()) {
        return;
    }
    for row in rows.iter_mut().filter(|row| is_match(row)) {
        if !structure::is_record(matched_text(row)) {
            row.clipped = clip_line(&row.text[row.path..], LONGEST_MATCH, history);
        }
    }
    if size(rows) <= LARGE_BYTES {
        return;
    }
    // Every file's first match comes before any file's second, so one noisy file hides no other.
    let (focus, last) = (focus(rows, history), rows.iter().rposition(is_match));
    let matches = rows.iter().enumerate().filter(|(_, row)| is_match(row));
    let odd = FxHashSet::from_iter(exceptions(matches.clone().map(|(at, row)| (at, row.text()))));
    let mut counts: FxHashMap<&str, Rank> = FxHashMap::default();
    let ranked = matches.filter(|(at, _)| !odd.contains(at)).map(|(at, row)| {
        let place = counts.entry(&row.text[..row.path]).or_default();
        *place += 1;
        let rank = match *place {
            _ if row.bytes() > BUDGET_BYTES / 2 => Rank::MAX,
            _ if Some(at) == last => 0,
            place if focus[at] || defines(matched_text(row)) => place / PREFERENCE,
            place => place,
        };
        (rank, at)
    });
    let ranked = ranked.collect();
    let taken = odd.iter().map(|&at| rows[at].bytes()).sum::<usize>().min(BUDGET_BYTES / 2);
    keep_best(rows, ranked, BUDGET_BYTES - taken);
}

fn matched_text<'r>(row: &'r Row) -> &'r str {
    &row.text[row.margin.max(row.path + 1)..]
}

/// Whether a match is where something is defined, which is most often what was sought.
fn defines(text: &str) -> bool {
    const KEYWORDS: &str = "def class fn func function type struct enum trait interface pub export";
    let first = text.trim_start().split_once(' ').map(|(first, _)| first);
    KEYWORDS.split(' ').any(|keyword| Some(keyword) == first)
}
