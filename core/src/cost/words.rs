//! The yardstick for removed text: when a call uses a word that the run saw only there, the agent
//! would have had to fetch that text again.

use serde_json::Value;

use crate::bits::{self, WINDOW, equal, within};

const MIN_LENGTH: usize = 8;

/// One bit for each of the first bytes that can be part of a word.
fn word_bits(bytes: &[u8]) -> u64 {
    bits::mask(bytes, |bytes| {
        // `-`, `.`, `/` and the digits are adjacent.
        within(bytes, b'-', b'9')
            | within(bytes, b'A', b'Z')
            | within(bytes, b'a', b'z')
            | equal(bytes, b'_')
    })
}

/// The matches of `[A-Za-z_][\w./-]{7,}`, with `\w` as in ASCII.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let bytes = text.as_bytes();
    let (mut base, mut bits) = (0, word_bits(bytes));
    std::iter::from_fn(move || {
        loop {
            let long_runs = [1, 2, 4].iter().fold(bits, |bits, shift| bits & bits >> shift);
            if long_runs == 0 {
                // The windows overlap by the longest run that could not be told from a short one.
                base += WINDOW - (MIN_LENGTH - 1);
                bits = word_bits(bytes.get(base..).filter(|rest| rest.len() >= MIN_LENGTH)?);
                continue;
            }
            let first = long_runs.trailing_zeros();
            let mut past = first + (bits >> first).trailing_ones();
            let mut start = base + first as usize;
            while past == u64::BITS {
                base += WINDOW;
                bits = word_bits(&bytes[base..]);
                past = bits.trailing_ones();
            }
            bits &= u64::MAX << past;
            let end = base + past as usize;
            start += bytes[start..end].iter().take_while(|&&byte| byte <= b'9').count();
            if end - start >= MIN_LENGTH {
                return Some(&text[start..end]);
            }
        }
    })
}

/// Visits the [`words`] of every string in a call's input.
pub fn input_words<'a>(input: &'a Value, visit: &mut impl FnMut(&'a str)) {
    match input {
        Value::String(text) => words(text).for_each(visit),
        Value::Array(items) => items.iter().for_each(|item| input_words(item, visit)),
        Value::Object(fields) => fields.values().for_each(|field| input_words(field, visit)),
        _ => {}
    }
}
