//! Marks an edit tool's copy of the file, as far as the model wrote or saw those lines.
//!
//! Any other line is news: a formatter may have changed it, or the edit may have landed badly.

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::draft::Draft;
use super::genre::Genre;
use super::row::{Routine, Row, runs};
use crate::context::visible::Visible;
use crate::hash;
use crate::sense::Observation;

/// A shorter run saves no more than its marker.
const MIN_LINES: usize = 3;

pub(in crate::context) fn mark(draft: &mut Draft, seen: &Observation, visible: &Visible) {
    if draft.genre != Genre::Echo || seen.edits.is_empty() {
        return;
    }
    let is_echo = |row: &Row| row.is_open() && row.key.number.is_some();
    let mut news: FxHashSet<u32> =
        draft.rows.iter().filter(|row| is_echo(row)).map(|row| row.key.hash).collect();
    remove_written(seen.call.input, &mut news);
    if !news.is_empty() {
        visible.hashes().for_each(|hash| _ = news.remove(&hash));
    }
    let is_known = |row: &Row| is_echo(row) && !news.contains(&row.key.hash);
    for run in runs(draft.rows.len(), |at| is_known(&draft.rows[at])) {
        if run.len() >= MIN_LINES {
            draft.rows[run].iter_mut().for_each(|row| row.routine = Some(Routine::Echo));
        }
    }
}

fn remove_written(input: &Value, news: &mut FxHashSet<u32>) {
    match input {
        Value::String(text) => text.split('\n').for_each(|it| _ = news.remove(&hash::key(it))),
        Value::Array(items) => items.iter().for_each(|item| remove_written(item, news)),
        Value::Object(fields) => fields.values().for_each(|field| remove_written(field, news)),
        _ => {}
    }
}
