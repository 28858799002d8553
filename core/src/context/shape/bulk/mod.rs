//! Marks what a large output can do without, going by what it holds.
//!
//! A log loses only lines like many others, a search only matches, and a listing only names.
//! Anything else is cut only where it would flood the window.

mod budget;
mod exceptions;
mod fields;
mod flood;
mod json;
mod log;
mod names;
mod pattern;
mod search;

use super::draft::Draft;
use super::genre::Genre;
use super::row::{Row, runs};
use super::structure;
use crate::context::history::History;
use crate::context::part::Part;
use crate::sense::Observation;

/// A cut of this size is made unless the evidence is against it.
pub(in crate::context) const HUGE_BYTES: usize = 24_000;
/// This much text is a danger to the window, so it is not sent at once whatever it holds.
pub(in crate::context) const FLOOD_BYTES: usize = 4 * HUGE_BYTES;
/// A gap smaller than this saves less than its marker costs in bytes and in attention.
const MIN_GAP_BYTES: usize = 160;

/// `host_limit` is the most bytes that the host sends of one output.
pub(in crate::context) fn mark(
    draft: &mut Draft,
    seen: &Observation,
    history: &History,
    host_limit: usize,
) {
    match draft.genre {
        Genre::Log => {
            log::mark(&mut draft.rows, seen, history, seen.call.output.len() > HUGE_BYTES);
        }
        Genre::Matches => search::mark(&mut draft.rows, history),
        Genre::Names => names::mark(&mut draft.rows, seen, history),
        Genre::Text | Genre::Echo | Genre::Data => {}
    }
    close_small_gaps(&mut draft.rows);

    // Where the host would cut a log blindly, it is better cut here.
    let ceiling = if draft.genre == Genre::Log { FLOOD_BYTES.min(host_limit) } else { FLOOD_BYTES };
    let left = draft.rows.iter().filter(|row| row.routine.is_none() && !row.bulk);
    if left.map(|row| row.bytes() + row.path).sum::<usize>() > ceiling || seen.skipped.is_some() {
        let budget = flood_budget(ceiling);
        draft.record_gap = json::gap(seen, budget).filter(|gap| {
            draft.genre == Genre::Data && seen.call.output.len() - gap.saved_bytes() <= ceiling
        });
        if draft.record_gap.is_none() {
            if seen.skipped.is_none() && seen.call.output.len() <= host_limit {
                protect_diffs_and_tables(&mut draft.rows);
            }
            flood::mark(draft, history, budget);
            close_small_gaps(&mut draft.rows);
        }
    }
    draft.floods = seen.call.output.len() > FLOOD_BYTES;
    draft.is_huge = draft.floods || draft.bytes(Part::Bulk) >= HUGE_BYTES;
}

/// What a flood is cut to. A quarter of a low `ceiling` is left for what the budget does not
/// count: the markers, and the lines that cannot go.
fn flood_budget(ceiling: usize) -> usize {
    HUGE_BYTES.min(ceiling / 4 * 3)
}

/// No sample of these stands for the whole. Only a table that is a flood by itself may be cut.
fn protect_diffs_and_tables(rows: &mut [Row]) {
    let (diffs, tables) = (structure::diffs(rows), structure::tables(rows));
    let in_tables = rows.iter().zip(&tables).filter(|(_, in_table)| **in_table);
    let tables_fit = in_tables.map(|(row, _)| row.bytes()).sum::<usize>() <= FLOOD_BYTES;
    for (at, row) in rows.iter_mut().enumerate().filter(|(_, row)| row.is_open()) {
        row.protected = diffs[at] || tables[at] && tables_fit;
    }
}

fn close_small_gaps(rows: &mut [Row]) {
    for gap in runs(rows.len(), |at| rows[at].bulk) {
        let rows = &mut rows[gap];
        if rows.iter().map(Row::bytes).sum::<usize>() < MIN_GAP_BYTES {
            rows.iter_mut().for_each(|row| row.bulk = false);
        }
    }
}
