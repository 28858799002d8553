//! Names files relative to the repository, and remembers which of them the run has met or made.

use serde::{Deserialize, Serialize};

use super::names::RealNames;
use crate::sense::text::{leading, starts_with_any};
use crate::{hash, packed};

/// Bounds the saved run, at more files than one task opens.
const MAX_FILES: usize = 512;
/// A checkout and a few worktrees.
const MAX_ROOTS: usize = 8;
/// Longer text is not a path.
const MAX_PATH_BYTES: usize = 1024;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Workspace {
    /// The checkout's folder, as the host gave it.
    root: Option<String>,
    /// Without that, the folders that have looked like a checkout.
    guessed_roots: Vec<String>,
    /// Where a shell that keeps its folder between calls stands; empty where it began.
    pub folder: String,
    /// Hashes of the files that were there before the run, oldest first.
    #[serde(with = "packed::list")]
    existing: Vec<u32>,
    /// Hashes of the files that the run made.
    #[serde(with = "packed::list")]
    created: Vec<u32>,
    pub names: RealNames,
}

impl Workspace {
    pub fn new(root: Option<&str>) -> Self {
        Self { root: root.map(|root| join("", root)), ..Self::default() }
    }

    pub fn root(&self) -> Option<&str> {
        self.root.as_deref()
    }

    /// The folder that the host gave, and those that have looked like a checkout.
    pub fn roots(&self) -> impl Iterator<Item = &String> {
        self.root.iter().chain(&self.guessed_roots)
    }

    /// The name of the file that `path` means in `folder`. A pattern or a variable names none.
    pub fn name(&mut self, folder: &str, path: &str) -> Option<String> {
        let is_pattern = memchr::memchr3(b'*', b'$', b'`', path.as_bytes()).is_some();
        if is_pattern || path.len() > MAX_PATH_BYTES || path.starts_with("/dev/") {
            return None;
        }
        let mut path = join(folder, path);
        if let Some(root) = self.root.as_deref().filter(|_| path.starts_with("..")) {
            path = join(root, &path);
        }
        path.drain(..self.root_length(&path).unwrap_or(0));
        (!path.is_empty()).then_some(path)
    }

    /// An absolute path in the checkout, relative to it.
    pub fn within(&self, path: &str) -> Option<String> {
        if !is_absolute(path) || path.len() > MAX_PATH_BYTES {
            return None;
        }
        let path = join("", path);
        let inside = |root: &String| match path.strip_prefix(root)? {
            "" => Some("."),
            rest => rest.strip_prefix('/'),
        };
        self.roots().find_map(inside).map(str::to_owned)
    }

    /// The folder that `cd target` leads to. The first absolute one is taken for the checkout.
    pub fn enter(&mut self, folder: &str, target: &str) -> String {
        // Entering `tests` from `tests` shows that the shell did not stay there.
        let is_there =
            folder.strip_suffix(target).is_some_and(|s| s.is_empty() || s.ends_with('/'));
        if target.contains('$') || target == "-" || folder.len() + target.len() > MAX_PATH_BYTES {
            return String::new();
        }
        let entered = if is_there { folder.to_owned() } else { join(folder, target) };
        if self.root.is_none()
            && is_absolute(&entered)
            && !matches!(entered.as_str(), "/" | "/tmp" | "~")
            && self.root_length(&format!("{entered}/")).is_none()
            && self.guessed_roots.is_empty()
        {
            self.guessed_roots.push(entered.clone());
        }
        entered
    }

    /// How much of `path` leads to the checkout, with the slash after it.
    fn root_length(&mut self, path: &str) -> Option<usize> {
        let under =
            |root: &String| path.strip_prefix(root)?.starts_with('/').then(|| root.len() + 1);
        if let Some(root) = &self.root {
            return under(root);
        }
        let (landmark, length) = landmark(path).unzip();
        if landmark == Some(Landmark::Checkout) {
            return length;
        }
        // A worktree is a checkout of its own, even inside another.
        let mut known = self.guessed_roots.iter().filter_map(under);
        if let Some(known) = known.find(|&length| !path[length..].contains("worktrees/")) {
            return Some(known);
        }
        let length = length.filter(|_| is_absolute(path) && !is_temporary(path))?;
        if self.guessed_roots.len() < MAX_ROOTS {
            self.guessed_roots.push(path[..length - 1].to_owned());
        }
        Some(length)
    }

    /// Notes a file that was read or changed in part, and so existed.
    pub fn meet(&mut self, name: &str) {
        let file = hash::key(name);
        if !self.created.contains(&file) {
            remember(&mut self.existing, file);
        }
    }

    /// Notes a file that was written whole. An agent looks at a file before it replaces it, so
    /// one that it never met is taken to be new.
    pub fn make(&mut self, name: &str) {
        let file = hash::key(name);
        if !self.existing.contains(&file) {
            remember(&mut self.created, file);
        }
    }

    /// Notes a file or a folder that is known to be new.
    pub fn create(&mut self, name: &str) {
        remember(&mut self.created, hash::key(name));
    }

    pub fn is_scratch(&self, name: &str) -> bool {
        let folders = name.match_indices('/').map(|(end, _)| &name[..end]);
        is_temporary(name)
            || folders.chain([name]).any(|path| self.created.contains(&hash::key(path)))
    }

    pub fn knows(&self, name: &str) -> bool {
        self.existing.contains(&hash::key(name)) || self.created.contains(&hash::key(name))
    }
}

fn remember(files: &mut Vec<u32>, file: u32) {
    if !files.contains(&file) {
        files.drain(..files.len().saturating_sub(MAX_FILES - 1));
        files.push(file);
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Landmark {
    /// A folder named as checkouts are.
    Checkout,
    /// A folder that usually stands at the top of a repository.
    TopLevel,
}

/// The first folder in `path` that tells where the repository starts, and that offset.
fn landmark(path: &str) -> Option<(Landmark, usize)> {
    // `/app`, `/usr/src/app` and `/home/me/src` hold repositories rather than being part of one.
    let outside = match () {
        () if starts_with_any(path, &["/home/", "/Users/", "/usr/"]) => 4,
        () if starts_with_any(path, &["/root/", "/srv/", "/opt/", "/var/"]) => 3,
        () if is_absolute(path) => 2,
        () => 0,
    };
    let mut start = 0;
    for (depth, slash) in memchr::memchr_iter(b'/', path.as_bytes()).enumerate() {
        let (folder, end) = (&path[start..slash], slash + 1);
        if folder == "repo" {
            return Some((Landmark::Checkout, end));
        }
        let is_top_level = matches!(
            folder,
            "src"
                | "lib"
                | "app"
                | "apps"
                | "cmd"
                | "pkg"
                | "internal"
                | "packages"
                | "crates"
                | "test"
                | "tests"
                | "docs"
                | "scripts"
                | ".github"
        );
        if is_top_level && depth >= outside {
            return Some((Landmark::TopLevel, start));
        }
        start = end;
    }
    None
}

pub(crate) fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/' | b'~', ..] | [_, b':', b'/' | b'\\', ..])
}

fn is_temporary(path: &str) -> bool {
    starts_with_any(path, &["/tmp/", "/var/tmp/", "/var/folders/", "/private/"])
        || is_absolute(path) && path.contains("/Temp/")
}

/// `path` as seen from `folder`, with forward slashes and without `.` and `..`.
fn join(folder: &str, path: &str) -> String {
    let mut joined = String::with_capacity(folder.len() + path.len() + 1);
    if path.starts_with('/') {
        joined.push('/');
    } else if !is_absolute(path) {
        joined.push_str(folder);
    }
    let mut rest = path;
    while !rest.is_empty() {
        let (part, tail) = rest.split_at(leading(rest, |byte| byte != b'/' && byte != b'\\'));
        rest = tail.get(1..).unwrap_or_default();
        match part {
            "" | "." => {}
            ".." if !joined.is_empty() && !joined.ends_with("..") => {
                joined.truncate(joined.rfind('/').map_or(0, |slash| slash.max(1)));
            }
            _ => {
                if !joined.is_empty() && !joined.ends_with('/') {
                    joined.push('/');
                }
                joined.push_str(part);
            }
        }
    }
    joined
}
