//! Finds facts in one task's commands, with no model.
//!
//! It only suggests. What keeps a coincidence out of the prompt is the lifecycle: other tasks must
//! find the same fact, and none may belie it.

use super::attempt::{Attempt, End};
use super::fact::{Fact, Spelling, asks_for_utf8, option_name, probe};
use super::line;
use super::typed::{OMITTED, runs_tests};
use crate::sense::base_name;

/// How many commands after a failure may be its remedy.
const REACH: usize = 6;
const MAX_FACTS: usize = 8;
const MAX_OPTION_WORDS: usize = 2;
/// These get a pass by leaving out the tests that fail.
const FILTERS: [&str; 7] = ["-k", "-t", "-g", "-run", "--grep", "--filter", "--tests"];
/// Programs that run the same project's tasks. Any other two that share a verb have a project each.
const RIVALS: [&[&str]; 6] = [
    &["npm", "pnpm", "yarn", "bun"],
    &["pip", "pip3", "uv", "conda", "mamba", "poetry", "pdm"],
    &["mvn", "mvnw"],
    &["gradle", "gradlew"],
    &["make", "gmake", "just"],
    &["docker", "podman"],
];
/// Other lists of version control are empty only by their filter, or by what the agent has done.
const LISTS: [&str; 2] = ["tag", "reflog"];

pub(super) fn mine(attempts: &[Attempt]) -> Vec<Fact> {
    let mut facts = Vec::new();
    for (index, attempt) in attempts.iter().enumerate() {
        if !attempt.end.failed() && attempt.end != End::Empty {
            continue;
        }
        let mut later = attempts[index + 1..].iter().take(REACH).filter(|it| it.end.worked());
        let remedied = later.find_map(|worked| remedy(attempt, worked));
        for fact in [remedied, dead_end(attempt)].into_iter().flatten() {
            let whole = !fact.trap().is_empty() && !fact.trap().contains(OMITTED);
            if whole && !facts.contains(&fact) && !fact.is_belied(attempts) {
                facts.push(fact);
            }
        }
        if facts.len() >= MAX_FACTS {
            break;
        }
    }
    facts
}

/// The fact that one command shows by itself.
fn dead_end(attempt: &Attempt) -> Option<Fact> {
    match &attempt.end {
        End::Missing(trap) => Some(Fact::Absent { trap: trap.clone() }),
        End::Encoding => Some(Fact::Ascii),
        End::Network => match attempt.hosts().next() {
            Some(host) => is_remote(host).then(|| Fact::Host { trap: host.to_owned() }),
            None if attempt.tool().is_empty() || runs_tests(attempt.tool()) => None,
            None => Some(Fact::Offline { trap: attempt.form.clone() }),
        },
        End::Empty => {
            let (trap, verb) = (probe(attempt), last_word(&attempt.form));
            let searches = verb == "log" && trap != attempt.form;
            // `git tag name` is silent because it succeeds.
            let lists = LISTS.contains(&verb) && attempt.arguments().all(is_option);
            (searches || lists).then_some(Fact::Empty { trap })
        }
        _ => None,
    }
}

/// A local server is down only until the agent starts it.
fn is_remote(host: &str) -> bool {
    host.contains('.') && !host.starts_with("127.") && host != "0.0.0.0"
}

/// What changed between a command that failed and one that worked, if that explains both.
fn remedy(failed: &Attempt, worked: &Attempt) -> Option<Fact> {
    // An edit or an install in between may be the real cure.
    let untouched = failed.edits == worked.edits && failed.after_install == worked.after_install;
    let edit_proof = matches!(failed.end, End::Missing(_) | End::Unset | End::Usage);
    let is_whole = !worked.form.contains(OMITTED) && !worked.setup.contains(OMITTED);
    if !failed.end.failed() || !(untouched || edit_proof) || !is_whole {
        None
    } else if failed.folder.is_empty() && worked.named_folder().is_some() {
        let same_call = failed.arguments == worked.arguments || failed.end.blocked();
        (failed.form == worked.form && same_call && !failed.tool().is_empty())
            .then(|| Fact::Folder { trap: failed.form.clone(), folder: worked.folder.clone() })
    } else if failed.setup != worked.setup {
        (failed.form == worked.form && failed.end.blocked() && failed.setup.is_empty())
            .then(|| Fact::Setup { trap: failed.form.clone(), setup: worked.setup.clone() })
    } else if failed.form == worked.form {
        variable(failed, worked).or_else(|| arguments(failed, worked))
    } else {
        other_form(failed, worked)
    }
}

fn other_form(failed: &Attempt, worked: &Attempt) -> Option<Fact> {
    let (old, new) = (failed.tool(), worked.tool());
    let remedy = || worked.form.clone();
    let same_script = !failed.arguments.contains(OMITTED) && failed.arguments == worked.arguments;
    if old == new && (!old.is_empty() || same_script) {
        return Some(Fact::Launcher { trap: failed.form.clone(), remedy: remedy() });
    }
    let same_verb = old.contains(' ')
        && last_word(old) == last_word(new)
        && failed.arguments == worked.arguments;
    let same_job = same_verb || runs_tests(old) && runs_tests(new);
    // A suite that fails and another that passes are not two ways to do one job.
    let explained =
        failed.end.blocked() || same_verb && are_rivals(old, new) || share_a_name(failed, worked);
    (same_job && explained).then(|| Fact::Tool { trap: old.to_owned(), remedy: remedy() })
}

fn variable(failed: &Attempt, worked: &Attempt) -> Option<Fact> {
    let was_set =
        |new: &str| failed.settings.iter().any(|old| option_name(old) == option_name(new));
    let mut added = worked.settings.iter().filter(|setting| !was_set(setting));
    if failed.end == End::Encoding {
        let setting = added.find(|setting| asks_for_utf8(setting))?;
        return Some(Fact::Encoding { setting: setting.clone() });
    }
    let setting = added.next().filter(|setting| !evades(setting))?.clone();
    (failed.end.blocked() || failed.arguments == worked.arguments)
        .then(|| Fact::Variable { trap: failed.form.clone(), setting })
}

fn arguments(failed: &Attempt, worked: &Attempt) -> Option<Fact> {
    let trap = failed.form.clone();
    let (old, new): (Vec<_>, Vec<_>) = (failed.arguments().collect(), worked.arguments().collect());
    match difference(&old, &new) {
        _ if failed.tool().is_empty() => None,
        ([], added @ [first, ..]) if is_option(first) && added.len() <= MAX_OPTION_WORDS => {
            // Alone, these are short for `--force`, `--no-verify` and `--update-snapshots`.
            let cures = !matches!(added, ["-f" | "-n" | "-u"])
                && !added.iter().any(|&word| word == OMITTED || evades(word));
            cures.then(|| Fact::Option { trap, words: added.join(" ") })
        }
        ([first, rest @ ..], _) if is_option(first) && failed.end == End::Usage => {
            let option = option_name(first);
            let only = !rest.iter().any(|word| is_option(word));
            let dropped = new.iter().all(|word| option_name(word) != option);
            (only && dropped).then(|| Fact::NoOption { trap, option: option.to_owned() })
        }
        _ if runs_tests(failed.tool()) && share_a_name(failed, worked) => {
            spelling(old.first()?, new.first()?).map(|spelling| Fact::Label { trap, spelling })
        }
        _ => None,
    }
}

fn evades(word: &str) -> bool {
    FILTERS.contains(&option_name(word)) || line::evades_a_check(word)
}

fn are_rivals(old: &str, new: &str) -> bool {
    let [old, new] = [old, new].map(|tool| base_name(tool.split(' ').next().unwrap_or(tool)));
    RIVALS.iter().any(|programs| programs.contains(&old) && programs.contains(&new))
}

fn spelling(old: &str, new: &str) -> Option<Spelling> {
    let lead = |long: &str, short: &str| {
        long.strip_suffix(short).filter(|prefix| prefix.ends_with(['.', '/'])).map(str::to_owned)
    };
    let by_kind = || {
        [Spelling::Dotted, Spelling::Path]
            .into_iter()
            .find(|kind| !kind.fits(old) && kind.fits(new))
    };
    if is_option(old) || is_option(new) {
        return None;
    }
    lead(old, new).map(Spelling::Without).or(lead(new, old).map(Spelling::With)).or_else(by_kind)
}

/// What is left of each list without the words that both begin and end with.
fn difference<'a>(
    mut old: &'a [&'a str],
    mut new: &'a [&'a str],
) -> (&'a [&'a str], &'a [&'a str]) {
    loop {
        (old, new) = match (old, new) {
            ([a, old @ ..], [b, new @ ..]) | ([old @ .., a], [new @ .., b]) if a == b => (old, new),
            _ => return (old, new),
        };
    }
}

/// Whether both were aimed at one thing, however it was spelled: `tests/a/b.py` and `a.b`.
fn share_a_name(failed: &Attempt, worked: &Attempt) -> bool {
    fn names(attempt: &Attempt) -> impl Iterator<Item = &str> {
        let operands = attempt.arguments().filter(|word| !is_option(word));
        let names = operands.flat_map(|word| word.split(['/', '.', ':']));
        names.filter(|name| name.len() > 2 && !matches!(*name, "test" | "tests" | "spec" | "src"))
    }
    names(failed).any(|name| names(worked).any(|other| other == name))
}

fn is_option(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-')
}

fn last_word(form: &str) -> &str {
    form.rsplit(' ').next().unwrap_or(form)
}
