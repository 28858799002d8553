//! Finds a value again after a program has written it in Base64 or in hexadecimal.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};

use super::redact::MASK;

/// The shortest value that is hidden takes this many symbols.
const MIN_ENCODED_BYTES: usize = 6;

/// Masks each word of `text` that encodes a text for which `holds_value` is true.
pub(crate) fn without_encoded(text: &str, holds_value: impl Fn(&str) -> bool) -> String {
    let ends_word = |symbol: char| !symbol.is_ascii_alphanumeric() && !"+/-_".contains(symbol);
    let pieces = text.split_inclusive(ends_word).flat_map(|piece| {
        let (word, end) = piece.split_at(piece.trim_end_matches(ends_word).len());
        let is_hidden =
            word.len() >= MIN_ENCODED_BYTES && decodings(word).any(|it| holds_value(&it));
        [if is_hidden { MASK } else { word }, end]
    });
    pieces.collect()
}

fn decodings(word: &str) -> impl Iterator<Item = String> {
    let bytes = [STANDARD_NO_PAD.decode(word).ok(), URL_SAFE_NO_PAD.decode(word).ok(), hex(word)];
    bytes.into_iter().flatten().filter_map(|bytes| String::from_utf8(bytes).ok())
}

fn hex(word: &str) -> Option<Vec<u8>> {
    let byte = |at: usize| u8::from_str_radix(word.get(at..at + 2)?, 16).ok();
    (0..word.len()).step_by(2).map(byte).collect()
}
