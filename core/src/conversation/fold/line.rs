//! The line that a folded call keeps: what was called, how it ended, and a little of its result.

use std::borrow::Cow;
use std::fmt::Write;

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::definitions::defined_names;
use super::facts::{End, Facts};
use crate::conversation::{Message, ToolCall};
use crate::lines::clip;
use crate::sense::is_alarming;
use crate::{Activity, Role};

/// A result up to this size takes little more room than a description of it.
pub(super) const SHORT_RESULT_BYTES: usize = 300;
/// The most of one line that is quoted from a longer one.
const EXCERPT_BYTES: usize = 160;
/// Up to this size an edit's new text is kept. A larger one is on disk, to be read there.
const SHORT_EDIT_BYTES: usize = 300;
/// A verdict is on a command's last lines, though seldom on the very last.
const LAST_LINES: usize = 3;
/// Past this a value is a document, of which the middle is left out.
const LONGEST_VALUE_BYTES: usize = 400;
/// Past this a command holds one too, or a script.
const LONGEST_COMMAND_BYTES: usize = 4000;
const MAX_NAMES: usize = 24;

/// The arguments that say what is run or opened, and so need no name.
const SUBJECTS: [&str; 5] = ["command", "cmd", "input", "file_path", "path"];

/// Writes the tool and its arguments.
pub(super) fn write_call(text: &mut String, call: &ToolCall, facts: &Facts, root: Option<&str>) {
    *text += &call.tool;
    let Value::Object(fields) = &call.input else {
        return write_value(text, None, &call.input, facts);
    };
    let mut fields: Vec<_> =
        fields.iter().filter(|(key, value)| matters(key, value, facts, root)).collect();
    fields.sort_by_key(|(key, _)| (!SUBJECTS.contains(&key.as_str()), *key));
    for (key, value) in fields {
        write_value(text, Some(key.as_str()).filter(|key| !SUBJECTS.contains(key)), value, facts);
    }
}

/// A shell's limits and captions say nothing that its command does not.
fn matters(key: &str, value: &Value, facts: &Facts, root: Option<&str>) -> bool {
    let is_setting = || {
        ["timeout", "yield", "max_", "description", "justification", "prefix_rule"]
            .iter()
            .any(|word| key.contains(word))
    };
    let is_usual = value.is_null()
        || *value == false
        || *value == ""
        || value.as_str().is_some_and(|it| Some(it) == root);
    !(is_usual && !key.starts_with("new") || facts.role == Role::Shell && is_setting())
}

fn write_value(text: &mut String, key: Option<&str>, value: &Value, facts: &Facts) {
    let value = value.as_str().map_or_else(|| Cow::Owned(value.to_string()), Cow::Borrowed);
    let is_content =
        matches!(facts.role, Role::Edit | Role::Write) && (key.is_some() || value.contains('\n'));
    text.push(' ');
    if let Some(key) = key {
        _ = write!(text, "{key}=");
    }
    let is_change = facts.role == Role::Edit && !key.is_some_and(|key| key.starts_with("old"));
    if is_content && (value.len() > SHORT_EDIT_BYTES || !is_change && value.contains('\n')) {
        _ = write!(text, "({})", size(&value));
        return;
    }
    let limit = match facts.role {
        _ if facts.instructs || facts.activity == Activity::Plan => usize::MAX,
        Role::Shell if facts.edits.is_empty() => LONGEST_COMMAND_BYTES,
        _ => LONGEST_VALUE_BYTES,
    };
    *text += &shortened(&value, limit).trim_end().replace('\n', "\n  ");
}

/// Both ends of a long value. After a script, a command may go on to run it.
fn shortened(value: &str, limit: usize) -> Cow<'_, str> {
    if value.len() <= limit {
        return value.into();
    }
    let (start, end) =
        (clip(value, limit * 2 / 3), &value[value.ceil_char_boundary(value.len() - limit / 3)..]);
    format!("{start}[… {} bytes …]{end}", value.len() - start.len() - end.len()).into()
}

/// Writes how the call ended, then what is quoted of its result on lines of their own.
pub(super) fn write_end(text: &mut String, call: &ToolCall, facts: &Facts, result: &Message) {
    let body = result.text.get(facts.body.clone()).unwrap_or_default().trim_end();
    let mut said: Vec<String> = match &facts.end {
        End::Answered => return,
        End::Refused => vec!["REFUSED".into()],
        End::Failed { code: Some(code), .. } => vec![format!("FAILED, exit {code}")],
        End::Complained { .. } => vec!["its output looks like a FAILURE".into()],
        End::Failed { code: None, .. } => vec!["FAILED".into()],
        End::Exited(code) => vec![format!("exit {code}")],
        End::Unmarked => Vec::new(),
    };
    said.extend(changes(call, facts));
    let is_plain_edit = matches!(facts.role, Role::Edit | Role::Write) && !facts.edits.is_empty();
    let is_quoted_whole = facts.instructs || body.len() <= SHORT_RESULT_BYTES;
    if !is_quoted_whole && !is_plain_edit {
        said.push(size(body));
    }
    if result.attachments.is_some() {
        said.push("an image or file, which only a new call brings back".into());
    }
    if body.is_empty() && said.is_empty() {
        said.push("no output".into());
    }
    if !said.is_empty() {
        _ = write!(text, " → {}", said.join("; "));
    }
    if facts.instructs || is_plain_edit {
        return;
    }
    // The harness's own words may be the only sign that the command has not ended.
    let header = result.text.get(..facts.body.start).unwrap_or_default();
    header.lines().filter(|line| line.contains("running")).for_each(|line| quote(text, line));
    if is_quoted_whole { quote(text, body) } else { write_excerpt(text, facts, body) }
}

/// The files that a call changed, where its arguments do not name them, and the names it defined.
fn changes(call: &ToolCall, facts: &Facts) -> Vec<String> {
    if facts.edits.is_empty() {
        return Vec::new();
    }
    let names_in = |old: bool| {
        let fields = call.input.as_object().into_iter().flatten();
        let texts = fields.filter(move |(key, _)| key.starts_with("old") == old);
        texts.filter_map(|(_, value)| value.as_str()).flat_map(defined_names)
    };
    let earlier: FxHashSet<&str> = names_in(true).collect();
    let mut names: Vec<&str> = names_in(false).filter(|name| !earlier.contains(name)).collect();
    names.dedup();
    let more = if names.len() > MAX_NAMES { " and more" } else { "" };
    names.truncate(MAX_NAMES);
    let is_named = ["file_path", "path"].iter().any(|key| call.input[key].is_string());
    let changed =
        if is_named { "done".into() } else { format!("changed {}", facts.edits.join(", ")) };
    let defined = (!names.is_empty()).then(|| format!("defines {}{more}", names.join(", ")));
    [changed].into_iter().chain(defined).collect()
}

fn write_excerpt(text: &mut String, facts: &Facts, body: &str) {
    let lines: Vec<&str> = body.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let end = &lines[lines.len().saturating_sub(LAST_LINES)..];
    let excerpt = match (&facts.end, facts.activity) {
        (End::Failed { cause, .. } | End::Complained { cause }, _) => {
            let cause = cause.iter().map(String::as_str).filter(|line| !end.contains(line));
            cause.chain(["…"]).chain(end.iter().copied()).collect()
        }
        (_, Activity::Read | Activity::Search | Activity::List) => Vec::new(),
        _ => {
            let rest = &lines[..lines.len() - end.len()];
            // A log of commits, or a report, opens with what matters. A check ends with it.
            let opening = if matches!(facts.activity, Activity::History | Activity::Other) {
                LAST_LINES
            } else {
                0
            };
            let (start, middle) = rest.split_at(opening.min(rest.len()));
            let may_warn = |line: &&str| facts.activity != Activity::History && is_alarming(line);
            let alarms: Vec<&str> =
                middle.iter().copied().filter(may_warn).take(LAST_LINES).collect();
            [start, &alarms, &["…"], end].concat()
        }
    };
    for line in excerpt {
        quote(text, &shortened(line, EXCERPT_BYTES));
    }
}

/// Adds text that came from a tool. The bar keeps it from passing for the model's words or ours.
pub(super) fn quote(text: &mut String, quoted: &str) {
    quoted.lines().for_each(|line| text.extend(["\n|", line]));
}

fn size(text: &str) -> String {
    match text.lines().count() {
        1 => format!("{} bytes", text.len()),
        lines => format!("{lines} lines"),
    }
}
