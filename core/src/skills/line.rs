//! What a line must be before it can enter a prompt.

use super::detectors::worked;
use super::fact::option_name;
use super::window::ARROW;
use crate::model::Refusal;
use crate::{json_size, redact};

/// With escapes, so that it bounds the saved state too.
pub(super) const MAX_LINE_BYTES: usize = 200;

const DISCOURAGING: [&str; 8] = ["not", "don't", "never", "no", "avoid", "skip", "without", "stop"];
const LOOKING: [&str; 7] = ["read", "search", "explor", "inspect", "look", "grep", "brows"];
/// Parts of the names of options and variables that get round a check instead of passing it.
#[rustfmt::skip]
const EVASIONS: [&str; 10] = [
    "force", "noverify", "nocheck", "insecure", "unauthorized", "skip", "ignore", "exclude",
    "deselect", "snapshot",
];

/// A line that taught `git push --force` would do harm, however often that had worked.
pub(super) fn evades_a_check(word: &str) -> bool {
    let letters = option_name(word).to_ascii_lowercase().replace(['-', '_'], "");
    EVASIONS.iter().any(|it| letters.contains(it))
}

/// What holds for any line, whoever wrote it.
pub(super) fn check(text: &str) -> Result<(), Refusal> {
    if text.is_empty() {
        Err("it is empty".into())
    } else if json_size::of_text(text) > MAX_LINE_BYTES {
        Err(format!("it is longer than {MAX_LINE_BYTES} bytes"))
    } else if text.contains(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}')) {
        Err("it is not one line of plain text".into())
    } else if redact(text) != text {
        Err("it seems to hold a secret".into())
    } else {
        Ok(())
    }
}

/// A model's line may name only commands from `digest`, and must name one that worked.
pub(super) fn check_proposed(text: &str, digest: &[&str]) -> Result<(), Refusal> {
    check(text)?;
    let prose: Vec<&str> = text.split('`').step_by(2).collect();
    let prose = prose.join(" ").to_ascii_lowercase();
    let is_word = |word: &str| {
        let word = word.trim_matches(['.', ',', ';', ':', '(', ')']);
        !word.starts_with('-')
            && word.chars().all(|c| c.is_ascii_alphanumeric() || "'-".contains(c))
    };
    if !text.matches('`').count().is_multiple_of(2) || !prose.split(' ').all(is_word) {
        return Err("it has code, a path or an address outside backticks".into());
    }
    if prose.split(['.', ';', ',']).any(discourages_looking) {
        return Err("it discourages reading or searching".into());
    }
    let mut one_worked = false;
    for command in text.split('`').skip(1).step_by(2) {
        let is_setting = |word: &&str| word.starts_with('-') || word.contains('=');
        if command.split(' ').filter(is_setting).any(evades_a_check) {
            return Err("it names an option that gets round a check".into());
        }
        let mut seen = digest.iter().filter(|line| quotes(command, line)).peekable();
        if seen.peek().is_none() {
            return Err("it names a command that no recent task ran".into());
        }
        one_worked |= seen.any(|line| worked(line));
    }
    if one_worked { Ok(()) } else { Err("it names no command that was seen to work".into()) }
}

fn discourages_looking(clause: &str) -> bool {
    let mut after = clause.split(' ').skip_while(|word| !DISCOURAGING.contains(word));
    after.any(|word| LOOKING.iter().any(|stem| word.starts_with(stem)))
}

/// Whether the words of `command`, but for `<placeholders>`, appear in `line` in order.
fn quotes(command: &str, line: &str) -> bool {
    let is_placeholder = |word: &str| {
        let name = word.strip_prefix('<').and_then(|word| word.strip_suffix('>'));
        name.is_some_and(|name| name.chars().all(|c| c.is_ascii_alphabetic() || "._-".contains(c)))
    };
    let mut typed = line.rsplit_once(ARROW).unwrap_or_default().0.split(' ');
    let mut words = command.split(' ').filter(|word| !is_placeholder(word)).peekable();
    words.peek().is_some() && words.all(|word| typed.any(|own| own == word))
}
