//! Tells a tool's line numbers from a file's own first column.

use std::borrow::Cow;

use super::row::Row;
use crate::Role;
use crate::lines::Line;
use crate::sense::{Command, Observation};

/// The width to which `cat -n`, `nl` and read tools pad a number.
const WIDTH: usize = 6;

/// Gives `rows` their numbers, if those are surely the tool's, and takes off the padding. Returns
/// how many rows had some.
pub(super) fn read<'a>(rows: &mut [Row<'a>], seen: &Observation<'a>) -> usize {
    let lines = seen.lines.get(seen.body.clone()).unwrap_or_default();
    if !is_listing(lines, seen) {
        return 0;
    }
    let mut padded = 0;
    for (row, line) in rows.iter_mut().zip(lines) {
        let Some(number) = line.number() else { continue };
        let text = line.text.trim_start_matches(' ');
        padded += usize::from(text.len() < line.text.len());
        row.text = Cow::Borrowed(text);
        row.set_number(number, text.len() - line.content().len());
    }
    padded
}

fn is_listing(lines: &[Line], seen: &Observation) -> bool {
    let numbered = || lines.iter().filter(|line| line.gutter > 0);
    let gutters = || numbered().map(|line| &line.text[..line.gutter]);
    let Some(separator) = gutters().next().and_then(|gutter| gutter.chars().next_back()) else {
        return false;
    };
    let is_regular =
        |gutter: &str| gutter.ends_with(separator) && !gutter.trim_start().starts_with('0');
    let is_padded = gutters().all(|gutter| gutter.len() == WIDTH + separator.len_utf8())
        && gutters().any(|gutter| gutter.starts_with(' '));
    if !gutters().all(is_regular) {
        return false;
    }
    if seen.role == Role::Shell {
        return is_padded && seen.commands.iter().any(Command::numbers_lines);
    }
    // Claude Code's tool does not pad. Unlike a table's ids, its numbers stand on empty lines too.
    let numbers_all =
        || seen.call.tool == "Read" && numbered().any(|line| line.content().is_empty());
    is_padded
        || gutters().all(|gutter| !gutter.starts_with(' ')) && (separator == '→' || numbers_all())
}
