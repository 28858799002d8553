//! One of an agent's settings files in a checkout.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use economizer_store::Repository;
use memchr::memmem;
use xxhash_rust::xxh3::xxh3_64;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub struct SettingsFile {
    root: PathBuf,
    name: &'static str,
    /// Git's list of files to ignore that is not itself committed.
    excludes: Option<PathBuf>,
}

impl SettingsFile {
    /// The file `name` under `root`, which is one of the repository's checkouts.
    pub fn new(repository: &Repository, root: &Path, name: &'static str) -> Result<Self> {
        // A clone can hold links, and must not be able to aim our writes at the user's other files.
        let path = root.join(name);
        let real = path.ancestors().find_map(|part| fs::canonicalize(part).ok());
        ensure!(
            real.is_some_and(|real| real.starts_with(root)),
            "{} leads out of the checkout through a link, so it was left alone",
            path.display()
        );
        let excludes = repository.git_folder().map(|folder| folder.join("info/exclude"));
        Ok(Self { root: root.into(), name, excludes })
    }

    fn path(&self) -> PathBuf {
        self.root.join(self.name)
    }

    /// Tells this file from its namesakes in other worktrees.
    pub fn tag(&self) -> String {
        format!("{:016x}", xxh3_64(self.path().as_os_str().as_encoded_bytes()))
    }

    /// What to say before the reason why the file could not be changed.
    pub fn left_alone(&self) -> String {
        format!("{self} was left alone")
    }

    pub fn read(&self) -> Result<Option<String>> {
        unless_missing(fs::read_to_string(self.path())).with_context(|| self.left_alone())
    }

    /// Replaces the file in one step, or removes it. Git ignores a file that is made here.
    pub fn write(&self, text: Option<&str>) -> Result<()> {
        let path = self.path();
        let written = match text.map(str::as_bytes) {
            Some(text) if path.exists() => replace(&path, text),
            Some(text) => self.exclude(true).and_then(|()| replace(&path, text)),
            None => fs::remove_file(&path).and_then(|()| self.exclude(false)),
        };
        if text.is_none() {
            // This stops at the first folder that holds anything else.
            let mut folders = path.ancestors().skip(1).take_while(|folder| *folder != self.root);
            _ = folders.try_for_each(fs::remove_dir);
        }
        written.with_context(|| self.to_string())
    }

    /// Starts or stops hiding the file from git.
    fn exclude(&self, hidden: bool) -> io::Result<()> {
        let Some(excludes) = &self.excludes else { return Ok(()) };
        let entry = format!("# Added by economizer ({})\n/{}\n", self.tag(), self.name);
        // Git takes this file as bytes, and people's comments in it come in any encoding.
        let before = unless_missing(fs::read(excludes))?.unwrap_or_default();
        match (hidden, memmem::find(&before, entry.as_bytes())) {
            (true, None) => {
                // Git skips a byte order mark only at the very start.
                let rest = before.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&before);
                let mark = &before[..before.len() - rest.len()];
                replace(excludes, &[mark, entry.as_bytes(), rest].concat())
            }
            (false, Some(at)) => {
                replace(excludes, &[&before[..at], &before[at + entry.len()..]].concat())
            }
            _ => Ok(()),
        }
    }

    pub fn is_tracked(&self) -> bool {
        let asked = Command::new("git")
            .args(["ls-files", "--error-unmatch", self.name])
            .current_dir(&self.root)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .status();
        asked.is_ok_and(|status| status.success())
    }
}

impl fmt::Display for SettingsFile {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.path().display().fmt(out)
    }
}

pub fn unless_missing<T>(read: io::Result<T>) -> io::Result<Option<T>> {
    match read {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        content => content.map(Some),
    }
}

/// Keeps the file's permissions and any link to it. The draft has one name, so kills leave no pile.
pub fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let draft = path.with_added_extension("economizer-draft");
    let swap_in = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        _ = fs::remove_file(&draft);
        let mut file = File::create_new(&draft)?;
        if let Ok(old) = fs::metadata(&path) {
            file.set_permissions(old.permissions())?;
        }
        file.write_all(content)?;
        file.sync_all()?;
        fs::rename(&draft, &path)
    };
    swap_in().inspect_err(|_| _ = fs::remove_file(&draft))
}
