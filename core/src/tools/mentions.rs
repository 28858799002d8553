//! Reads from a user's message whether it names a tool.

use std::collections::BTreeSet;

use super::name::{spaced, unqualified, words};

/// `Task` and `Agent` start many ordinary words.
const MIN_DISTINCT_BYTES: usize = 6;

/// The words of a user's message.
pub(super) struct Mentions<'a> {
    identifiers: BTreeSet<&'a str>,
    /// Its words in lower case, with a space on both sides of each.
    words: String,
}

impl<'a> Mentions<'a> {
    pub fn new(prompt: &'a str) -> Self {
        let words = format!(" {} ", words(&spaced(prompt)).join(" "));
        Self { identifiers: identifiers(prompt).collect(), words }
    }

    /// Whether the message names a tool, with or without its server's name, spells it out as
    /// "web search" does `WebSearch`, or names its set as `mcp__jira__*` does.
    ///
    /// A tool list that changes loses the cached prefix. So a hint, such as the server's name alone
    /// or "task" for `Task`, counts only where the tool would otherwise be out of reach.
    pub fn name(&self, tool: &str, within_reach: bool) -> bool {
        let name = unqualified(tool);
        let spaced_name = spaced(name);
        let words = words(&spaced_name);
        let is_spelled_out = words.len() > 1 && self.has_phrase(&words.join(" "));
        let is_typed = |name: &str| identifiers(name).all(|part| self.has(part, within_reach));
        let server = tool.rsplit_once(name).map_or("", |(server, _)| server);
        let is_of_set = server.starts_with("mcp__")
            && [server, server.trim_end_matches('_')].into_iter().any(is_typed);
        is_spelled_out
            || is_typed(tool)
            || is_typed(name)
            || is_of_set
            || identifiers(name).last().is_some_and(|last| self.starts_a_word(last))
            || !within_reach && (self.has_server(server) || self.has_each(&words))
    }

    /// Whether a name that is no ordinary word stands in the message, with or without the ending
    /// that some languages add to it.
    fn starts_a_word(&self, name: &str) -> bool {
        let is_distinct = name.len() >= MIN_DISTINCT_BYTES
            && name.contains(|c: char| c == '_' || c.is_ascii_uppercase());
        is_distinct
            && self.identifiers.range(name..).next().is_some_and(|word| word.starts_with(name))
    }

    /// Whether the message has each word somewhere, as in "screenshots" or `browser_{click,type}`.
    fn has_each(&self, words: &[&str]) -> bool {
        !words.is_empty() && words.iter().all(|word| self.has_phrase(word))
    }

    /// Also finds its plural.
    fn has_phrase(&self, phrase: &str) -> bool {
        ["", "s"].iter().any(|end| self.words.contains(&format!(" {phrase}{end} ")))
    }

    fn has(&self, part: &str, within_reach: bool) -> bool {
        let is_word = part.bytes().skip(1).all(|byte| byte.is_ascii_lowercase());
        let is_proper = is_word && part.starts_with(|c: char| c.is_ascii_uppercase());
        let lower = part.to_ascii_lowercase();
        let capital = lower[..1].to_ascii_uppercase() + &lower[1..];
        let spellings = [format!("{lower}s"), lower, capital, part.to_ascii_uppercase()];
        self.identifiers.contains(part)
            || !(is_proper && within_reach)
                && spellings.iter().any(|spelling| self.identifiers.contains(spelling.as_str()))
    }

    fn has_server(&self, server: &str) -> bool {
        let server = spaced(server.strip_prefix("mcp__").unwrap_or(server));
        let server = words(&server);
        // "GitHub" is two words in a message, and one in a server's name.
        let joined = server.concat();
        let is_typed = |word: &&str| word.eq_ignore_ascii_case(&joined);
        !server.is_empty()
            && (self.has_phrase(&server.join(" ")) || self.identifiers.iter().any(is_typed))
    }
}

fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}
