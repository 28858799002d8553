//! Tells the results that direct the agent from those that only inform it.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::sense::Observation;
use crate::tools::Wording;
use crate::{Activity, Role};

/// The files in which agents are given rules and skills.
static RULE_FILE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let agents = r"AGENTS?|CLAUDE|GEMINI|QWEN|CODEX|COPILOT|WARP|CRUSH|SKILL|MEMORY";
    let people = r"CONTRIBUTING|CONVENTIONS|\w*(?:POLICY|GUIDELINES|RULES)|STYLE\w*";
    let files = format!(
        r"\b(?:{agents}|{people})(?:\.\w+)?\.md\b|(?i:instructions\.md|\.\w+rules\b|\.mdc\b)"
    );
    let folders =
        r"\.\w+[/\\]+(?:skills|rules|commands|prompts|instructions|steering|microagents)[/\\]";
    Regex::new(&format!("(?-u){files}|{folders}")).ok()
});

/// The tools that load such text.
const LOADERS: [&str; 6] = ["skill", "instruction", "rule", "guideline", "playbook", "plan"];

/// Whether a result is a refusal, an answer from the user, a skill, or a file of rules however it
/// was read. A false sign only keeps a result that could have gone.
pub(crate) fn gives_instructions(seen: &Observation) -> bool {
    match (seen.role, seen.activity) {
        _ if seen.denied => true,
        (Role::Edit | Role::Write, _) | (_, Activity::List | Activity::Plan) => false,
        (Role::Other, _) if is_for_instructions(seen.call.tool) => true,
        _ => names_rule_file(seen.call.input),
    }
}

fn is_for_instructions(tool: &str) -> bool {
    let name = tool.to_ascii_lowercase();
    LOADERS.iter().any(|word| name.contains(word)) || Wording::new(tool, None).steers_the_run()
}

fn names_rule_file(input: &Value) -> bool {
    match input {
        Value::String(text) => RULE_FILE.as_ref().is_some_and(|pattern| pattern.is_match(text)),
        Value::Array(items) => items.iter().any(names_rule_file),
        Value::Object(fields) => fields.values().any(names_rule_file),
        _ => false,
    }
}
