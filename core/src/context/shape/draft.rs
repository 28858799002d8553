//! An output's lines, with what each rule would do to them.

use std::ops::Range;

use super::genre::Genre;
use super::row::Row;
use super::{listing, matches};
use crate::context::part::Part;
use crate::context::visible::Key;
use crate::hash;
use crate::sense::Observation;

/// A result that the harness packed as JSON has a few lines, with its cause somewhere inside one.
const MAX_PACKED_LINES: usize = 8;

/// Where the model saw a repeated run of lines.
#[derive(Clone, Copy, Debug)]
pub(in crate::context) enum Referent {
    Call(u32),
    /// In the same output.
    Above,
}

#[derive(Debug)]
pub(in crate::context) struct Reference {
    pub source: Referent,
    pub(super) marker: String,
}

/// Whole records to leave out of a JSON document.
#[derive(Debug)]
pub(super) struct RecordGap {
    /// In the output, from the end of one record to the end of a later one.
    pub bytes: Range<usize>,
    /// The records among those bytes that are sent all the same.
    pub spared: Vec<Range<usize>>,
    pub records: usize,
    pub total: usize,
    pub collection: Collection,
}

/// How JSON records are held together.
#[derive(Clone, Copy, Debug)]
pub(super) enum Collection {
    /// One document after another.
    Stream,
    Array,
    Object,
}

impl RecordGap {
    pub fn saved_bytes(&self) -> usize {
        self.bytes.len() - self.spared.iter().map(Range::len).sum::<usize>()
    }
}

/// One row for each of the observation's lines.
#[derive(Debug)]
#[expect(clippy::struct_excessive_bools, reason = "each is another rule's finding")]
pub(in crate::context) struct Draft<'a> {
    pub(super) genre: Genre,
    pub rows: Vec<Row<'a>>,
    pub references: Vec<Reference>,
    pub(super) record_gap: Option<RecordGap>,
    pub(super) noisy_lines: usize,
    pub(super) padded_lines: usize,
    /// Matches go under their file's name.
    pub(super) groups: bool,
    /// With routine lines cut, most lines also go without their number.
    pub thins_numbers: bool,
    /// The rows marked as bulk are [`Part::Huge`].
    pub(super) is_huge: bool,
    /// Uncut, it would endanger the window.
    pub floods: bool,
}

impl<'a> Draft<'a> {
    pub fn new(seen: &'a Observation<'a>) -> Self {
        let rows = seen.lines.iter().enumerate().map(|(index, line)| Row {
            text: line.text.into(),
            key: Key {
                hash: if line.gutter == 0 { line.hash } else { hash::key(line.text) },
                number: None,
            },
            protected: !seen.body.contains(&index),
            ..Row::default()
        });
        let mut draft = Self {
            genre: Genre::of(seen),
            rows: rows.collect(),
            references: Vec::new(),
            record_gap: None,
            noisy_lines: 0,
            padded_lines: 0,
            groups: false,
            thins_numbers: false,
            is_huge: false,
            floods: false,
        };
        match draft.genre {
            Genre::Text | Genre::Echo => {
                draft.padded_lines = listing::read(draft.body(seen), seen);
            }
            Genre::Matches => draft.groups = matches::read(draft.body(seen), seen),
            Genre::Log | Genre::Names | Genre::Data => {}
        }
        let is_packed = seen.cause.is_empty() && draft.rows.len() <= MAX_PACKED_LINES;
        if seen.failure.is_some() && is_packed {
            draft.rows.iter_mut().for_each(|row| row.protected = true);
        }
        for &index in &seen.cause {
            if let Some(row) = draft.rows.get_mut(index) {
                row.protected = true;
            }
        }
        draft
    }

    /// The rows that the tool itself printed.
    pub(super) fn body(&mut self, seen: &Observation) -> &mut [Row<'a>] {
        self.rows.get_mut(seen.body.clone()).unwrap_or_default()
    }

    /// Whether the rows hold all of the output's words, and only those.
    pub fn is_plain(&self, seen: &Observation) -> bool {
        self.noisy_lines == 0 && seen.skipped.is_none()
    }

    /// Whether later outputs may refer to its lines.
    pub fn is_referable(&self, seen: &Observation) -> bool {
        let body = self.rows.get(seen.body.clone()).unwrap_or_default();
        // Among numbered matches, a line that was not understood may hide a second copy of one.
        let is_unread = |row: &Row| row.margin == 0 && !matches!(row.text(), "" | "--");
        let is_mixed = self.genre == Genre::Matches
            && body.iter().any(|row| row.margin > 0)
            && body.iter().any(is_unread);
        self.genre != Genre::Data && seen.skipped.is_none() && !is_mixed
    }

    /// Whether it renders differently from the output even when no part is cut.
    pub fn tidies(&self) -> bool {
        self.noisy_lines + self.padded_lines > 0 || self.groups
    }

    /// The part that a row belongs to, if any rule marked it.
    pub fn part(&self, row: &Row) -> Option<Part> {
        match row.routine {
            Some(_) => Some(Part::Routine),
            None => (row.bulk || row.clipped.is_some()).then(|| self.bulk_part()),
        }
    }

    fn bulk_part(&self) -> Part {
        if self.is_huge { Part::Huge } else { Part::Bulk }
    }

    /// The bytes that cutting `part` would take off.
    pub fn bytes(&self, part: Part) -> usize {
        if let Some(gap) = &self.record_gap {
            return if part == self.bulk_part() { gap.saved_bytes() } else { 0 };
        }
        let taken = |row: &Row| match self.part(row) {
            None if part == Part::Routine && row.has_spare_number => row.margin,
            marked if marked == Some(part) => {
                let kept = row.remnant().map_or(0, str::len);
                (row.text.len() - row.path + 1).saturating_sub(kept)
            }
            _ => 0,
        };
        self.rows.iter().map(taken).sum()
    }
}
