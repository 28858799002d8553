//! Reads the file's name and the line's number in front of a search's matches.

use super::row::Row;
use crate::sense::{Observation, SearchScope};

/// The most letters in a file's extension.
const MAX_EXTENSION: usize = 10;

/// Gives `rows` their paths and numbers. Returns whether they can go under headings, which needs
/// every other line to be unlike a match under one.
pub(super) fn read(rows: &mut [Row], seen: &Observation) -> bool {
    let scope = SearchScope::of(seen);
    for row in rows.iter_mut() {
        let path = path_length(&row.text).filter(|&length| scope.prints(&row.text[..length]));
        let start = path.map_or(0, |length| length + 1);
        match leading_number(&row.text[start..]) {
            Some((number, length, separator)) if separator == b':' || path.is_none() => {
                row.set_number(number, start + length);
                row.path = path.unwrap_or(0);
            }
            // A line of context without a number has nothing to show where its path ends.
            _ if scope.has_context => {}
            _ => row.path = path.unwrap_or(0),
        }
    }
    for at in 1..rows.len() {
        read_context(rows, at - 1, at);
    }
    for at in (1..rows.len()).rev() {
        read_context(rows, at, at - 1);
    }
    rows.iter().any(|row| row.path > 0) && !rows.iter().any(|row| looks_grouped(&row.text))
}

/// A dash can be part of a name, so `path-12-text` is context only beside that file's line 11 or 13.
fn read_context(rows: &mut [Row], known: usize, beside: usize) {
    let (path, Some(number)) = (rows[known].path, rows[known].key.number) else { return };
    let expected = if beside > known { number.checked_add(1) } else { number.checked_sub(1) };
    let rest = rows[beside].text.strip_prefix(&rows[known].text[..path]);
    if let Some((number, length, b'-')) = rest.and_then(|it| leading_number(it.strip_prefix('-')?))
        && path > 0
        && Some(number) == expected
    {
        rows[beside].path = path;
        rows[beside].set_number(number, path + 1 + length);
    }
}

/// The length of the path in `path:text`. It must end as a file's name does, because a name with a
/// time in it has colons of its own.
fn path_length(line: &str) -> Option<usize> {
    let drive = if matches!(line.as_bytes(), [_, b':', b'\\' | b'/', ..]) { 2 } else { 0 };
    let length = drive + line[drive..].find([':', ' ', '\t', '"', '\'', '=', '\x1b'])?;
    let ending = line[..length].rsplit(['.', '/', '\\']).next()?;
    let is_name = (1..=MAX_EXTENSION).contains(&ending.len())
        && ending.bytes().all(|byte| byte.is_ascii_alphabetic())
        && ending.len() < length;
    (is_name && line[length..].starts_with(':')).then_some(length)
}

/// The number in `12:` or `12-`, its length with the separator, and the separator.
fn leading_number(text: &str) -> Option<(u32, usize, u8)> {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    let separator = *text.as_bytes().get(digits).filter(|byte| matches!(byte, b':' | b'-'))?;
    let number = text[..digits].parse().ok().filter(|_| digits == 1 || !text.starts_with('0'))?;
    Some((number, digits + 1, separator))
}

/// What follows the path, in the form that ripgrep prints under a heading. Without a line number
/// the colon stays, so that a match cannot be taken for a heading.
pub(super) fn under_heading<'r>(row: &Row, rest: &'r str) -> &'r str {
    if row.key.number.is_some() { rest.get(1..).unwrap_or(rest) } else { rest }
}

/// Whether a line would be taken for a match of the file whose heading stands above it.
fn looks_grouped(line: &str) -> bool {
    line.starts_with(':') || leading_number(line).is_some()
}
