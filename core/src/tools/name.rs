//! The parts of a tool's name.

/// `create_issue`, of `mcp__github__create_issue` or `github.create_issue`.
pub(super) fn unqualified(name: &str) -> &str {
    let last = name.rsplit("__").flat_map(|part| part.rsplit(['.', '/', ':']));
    last.into_iter().find(|part| !part.is_empty()).unwrap_or(name)
}

/// The lower-case words of `AskUser`, `ask_user` or `ask-user`, with spaces between them.
pub(super) fn spaced(name: &str) -> String {
    let mut spaced = String::with_capacity(name.len());
    let mut after_lower = false;
    for c in name.chars() {
        if c.is_ascii_uppercase() && after_lower {
            spaced.push(' ');
        }
        spaced.push(if c.is_ascii_alphabetic() { c.to_ascii_lowercase() } else { ' ' });
        after_lower = c.is_ascii_lowercase();
    }
    spaced
}

pub(super) fn words(spaced: &str) -> Vec<&str> {
    spaced.split_ascii_whitespace().collect()
}
