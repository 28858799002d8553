//! An output's lines, with what each rule would do to them.

use std::borrow::Cow;
use std::ops::Range;

use super::matches;
use crate::Activity;
use crate::context::part::Part;
use crate::context::visible::Source;
use crate::lines::Line;
use crate::sense::{Observation, has_codes, plain};

/// A result that the harness packed as JSON has a few lines, with its cause somewhere inside one.
const MAX_PACKED_LINES: usize = 8;

/// Why a routine line can go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Routine {
    Passing,
    Progress,
    Echo,
    /// An index into [`Draft::references`].
    Repeat(usize),
}

#[derive(Debug)]
pub(in crate::context) struct Row<'a> {
    /// The line without noise or padding.
    pub(super) text: Cow<'a, str>,
    /// For a search's match: the length of the file's name at the start of `text`.
    pub(super) path: usize,
    /// The length of a line number at the start of `text` that can go.
    pub(super) spare_number: usize,
    pub(super) routine: Option<Routine>,
    pub(super) bulk: bool,
    /// What stands for a very long line when bulk is cut.
    pub(super) clipped: Option<String>,
    /// It states the failure's cause, or belongs to the harness's wrapper.
    pub(super) protected: bool,
}

impl Row<'_> {
    pub fn text(&self) -> &str {
        &self.text
    }

    /// What is sent of a very long line even when its part is cut.
    pub fn remnant(&self) -> Option<&str> {
        self.clipped.as_deref().filter(|_| !self.bulk)
    }

    pub fn is_repeat(&self) -> bool {
        matches!(self.routine, Some(Routine::Repeat(_)))
    }

    /// The part that it belongs to, if any rule marked it.
    pub fn part(&self) -> Option<Part> {
        match self {
            Self { routine: Some(_), .. } => Some(Part::Routine),
            Self { bulk: true, .. } | Self { clipped: Some(_), .. } => Some(Part::Bulk),
            _ => None,
        }
    }

    /// Its size once matches are grouped and long lines clipped.
    pub(super) fn bytes(&self) -> usize {
        self.clipped.as_ref().map_or(self.text.len() - self.path, String::len) + 1
    }
}

/// Where the model saw a repeated run of lines.
#[derive(Debug)]
pub(in crate::context) struct Reference {
    pub source: Source,
    pub(super) marker: String,
}

/// One row for each of the observation's lines.
#[derive(Debug)]
pub(in crate::context) struct Draft<'a> {
    pub rows: Vec<Row<'a>>,
    /// The lines as they compare with other outputs: a search's matches without their file's name.
    pub lines: Cow<'a, [Line<'a>]>,
    pub references: Vec<Reference>,
    pub(super) noisy_lines: usize,
    pub(super) padded_lines: usize,
    /// With routine lines cut, most lines also go without their number.
    pub thins_numbers: bool,
}

impl<'a> Draft<'a> {
    pub fn new(seen: &'a Observation<'a>) -> Self {
        // In a file, an escape or a carriage return is content that an edit has to match.
        let shows_files =
            matches!(seen.activity, Activity::Read | Activity::Edit | Activity::Search);
        let may_be_noisy = !shows_files && has_codes(seen.call.output);
        let (mut noisy_lines, mut padded_lines) = (0, 0);
        let rows = seen.lines.iter().enumerate().map(|(index, line)| {
            let in_body = seen.body.contains(&index);
            let mut text = Cow::Borrowed(line.text);
            if in_body && may_be_noisy && has_codes(line.text.trim_end_matches('\r')) {
                text = plain(line.text);
                noisy_lines += 1;
            } else if in_body && shows_files && line.gutter > 0 && is_listing(seen, index) {
                text = line.text.trim_start_matches(' ').into();
                padded_lines += usize::from(text.len() < line.text.len());
            }
            let grouped = in_body && seen.activity == Activity::Search;
            let path = if grouped { matches::path_length(&text) } else { 0 };
            Row {
                text,
                path,
                spare_number: 0,
                routine: None,
                bulk: false,
                clipped: None,
                protected: !in_body,
            }
        });
        let mut rows: Vec<Row> = rows.collect();
        for &index in &seen.cause {
            if let Some(row) = rows.get_mut(index) {
                row.protected = true;
            }
        }
        if seen.failure.is_some() && seen.cause.is_empty() && rows.len() <= MAX_PACKED_LINES {
            rows.iter_mut().for_each(|row| row.protected = true);
        }
        let lines = if seen.activity == Activity::Search {
            let numbered = |(line, row): (&Line<'a>, &Row)| {
                matches::as_numbered(line.text, row.path).unwrap_or(*line)
            };
            seen.lines.iter().zip(&rows).map(numbered).collect()
        } else {
            Cow::Borrowed(&seen.lines[..])
        };
        Self {
            rows,
            lines,
            references: Vec::new(),
            noisy_lines,
            padded_lines,
            thins_numbers: false,
        }
    }

    /// Whether the rows hold all of the output's words, and only those.
    pub fn is_plain(&self, seen: &Observation) -> bool {
        self.noisy_lines == 0 && seen.skipped.is_none()
    }

    /// Whether it renders differently from the output even when no part is cut.
    pub fn tidies(&self) -> bool {
        self.noisy_lines + self.padded_lines > 0 || self.rows.iter().any(|row| row.path > 0)
    }

    /// Withdraws the references to lines of this output that bulk would cut.
    pub(super) fn drop_dangling_references(&mut self) {
        let dangles = |reference: &Reference| match &reference.source {
            Source::Above(rows) => self.rows[rows.clone()].iter().any(|row| row.bulk),
            Source::Call { .. } => false,
        };
        let dangling: Vec<bool> = self.references.iter().map(dangles).collect();
        for row in &mut self.rows {
            if matches!(row.routine, Some(Routine::Repeat(reference)) if dangling[reference]) {
                (row.routine, row.bulk) = (None, true);
            }
        }
    }

    /// Whether every routine line is one that the model can still see.
    pub fn only_repeats(&self) -> bool {
        !self.thins_numbers && self.rows.iter().all(|row| row.routine.is_none() || row.is_repeat())
    }

    /// The bytes that cutting `part` would take off.
    pub fn bytes(&self, part: Part) -> usize {
        let marked = self.rows.iter().filter(|row| row.part() == Some(part));
        let kept = |row: &Row| if row.bulk || part == Part::Routine { 0 } else { row.bytes() };
        let lines = marked.map(|row| (row.text.len() - row.path + 1).saturating_sub(kept(row)));
        let numbers = self.rows.iter().filter(|row| part == Part::Routine && row.part().is_none());
        lines.chain(numbers.map(|row| row.spare_number)).sum()
    }

    /// The longest runs of rows for which `test` holds.
    pub(super) fn runs(&self, test: impl Fn(usize, &Row) -> bool) -> Vec<Range<usize>> {
        let mut runs: Vec<Range<usize>> = Vec::new();
        for index in (0..self.rows.len()).filter(|&index| test(index, &self.rows[index])) {
            match runs.last_mut() {
                Some(run) if run.end == index => run.end += 1,
                _ => runs.push(index..index + 1),
            }
        }
        runs
    }
}

/// Whether a line's number is a tool's gutter. Data can look like one, but does not count up by one
/// in a column six wide.
fn is_listing(seen: &Observation, index: usize) -> bool {
    let number = |index: usize| seen.lines.get(index)?.number();
    let line = &seen.lines[index];
    let separator = line.text[..line.gutter].chars().next_back().map_or(0, char::len_utf8);
    let this = number(index);
    line.gutter - separator >= 5
        && (number(index + 1) == this.map(|n| n + 1)
            || number(index.wrapping_sub(1)).map(|n| n + 1) == this)
}
