//! Takes the secrets out of a run's outputs, so that a person can be shown them.
//!
//! A secret cannot be told by its looks, but it has to come from somewhere. So besides a command's
//! values, every word is hidden that the agent typed before any tool had shown it. From then on any
//! program may print that word in another form, so only familiar words of its output are shown.

use rustc_hash::FxHashSet;

use super::privacy::echoes::{
    broken_up_words, given_lines, given_values, omitted_texts, omitted_values, omitted_words,
    quoted_words, value_parts, whole_values, without_values, without_wholes, words,
};
use super::privacy::encoded::without_encoded;
use super::privacy::familiar::Familiar;
use super::privacy::fragments::Fragments;
use super::privacy::nearby::{could_be_password, without_nearby_passwords};
use super::privacy::written::{
    assigned_values, data_in_line, is_pin, login_password, without_recognised, written_phrases,
    written_secrets,
};
use super::reader::Sense;
use super::tool::input::Input;
use super::{
    Command, Link, Observation, SignatureRule, continues_process, is_number, public, redact,
};
use crate::{Activity, Call, Role, hash};

/// Follows one run. It holds what was typed, so it is never saved.
#[derive(Debug, Default)]
pub struct Redactor {
    familiar: Familiar,
    /// Something unfamiliar was typed, which a variable, a file or a server may now hold.
    has_news: bool,
    /// The calls that ran a program after that, by the hash of their arguments.
    doubtful_calls: FxHashSet<u64>,
    /// The words that were first met as a search's whole pattern. They are hidden in searches.
    sought: FxHashSet<String>,
    /// What any later call may print, from a variable or a file, in lower case.
    lasting: FxHashSet<String>,
    /// Those that were typed as a whole value before any tool had shown them.
    new_values: FxHashSet<String>,
    /// Those that are not single words.
    wholes: FxHashSet<String>,
    fragments: Fragments,
}

impl Redactor {
    /// Notes every value that is typed in a command, and what could be a secret in a file.
    pub fn note(&mut self, call: Call) {
        let seen = read(call);
        self.note_values(&seen);
        self.note_given(&seen);
        // What a search finds is the repository's own text, even where it repeats the pattern.
        let is_found = seen.activity == Activity::Search && seen.failure.is_none();
        if !is_found {
            self.note_new_words(&seen);
        }
        if !self.doubtful_calls.contains(&key(call)) {
            self.familiar.add(&without_recognised(call.output));
        }
        if is_found {
            self.note_new_words(&seen);
        }
    }

    /// `text`, which is a call's output or was made from it, without the values that were typed in
    /// the call or noted earlier, without what [`redact`] finds, and without what could be a password.
    pub fn redact(&self, call: Call, text: &str) -> String {
        // A fold's record is redacted line by line, and the output is not read again for each.
        let seen = read(Call { output: "", ..call });
        let own = omitted_values(&seen.commands, &seen.outlines);
        let is_doubtful = self.doubtful_calls.contains(&key(call));
        let text = if is_doubtful { &self.only_familiar(text) } else { text };
        let is_sought =
            |word: &str| seen.activity == Activity::Search && self.sought.contains(word);
        let is_typed = |word: &str| own.contains(word) || self.is_lasting(word) || is_sought(word);
        let without_typed = |text: &str| {
            let wholes = self.wholes.iter().map(String::as_str).chain(whole_values(&seen.commands));
            let text = without_values(&redact(&without_wholes(text, wholes)), is_typed);
            self.fragments.hide_in(&without_nearby_passwords(&text))
        };
        without_encoded(&without_typed(text), |decoded| without_typed(decoded) != decoded)
    }

    /// What the model said, without the new values that it typed and anything like their passwords.
    pub fn redact_speech(&self, text: &str) -> String {
        let is_new = |word: &str| self.new_values.contains(&word.to_lowercase());
        self.fragments.hide_in(&without_values(&redact(text), is_new))
    }

    /// Our own lines quote nothing: a marker, or the one that names a folded call.
    fn only_familiar(&self, text: &str) -> String {
        let names_a_call = |line: &str| {
            let id = line.split([' ', '-']).next().and_then(|id| id.strip_prefix('c'));
            id.is_some_and(is_number)
        };
        let is_ours = |line: &str| {
            line.starts_with("[… ") || line.contains("n full: r") || names_a_call(line)
        };
        let shown =
            |line: &str| if is_ours(line) { line.to_owned() } else { self.familiar.keep_in(line) };
        text.split_inclusive('\n').map(shown).collect()
    }

    /// Notes what becomes of anything unfamiliar that a call was given.
    fn note_given(&mut self, seen: &Observation) {
        let mut given = omitted_texts(&seen.commands, &seen.outlines);
        if seen.role == Role::Other || continues_process(seen.call.tool) {
            given.extend(given_lines(seen.call.input));
        }
        given.extend(Input::new(seen.call, seen.role).pattern);
        if seen.role != Role::Shell && seen.activity == Activity::Edit {
            given.extend(given_lines(seen.call.input).into_iter().flat_map(data_in_line));
        }
        if seen.activity != Activity::Search {
            given.iter().for_each(|text| self.familiar.doubt_counts_in(text));
        }
        // Any other phrase is hidden by its new words.
        let phrases = given.iter().flat_map(|text| written_phrases(text));
        self.wholes.extend(phrases.filter(|phrase| self.familiar.has(phrase)).map(str::to_owned));
        given.retain(|text| !self.familiar.has(text));
        if seen.activity == Activity::Search && !may_transform(seen) {
            let alone = given.iter().filter(|&&text| words(text).eq([text]));
            self.sought.extend(alone.map(|&word| word.to_owned()));
            return;
        }
        self.has_news |= !given.is_empty();
        let broken_up = given.iter().flat_map(|text| broken_up_words(text));
        self.wholes.extend(broken_up.filter(|word| !self.familiar.has(word)).map(str::to_owned));
        if self.has_news && may_transform(seen) {
            self.doubtful_calls.insert(key(seen.call));
        }
    }

    /// A program may join a value to other words, as in `user_swordfish`.
    fn is_lasting(&self, word: &str) -> bool {
        let word = word.to_lowercase();
        let mut parts = word.split(['-', '_']).flat_map(value_parts);
        self.lasting.contains(&word) || parts.any(|part| self.lasting.contains(part))
    }

    /// Notes what is hidden whether or not a tool has shown it.
    fn note_values(&mut self, seen: &Observation) {
        let input = Input::new(seen.call, seen.role);
        let script = input.command_text().unwrap_or_default();
        let typed = omitted_values(&seen.commands, &seen.outlines);
        let wholes = || whole_values(&seen.commands);
        let words = seen.commands.iter().flat_map(|command| &command.words);
        let logins = words.filter_map(|word| login_password(word).or(is_pin(word).then_some(word)));
        let values = typed.iter().copied().chain(logins).chain(quoted_words(script));
        let written = [Some(script), input.content, input.patch].into_iter().flatten();
        for value in values.chain(written.flat_map(written_secrets)) {
            self.lasting.insert(value.to_lowercase());
            if !self.familiar.has(value) {
                self.new_values.insert(value.to_lowercase());
            }
        }
        self.wholes.extend(wholes().map(str::to_owned));

        // Nothing says which argument of an unknown tool, or which keys sent to a process, are secret.
        let is_opaque = seen.role == Role::Other || continues_process(seen.call.tool);
        let given = if is_opaque { given_values(seen.call.input) } else { Vec::new() };
        self.wholes.extend(given.iter().copied().map(str::to_owned));

        let values = typed.iter().copied().chain(wholes()).chain(assigned_values(script));
        let values = values.chain(given).chain(script.split(' ').filter_map(login_password));
        for password in
            values.filter(|value| !value.contains([' ', '/']) && could_be_password(value))
        {
            self.fragments.add(password);
        }
    }

    fn note_new_words(&mut self, seen: &Observation) {
        let mut typed = omitted_words(&seen.commands, &seen.outlines);
        if seen.role != Role::Shell {
            let lines = given_lines(seen.call.input).into_iter();
            let lines: Vec<&str> = match seen.activity {
                Activity::Edit => lines.flat_map(data_in_line).collect(),
                Activity::Search | Activity::Other => lines.collect(),
                _ => Vec::new(),
            };
            typed.extend(lines.into_iter().flat_map(words).filter(|it| !public::is_common(it)));
        }
        let typed = typed.into_iter().filter(|word| !self.familiar.has(word));
        self.lasting.extend(typed.map(str::to_lowercase));
    }
}

/// Whether a call may print what it was given in another form, rather than show the repository.
fn may_transform(seen: &Observation) -> bool {
    const PAGERS: [&str; 6] = ["cd", "cat", "head", "tail", "nl", "sed"];
    let only_shows = |command: &Command| match command.activity {
        Some(Activity::Search | Activity::List | Activity::History) => true,
        _ if matches!(command.program(), "echo" | "printf") => command.link != Link::Pipe,
        _ => PAGERS.contains(&command.program()),
    };
    match seen.role {
        Role::Shell => seen.commands.is_empty() || !seen.commands.iter().all(only_shows),
        role => role == Role::Other,
    }
}

fn key(call: Call) -> u64 {
    hash::json(hash::of(call.tool), call.input)
}

fn read(call: Call) -> Observation {
    Sense::default().read(call, None, SignatureRule::Cause)
}
