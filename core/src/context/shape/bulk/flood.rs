//! Cuts an output that would flood the window down to a budget, whatever it holds.

use rustc_hash::FxHashSet;

use super::budget::{Rank, clip_line, focus, keep_best};
use super::exceptions::exceptions;
use super::fields::rare_records;
use super::pattern::unusual;
use crate::context::history::History;
use crate::context::shape::draft::Draft;
use crate::context::shape::form::{Piece, pieces};
use crate::context::shape::genre::Genre;
use crate::context::shape::row::{Row, runs};
use crate::context::shape::structure;
use crate::lines::clip;
use crate::sense::is_alarming;

// A line that has none of these ranks takes its neighbour's plus one. So the higher a rank, the
// fewer lines around it are kept.

/// Both ends, verdicts, and the files of a diff.
const ESSENTIAL: Rank = 0;
/// Each distinct error, and the lines that the task names.
const ERROR: Rank = 1;
/// A line unlike the rest may be an error in words that are not known as such.
const UNUSUAL: Rank = 2;
/// The edge of a run of like lines only shows where a stage of the job began or ended.
const BESIDE_GAP: Rank = 4;
/// Every row of a table in a log has this rank, so that the table is not cut by distance.
const TABLE: Rank = 6;
/// Likewise for a diff, which comes later because it can fill the budget alone.
const DIFF: Rank = 12;
/// In a log, a line that ranks after this explains nothing, and is left out even if there is room.
const FAR: Rank = 28;

/// A log's totals lie within this many lines of its end, in whatever words they are given.
const CLOSING_LINES: usize = 12;
/// So many rare lines rank with the errors. More would fill the budget from the top.
const MAX_RAREST: usize = 24;
/// A longer line is prose, not a count of results.
const MAX_VERDICT_BYTES: usize = 160;
/// A line may take one part of the budget in this many, so that it cannot crowd out all others.
const LINES_PER_BUDGET: usize = 3;

pub(super) fn mark(draft: &mut Draft, history: &History, budget: usize) {
    // What a reference points to may now be cut.
    draft.references.clear();
    for row in &mut draft.rows {
        row.pinned = false;
        row.routine = row.routine.filter(|_| !row.is_repeat());
        // A record, or a cause, is cut inside only if it alone would flood the window.
        let is_whole = row.protected || structure::is_record(row.content());
        let text = &row.text[row.path..];
        if !is_whole || text.len() > super::FLOOD_BYTES {
            let longest = if row.protected { budget } else { budget / LINES_PER_BUDGET };
            row.clipped = row.clipped.take().or_else(|| clip_line(text, longest, history));
        }
    }
    let rows = &mut draft.rows;
    let ranks = ranks(rows, history, draft.genre == Genre::Log);
    let open = (0..rows.len()).filter(|&at| rows[at].is_open());
    let ranked = open.map(|at| (if rows[at].bytes() > budget { Rank::MAX } else { ranks[at] }, at));
    let ranked = ranked.collect();
    keep_best(rows, ranked, budget);
    keep_records_whole(rows, budget);
}

fn ranks(rows: &[Row], history: &History, is_log: bool) -> Vec<Rank> {
    let mut errors = FxHashSet::default();
    let mut ranks: Vec<Rank> = (rows.iter().zip(focus(rows, history)))
        .map(|(row, is_named)| match () {
            () if row.bulk => Rank::MAX,
            () if row.protected || structure::names_changed_file(&row.text) => ESSENTIAL,
            () if is_log && is_verdict(&row.text) => ESSENTIAL,
            () if is_named || is_log && is_alarming(&row.text) && errors.insert(row.key.hash) => {
                ERROR
            }
            () => Rank::MAX,
        })
        .collect();
    let open = rows.iter().enumerate().filter(|(_, row)| row.is_open());
    let open = open.map(|(at, row)| (at, row.content()));
    for at in unusual(open.clone(), rows.len()) {
        ranks[at] = ranks[at].min(UNUSUAL);
    }
    let records = rare_records(open.clone().filter(|(_, line)| structure::is_record(line)));
    for at in [records, exceptions(open)].into_iter().flat_map(|it| it.into_iter().take(MAX_RAREST))
    {
        ranks[at] = ranks[at].min(ERROR);
    }
    // One stage of a job ends, and the next begins, where a long run of like lines does.
    for gap in runs(rows.len(), |at| rows[at].bulk || rows[at].routine.is_some()) {
        for at in [gap.start.saturating_sub(1), gap.end.min(rows.len() - 1)] {
            ranks[at] = ranks[at].min(BESIDE_GAP);
        }
    }
    for end in [rows.iter().position(Row::is_open), rows.iter().rposition(Row::is_open)] {
        end.into_iter().for_each(|at| ranks[at] = ESSENTIAL);
    }
    for at in 1..ranks.len() {
        ranks[at] = ranks[at].min(ranks[at - 1].saturating_add(1));
    }
    for at in (1..ranks.len()).rev() {
        ranks[at - 1] = ranks[at - 1].min(ranks[at].saturating_add(1));
    }
    if is_log {
        for (rank, row) in ranks.iter_mut().zip(rows).rev().take(CLOSING_LINES) {
            if !row.bulk && row.text.len() <= MAX_VERDICT_BYTES {
                *rank = ESSENTIAL;
            }
        }
        let (tables, diffs) = (structure::tables(rows), structure::diffs(rows));
        for (at, rank) in ranks.iter_mut().enumerate() {
            *rank = match *rank {
                rank if tables[at] => rank.min(TABLE),
                rank if diffs[at] => rank.min(DIFF),
                // A frame in the runtime or a library says less than any line of a message.
                _ if is_foreign_frame(&rows[at].text) => Rank::MAX,
                rank if rank > FAR => Rank::MAX,
                rank => rank,
            };
        }
    }
    ranks
}

/// Whether a line counts results, as `Ran 12 tests` and `3 passed, 1 skipped` do.
fn is_verdict(line: &str) -> bool {
    const COUNTED: &str = "tests passed passing failed failing failures skipped errors warnings \
                           problems examples";
    let pieces: Vec<Piece> = pieces(clip(line, MAX_VERDICT_BYTES)).collect();
    pieces.windows(2).any(|pair| {
        matches!(pair, [Piece::Figure(_), Piece::Word(word)] if COUNTED.split(' ').any(|it| it == *word))
    })
}

fn is_foreign_frame(line: &str) -> bool {
    const PLACES: [&str; 5] = ["node:", "node_modules", "site-packages", "java.base/", "/rustc/"];
    let line = line.trim_start();
    (line.starts_with("at ") || line.starts_with("File \""))
        && PLACES.iter().any(|place| line.contains(place))
}

/// Leaves out the rest of each record that was cut in part. A record over the budget is a container
/// of others.
fn keep_records_whole(rows: &mut [Row], budget: usize) {
    let mut ends = vec![0];
    for row in rows.iter() {
        ends.push(ends[ends.len() - 1] + row.bytes());
    }
    let mut done_from = rows.len();
    for record in structure::records(rows).into_iter().rev() {
        if record.end <= done_from && ends[record.end] - ends[record.start] <= budget {
            done_from = record.start;
            let rows = &mut rows[record];
            if rows.iter().any(|row| row.bulk) {
                let is_needed = rows.iter().any(|row| row.protected);
                rows.iter_mut().for_each(|row| row.bulk = !is_needed);
            }
        }
    }
}
