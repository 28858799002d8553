//! One line of an output, with what each rule would do to it.

use std::borrow::Cow;
use std::ops::Range;

use crate::context::visible::Key;
use crate::hash;

/// Why a routine line can go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Routine {
    Passing,
    /// It announces a test that passed.
    Starting,
    Echo,
    /// An index into the draft's references.
    Repeat(usize),
}

#[derive(Debug, Default)]
#[expect(clippy::struct_excessive_bools, reason = "each is another rule's finding")]
pub(in crate::context) struct Row<'a> {
    /// The line without noise or padding.
    pub(super) text: Cow<'a, str>,
    /// How it compares with other lines.
    pub key: Key,
    /// For a search's match: the length of the file's name at the start of `text`.
    pub(super) path: usize,
    /// The length of all that the tool put before the file's own text, where that has a number.
    pub(super) margin: usize,
    /// It can go without its number.
    pub(super) has_spare_number: bool,
    pub(super) routine: Option<Routine>,
    pub(super) bulk: bool,
    /// What stands for a very long line when bulk is cut.
    pub(super) clipped: Option<String>,
    /// It states the failure's cause, or belongs to the harness's wrapper.
    pub(super) protected: bool,
    /// A reference depends on it.
    pub(super) pinned: bool,
}

impl Row<'_> {
    pub fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn content(&self) -> &str {
        &self.text[self.margin..]
    }

    /// Notes that the first `margin` bytes give the line's number in its file.
    pub(super) fn set_number(&mut self, number: u32, margin: usize) {
        self.margin = margin;
        self.key = Key { hash: hash::key(self.content()), number: Some(number) };
    }

    /// What is sent of a very long line even when its part is cut.
    pub fn remnant(&self) -> Option<&str> {
        self.clipped.as_deref().filter(|_| !self.bulk)
    }

    pub fn is_repeat(&self) -> bool {
        matches!(self.routine, Some(Routine::Repeat(_)))
    }

    /// Whether it is a line of a search's context rather than a match.
    pub(super) fn is_context(&self) -> bool {
        self.text[..self.margin].ends_with('-')
    }

    /// Whether the model is shown all that its key stands for. A heading takes a part of a match.
    pub fn shows_its_key(&self) -> bool {
        self.path <= self.margin
    }

    /// Whether no rule has yet claimed it, to keep or to cut.
    pub(super) fn is_open(&self) -> bool {
        self.routine.is_none() && !(self.protected || self.pinned || self.bulk)
    }

    /// Its size once matches are grouped and long lines clipped.
    pub(super) fn bytes(&self) -> usize {
        self.clipped.as_ref().map_or(self.text.len() - self.path, String::len) + 1
    }
}

/// The longest runs of the indices below `length` for which `test` holds.
pub(super) fn runs(length: usize, test: impl Fn(usize) -> bool) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for index in (0..length).filter(|&index| test(index)) {
        match runs.last_mut() {
            Some(run) if run.end == index => run.end += 1,
            _ => runs.push(index..index + 1),
        }
    }
    runs
}
