//! Splits text into hashed lines, once, for every lever that compares texts.

use crate::{bits, hash};

/// One line, without its line feed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Line<'a> {
    pub text: &'a str,
    /// The length of a leading line number with its padding and separator; 0 without one.
    pub gutter: usize,
    /// The hash of [`Line::content`], so a line is the same however it was numbered.
    pub hash: u32,
    number: u32,
}

impl<'a> Line<'a> {
    pub fn new(text: &'a str) -> Self {
        Self::with_gutter(text, gutter(text.as_bytes()))
    }

    /// The gutter holds at most nine digits.
    pub fn with_gutter(text: &'a str, gutter: usize) -> Self {
        let (margin, content) = text.as_bytes().split_at(gutter);
        let digits = margin.iter().filter(|byte| byte.is_ascii_digit());
        let number = digits.fold(0, |number, digit| number * 10 + u32::from(digit - b'0'));
        Self { text, gutter, hash: hash::key(content), number }
    }

    pub fn content(&self) -> &'a str {
        &self.text[self.gutter..]
    }

    /// The number that the tool printed in front of the line.
    pub fn number(&self) -> Option<u32> {
        (self.gutter > 0).then_some(self.number)
    }
}

/// The lines of `text`. A carriage return stays with its line.
pub(crate) fn split(text: &str) -> Vec<&str> {
    let mut lines = Vec::with_capacity(text.len() / 24 + 1);
    let mut start = 0;
    for base in (0..text.len()).step_by(bits::WINDOW) {
        let mut feeds = bits::mask(&text.as_bytes()[base..], |bytes| bits::equal(bytes, b'\n'));
        while feeds != 0 {
            let end = base + feeds.trailing_zeros() as usize;
            lines.push(&text[start..end]);
            start = end + 1;
            feeds &= feeds - 1;
        }
    }
    lines.extend((start < text.len()).then(|| &text[start..]));
    lines
}

/// Knows the gutters of `cat -n`, `nl` and the read tools: spaces, digits, then a tab or an arrow.
pub(crate) fn gutter(line: &[u8]) -> usize {
    let padding = line.iter().take(8).take_while(|&&byte| byte == b' ').count();
    let digits = line[padding..].iter().take(9).take_while(|byte| byte.is_ascii_digit()).count();
    let number = padding + digits;
    match line[number..] {
        _ if digits == 0 => 0,
        [b'\t', ..] => number + 1,
        [0xE2, 0x86, 0x92, ..] => number + "→".len(),
        _ => 0,
    }
}

/// At most `limit` bytes from the start of `text`, ending on a character.
pub(crate) fn clip(text: &str, limit: usize) -> &str {
    &text[..text.floor_char_boundary(limit)]
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn lines_of_every_length_are_split_as_the_standard_library_does() {
        for length in 0..140 {
            for end in ["", "\n", "\n\né"] {
                let text = format!("{}\n{}{end}", "a".repeat(length), "é".repeat(length));
                assert_eq!(split(&text), text.split_terminator('\n').collect::<Vec<_>>());
            }
        }
        assert!(split("").is_empty());
    }
}
