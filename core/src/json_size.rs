//! How long things are as compact JSON. Writing a catalogue out only to measure it would take most
//! of the time of `begin`.

use serde_json::Value;

use crate::bits::{self, equal, within};

/// With its escapes, and without its quotes.
pub(crate) fn of_text(text: &str) -> usize {
    let escape = |byte| match byte {
        b'"' | b'\\' | b'\n' | b'\r' | b'\t' | 0x08 | 0x0c => 1,
        ..b' ' => 5,
        _ => 0,
    };
    let is_escaped = |bytes| within(bytes, 0, 0x1f) | equal(bytes, b'"') | equal(bytes, b'\\');
    let first = bits::position(text.as_bytes(), is_escaped).unwrap_or(text.len());
    text.len() + text.bytes().skip(first).map(escape).sum::<usize>()
}

pub(crate) fn of(value: &Value) -> usize {
    // Each item is followed by a comma or by the closing bracket.
    let bracketed = |items: usize| 1 + items.max(1);
    match value {
        Value::String(text) => of_text(text) + 2,
        Value::Array(items) => bracketed(items.iter().map(|item| of(item) + 1).sum()),
        Value::Object(fields) => {
            bracketed(fields.iter().map(|(name, value)| of_text(name) + of(value) + 4).sum())
        }
        scalar => scalar.to_string().len(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn it_is_the_length_of_what_serde_writes() {
        let every_byte: String = (0..=255_u8).rev().map(char::from).collect();
        let value = json!({ "a\n": [], "b": {}, "c": [null, -1.5, true, "", { "d": every_byte }] });
        assert_eq!(super::of(&value), value.to_string().len());
    }
}
