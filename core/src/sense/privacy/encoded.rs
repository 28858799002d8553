//! Finds a value again after a program has encoded it, or has printed it byte by byte.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use percent_encoding::percent_decode_str;

use super::redact::MASK;

/// The shortest value that is hidden takes this many symbols in any encoding.
const MIN_ENCODED_BYTES: usize = 6;
/// A dump gives a character, a number up to 255 or a group of hex digits at a time.
const MAX_CELL_BYTES: usize = 4;
/// Fewer short words in a row are prose.
const MIN_CELLS: usize = 4;

/// Masks each stretch of `text` that encodes a text for which `holds_value` is true.
pub(crate) fn without_encoded(text: &str, holds_value: impl Fn(&str) -> bool) -> String {
    let is_secret = |bytes: Vec<u8>| holds_value(&String::from_utf8_lossy(&bytes));
    let words = spans(text, |symbol| symbol.is_ascii_alphanumeric() || "+/-_%.".contains(symbol));
    let words = words.into_iter().filter(|word| {
        word.len() >= MIN_ENCODED_BYTES && of_word(&text[word.clone()]).any(is_secret)
    });
    let text = masked(text, words);

    let cells = spans(&text, char::is_alphanumeric);
    let is_cell = |cell: &Range<usize>| cell.len() <= MAX_CELL_BYTES;
    let dumps = cells.split(|cell| !is_cell(cell)).filter(|dump| {
        let cells = dump.iter().map(|cell| &text[cell.clone()]);
        dump.len() >= MIN_CELLS && of_cells(&cells.collect::<Vec<_>>()).any(is_secret)
    });
    masked(&text, dumps.map(|dump| dump[0].start..dump[dump.len() - 1].end))
}

/// The longest stretches of `text` whose symbols all `belong`.
fn spans(text: &str, belong: impl Fn(char) -> bool) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    for (at, symbol) in text.char_indices().filter(|&(_, symbol)| belong(symbol)) {
        match spans.last_mut() {
            Some(span) if span.end == at => span.end += symbol.len_utf8(),
            _ => spans.push(at..at + symbol.len_utf8()),
        }
    }
    spans
}

fn masked(text: &str, spans: impl Iterator<Item = Range<usize>>) -> String {
    let (mut masked, mut copied) = (String::new(), 0);
    for span in spans {
        masked.extend([&text[copied..span.start], MASK]);
        copied = span.end;
    }
    masked + &text[copied..]
}

/// The texts that a word may stand for, in Base64, in hexadecimal or in a URL.
fn of_word(word: &str) -> impl Iterator<Item = Vec<u8>> {
    let bare = word.trim_end_matches('.');
    let in_url = word.contains('%').then(|| percent_decode_str(word).collect());
    let decoded =
        [STANDARD_NO_PAD.decode(bare).ok(), URL_SAFE_NO_PAD.decode(bare).ok(), hex(bare), in_url];
    decoded.into_iter().flatten().filter(|bytes| str::from_utf8(bytes).is_ok())
}

/// The texts that a dump may stand for: its characters, its hex digits or its numbers.
fn of_cells(cells: &[&str]) -> impl Iterator<Item = Vec<u8>> {
    // Any other cell, such as an offset or `\n`, parts two words.
    let read = |cell: fn(&str) -> Option<Vec<u8>>| {
        cells.iter().flat_map(|text| cell(text).unwrap_or_else(|| vec![b' '])).collect()
    };
    let readings: [Vec<u8>; 3] = [
        read(|cell| (cell.chars().count() == 1).then(|| cell.into())),
        read(|cell| hex(cell.trim_start_matches("0x").trim_start_matches('x'))),
        read(|cell| Some(vec![cell.parse().ok()?])),
    ];
    readings.into_iter()
}

fn hex(word: &str) -> Option<Vec<u8>> {
    let byte = |at: usize| u8::from_str_radix(word.get(at..at + 2)?, 16).ok();
    (0..word.len()).step_by(2).map(byte).collect()
}
