//! Finds the parts of an output that make sense only whole: tables, diffs and JSON records.

use std::ops::Range;

use serde::de::IgnoredAny;
use serde_json::Deserializer;

use super::row::{Row, runs};
use crate::lines::Line;
use crate::sense::{Observation, is_number, plain};

/// A heading and two rows. Fewer lines may have columns by chance.
const MIN_TABLE_ROWS: usize = 3;

/// Whether the tool printed one or more JSON documents, and little else.
pub(super) fn is_json(seen: &Observation) -> bool {
    let Some(json) = json_text(seen) else { return false };
    let body = seen.lines.get(seen.body.clone()).unwrap_or_default();
    let is_alone = text_of(seen, body).is_some_and(|body| body.len() == json.len());
    // Among other lines, brackets are too weak a sign.
    let parses = || Deserializer::from_str(json).into_iter::<IgnoredAny>().all(|it| it.is_ok());
    is_alone || json.len() > seen.call.output.len() / 2 && parses()
}

/// The output from the first line that opens JSON to the last that closes it. A warning may come
/// before these, and a summary after.
pub(super) fn json_text<'o>(seen: &Observation<'o>) -> Option<&'o str> {
    let body = seen.lines.get(seen.body.clone())?;
    let first = body.iter().position(|line| opens_json(line.text.trim()))?;
    let last = body.iter().rposition(|line| line.text.trim_end().ends_with(['}', ']']))?;
    text_of(seen, body.get(first..=last)?)
}

/// The part of the output that `lines` cover, without the space around it.
fn text_of<'o>(seen: &Observation<'o>, lines: &[Line]) -> Option<&'o str> {
    let output = seen.call.output;
    let (first, last) = (lines.first()?.text, lines.last()?.text);
    Some(output.get(offset(first, output)?..offset(last, output)? + last.len())?.trim())
}

/// Where `part`, which is a slice of `text`, starts in it.
pub(super) fn offset(part: &str, text: &str) -> Option<usize> {
    part.as_ptr().addr().checked_sub(text.as_ptr().addr())
}

/// Whether a line is a JSON record.
pub(super) fn is_record(line: &str) -> bool {
    let line = line.trim().trim_end_matches(',');
    opens_json(line) && line.ends_with(['}', ']'])
}

/// Whether a line is a field of a JSON object.
pub(super) fn is_field(line: &str) -> bool {
    line.trim_start().starts_with('"') && line.contains("\":")
}

/// A bracket alone does not show it, since `[INFO]` and `[1/9]` open lines of logs.
fn opens_json(text: &str) -> bool {
    let Some(rest) = text.strip_prefix(['{', '[']).map(str::trim_start) else { return false };
    let after_number = rest.trim_start_matches(|c: char| c.is_ascii_digit() || "-.".contains(c));
    rest.is_empty() || rest.starts_with(['"', '{', '[']) || after_number.starts_with(',')
}

/// The JSON objects that are printed over several lines, inner ones first.
pub(super) fn records(rows: &[Row]) -> Vec<Range<usize>> {
    let (mut open, mut records) = (Vec::new(), Vec::new());
    for (at, row) in rows.iter().enumerate() {
        let text = row.content().trim();
        if text == "{" || text.starts_with('"') && text.ends_with('{') {
            open.push(at);
        } else if matches!(text, "}" | "},") {
            records.extend(open.pop().map(|first| first..at + 1));
        }
    }
    records
}

/// For each row, whether it is one of a table's.
pub(super) fn tables(rows: &[Row]) -> Vec<bool> {
    let mut in_table = vec![false; rows.len()];
    for table in runs(rows.len(), |at| has_columns(&rows[at].text)) {
        if table.len() >= MIN_TABLE_ROWS {
            in_table[table].fill(true);
        }
    }
    in_table
}

fn has_columns(line: &str) -> bool {
    let line = line.trim();
    let later_cells = || line.split("  ").map(str::trim).filter(|cell| !cell.is_empty()).skip(1);
    let is_separator = |pair: &&[u8]| matches!(pair[0], b',' | b';') && pair[1] != b' ';
    line.contains(['\t', '│'])
        || line.matches('|').count() >= 2
        || line.as_bytes().windows(2).filter(is_separator).count() >= 2
        || later_cells().count() >= 2
        || later_cells().any(|cell| cell.starts_with(|c: char| c.is_ascii_digit()))
}

/// For each row, whether it is part of a diff: a unified, a context or a normal one.
pub(super) fn diffs(rows: &[Row]) -> Vec<bool> {
    // What the lines of the current hunk may start with.
    let mut signs: Option<&str> = None;
    let in_diff = |row: &Row| {
        let line = plain(&row.text);
        let goes_on = |signs: &&str| line.chars().next().is_none_or(|first| signs.contains(first));
        signs = signs_of_hunk(&line).or(signs.filter(goes_on));
        signs.is_some() || names_changed_file(&line)
    };
    rows.iter().map(in_diff).collect()
}

/// If `line` opens a hunk, what the lines of that hunk may start with.
fn signs_of_hunk(line: &str) -> Option<&'static str> {
    let is_range = |text: &str| text.split(',').all(is_number);
    let context = line.strip_prefix("*** ").and_then(|rest| rest.strip_suffix(" ****"));
    let normal = line.split_once(['a', 'c', 'd']);
    if line.trim_start().starts_with("@@ ") || line.starts_with("@@@ ") {
        Some(" +-\\")
    } else if context.is_some_and(is_range) {
        Some(" +-!*\\")
    } else if normal.is_some_and(|(old, new)| is_range(old) && is_range(new)) {
        Some("<>-\\")
    } else {
        None
    }
}

pub(super) fn names_changed_file(line: &str) -> bool {
    line.starts_with("diff -") || line.starts_with("+++ ")
}

/// Whether a line may be one side of a comparison, as test runners print them without a header.
pub(super) fn may_be_compared(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with(['+', '-', '<', '>']) || line.starts_with("E ")
}
