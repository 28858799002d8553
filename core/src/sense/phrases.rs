//! Finds many phrases in one pass. The table is built by the compiler: a hook is a new process
//! for every call, and would pay for building a regex or an automaton each time.

/// How many leading bytes of a phrase are hashed. No phrase may be shorter.
const KEY: usize = 4;
const BUCKETS: usize = 1 << 12;

/// Phrases, each with a meaning, matched without regard to ASCII case.
pub(super) struct Phrases<T: 'static> {
    entries: &'static [(&'static str, T)],
    /// For each bucket the number of its first entry, from 1; 0 for none.
    first: [u8; BUCKETS],
    /// For each entry's number, that of the next entry in its bucket.
    next: [u8; 256],
}

/// One occurrence of a phrase.
#[derive(Clone, Copy)]
pub(super) struct Hit<T> {
    pub start: usize,
    pub end: usize,
    pub meaning: T,
}

impl<T: Copy> Phrases<T> {
    #[expect(clippy::cast_possible_truncation, reason = "the length is checked")]
    pub const fn new(entries: &'static [(&'static str, T)]) -> Self {
        assert!(entries.len() < 256);
        let (mut first, mut next) = ([0; BUCKETS], [0; 256]);
        let mut number = entries.len();
        while number > 0 {
            let phrase = entries[number - 1].0.as_bytes();
            let bucket = bucket([phrase[0], phrase[1], phrase[2], phrase[3]]);
            next[number] = first[bucket];
            first[bucket] = number as u8;
            number -= 1;
        }
        Self { entries, first, next }
    }

    /// The occurrences from left to right. Where two begin together, the one listed first wins.
    pub fn find_all(&self, text: &str) -> impl Iterator<Item = Hit<T>> {
        let mut from = 0;
        std::iter::from_fn(move || {
            let hit = self.find(text.as_bytes(), from)?;
            from = hit.end;
            Some(hit)
        })
    }

    fn find(&self, text: &[u8], mut start: usize) -> Option<Hit<T>> {
        loop {
            let numbers = text[start..].array_windows().map(|&key| self.first[bucket(key)]);
            let (offset, mut number) = numbers.enumerate().find(|&(_, number)| number > 0)?;
            start += offset;
            while number > 0 {
                let (phrase, meaning) = self.entries[usize::from(number) - 1];
                let end = start + phrase.len();
                if text.get(start..end).is_some_and(|text| is_phrase(text, phrase.as_bytes())) {
                    return Some(Hit { start, end, meaning });
                }
                number = self.next[usize::from(number)];
            }
            start += 1;
        }
    }
}

/// Most text that begins like a phrase ends otherwise, so the last byte is compared first.
fn is_phrase(text: &[u8], phrase: &[u8]) -> bool {
    let last = |bytes: &[u8]| bytes.last().map(|byte| byte | 0x20);
    last(text) == last(phrase) && text.eq_ignore_ascii_case(phrase)
}

const fn bucket(key: [u8; KEY]) -> usize {
    let folded = u32::from_le_bytes(key) | 0x2020_2020;
    (folded.wrapping_mul(0x9E37_79B1) >> (32 - BUCKETS.ilog2())) as usize
}
