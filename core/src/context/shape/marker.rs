//! Recognises our own markers, in an output or in text that the agent writes.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::Activity;
use crate::sense::Observation;

const GAP: &str = "[… ";
const WAY_BACK: &str = "n full: ";
const THINNED: &str = "[Every tenth line is numbered.";

static MARKER: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let gap = r"\[… (?:output |lines )*[0-9]+[ -][^\n]{1,200}\]";
    let footer = r"\[[^\n\[]{0,80}[Ii]n full: (?:recall_output|run `)[^\n]{1,200}\]";
    Regex::new(&[gap, "|", footer].concat()).ok()
});

pub(super) fn may_hold_one(text: &str) -> bool {
    text.contains(GAP) || text.contains(THINNED)
}

/// Whether the text that a call wrote holds a marker.
pub(crate) fn writes_marker(seen: &Observation) -> bool {
    let may_write = matches!(seen.activity, Activity::Edit | Activity::Run | Activity::Other)
        && seen.failure.is_none()
        && !seen.denied;
    (may_write || !seen.edits.is_empty()) && in_new_text(seen.call.input)
}

/// Passes over the text that an edit or a patch takes out, since that is how a marker is mended.
fn in_new_text(input: &Value) -> bool {
    match input {
        Value::String(text) if text.contains(GAP) || text.contains(WAY_BACK) => {
            let mut added = text.lines().filter(|line| !line.starts_with('-'));
            MARKER.as_ref().is_some_and(|marker| added.any(|line| marker.is_match(line)))
        }
        Value::Array(items) => items.iter().any(in_new_text),
        Value::Object(fields) => {
            let mut new = fields.iter().filter(|(name, _)| !name.starts_with("old"));
            new.any(|(_, value)| in_new_text(value))
        }
        _ => false,
    }
}
