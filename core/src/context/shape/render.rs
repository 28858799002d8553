//! Writes a draft out, with a marker for everything that is left out.

use std::fmt::Write;

use super::draft::{Draft, Routine, Row};
use super::{Cut, CutKind, matches};
use crate::context::part::ByPart;
use crate::cost::count;
use crate::sense::Observation;

/// Of the files whose matches are all left out, this many are still named.
const MAX_NAMED_FILES: usize = 60;

/// What happens to one row.
#[derive(Clone, Copy, PartialEq)]
enum Treatment {
    Sent,
    Counted,
    Echo,
    Repeat(usize),
    Bulk,
}

struct Page<'a> {
    draft: &'a Draft<'a>,
    seen: &'a Observation<'a>,
    cut: ByPart<bool>,
    text: String,
    cuts: Vec<Cut>,
    /// The file whose matches are being listed.
    heading: &'a str,
    named_files: usize,
}

/// The text to send when each part is cut or not. `way_back` tells how to recall the original.
pub(in crate::context) fn render<'a>(
    draft: &'a Draft<'a>,
    seen: &'a Observation<'a>,
    cut: ByPart<bool>,
    way_back: Option<&str>,
) -> (String, Vec<Cut>) {
    let text = String::with_capacity(seen.call.output.len().min(1 << 16));
    let mut page = Page { draft, seen, cut, text, cuts: Vec::new(), heading: "", named_files: 0 };
    page.note(CutKind::Noise, draft.noisy_lines);
    page.note(CutKind::Layout, draft.padded_lines);
    let end = seen.body.end.min(draft.rows.len());
    match seen.skipped {
        Some((at, bytes)) if at <= end => {
            page.write_rows(0, at);
            page.line(format_args!("[… {bytes} bytes]"));
            page.note(CutKind::Bulk, 1);
            page.write_rows(at, end);
        }
        _ => page.write_rows(0, end),
    }
    page.write_footer(way_back);
    page.write_rows(end, draft.rows.len());
    if !seen.call.output.ends_with('\n') {
        page.text.pop();
    }
    (page.text, page.cuts)
}

impl<'a> Page<'a> {
    fn treatment(&self, row: &Row) -> Treatment {
        match row.routine.filter(|_| self.cut.routine) {
            Some(Routine::Passing | Routine::Progress) => Treatment::Counted,
            Some(Routine::Echo) => Treatment::Echo,
            Some(Routine::Repeat(reference)) => Treatment::Repeat(reference),
            None if row.bulk && self.cut.bulk => Treatment::Bulk,
            None => Treatment::Sent,
        }
    }

    fn write_rows(&mut self, mut at: usize, end: usize) {
        let rows = &self.draft.rows[..end];
        while let Some(first) = rows.get(at) {
            let treatment = self.treatment(first);
            let length =
                rows[at..].iter().take_while(|row| self.treatment(row) == treatment).count();
            let run = &rows[at..at + length];
            match treatment {
                Treatment::Sent => (at..at + length).for_each(|index| self.write_row(index)),
                Treatment::Counted => self.write_count(run),
                Treatment::Echo => {
                    self.note(CutKind::Echo, length);
                    self.line(format_args!("[… {} of the edited file]", self.span(at, length)));
                }
                Treatment::Repeat(reference) => {
                    self.note(CutKind::Repeat, length);
                    self.heading = "";
                    self.line(format_args!("{}", self.draft.references[reference].marker));
                }
                Treatment::Bulk => self.write_gap(at, run),
            }
            at += length;
        }
    }

    fn write_row(&mut self, index: usize) {
        let row = &self.draft.rows[index];
        let (path, mut rest) = row.text.split_at(row.path);
        if let Some(clipped) = row.clipped.as_ref().filter(|_| self.cut.bulk) {
            self.note(CutKind::Bulk, 1);
            rest = clipped;
        } else if row.spare_number > 0 && self.cut.routine && !self.at_edge(index) {
            self.note(CutKind::Numbers, 1);
            rest = &rest[row.spare_number..];
        }
        let starts_group =
            || self.draft.rows.get(index + 1).is_some_and(|next| next.text[..next.path] == *path);
        if path.is_empty() || (path != self.heading && !starts_group()) {
            // `--` parts the groups of context lines within one file.
            if rest != "--" && !std::mem::take(&mut self.heading).is_empty() {
                let looks_grouped = path.is_empty() && matches::looks_grouped(rest);
                self.text.extend(looks_grouped.then_some('\n'));
            }
            self.text.extend([path, rest, "\n"]);
            return;
        }
        if path != self.heading {
            self.heading = path;
            self.text.extend([path, "\n"]);
        }
        self.note(CutKind::Layout, 1);
        self.text.extend([matches::under_heading(rest), "\n"]);
    }

    /// Whether a row stands next to a marker, where its number tells the model where it is.
    fn at_edge(&self, index: usize) -> bool {
        let neighbours = [index.wrapping_sub(1), index + 1].map(|index| self.draft.rows.get(index));
        neighbours.into_iter().flatten().any(|row| self.treatment(row) != Treatment::Sent)
    }

    fn write_count(&mut self, run: &[Row]) {
        self.note(CutKind::Routine, run.len());
        let passing = run.iter().filter(|row| row.routine == Some(Routine::Passing)).count();
        match (passing, run.len() - passing) {
            (0, progress) => self.line(format_args!("[… {progress} progress lines]")),
            (passing, 0) => self.line(format_args!("[… {passing} passing]")),
            (passing, progress) => {
                self.line(format_args!("[… {passing} passing, {progress} progress lines]"));
            }
        }
    }

    fn write_gap(&mut self, at: usize, run: &'a [Row<'a>]) {
        self.note(CutKind::Bulk, run.len());
        if run.iter().all(|row| row.path == 0) {
            self.line(format_args!("[… {}]", self.span(at, run.len())));
            return;
        }
        let matches: Vec<&str> =
            run.iter().map(|row| &row.text[..row.path]).filter(|path| !path.is_empty()).collect();
        let mut unnamed = (0, 0);
        for file in matches.chunk_by(|a, b| a == b) {
            if file[0] == self.heading {
                self.line(format_args!("[… {} more]", file.len()));
            } else if self.named_files < MAX_NAMED_FILES {
                self.named_files += 1;
                self.heading = file[0];
                self.line(format_args!("{}\n[… {} more]", file[0], file.len()));
            } else {
                unnamed = (unnamed.0 + file.len(), unnamed.1 + 1);
            }
        }
        if let (lines, files @ 1..) = unnamed {
            self.heading = "";
            self.line(format_args!("[… {lines} more in {files} other files]"));
        }
    }

    fn write_footer(&mut self, way_back: Option<&str>) {
        let has = |kinds: &[CutKind]| self.cuts.iter().any(|cut| kinds.contains(&cut.kind));
        let gaps = has(&[CutKind::Bulk, CutKind::Routine, CutKind::Echo, CutKind::Repeat]);
        let what = match (has(&[CutKind::Numbers]), has(&[CutKind::Noise])) {
            (true, _) => "Every tenth line is numbered.",
            (_, true) => "Terminal codes removed.",
            _ if gaps => "",
            _ => return,
        };
        match (what, way_back) {
            ("", None) => {}
            ("", Some(way_back)) => self.line(format_args!("[In full: {way_back}]")),
            (what, None) => self.line(format_args!("[{what}]")),
            (what, Some(way_back)) => self.line(format_args!("[{what} In full: {way_back}]")),
        }
    }

    /// Names lines by the tool's own numbers, where they count lines.
    fn span(&self, at: usize, length: usize) -> String {
        let number = |index: usize| self.seen.lines.get(index)?.number();
        match (number(at), number(at + length - 1)) {
            (Some(first), Some(last)) if last.checked_sub(first) == Some(count(length - 1)) => {
                format!("lines {first}-{last}")
            }
            _ => format!("{length} lines"),
        }
    }

    fn line(&mut self, text: std::fmt::Arguments) {
        let _ = writeln!(self.text, "{text}");
    }

    fn note(&mut self, kind: CutKind, lines: usize) {
        match self.cuts.iter_mut().find(|cut| cut.kind == kind) {
            Some(cut) => cut.lines = cut.lines.saturating_add(count(lines)),
            None if lines > 0 => self.cuts.push(Cut { kind, lines: count(lines) }),
            None => {}
        }
    }
}
