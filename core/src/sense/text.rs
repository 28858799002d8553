//! Small questions about text that several readers ask.

use crate::bits;

pub(super) const QUOTES: [char; 7] = ['"', '\'', '`', '‘', '’', '“', '”'];

pub(super) const WORD: Bytes =
    Bytes::of(b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz");

/// A set of bytes, each looked up in one step.
pub(super) struct Bytes([bool; 256]);

impl Bytes {
    pub const fn of(bytes: &[u8]) -> Self {
        Self([false; 256]).with(bytes)
    }

    pub const fn with(mut self, mut more: &[u8]) -> Self {
        while let [byte, rest @ ..] = more {
            self.0[*byte as usize] = true;
            more = rest;
        }
        self
    }

    pub fn has(&self, byte: u8) -> bool {
        self.0[usize::from(byte)]
    }
}

pub(super) fn is_word(byte: u8) -> bool {
    WORD.has(byte)
}

pub(super) fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The length of the run of bytes that `text` starts with.
pub(super) fn leading(text: &str, belongs: impl Fn(u8) -> bool) -> usize {
    text.bytes().take_while(|&byte| belongs(byte)).count()
}

/// Where the run of bytes that `text` ends with starts.
pub(super) fn trailing(text: &str, belongs: impl Fn(u8) -> bool) -> usize {
    text.bytes().rposition(|byte| !belongs(byte)).map_or(0, |last| last + 1)
}

pub(super) fn first_word(text: &str) -> &str {
    &text[..leading(text, is_word)]
}

/// The length of `text` up to its first colon or space: of a place, or of a speaker's name.
pub(super) fn head_length(text: &str) -> usize {
    let ends = |bytes| bits::equal(bytes, b':') | bits::equal(bytes, b' ');
    bits::position(text.as_bytes(), ends).unwrap_or(text.len())
}

pub(super) fn last_word(text: &str) -> &str {
    &text[trailing(text, is_word)..]
}

pub(crate) fn base_name(path: &str) -> &str {
    &path[trailing(path, |byte| byte != b'/' && byte != b'\\')..]
}

/// Whether `word` ends like `cart.py`.
pub(super) fn has_extension(word: &str) -> bool {
    let (stem, extension) = word.split_at(trailing(word, |byte| byte.is_ascii_lowercase()));
    (1..=5).contains(&extension.len()) && stem.ends_with('.')
}

#[inline]
pub(super) fn starts_with_any(text: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| text.starts_with(prefix))
}

#[inline]
pub(super) fn strip_any<'t>(text: &'t str, prefixes: &[&str]) -> Option<&'t str> {
    prefixes.iter().find_map(|prefix| text.strip_prefix(prefix))
}

#[inline]
pub(super) fn is_any(word: &str, words: &[&str]) -> bool {
    words.iter().any(|other| word.eq_ignore_ascii_case(other))
}

/// As `split_once`, which spends longer on preparing its search than a line takes to scan.
#[inline]
pub(super) fn split_first<'t>(text: &'t str, mark: &str) -> Option<(&'t str, &'t str)> {
    let at = text.as_bytes().windows(mark.len()).position(|bytes| bytes == mark.as_bytes())?;
    Some((&text[..at], &text[at + mark.len()..]))
}

/// As `rsplit_once`, for the same reason.
#[inline]
pub(super) fn split_last<'t>(text: &'t str, mark: &str) -> Option<(&'t str, &'t str)> {
    let at = text.as_bytes().windows(mark.len()).rposition(|bytes| bytes == mark.as_bytes())?;
    Some((&text[..at], &text[at + mark.len()..]))
}
