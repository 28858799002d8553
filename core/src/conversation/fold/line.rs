//! The line that a folded call keeps: what was called, how it ended, and a little of its result.

use std::borrow::Cow;
use std::fmt::Write;

use serde_json::Value;

use super::definitions::defined_names;
use super::facts::{End, Facts};
use crate::conversation::{Message, ToolCall};
use crate::lines::clip;
use crate::{Activity, Role};

/// A result up to this size takes little more room than a description of it.
pub(super) const SHORT_RESULT_BYTES: usize = 300;
/// What is quoted from each end of a longer one.
const EXCERPT_BYTES: usize = 160;
/// Up to this size an edit's text is kept. A larger one is on disk, to be read there.
const SHORT_EDIT_BYTES: usize = 120;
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
    if is_content && value.len() > SHORT_EDIT_BYTES {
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
    let fields = call.input.as_object().into_iter().flatten();
    let written =
        fields.filter(|(key, _)| !key.starts_with("old")).filter_map(|(_, value)| value.as_str());
    let mut names: Vec<&str> = written.flat_map(defined_names).collect();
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
    let mut lines = body.lines().filter(|line| !line.trim().is_empty());
    let (first, last) = (lines.next(), lines.next_back());
    let mut quote_clipped = |line: &str| {
        let shown = clip(line, EXCERPT_BYTES);
        quote(text, &[shown, if shown.len() < line.len() { "…" } else { "" }].concat());
    };
    match (&facts.end, facts.activity) {
        (End::Failed { cause, .. }, _) if !cause.is_empty() => {
            for line in cause {
                quote(text, line);
            }
        }
        (End::Exited(_) | End::Unmarked, Activity::Read | Activity::Search | Activity::List) => {}
        _ => [first, last.map(|_| "…"), last].into_iter().flatten().for_each(&mut quote_clipped),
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
