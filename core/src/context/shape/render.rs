//! Writes a draft out, with a marker for everything that is left out.

use std::fmt::Write;

use rustc_hash::FxHashSet;

use super::draft::{Collection, Draft, RecordGap};
use super::genre::Genre;
use super::row::{Routine, Row};
use super::{Cut, CutKind, matches};
use crate::context::part::ByPart;
use crate::context::recall::Recall;
use crate::cost::count;
use crate::lines::clip;
use crate::sense::{Observation, is_alarming};

/// Of the files whose matches are all left out, this many are still named.
const MAX_NAMED_FILES: usize = 60;
/// Of the middle of an oversized log, this many error lines are sent, each up to so many bytes.
const MAX_MIDDLE_ERRORS: usize = 20;
const MAX_MIDDLE_ERROR_BYTES: usize = 300;

/// What happens to one row.
#[derive(Clone, Copy, PartialEq)]
enum Treatment {
    Sent,
    Counted,
    Echo,
    Repeat(usize),
    Bulk,
}

struct Writer<'a> {
    draft: &'a Draft<'a>,
    seen: &'a Observation<'a>,
    cut: ByPart<bool>,
    text: String,
    cuts: Vec<Cut>,
    /// The file whose matches are being listed.
    heading: &'a str,
    named_files: usize,
    /// The lines of the original so far that have no row.
    skipped_lines: usize,
    /// Whether some marker gives a range of lines to recall.
    names_ranges: bool,
}

/// The text to send when each part is cut or not. `id` is the original's.
pub(in crate::context) fn render<'a>(
    draft: &'a Draft<'a>,
    seen: &'a Observation<'a>,
    cut: ByPart<bool>,
    recall: Option<&Recall>,
    id: &str,
) -> (String, Vec<Cut>) {
    if let Some((gap, recall)) = draft.record_gap.as_ref().zip(recall).filter(|_| cut.shortens()) {
        return without_records(seen.call.output, gap, &recall.instruction(id));
    }
    let mut writer = Writer {
        draft,
        seen,
        cut,
        text: String::new(),
        cuts: Vec::new(),
        heading: "",
        named_files: 0,
        skipped_lines: 0,
        names_ranges: false,
    };
    writer.note(CutKind::Noise, draft.noisy_lines);
    writer.note(CutKind::Layout, draft.padded_lines);
    let end = seen.body.end.min(draft.rows.len());
    match seen.skipped {
        Some((at, bytes)) if at <= end => {
            writer.write_rows(0, at);
            writer.write_middle(at, bytes);
            writer.write_rows(at, end);
        }
        _ => writer.write_rows(0, end),
    }
    writer.write_footer(recall, id);
    writer.write_rows(end, draft.rows.len());
    if !seen.call.output.ends_with('\n') {
        writer.text.pop();
    }
    (writer.text, writer.cuts)
}

/// The marker is a JSON string, and holds the way back, so that the whole still parses.
fn without_records(output: &str, gap: &RecordGap, way_back: &str) -> (String, Vec<Cut>) {
    let RecordGap { bytes, spared, records, total, collection } = gap;
    let marker = format!("[… {records} of {total} records left out. In full: {way_back}]");
    let marker = serde_json::Value::from(marker);
    let lead = match collection {
        Collection::Stream => "\n",
        Collection::Array => ", ",
        Collection::Object => ", \"…\": ",
    };
    let spared: String = spared.iter().map(|record| &output[record.clone()]).collect();
    let text = format!("{}{lead}{marker}{spared}{}", &output[..bytes.start], &output[bytes.end..]);
    let lines = count(output[bytes.clone()].lines().count());
    (text, vec![Cut { kind: CutKind::Bulk, lines }])
}

impl<'a> Writer<'a> {
    fn treatment(&self, row: &Row) -> Treatment {
        match row.routine.filter(|_| self.cut.routine) {
            Some(Routine::Passing | Routine::Starting) => Treatment::Counted,
            Some(Routine::Echo) => Treatment::Echo,
            Some(Routine::Repeat(reference)) => Treatment::Repeat(reference),
            None if row.bulk && self.cut.shortens() => Treatment::Bulk,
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
                    let [first, last] =
                        [first, &run[length - 1]].map(|it| it.key.number.unwrap_or(0));
                    self.line(format_args!("[… lines {first}-{last} of the edited file]"));
                }
                Treatment::Repeat(reference) => {
                    self.note(CutKind::Repeat, length);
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
        if let Some(clipped) = row.clipped.as_ref().filter(|_| self.cut.shortens()) {
            self.note(CutKind::Bulk, 1);
            rest = clipped;
        } else if row.has_spare_number && self.cut.routine && !self.at_edge(index) {
            self.note(CutKind::Numbers, 1);
            rest = &rest[row.margin..];
        }
        let starts_group =
            || self.draft.rows.get(index + 1).is_some_and(|next| next.text[..next.path] == *path);
        if !self.draft.groups || path.is_empty() || (path != self.heading && !starts_group()) {
            // `--` parts the groups of context lines within one file.
            if rest != "--" {
                self.heading = "";
            }
            self.text.extend([path, rest, "\n"]);
            return;
        }
        if path != self.heading {
            self.heading = path;
            self.text.extend([path, "\n"]);
        }
        self.note(CutKind::Layout, 1);
        self.text.extend([matches::under_heading(row, rest), "\n"]);
    }

    /// Whether a row stands next to a marker, where its number tells the model where it is.
    fn at_edge(&self, index: usize) -> bool {
        let neighbours = [index.wrapping_sub(1), index + 1].map(|index| self.draft.rows.get(index));
        neighbours.into_iter().flatten().any(|row| self.treatment(row) != Treatment::Sent)
    }

    fn write_count(&mut self, run: &[Row]) {
        self.note(CutKind::Routine, run.len());
        let passing = run.iter().filter(|row| row.routine == Some(Routine::Passing)).count();
        match passing {
            0 => self.line(format_args!("[… {} lines that start passing tests]", run.len())),
            _ => self.line(format_args!("[… {passing} passing]")),
        }
    }

    /// Stands for the `bytes` of an oversized output that were not split into rows, before row `at`.
    fn write_middle(&mut self, at: usize, bytes: usize) {
        let output = self.seen.call.output;
        let head: usize = self.seen.lines[..at].iter().map(|line| line.text.len() + 1).sum();
        // A head without a line feed ends inside the first line.
        let start = head - usize::from(output.as_bytes().get(head.wrapping_sub(1)) != Some(&b'\n'));
        let middle = output.get(start..start + bytes).unwrap_or_default();
        let first = at + usize::from(start == head);
        self.skipped_lines = (first + middle.matches('\n').count()).saturating_sub(at + 1);
        self.write_range(first, (at + self.skipped_lines).max(first), "");
        self.note(CutKind::Bulk, self.skipped_lines.max(1));
        if self.draft.genre == Genre::Log {
            let errors = (first..).zip(middle.lines()).filter(|(_, line)| is_alarming(line));
            for (number, line) in errors.take(MAX_MIDDLE_ERRORS) {
                let line = clip(line, MAX_MIDDLE_ERROR_BYTES);
                self.line(format_args!("[of which line {number} starts:] {line}"));
            }
        }
    }

    /// Names lines by their place in the original, which is how recall counts them.
    fn write_range(&mut self, first: usize, last: usize, note: &str) {
        (self.names_ranges, self.heading) = (true, "");
        self.line(format_args!("[… output lines {first}-{last} left out{note}]"));
    }

    fn write_gap(&mut self, at: usize, run: &'a [Row<'a>]) {
        self.note(CutKind::Bulk, run.len());
        if !self.draft.groups || run.iter().any(|row| row.path == 0) {
            let first = self.skipped_lines + at + 1;
            let note = if self.draft.genre == Genre::Names { ": more names" } else { "" };
            return self.write_range(first, first + run.len() - 1, note);
        }
        let matches: Vec<&str> = run.iter().map(|row| &row.text[..row.path]).collect();
        let (mut lines, mut unnamed) = (0, FxHashSet::default());
        for file in matches.chunk_by(|a, b| a == b) {
            if file[0] == self.heading {
                self.line(format_args!("[… {} more]", file.len()));
            } else if self.named_files < MAX_NAMED_FILES {
                self.named_files += 1;
                self.heading = file[0];
                self.line(format_args!("{}\n[… {} more]", file[0], file.len()));
            } else {
                lines += file.len();
                unnamed.insert(file[0]);
            }
        }
        if let files @ 1.. = unnamed.len() {
            self.heading = "";
            self.line(format_args!("[… {lines} more in {files} other files]"));
        }
    }

    fn write_footer(&mut self, recall: Option<&Recall>, id: &str) {
        let has = |kinds: &[CutKind]| self.cuts.iter().any(|cut| kinds.contains(&cut.kind));
        let gaps = has(&[CutKind::Bulk, CutKind::Routine, CutKind::Echo, CutKind::Repeat]);
        let what = match (has(&[CutKind::Numbers]), has(&[CutKind::Noise])) {
            (true, _) => "Every tenth line is numbered.",
            (_, true) => "Colours or a bar's earlier states removed.",
            _ if gaps => "",
            _ => return,
        };
        let Some(recall) = recall else { return };
        let space = if what.is_empty() { "" } else { " " };
        let part = if self.names_ranges { recall.range_hint() } else { "" };
        self.line(format_args!("[{what}{space}In full: {}{part}]", recall.instruction(id)));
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
