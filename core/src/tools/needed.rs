//! Reads a tool's definition for signs that a run cannot do without the tool.
//!
//! The proof that an agent can end a run and reach the user without a tool is that it has done so,
//! and only such runs count towards masking. But a mode such as planning can change how a run
//! ends, so a tool that says it is for this is spared as well. A false sign costs only its schema.

use std::collections::BTreeSet;

use super::name::{spaced, unqualified, words};
use crate::lines::clip;

/// A description opens with what the tool is for, and the rest mentions everything else.
const MAX_PURPOSE_BYTES: usize = 300;

type Words = &'static [&'static str];

/// Any one of these in a name is a sign.
#[rustfmt::skip]
const NAMES: Words = &[
    "ask", "question", "clarify", "clarification", "confirm", "confirmation", "approval",
    "permission", "human", "escalate", "respond", "reply", "answer", "submit", "finish", "final",
    "done", "complete", "completion", "exit", "quit", "end", "terminate", "abort", "abandon",
    "handoff", "transfer",
];

const PEOPLE: Words = &["user", "human", "operator", "person", "customer", "requester"];

#[rustfmt::skip]
const ENDINGS: Words = &[
    "final", "finish", "finished", "finishes", "end", "complete", "completed", "done", "submit",
    "stop", "give", "abort", "abandon",
];

/// A description with these speaks of people, or says when to call the tool rather than what it does.
const SITUATIONS: Words = &["you", "your", "they", "their", "them", "when", "if"];

/// Everyday verbs, which are a sign only as what a tool does.
const VERBS: Words =
    &["show", "hand", "say", "tell", "mark", "flag", "emit", "close", "leave", "halt", "block"];

/// Who else takes part in a run, what they are shown or sent, and how a run is left.
#[rustfmt::skip]
const DOUBTS: Words = &[
    "oncall", "typed", "someone", "somebody", "people", "caller", "parent", "owner", "author",
    "developer", "admin", "lead", "teammate", "client", "host", "harness", "form", "menu", "option",
    "over", "last", "once", "until", "further", "nothing", "control", "loop", "turn", "session",
    "idle", "outcome", "verdict", "input", "help",
];
#[rustfmt::skip]
const STEMS: Words = &[
    "afterward", "approv", "authori", "choic", "choos", "clarif", "conclu", "confirm", "consent",
    "conversation", "decid", "decision", "declar", "deliver", "dialog", "display", "elicit",
    "episode", "escalat", "feedback", "finali", "grad", "interact", "maintainer", "notif",
    "orchestrat", "paus", "pick", "present", "prompt", "propos", "report", "resum", "review",
    "sign", "supervis", "suspend", "terminat", "wait", "wrap", "yield",
];

/// Hardly a sentence of English is without one of these.
#[rustfmt::skip]
const ENGLISH: Words = &[
    "a", "and", "as", "at", "by", "for", "from", "in", "into", "is", "it", "of", "on", "or", "that",
    "the", "this", "to", "with",
];
/// A description with fewer distinct words may be English without them.
const MIN_SENTENCE_WORDS: usize = 5;

/// A word from each half of a pair, in a name or a purpose, is a sign too.
#[rustfmt::skip]
const PAIRS: [(Words, Words); 5] = [
    (
        &[
            "ask", "prompt", "tell", "notify", "message", "input", "question", "clarify",
            "clarification", "confirm", "confirmation", "approval", "permission", "talk", "contact",
            "consult", "wait",
        ],
        PEOPLE,
    ),
    (
        ENDINGS,
        &[
            "answer", "task", "run", "turn", "conversation", "response", "output", "result", "work",
            "solution",
        ],
    ),
    (&["give"], &["up"]),
    (&["structured"], &["output", "response"]),
    // The host's own way to the tools that it defers.
    (&["search"], &["tool", "tools"]),
];

/// What a tool's definition says of it.
pub(crate) struct Wording<'a> {
    /// Its words, in lower case.
    name: String,
    description: &'a str,
    /// The words of the description's first sentence, in lower case.
    purpose: String,
}

impl<'a> Wording<'a> {
    pub fn new(name: &str, description: Option<&'a str>) -> Self {
        let description = clip(description.unwrap_or_default(), MAX_PURPOSE_BYTES);
        let mut sentences = description.trim_start().split(". ").flat_map(|it| it.split(".\n"));
        let purpose = spaced(&sentences.next().unwrap_or_default().to_ascii_lowercase());
        Self { name: spaced(unqualified(name)), description, purpose }
    }

    /// Whether the tool says that it asks the user, ends the run, or finds other tools.
    pub fn steers_the_run(&self) -> bool {
        let name = words(&self.name);
        let has_pair = |words: &[&str]| {
            PAIRS.iter().any(|(one, other)| has(words, other) && has_form(words, one))
        };
        has_form(&name, NAMES) || has_pair(&name) || has_pair(&self.purpose())
    }

    /// Whether the description is in a language that these rules cannot read.
    pub(super) fn is_unreadable(&self) -> bool {
        let described = spaced(self.description);
        let words = || described.split_ascii_whitespace();
        self.description.contains(|c: char| c.is_alphabetic() && !c.is_ascii())
            || !words().any(|word| ENGLISH.contains(&word))
                && words().collect::<BTreeSet<_>>().len() >= MIN_SENTENCE_WORDS
    }

    /// Whether the tool may steer the run in other words: its name or its purpose speaks of a
    /// person, an exchange or an ending at all. Where it would be out of reach, the next sentences
    /// and weaker signs count too.
    pub(super) fn may_steer_the_run(&self, within_reach: bool) -> bool {
        let name = words(&self.name);
        // Most descriptions say what a tool returns, so that word counts only in a name.
        if has_sign(&name) || has_action(&name) || has(&name, &["return"]) {
            return true;
        }
        if within_reach {
            let purpose = self.purpose();
            return has_sign(&purpose) || purpose.first().is_some_and(|verb| has_action(&[verb]));
        }
        let described = spaced(self.description);
        let described = words(&described);
        has_sign(&described) || has_action(&described) || has(&described, SITUATIONS)
    }

    fn purpose(&self) -> Vec<&str> {
        // Most descriptions open with "Use this tool to", which says nothing about tools.
        self.purpose.split_ascii_whitespace().filter(|&word| word != "tool").collect()
    }
}

fn has_sign(words: &[&str]) -> bool {
    [PEOPLE, ENDINGS, DOUBTS].into_iter().any(|list| has_form(words, list))
        || words.iter().any(|word| STEMS.iter().any(|stem| word.starts_with(stem)))
}

fn has_action(words: &[&str]) -> bool {
    has_form(words, NAMES) || has_form(words, VERBS)
}

fn has(words: &[&str], list: Words) -> bool {
    words.iter().any(|word| list.contains(word))
}

/// Also finds a word with an `s` at its end.
fn has_form(words: &[&str], list: Words) -> bool {
    let mut stems = words.iter().filter_map(|word| word.strip_suffix('s'));
    has(words, list) || stems.any(|stem| list.contains(&stem))
}
