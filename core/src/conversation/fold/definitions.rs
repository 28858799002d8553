//! Finds the names that source code defines. A miss costs only a recall.

use std::sync::LazyLock;

use regex::Regex;

/// A keyword that opens a definition in a common language, after any modifiers, then its name.
/// Variables count only at the left margin, where they are not local.
static DEFINITION: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let modifiers = r"(?:(?:pub(?:\([a-z ]+\))?|export|default|async|public|private|protected|static|abstract|final|unsafe|declare) +)*";
    let kinds = r"(?:fn|func|fun|def|function\*?|class|struct|enum|trait|type|interface|module|protocol|record)";
    let receiver = r"(?:\([\w *,.\[\]]*\) +)?";
    let anywhere = format!(r"[ \t]{{0,8}}{modifiers}{kinds} +{receiver}");
    let at_margin = format!(r"{modifiers}(?:const|let|var|val) +");
    Regex::new(&format!(r"(?-u)^(?:{anywhere}|{at_margin})([A-Za-z_]\w*)")).ok()
});

/// The names that a file, or the added lines of a patch, define.
pub(super) fn defined_names(text: &str) -> impl Iterator<Item = &str> {
    let is_patch = text.lines().any(|line| line.starts_with("@@") || line.starts_with("*** "));
    text.lines().filter_map(move |line| {
        let code = if is_patch { line.strip_prefix('+')? } else { line };
        let pattern = DEFINITION.as_ref().filter(|pattern| pattern.is_match(code))?;
        Some(pattern.captures(code)?.get(1)?.as_str())
    })
}
