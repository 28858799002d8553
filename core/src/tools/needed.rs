//! Reads a tool's definition for signs that a run cannot do without the tool.
//!
//! The proof that an agent can end a run and reach the user without a tool is that it has done so,
//! and only such runs count towards masking. But a mode such as planning can change how a run
//! ends, so a tool that says it is for this is spared as well. A false sign costs only its schema.

use super::name::{unqualified, words_of};
use crate::Tool;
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

/// Whether a tool says that it asks the user, ends the run, or finds other tools.
pub(crate) fn steers_the_run(tool: &Tool) -> bool {
    let name = words_of(unqualified(&tool.name));
    let has_pair = |words: &[String]| {
        PAIRS.iter().any(|(one, other)| has_form(words, one) && has(words, other))
    };
    has_form(&name, NAMES) || has_pair(&name) || has_pair(&purpose(tool))
}

/// Whether a tool's description is in a language that these rules cannot read.
pub(super) fn is_unreadable(tool: &Tool) -> bool {
    let description = clip(tool.description.as_deref().unwrap_or_default(), MAX_PURPOSE_BYTES);
    let mut words = words_of(description);
    words.sort_unstable();
    words.dedup();
    description.contains(|c: char| c.is_alphabetic() && !c.is_ascii())
        || words.len() >= MIN_SENTENCE_WORDS && !has(&words, ENGLISH)
}

/// Whether a tool may steer the run in other words: its name or its purpose speaks of a person, an
/// exchange or an ending at all. Where it would be out of reach, the next sentences and weaker
/// signs count too.
pub(super) fn may_steer_the_run(tool: &Tool, within_reach: bool) -> bool {
    let description = clip(tool.description.as_deref().unwrap_or_default(), MAX_PURPOSE_BYTES);
    let described = if within_reach { purpose(tool) } else { words_of(description) };
    let actions = if within_reach { &described[..described.len().min(1)] } else { &described };
    let name = words_of(unqualified(&tool.name));
    let is_sign = |words: &[String]| {
        [PEOPLE, ENDINGS, DOUBTS].into_iter().any(|list| has_form(words, list))
            || words.iter().any(|word| STEMS.iter().any(|stem| word.starts_with(stem)))
    };
    let is_action = |words: &[String]| has_form(words, NAMES) || has_form(words, VERBS);
    // Most descriptions say what a tool returns, so that word counts only in a name.
    let by_name = is_sign(&name) || is_action(&name) || has(&name, &["return"]);
    by_name
        || is_sign(&described)
        || is_action(actions)
        || !within_reach && has(&described, SITUATIONS)
}

/// The words of the description's first sentence.
fn purpose(tool: &Tool) -> Vec<String> {
    let description = clip(tool.description.as_deref().unwrap_or_default(), MAX_PURPOSE_BYTES);
    let mut sentences = description.trim_start().split(". ").flat_map(|text| text.split(".\n"));
    let words = sentences.next().unwrap_or_default().split(|c: char| !c.is_ascii_alphabetic());
    // Most descriptions open with "Use this tool to", which says nothing about tools.
    words.map(str::to_ascii_lowercase).filter(|word| word != "tool").collect()
}

fn has(words: &[String], list: Words) -> bool {
    words.iter().any(|word| list.contains(&word.as_str()))
}

/// Also finds a word with an `s` at its end.
fn has_form(words: &[String], list: Words) -> bool {
    let mut stems = words.iter().filter_map(|word| word.strip_suffix('s'));
    has(words, list) || stems.any(|stem| list.contains(&stem))
}
