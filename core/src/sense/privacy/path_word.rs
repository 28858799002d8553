//! Tells a repository's paths from the other words of a command, any of which may be a secret.

use super::public;
use crate::hash;
use crate::sense::files::names::SEPARATORS;
use crate::sense::files::workspace::{Workspace, is_absolute};
use crate::sense::text::{base_name, is_word};

/// Stands for a word, or the part of one, that is left out.
pub(crate) const OMITTED: &str = "…";
/// Stands before the two hex digits that replace a name. They tell it from the others of a task,
/// and are too few to give it away.
pub(crate) const HASHED: &str = "…#";
const HASH_DIGITS: usize = 2;
/// A longer path would not fit in a skill's line.
const MAX_PATH_BYTES: usize = 160;
/// Names such as `i18n` and `utf8mb4` change between letters and digits this often. Keys and
/// hashes do so more.
const MAX_TURNS: usize = 3;
/// The length of a timestamp in a file's name. A longer run of letters and digits is no name.
const MAX_MIXED_BYTES: usize = 14;

#[rustfmt::skip]
const EXTENSIONS: &[&str] = &[
    "bash", "bat", "c", "cc", "cfg", "cjs", "clj", "cmake", "cmd", "conf", "cpp", "cs", "csproj",
    "css", "csv", "cts", "dart", "diff", "erl", "ex", "exs", "go", "gradle", "h", "hpp", "hs",
    "html", "ini", "ipynb", "java", "jl", "js", "json", "jsonl", "jsx", "kt", "kts", "lock", "log",
    "lua", "md", "mjs", "ml", "mod", "mts", "patch", "php", "pl", "png", "proto", "ps1", "py",
    "pyi", "pyx", "r", "rb", "rs", "rst", "scala", "scss", "sh", "sln", "sql", "svelte", "svg",
    "swift", "tex", "tf", "toml", "ts", "tsx", "txt", "vue", "xml", "yaml", "yml", "zig",
];

#[rustfmt::skip]
const TOP_FOLDERS: &[&str] = &[
    ".", ".github", ".venv", "app", "apps", "bin", "cmd", "crates", "doc", "docs", "internal",
    "lib", "node_modules", "packages", "pkg", "script", "scripts", "spec", "src", "test", "tests",
    "tools", "vendor", "venv",
];

/// Whether `word` is a path by its own shape, wherever it stands in a command.
pub(crate) fn looks_like_path(word: &str, workspace: &Workspace) -> bool {
    let top = word.split('/').next().unwrap_or_default();
    // An address such as `example.com/key.json` has an extension too.
    let may_be_address = word.contains('/') && top.trim_start_matches('.').contains('.');
    TOP_FOLDERS.contains(&top)
        || workspace.within(word).is_some()
        || has_known_extension(word) && !may_be_address && !word.contains([':', '@'])
}

/// What is kept of a word that is known to be a path. Outside the repository that is at most the
/// name of a source file.
pub(crate) fn kept_path(path: &str, workspace: &Workspace) -> String {
    let path = workspace.within(path).unwrap_or_else(|| path.replace('\\', "/"));
    if !is_absolute(&path) && is_plain(&path) {
        return with_real_names(&path, workspace);
    }
    match base_name(&path) {
        name if has_known_extension(name) && is_name(name) => {
            format!("{OMITTED}/{}", with_real_names(name, workspace))
        }
        _ => OMITTED.to_owned(),
    }
}

/// What is remembered of the shell's folder. Outside the repository that is only the way back to it,
/// and names that are well known or real.
pub(crate) fn kept_folder(folder: String, workspace: &Workspace) -> String {
    let is_outside = is_absolute(&folder) || folder.starts_with("..");
    if !is_outside || workspace.within(&folder).is_some() {
        return folder;
    }
    let kept = |name: &str| {
        let leads_back = workspace.roots().any(|root| root.split('/').any(|it| it == name));
        if leads_back { name.to_owned() } else { with_real_names(name, workspace) }
    };
    folder.split('/').map(kept).collect::<Vec<_>>().join("/")
}

/// `word` with a hash in place of each name that is neither well known nor shown to be real.
pub(crate) fn with_real_names(word: &str, workspace: &Workspace) -> String {
    let mut kept = String::new();
    for piece in word.split_inclusive(SEPARATORS) {
        let (name, separator) = piece.split_at(piece.trim_end_matches(SEPARATORS).len());
        if workspace.names.contains(name) || public::is_common(name) || EXTENSIONS.contains(&name) {
            kept.push_str(piece);
        } else {
            kept.extend([&hashed(name), separator]);
        }
    }
    kept
}

pub(crate) fn hashed(name: &str) -> String {
    format!("{HASHED}{:02x}", hash::of(name).to_le_bytes()[0])
}

/// Part of an outline as a person or a model reads it, to whom the hashes say nothing.
pub(crate) fn without_hashes(text: &str) -> String {
    let mut pieces = text.split(HASHED);
    let first = pieces.next().unwrap_or_default();
    let rest = pieces.flat_map(|piece| [OMITTED, piece.get(HASH_DIGITS..).unwrap_or_default()]);
    [first].into_iter().chain(rest).collect()
}

/// Whether every part of `path` is a name.
pub(crate) fn is_plain(path: &str) -> bool {
    (1..=MAX_PATH_BYTES).contains(&path.len()) && path != "..." && path.split('/').all(is_name)
}

/// Whether `word` needs no quoting, and reads as a name that a person chose.
pub(crate) fn is_name(word: &str) -> bool {
    let is_chosen = |run: &str| {
        let pairs = run.as_bytes().array_windows();
        let turns = pairs.filter(|[a, b]| a.is_ascii_digit() != b.is_ascii_digit()).count();
        let digits = run.bytes().filter(u8::is_ascii_digit).count();
        turns <= MAX_TURNS && (digits <= MAX_TURNS || run.len() <= MAX_MIXED_BYTES)
    };
    word.len() <= MAX_PATH_BYTES
        && word.bytes().all(|byte| is_word(byte) || b"-.+*".contains(&byte) || !byte.is_ascii())
        && word.chars().all(|c| c.is_ascii() || c.is_alphanumeric())
        && word.split(|c: char| !c.is_ascii_alphanumeric()).all(is_chosen)
}

pub(crate) fn has_known_extension(path: &str) -> bool {
    base_name(path).rsplit_once('.').is_some_and(|(_, end)| EXTENSIONS.contains(&end))
}
