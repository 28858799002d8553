//! Hides the values that were typed in commands, which programs often print back.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::nearby::could_be_password;
use super::outline::Outline;
use super::path_word::{HASHED, OMITTED};
use super::public;
use super::redact::MASK;
use crate::lines::clip;
use crate::sense::shell::command::Command;

/// Of each typed word, what is searched for values.
const MAX_VALUE_BYTES: usize = 4096;
/// Each whole value takes a search of the text, so a call gives at most this many.
const MAX_WHOLE_VALUES: usize = 64;
/// Shorter values are too often ordinary words and numbers as well.
const MIN_VALUE_BYTES: usize = 6;
/// The length of a PIN, which counts where it is the whole value of a named option.
const MIN_CODE_BYTES: usize = 4;

/// `printed` without the values that were typed in `commands`.
pub(crate) fn without_echoes(printed: &str, commands: &[Command], outlines: &[Outline]) -> String {
    let mut values = omitted_values(commands, outlines);
    values.extend(omitted_words(commands, outlines));
    without_values(&without_wholes(printed, whole_values(commands)), |word| values.contains(word))
}

/// Masks each word that is a value, alone or glued to an option as in `-pVALUE`.
pub(crate) fn without_values(printed: &str, is_value: impl Fn(&str) -> bool) -> String {
    let pieces = printed.split_inclusive(ends_value).flat_map(|piece| {
        let (word, end) = piece.split_at(piece.trim_end_matches(ends_value).len());
        match word.split_at_checked(2) {
            _ if is_value(word) => ["", MASK, end],
            Some((option, value)) if option.starts_with('-') && is_value(value) => {
                [option, MASK, end]
            }
            _ => ["", word, end],
        }
    });
    pieces.collect()
}

/// Masks each of `wholes` wherever it stands.
pub(crate) fn without_wholes<'v>(printed: &str, wholes: impl Iterator<Item = &'v str>) -> String {
    let mut found: Vec<&str> = wholes.filter(|whole| printed.contains(whole)).collect();
    // One value may be a part of another.
    found.sort_unstable_by_key(|whole| Reverse(whole.len()));
    found.iter().fold(printed.to_owned(), |text, whole| text.replace(whole, MASK))
}

/// The values that would slip through in parts: a variable's short code, a word that symbols break
/// up, and a phrase or each of its lines.
pub(crate) fn whole_values<'c>(commands: &'c [Command]) -> impl Iterator<Item = &'c str> {
    let words = || commands.iter().flat_map(|command| &command.words).map(AsRef::as_ref);
    let variables = commands.iter().flat_map(|command| &command.variables);
    let assigned =
        variables.map(|(_, value)| value.as_ref()).chain(words().filter_map(assigned_value));
    let operands = commands.iter().filter(|it| !it.searches()).flat_map(|it| &it.words);
    let wholes = assigned.filter(|value| is_code(value) || value.trim().contains(' '));
    let codes = commands.iter().flat_map(option_values).filter(|it| is_code(it) && has_symbols(it));
    let lines = operands.flat_map(|word| word.lines()).flat_map(|line| line.split("\\n"));
    let documents = commands.iter().flat_map(|command| &command.here_document);
    let is_prose = |line: &&str| line.chars().all(|c| c.is_alphanumeric() || c == ' ');
    let lines = lines.chain(documents.flat_map(|text| text.lines()).filter(is_prose));
    let phrases = lines.map(str::trim).filter(|it| it.len() >= MIN_VALUE_BYTES && it.contains(' '));
    let wholes =
        wholes.chain(words().filter(|word| is_broken_up(word))).chain(codes).chain(phrases);
    wholes.filter(|value| value.len() <= MAX_VALUE_BYTES).take(MAX_WHOLE_VALUES)
}

/// The words of `text` that symbols break into parts which are too short to be hidden one by one.
pub(crate) fn broken_up_words(text: &str) -> impl Iterator<Item = &str> {
    let spaced = text.split(|symbol: char| symbol.is_whitespace() || "\"'=".contains(symbol));
    spaced.filter(|word| is_broken_up(word) && word.len() <= MAX_VALUE_BYTES).take(MAX_WHOLE_VALUES)
}

fn is_broken_up(word: &str) -> bool {
    could_be_password(word) && has_symbols(word) && !word.contains([' ', '/', '\n'])
}

/// Each line of each string in a tool's arguments that is long enough to tell from other text.
pub(crate) fn given_values(input: &Value) -> Vec<&str> {
    let mut values = given_lines(input);
    values.retain(|it| it.len() <= MAX_VALUE_BYTES && (it.len() >= MIN_VALUE_BYTES || is_code(it)));
    values.truncate(MAX_WHOLE_VALUES);
    values
}

/// Each line of each string in a tool's arguments.
pub(crate) fn given_lines(input: &Value) -> Vec<&str> {
    let (mut lines, mut unread) = (Vec::new(), vec![input]);
    while let Some(value) = unread.pop() {
        match value {
            Value::String(text) => lines.extend(text.lines().map(str::trim)),
            Value::Array(items) => unread.extend(items),
            Value::Object(fields) => unread.extend(fields.values()),
            _ => {}
        }
    }
    lines
}

/// The value in `NAME=value`.
pub(crate) fn assigned_value(word: &str) -> Option<&str> {
    let (name, value) = word.split_once('=')?;
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    is_name.then_some(value)
}

/// The parts of `text` that [`without_values`] can hide. An option's name is not one.
pub(crate) fn value_parts(text: &str) -> impl Iterator<Item = &str> {
    text.split(ends_value).filter(|part| part.len() >= MIN_VALUE_BYTES && !part.starts_with("--"))
}

/// The values that were typed in `commands`, and that their outlines leave out.
pub(crate) fn omitted_values<'c>(
    commands: &'c [Command],
    outlines: &[Outline],
) -> FxHashSet<&'c str> {
    let mut values = FxHashSet::default();
    for (index, command) in commands.iter().enumerate() {
        // A failure is of no use without the names of its files and tests, real or not.
        let is_name = |at: usize| {
            let kept = outlines.get(index).and_then(|outline| outline.words.get(at));
            kept.is_some_and(|word| word.contains(HASHED) && !word.starts_with('-'))
        };
        let words = command.words.iter().enumerate().filter(|&(at, _)| !is_name(at));
        let variables = command.variables.iter().map(|(_, value)| value);
        let one_line = command.here_document.iter().filter(|text| text.lines().nth(1).is_none());
        for typed in words.map(|(_, word)| word).chain(variables).chain(one_line) {
            // In code or prose most words are only words. So are those of a search's pattern.
            let is_text = typed.contains(char::is_whitespace) || command.searches();
            let is_value = |part: &&str| !is_text || part.contains(|c: char| c.is_ascii_digit());
            let typed = clip(typed, MAX_VALUE_BYTES);
            let glued = typed.strip_prefix('-').and_then(|it| it.get(1..));
            let glued = glued.filter(|_| !typed.starts_with("--"));
            values.extend(value_parts(glued.unwrap_or(typed)).filter(is_value));
        }
        values.extend(option_values(command).filter(|value| is_code(value)));
    }
    for kept in outlines.iter().flat_map(Outline::parts).flat_map(|it| it.split(ends_value)) {
        values.remove(kept);
    }
    values
}

/// All that was typed in `commands` and that their outlines leave out, code and prose included. A
/// failure is of no use without the names of its files and tests, so those are no part of it.
pub(crate) fn omitted_texts<'c>(commands: &'c [Command], outlines: &[Outline]) -> Vec<&'c str> {
    let mut texts = Vec::new();
    for (index, command) in commands.iter().enumerate() {
        let is_kept = |at: usize| {
            let kept = outlines.get(index).and_then(|outline| outline.words.get(at));
            kept.is_some_and(|word| {
                let is_name = word.contains(['/', '.']);
                !word.contains(OMITTED)
                    || word.contains(HASHED) && is_name && !command.words[at].contains('=')
            })
        };
        let arguments = command.words.iter().enumerate().filter(|&(at, _)| !is_kept(at));
        let variables = command.variables.iter().map(|(_, value)| value);
        let input = command.here_document.iter().filter(|_| command.program() != "apply_patch");
        texts.extend(
            arguments.map(|(_, word)| word).chain(variables).chain(input).map(AsRef::as_ref),
        );
    }
    texts
}

/// The words of [`omitted_texts`] that are neither well known nor kept elsewhere.
pub(crate) fn omitted_words<'c>(
    commands: &'c [Command],
    outlines: &[Outline],
) -> FxHashSet<&'c str> {
    let typed = omitted_texts(commands, outlines).into_iter().flat_map(words);
    let mut typed: FxHashSet<&str> = typed.filter(|word| !public::is_common(word)).collect();
    for kept in outlines.iter().flat_map(Outline::parts).flat_map(words) {
        typed.remove(kept);
    }
    typed
}

/// The words of `text` that are long enough to be a PIN, without any dashes before them.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(ends_value).map(|word| word.trim_start_matches('-'));
    words.filter(|word| word.len() >= MIN_CODE_BYTES)
}

/// The strings of one word in a script, and in the code that it holds.
pub(crate) fn quoted_words(script: &str) -> impl Iterator<Item = &str> {
    let mut pieces = script.split(['"', '\'']);
    let (_before_any_quote, _after_all) = (pieces.next(), pieces.next_back());
    pieces.filter(|&piece| value_parts(piece).eq([piece]))
}

/// What follows each `--name` or `--name=`.
fn option_values<'c>(command: &'c Command) -> impl Iterator<Item = &'c str> {
    let options = command.words.iter().enumerate().filter(|(_, word)| word.starts_with("--"));
    options.filter_map(|(at, option)| match option.split_once('=') {
        Some((_, value)) => Some(value),
        None => command.words.get(at + 1).map(AsRef::as_ref),
    })
}

pub(crate) fn is_code(value: &str) -> bool {
    value.len() >= MIN_CODE_BYTES && value.contains(|c: char| c.is_ascii_digit())
}

fn has_symbols(word: &str) -> bool {
    word.contains(['!', '@', '#', '$', '%', '^', '&', '?'])
}

fn ends_value(symbol: char) -> bool {
    !symbol.is_alphanumeric() && !matches!(symbol, '_' | '-')
}
