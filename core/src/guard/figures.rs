//! Tells the numbers that measure work from those that only count calls.

use crate::hash;
use crate::lines::{Line, clip};
use crate::sense::{Observation, durations, is_number, is_pass, is_time_unit, steady_text};

/// A runner gives its totals within this many lines of its end.
const CLOSING_LINES: usize = 12;
/// The rest of a longer line is data.
const MAX_LINE_BYTES: usize = 600;
/// Times are given to the microsecond at most.
const MAX_PLACES_OF_A_TIME: usize = 6;
/// A longer result is no mere receipt.
const MAX_RECEIPT_BYTES: usize = 8192;
/// A result with more numbers is a table.
const MAX_RECEIPT_NUMBERS: usize = 64;

/// A hash of how far a failing call got: the numbers in its cause and in its closing lines, the
/// assertions that it reached, and the tests that it lists as passed. A failure's signature leaves
/// these out.
pub(super) fn measures(seen: &Observation) -> u64 {
    let body = seen.lines.get(seen.body.clone()).unwrap_or_default();
    let cause = seen.cause.iter().filter_map(|&at| seen.lines.get(at));
    let closing = body.iter().rev().filter(|line| !line.text.trim_ascii().is_empty());
    let all_count = cause.clone().any(|line| is_about_figures(clip(line.text, MAX_LINE_BYTES)));
    // An edit may only have pushed the error down, but it may as well be the next of its kind.
    let stated = cause.clone().flat_map(|line| places(clip(line.text, MAX_LINE_BYTES)));
    let mut numbers: Vec<u64> = stated.map(hash_of_place).collect();
    for line in cause.chain(closing.take(CLOSING_LINES)) {
        let text = clip(line.text, MAX_LINE_BYTES);
        // A test that fails further down has passed more checks.
        numbers.extend(places(text).filter(|(file, _)| is_test(file)).map(hash_of_place));
        numbers.extend(words(text).filter(|word| is_precise(word)).map(hash::of));
        numbers.extend(counts(text).map(hash::of));
        // An id is noise, unless it is what the error is about.
        numbers.extend(subjects(text).map(hash::of));
        let text = if all_count { text.into() } else { steady_text(text) };
        numbers.extend(words(&text).filter(|word| is_quantity(word)).map(hash::of));
    }
    // Tests that run in parallel report in any order.
    numbers.sort_unstable();
    numbers.dedup();
    let passes = body.iter().filter(|line| is_pass(line.text)).count();
    numbers.iter().fold(passes as u64, |all, one| hash::chain(all, one.to_le_bytes()))
}

/// Whether an error is about a place or a time, which are noise elsewhere. A parser stops at its
/// first error, so its place says how far it got. A time is a measurement if it is the error's own
/// finding, or stands beside a limit.
fn is_about_figures(error: &str) -> bool {
    const OF_PARSERS: [&str; 5] = ["syntax", "parse", "column", "position", "offset"];
    /// What a runner puts before the time that a step took.
    const ASIDES: [&str; 7] = ["(", "[", "\t", " in ", " after ", "elapsed", "duration"];
    let lower = error.trim().to_ascii_lowercase();
    let aside = ASIDES.iter().filter_map(|start| lower.find(start)).min();
    let finding = &lower[..aside.unwrap_or(lower.len())];
    OF_PARSERS.iter().any(|word| lower.contains(word))
        || durations(finding) > 0
        || durations(error) > 1
}

/// Each line number in `text`, after its file's name or else the word before it.
fn places(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let (mut file, mut is_labelled) = ("", false);
    words(text).filter_map(move |word| {
        let number = word.trim_end_matches('.');
        let is_place = is_number(number) && (is_labelled || file.contains('.'));
        let place = is_place.then_some((file, number));
        is_labelled = word == "line";
        file = if is_labelled { file } else { word };
        place
    })
}

/// The values that an error is about: what it quotes or gives after `=`, apart from paths, which
/// may be temporary.
fn subjects(text: &str) -> impl Iterator<Item = &str> {
    let strings = text.split('\'').skip(1).step_by(2);
    let values = text.split('=').skip(1).filter_map(|rest| words(rest).next());
    strings.chain(values).filter(|subject| !subject.contains(['/', ' ']))
}

/// The numbers that count something, as in `900000000 bytes`. One so long is otherwise an id.
fn counts(text: &str) -> impl Iterator<Item = &str> {
    let is_plural = |word: &str| {
        word.len() > 4
            && word.ends_with('s')
            && word.bytes().all(|byte| byte.is_ascii_lowercase())
            && !(is_time_unit(word) || word.ends_with("seconds"))
    };
    let pairs = words(text).zip(words(text).skip(1));
    pairs
        .filter(move |(number, unit)| is_plural(unit.trim_end_matches('.')) && is_number(number))
        .map(|(number, _)| number)
}

fn hash_of_place((file, line): (&str, &str)) -> u64 {
    hash::chain(hash::of(file), line)
}

fn is_test(file: &str) -> bool {
    let file = file.to_ascii_lowercase();
    file.contains("test") || file.contains("spec")
}

/// A decimal with more places than a runner gives to a time. Elsewhere it is taken for an id.
fn is_precise(word: &str) -> bool {
    is_quantity(word)
        && word.split_once('.').is_some_and(|(_, fraction)| fraction.len() > MAX_PLACES_OF_A_TIME)
        && word.parse::<f64>().is_ok()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    const PUNCTUATION: [char; 14] =
        [',', ';', ':', '=', '(', ')', '[', ']', '{', '}', '<', '>', '"', '\''];
    let words = text.split(|c: char| {
        !c.is_ascii_alphanumeric() && (c.is_whitespace() || PUNCTUATION.contains(&c))
    });
    words.filter(|word| !word.is_empty())
}

/// A number, perhaps with a sign or a unit.
fn is_quantity(word: &str) -> bool {
    word.trim_start_matches(['-', '+', '$']).starts_with(|c: char| c.is_ascii_digit())
}

/// A short result, taken apart into the whole numbers that could be counters, and the rest.
pub(super) struct Receipt {
    /// A hash of the text without those numbers, and without ids and times.
    pub form: u64,
    pub numbers: Vec<u64>,
}

impl Receipt {
    pub fn read(lines: &[Line]) -> Option<Self> {
        if lines.iter().map(|line| line.text.len() + 1).sum::<usize>() > MAX_RECEIPT_BYTES {
            return None;
        }
        let mut receipt = Self { form: 0, numbers: Vec::new() };
        for line in lines {
            receipt.read_line(&steady_text(line.text));
        }
        (receipt.numbers.len() <= MAX_RECEIPT_NUMBERS).then_some(receipt)
    }

    fn read_line(&mut self, text: &str) {
        let in_word = |c: char| c.is_alphanumeric() || "_-./%".contains(c);
        let words = || text.split(|c| !in_word(c)).filter(|word| !word.is_empty());
        let has_goal = words().zip(words().skip(1)).any(|(word, next)| {
            is_quantity(word) && (next == "of" || next.starts_with("pass"))
                || is_quantity(next) && word.to_ascii_lowercase().starts_with("pass")
        });
        let mut label = "";
        for piece in text.split_inclusive(|c| !in_word(c)) {
            let word = piece.trim_end_matches(|c| !in_word(c));
            if names_an_id(label) && word.contains(|c: char| c.is_ascii_digit()) {
                self.keep(&piece[word.len()..]);
            } else if has_goal || is_fraction(word) {
                self.keep(piece);
            } else {
                self.take_numbers(piece);
            }
            label = if word.is_empty() { label } else { word };
        }
    }

    fn take_numbers(&mut self, text: &str) {
        for run in text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
            match str::from_utf8(run).ok().and_then(|run| run.parse().ok()) {
                Some(number) => self.numbers.push(number),
                None => self.keep(run),
            }
        }
    }

    fn keep(&mut self, text: impl AsRef<[u8]>) {
        self.form = hash::chain(self.form, text);
    }
}

fn names_an_id(word: &str) -> bool {
    word == "id" || ["_id", "-id", "Id", "ID"].iter().any(|end| word.ends_with(end))
}

/// `0.93`, `3/40` or `75%`: a measure, where a counter is a whole number.
fn is_fraction(word: &str) -> bool {
    let splits = |it: &[u8]| matches!(it, [b'0'..=b'9', b'.' | b'/', b'0'..=b'9']);
    word.contains('%') || word.as_bytes().windows(3).any(splits)
}
