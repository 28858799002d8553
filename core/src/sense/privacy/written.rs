//! Finds what could be a secret in the text of a script or a file.

use rustc_hash::FxHashSet;

use super::echoes::{assigned_value, is_code, value_parts, words};
use super::nearby::{announced_values, could_be_password, without_nearby_passwords};
use super::redact::redact;
use crate::sense::text::is_number;

/// Two words side by side are too often ordinary text as well.
const MIN_PHRASE_WORDS: usize = 3;

/// The parts of a file's line that are data rather than code: its strings, and its value or the whole
/// of it where that has none of code's brackets.
pub(crate) fn data_in_line(line: &str) -> impl Iterator<Item = &str> {
    let strings = line.split(['"', '\'']).skip(1).step_by(2);
    let value = line.split_once(['=', ':', '>']).map_or(line, |(_, value)| value);
    strings.chain((!line.contains(['(', '{'])).then_some(value))
}

/// What could be a secret in a script or a file.
pub(crate) fn written_secrets(text: &str) -> impl Iterator<Item = &str> {
    let alone = text.lines().map(str::trim).filter(|line| could_be_password(line));
    let named = assigned_values(text).chain(announced_values(text));
    named.chain(alone).flat_map(value_parts).chain(hidden_values(text))
}

/// The data in a file's lines that could be a passphrase: several words and nothing else.
pub(crate) fn written_phrases(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(data_in_line).map(str::trim).filter(|data| {
        data.split(' ').count() >= MIN_PHRASE_WORDS
            && data.chars().all(|symbol| symbol.is_alphanumeric() || symbol == ' ')
    })
}

/// The password in `user:password@host` or `user/password@host`, however short it is.
pub(crate) fn login_password(word: &str) -> Option<&str> {
    let (login, _host) = word.rsplit_once('@')?;
    let (_user, password) = match login.split_once("://") {
        Some((_scheme, login)) => login.split_once(':')?,
        None => login.rsplit_once([':', '/'])?,
    };
    (!password.is_empty()).then_some(password)
}

pub(crate) fn is_pin(word: &str) -> bool {
    is_code(word) && is_number(word)
}

/// The value of each `NAME=value` in a script, whether or not it is given to a command.
pub(crate) fn assigned_values(script: &str) -> impl Iterator<Item = &str> {
    script.split(|c: char| c.is_whitespace() || ";&|".contains(c)).filter_map(assigned_value)
}

/// The secrets that their surroundings in `text` give away. Printed later, they stand without those.
fn hidden_values(text: &str) -> impl Iterator<Item = &str> {
    let shown = without_recognised(text);
    let shown: FxHashSet<String> = words(&shown).map(str::to_owned).collect();
    words(text).filter(move |value| !shown.contains(*value))
}

pub(crate) fn without_recognised(text: &str) -> String {
    without_nearby_passwords(&redact(text))
}
