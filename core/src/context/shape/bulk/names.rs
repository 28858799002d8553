//! Shortens a long list of files. Only bare names go: a line that says more, such as a size or an
//! error, stays.

use rustc_hash::FxHashMap;

use super::budget::{Rank, focus, keep_best};
use crate::Role;
use crate::context::history::History;
use crate::context::shape::row::Row;
use crate::sense::Observation;

/// What is kept of a long list: a few dozen paths, which show the layout of a tree.
const BUDGET_BYTES: usize = 1500;
/// A list is shortened only if that at least halves it.
const LARGE_BYTES: usize = 2 * BUDGET_BYTES;
/// In a sorted list the newest names come last.
const END_LINES: usize = 5;

pub(super) fn mark(rows: &mut [Row], seen: &Observation, history: &History) {
    // Another tool named `list` may give names of anything.
    let is_name = |row: &Row| {
        row.is_open()
            && is_bare_path(row.text.trim_end())
            && (seen.role == Role::Shell || row.text.contains(['/', '\\']))
    };
    let names: Vec<usize> = (0..rows.len()).filter(|&at| is_name(&rows[at])).collect();
    let size: usize = names.iter().map(|&at| rows[at].bytes()).sum();
    // The names in one folder are the whole answer, not a map to choose from.
    let has_folders = names.iter().any(|&at| rows[at].text.contains(['/', '\\']));
    if size <= LARGE_BYTES || !has_folders {
        return;
    }
    let focus = focus(rows, history);
    let is_recursive_ls = names.iter().any(|&at| rows[at].text.ends_with(':'));
    let mut counts: FxHashMap<(&str, String), Rank> = FxHashMap::default();
    let ranked = names.iter().enumerate().map(|(index, &at)| {
        let path = rows[at].text.trim_end();
        let rank = if index + END_LINES >= names.len() || focus[at] && path.contains('/') {
            0
        } else if is_recursive_ls {
            // A bare name says nothing away from its heading, so the list is kept from the top.
            1
        } else {
            // The first file of each kind in each folder comes before any second.
            let (folder, name) = path.rsplit_once(['/', '\\']).unwrap_or(("", path));
            let place = counts.entry((folder, kind(name))).or_default();
            *place += 1;
            *place
        };
        (rank, at)
    });
    let ranked = ranked.collect();
    keep_best(rows, ranked, BUDGET_BYTES);
    if is_recursive_ls {
        keep_headings(rows);
    }
}

/// A colon ends the heading of a folder or the letter of a drive. Anywhere else it parts two columns.
fn is_bare_path(line: &str) -> bool {
    let inner = line.trim_end_matches(':').get(2..).unwrap_or(line);
    !line.contains([' ', '\t', '<', ',', ';', '|', '=']) && !inner.contains(':')
}

/// A numbered name is of a kind with the rest of its series, and any other with its extension.
fn kind(name: &str) -> String {
    if name.contains(char::is_numeric) {
        return name.replace(char::is_numeric, "");
    }
    name.rsplit_once('.').map_or("", |(_, extension)| extension).to_owned()
}

/// Keeps the heading of every folder of which a name is kept.
fn keep_headings(rows: &mut [Row]) {
    let mut is_needed = false;
    for row in rows.iter_mut().rev().filter(|row| !row.protected) {
        if row.text.ends_with(':') {
            row.bulk &= !std::mem::take(&mut is_needed);
        } else {
            is_needed |= !row.bulk && row.routine.is_none() && !row.text.is_empty();
        }
    }
}
