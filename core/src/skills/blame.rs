//! Shares one call's result among its commands. Where that is a guess, it says so.

use super::attempt::{Attempt, Ending};
use super::environment;
use super::remedies::is_optional;
use super::toolchain::{Form, Job};
use crate::Activity;
use crate::lines::Line;
use crate::sense::{Command, Link, Observation, Obstacle, base_name, is_pass, public};

/// The shell's exit code for a command that it cannot find.
const NOT_FOUND: i64 = 127;

/// `earlier` holds the attempts of the calls before this one.
pub(super) fn assign(seen: &Observation<'_>, attempts: &mut Vec<Attempt>, earlier: &[Attempt]) {
    if attempts.is_empty() {
        return;
    }
    let Some(failure) = &seen.failure else { return credit(seen, attempts) };
    if let Some(Obstacle::MissingProgram(name) | Obstacle::MissingModule(name)) = &seen.obstacle {
        // The name comes from output, so it only selects among the words that the agent typed.
        let named = |attempt: &Attempt| {
            let trap = attempt.form_up_to(name)?.to_owned();
            let is_proved = proves_absence(seen, name) && !may_be_elsewhere(attempt, &trap);
            let end = if is_proved { Ending::Missing(trap) } else { Ending::Unclear };
            Some(Attempt { end, ..attempt.clone() })
        };
        if let Some(missing) = attempts.iter().find_map(named) {
            *attempts = vec![missing];
            return;
        }
    }
    attempts.retain(|attempt| attempt.end != Ending::Present);
    let is_cleared = |attempt: &Attempt| {
        earlier.iter().any(|old| old.is_like(attempt) && old.edits == attempt.edits)
    };
    if attempts.iter().filter(|attempt| !is_cleared(attempt)).count() == 1 {
        attempts.retain(|attempt| !is_cleared(attempt));
    }
    let end = match &seen.obstacle {
        _ if attempts.len() > 1 || failure.line.contains("cd:") => Ending::Unclear,
        None => Ending::Failed,
        Some(Obstacle::MissingProgram(_) | Obstacle::Toolchain) => Ending::Toolchain,
        Some(Obstacle::MissingModule(_)) => Ending::Import,
        Some(Obstacle::MissingVariable) => Ending::Unset,
        Some(Obstacle::Unreachable) => Ending::Network,
        Some(Obstacle::Encoding) => Ending::Encoding,
        Some(Obstacle::NoProject) => Ending::NoProject,
        Some(Obstacle::PeerConflict) => Ending::PeerConflict,
        Some(Obstacle::UnknownOption(option)) => {
            let was_given = is_optional(option) && attempts.iter().any(|it| it.has(option));
            if was_given { Ending::UnknownOption(option.clone()) } else { Ending::Failed }
        }
        Some(Obstacle::Usage) => Ending::Usage,
    };
    for attempt in attempts {
        attempt.end = end.clone();
    }
}

/// Whether "not found" is about this machine's usual search path, and was not quoted from a file.
fn proves_absence(seen: &Observation<'_>, name: &str) -> bool {
    let shows_a_file = |command: &Command<'_>| {
        let is_alone = !command.piped && command.link != Link::Pipe;
        is_alone && command.activity == Some(Activity::Read) && command.program() != name
    };
    // A script may have a search path of its own.
    let is_from_a_script = |line: &Line| {
        let speaker = line.text.split(':').next().unwrap_or_default();
        let is_typed = |command: &Command<'_>| command.words.iter().any(|word| word == speaker);
        base_name(speaker) != base_name(name)
            && speaker.contains(['/', '.'])
            && seen.commands.iter().any(is_typed)
    };
    !seen.cause.iter().filter_map(|&at| seen.lines.get(at)).any(is_from_a_script)
        && seen.commands.iter().all(environment::is_usual_for)
        && !environment::may_set_path(seen.call.input)
        && (seen.call.exit_code == Some(NOT_FOUND) || !seen.commands.iter().any(shows_a_file))
}

/// Whether `trap` may name the repository's own script or module, which was sought from another
/// folder than the one where tasks begin.
fn may_be_elsewhere(attempt: &Attempt, trap: &str) -> bool {
    let (launcher, name) = trap.rsplit_once(' ').unwrap_or(("", trap));
    let is_relative = name.contains('/') && !name.starts_with('/');
    let may_be_own = is_relative || !launcher.is_empty() && !public::is_program(name);
    may_be_own && !attempt.folder.is_empty()
}

/// The most tests that any line of the output shows to have run, if any speaks of them.
fn most_tests_run(lines: &[Line]) -> Option<u64> {
    let counts = lines.iter().filter_map(|line| {
        let words = || line.text.split([' ', '\t', '[', '(']).filter(|word| !word.is_empty());
        let pairs = || words().zip(words().skip(1));
        let stated = pairs().filter_map(|(count, unit)| tests_run(count, unit)).max();
        // A bare "OK" also ends a run of nothing.
        stated.or_else(|| (is_pass(line.text) && pairs().next().is_some()).then_some(1))
    });
    counts.max()
}

/// What two words such as `3 passed`, `no tests` or `12 skipped` say of how many tests ran.
fn tests_run(count: &str, unit: &str) -> Option<u64> {
    let count = if count.eq_ignore_ascii_case("no") { 0 } else { count.parse().ok()? };
    if unit.starts_with("skip") {
        return Some(0);
    }
    ["test", "example", "pass"].iter().any(|it| unit.starts_with(it)).then_some(count)
}

/// Decides how much a call that did not fail shows.
fn credit(seen: &Observation<'_>, attempts: &mut [Attempt]) {
    // After `command -v` or `which`, a program may run only if it is there.
    let hides_failure = seen
        .commands
        .iter()
        .any(|it| it.hides_failure || matches!(it.program(), "command" | "which"));
    let body = seen.lines.get(seen.body.clone()).unwrap_or_default();
    let is_silent = body.iter().all(|line| line.text.trim_ascii().is_empty());
    let is_empty_probe = seen.activity == Activity::History && attempts.len() == 1 && is_silent;
    let job = |attempt: &Attempt| Form::new(&attempt.form).job();
    // The exit code of a pipe is its last command's, so there only the output can show success.
    let is_piped = |it: &Command| it.link == Link::Pipe && it.activity == Some(Activity::Check);
    let needs_proof = !is_silent && seen.commands.iter().any(is_piped);
    let proves_nothing = |attempt: &Attempt| match job(attempt) {
        Some(Job::Test) => most_tests_run(body).map_or(needs_proof, |count| count == 0),
        Some(_) => needs_proof && most_tests_run(body).is_none(),
        None => false,
    };
    for attempt in attempts {
        if hides_failure {
            attempt.end = Ending::Unclear;
        } else if attempt.arguments().any(only_asks) || proves_nothing(attempt) {
            attempt.end = Ending::Present;
        } else if is_empty_probe && attempt.end.worked() {
            attempt.end = Ending::Empty;
        }
    }
}

fn only_asks(option: &str) -> bool {
    matches!(option, "--version" | "--help" | "--collect-only" | "--dry-run" | "--no-run")
}
