//! Shares one call's result among its commands. Where that is a guess, it says so.

use super::attempt::{Attempt, End};
use super::remedies::is_optional;
use crate::Activity;
use crate::sense::{Observation, Obstacle};

/// `earlier` holds the attempts of the calls before this one.
pub(super) fn assign(seen: &Observation<'_>, attempts: &mut Vec<Attempt>, earlier: &[Attempt]) {
    if attempts.is_empty() {
        return;
    }
    let Some(failure) = &seen.failure else { return credit(seen, attempts) };
    if let Some(Obstacle::MissingProgram(name) | Obstacle::MissingModule(name)) = &seen.obstacle {
        // The name comes from output, so it only selects among the words that the agent typed.
        let named = |attempt: &Attempt| {
            let end = End::Missing(attempt.form_up_to(name)?.to_owned());
            Some(Attempt { end, ..attempt.clone() })
        };
        if let Some(missing) = attempts.iter().find_map(named) {
            *attempts = vec![missing];
            return;
        }
    }
    attempts.retain(|attempt| attempt.end != End::Present);
    let is_cleared = |attempt: &Attempt| {
        earlier.iter().any(|old| old.is_like(attempt) && old.edits == attempt.edits)
    };
    if attempts.iter().filter(|attempt| !is_cleared(attempt)).count() == 1 {
        attempts.retain(|attempt| !is_cleared(attempt));
    }
    let end = match &seen.obstacle {
        _ if attempts.len() > 1 || failure.line.contains("cd:") => End::Unclear,
        None => End::Failed,
        Some(Obstacle::MissingProgram(_) | Obstacle::Toolchain) => End::Toolchain,
        Some(Obstacle::MissingModule(_)) => End::Import,
        Some(Obstacle::MissingVariable) => End::Unset,
        Some(Obstacle::Unreachable) => End::Network,
        Some(Obstacle::Encoding) => End::Encoding,
        Some(Obstacle::NoProject) => End::NoProject,
        Some(Obstacle::PeerConflict) => End::PeerConflict,
        Some(Obstacle::UnknownOption(option)) => {
            let was_given = is_optional(option) && attempts.iter().any(|it| it.has(option));
            if was_given { End::UnknownOption(option.clone()) } else { End::Failed }
        }
        Some(Obstacle::Usage) => End::Usage,
    };
    for attempt in attempts {
        attempt.end = end.clone();
    }
}

/// Decides how much a call that did not fail shows.
fn credit(seen: &Observation<'_>, attempts: &mut [Attempt]) {
    // After `command -v` or `which`, a program may run only if it is there.
    let hides_failure =
        seen.commands.iter().any(|it| it.hushed || matches!(it.program(), "command" | "which"));
    let mut body = seen.lines.get(seen.body.clone()).unwrap_or_default().iter();
    let is_empty_probe = seen.activity == Activity::History
        && attempts.len() == 1
        && body.all(|line| line.text.trim_ascii().is_empty());
    for attempt in attempts {
        if hides_failure {
            attempt.end = End::Unclear;
        } else if attempt.arguments().any(only_asks) {
            attempt.end = End::Present;
        } else if is_empty_probe && attempt.end.worked() {
            attempt.end = End::Empty;
        }
    }
}

fn only_asks(option: &str) -> bool {
    matches!(option, "--version" | "--help" | "--collect-only" | "--dry-run" | "--no-run")
}
