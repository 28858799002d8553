//! Splits a line into the names and figures that vary from line to line, and the words around them.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

/// One piece of a line. Spaces are no pieces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Piece<'t> {
    /// A plain word of any language, or punctuation.
    Word(&'t str),
    /// A path or an identifier.
    Name(&'t str),
    /// Starts with a digit.
    Figure(&'t str),
}

pub(super) fn pieces(line: &str) -> impl Iterator<Item = Piece<'_>> {
    let mut rest = line;
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let first = rest.chars().next()?;
        let length = token_length(rest.as_bytes()).max(first.len_utf8());
        let (token, after) = rest.split_at(length);
        rest = after;
        Some(match first {
            '0'..='9' => Piece::Figure(token),
            _ if is_name(token) => Piece::Name(token),
            _ => Piece::Word(token),
        })
    })
}

/// The same for lines that differ only in their names and figures.
pub(super) fn pattern(line: &str) -> u64 {
    pieces(line).fold(0, |hash, piece| {
        let piece = match piece {
            Piece::Word(_) => piece,
            Piece::Name(_) => Piece::Name(""),
            Piece::Figure(_) => Piece::Figure(""),
        };
        FxBuildHasher.hash_one((hash, piece))
    })
}

/// A verdict may follow a name without a space, as in `a.py:OK` or `a.py...ok`, so only one dot or
/// two colons join.
fn token_length(text: &[u8]) -> usize {
    let is_inner = |byte: &u8| byte.is_ascii_alphanumeric() || b"_/\\".contains(byte);
    let mut length = 0;
    loop {
        match &text[length..] {
            [byte, ..] if is_inner(byte) => length += 1,
            [b'.' | b'-', next, ..] if length > 0 && is_inner(next) => length += 2,
            [b':', b':', next, ..] if length > 0 && is_inner(next) => length += 3,
            _ => return length,
        }
    }
}

/// Capitals alone, as in `OUT_OF_DATE`, are a verdict more often than a name.
fn is_name(token: &str) -> bool {
    let is_camel = |pair: &[u8]| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
    token.bytes().any(|byte| byte.is_ascii_lowercase())
        && (token.bytes().any(|byte| !byte.is_ascii_alphabetic() && byte != b'-')
            || token.as_bytes().windows(2).any(is_camel))
}
