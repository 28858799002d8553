//! Turns a typed command into words that are safe to keep, and finds those that name its form.

use super::attempt::Attempt;
use crate::redact;
use crate::sense::{Command, base_name};

/// Stands for what is left out: code, prose, or a value that may be secret.
pub(super) const OMITTED: &str = "...";
const MAX_WORD_BYTES: usize = 96;
const MAX_TEXT_BYTES: usize = 160;
const MAX_SETTINGS: usize = 3;

/// These change how long or as whom a command runs, not what it is.
pub(super) const WRAPPERS: [&str; 9] =
    ["timeout", "gtimeout", "time", "env", "nice", "nohup", "sudo", "stdbuf", "command"];
const INTERPRETERS: [&str; 12] =
    ["python", "pypy", "py", "node", "tsx", "ts-node", "ruby", "perl", "php", "bash", "sh", "zsh"];
/// Test runners whose names do not say so.
const TEST_RUNNERS: [&str; 9] =
    ["jest", "mocha", "tox", "nox", "rspec", "phpunit", "ava", "karma", "prove"];
/// All subcommands of these have subcommands of their own: `gh pr diff`.
const GROUPED_TOOLS: [&str; 4] = ["gh", "glab", "aws", "az"];
/// These subcommands do, under any tool: `npm run lint`.
const GROUPS: [&str; 5] = ["run", "compose", "mod", "pip", "tool"];
/// To these `-C` gives a folder. To others it gives a number of lines or a setting.
const TAKE_A_FOLDER: [&str; 7] = ["git", "make", "ninja", "go", "npm", "pnpm", "poetry"];
/// Variables whose names end so hold settings, and any other may hold a secret.
#[rustfmt::skip]
const PLAIN_VARIABLES: [&str; 16] = [
    "PATH", "MODULE", "ENCODING", "LANG", "LC_ALL", "LC_CTYPE", "_ENV", "FLAGS", "OPTIONS", "OPTS",
    "HOME", "_DIR", "TZ", "TOOLCHAIN", "BACKEND", "PLATFORM",
];

/// `folder` is where the call had gone. `is_scratch` knows the scripts that the run wrote, which
/// are arguments rather than tools.
pub(super) fn attempt(
    command: &Command<'_>,
    folder: &str,
    is_scratch: impl Fn(&str) -> bool,
) -> Attempt {
    let (before, rest) = command.words.split_at_checked(command.launcher).unwrap_or_default();
    let launcher = before.iter().skip_while(|word| {
        WRAPPERS.contains(&word.as_ref())
            || word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
            || word.contains('=')
    });
    // `git -C web log` is `git log` in another folder.
    let (program, folder, rest) = match rest {
        [program, option, folder, rest @ ..]
            if option == "-C" && TAKE_A_FOLDER.contains(&&**program) =>
        {
            (Some(program), folder.as_ref(), rest)
        }
        _ => (None, folder, rest),
    };
    let text = template(launcher.clone().chain(program).chain(rest).map(AsRef::as_ref));
    let words: Vec<&str> = text.split(' ').collect();
    let (launcher, length) = split(&words, launcher.count(), is_scratch);
    let bytes = |count| words.iter().take(count).map(|word| word.len() + 1).sum::<usize>();
    let (form, arguments) = text.split_at(bytes(length).min(text.len()));
    let variables = command.variables.iter().take(MAX_SETTINGS);
    Attempt {
        folder: relative_folder(folder),
        settings: variables.filter_map(|(name, value)| setting(name, value)).collect(),
        form: form.trim_end().to_owned(),
        launcher: bytes(launcher),
        arguments: arguments.to_owned(),
        ..Attempt::default()
    }
}

/// The words, redacted and bounded, with one space between them.
pub(super) fn template<'a>(words: impl Iterator<Item = &'a str>) -> String {
    let mut text = String::with_capacity(MAX_TEXT_BYTES);
    for word in words {
        let assignment = word.split_once('=').filter(|(name, _)| is_variable(name));
        let assignment = assignment.and_then(|(name, value)| setting(name, value));
        let word = assignment.as_deref().unwrap_or(if is_plain(word) { word } else { OMITTED });
        if text.len() + word.len() > MAX_TEXT_BYTES {
            break;
        }
        text.extend([word, " "]);
    }
    redact(text.trim_end()).into_owned()
}

/// Knows `pytest`, `runtests.py` and `npm run test:unit` by their names, but not `testbed`.
pub(super) fn runs_tests(tool: &str) -> bool {
    let names = tool.split(' ').map(base_name);
    names.flat_map(|name| name.split(|c: char| !c.is_ascii_alphabetic())).any(|part| {
        part.trim_end_matches('s').ends_with("test") && part != "latest"
            || TEST_RUNNERS.contains(&part)
    })
}

/// A word that needs no quoting in a shell, in JSON or in Markdown.
pub(super) fn is_plain(word: &str) -> bool {
    (1..=MAX_WORD_BYTES).contains(&word.len())
        && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./:=@+,%~*$".contains(&byte))
}

/// Only a folder below the starting one means the same in the next task.
fn relative_folder(folder: &str) -> String {
    match folder.trim_start_matches("./") {
        "" => String::new(),
        path if path.starts_with(['/', '~', '.', '-']) || path.contains('$') => OMITTED.to_owned(),
        path => template([path.trim_end_matches('/')].into_iter()),
    }
}

fn is_variable(name: &str) -> bool {
    name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
}

fn setting(name: &str, value: &str) -> Option<String> {
    if !is_plain(name) {
        return None;
    }
    let whole = format!("{name}={value}");
    let harmless = matches!(value, "0" | "1" | "true" | "false" | "on" | "off")
        || PLAIN_VARIABLES.iter().any(|ending| name.ends_with(ending));
    let shown = harmless && is_plain(&whole) && redact(&whole) == whole;
    Some(if shown { whole } else { format!("{name}={OMITTED}") })
}

/// How many of `words` launch the tool, and how many make the whole form.
fn split(words: &[&str], launcher: usize, is_scratch: impl Fn(&str) -> bool) -> (usize, usize) {
    let word = |index: usize| words.get(index).copied().unwrap_or_default();
    let name = base_name(word(launcher)).trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let next = word(launcher + 1);
    let tool = if !INTERPRETERS.contains(&name) {
        launcher
    } else if next.contains(['.', '/']) && next != OMITTED && !is_scratch(next) {
        launcher + 1
    } else {
        return (launcher + 1, launcher + 1);
    };
    let is_subcommand = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_lowercase())
            && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b":-".contains(&byte))
    };
    if runs_tests(word(tool)) || !is_subcommand(word(tool + 1)) {
        return (tool, tool + 1);
    }
    let is_group = GROUPS.contains(&word(tool + 1)) || GROUPED_TOOLS.contains(&word(tool));
    (tool, tool + 2 + usize::from(is_group && is_subcommand(word(tool + 2))))
}
