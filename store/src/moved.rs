//! Lets a repository that was moved or renamed keep its state folder.
//!
//! A state folder is named after its repository's path. It also records what a move leaves
//! unchanged, so a repository that has no folder can prove that an abandoned one is its own.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use crate::{LockedFile, folders};

const RECORD: &str = "repository";
const VERSION: u32 = 1;
/// `economizer install` writes this in git's list of excludes, before a tag for the settings file.
const INSTALL_TAG: &str = "# Added by economizer (";

/// Whose a state folder is.
#[derive(PartialEq, Serialize, Deserialize)]
struct Record {
    version: u32,
    home: PathBuf,
    /// When the repository was made. Git writes its `description` once, and a move keeps its time.
    made: SystemTime,
    /// Its device and inode, on systems that have them.
    file: Option<(u64, u64)>,
}

impl Record {
    fn of(home: &Path, git_folder: Option<&Path>) -> Option<Self> {
        let folder = fs::metadata(git_folder.unwrap_or(home)).ok()?;
        let description = git_folder.and_then(|git| fs::metadata(git.join("description")).ok());
        let made = description.map_or_else(|| folder.created(), |file| file.modified()).ok()?;
        #[cfg(unix)]
        let file = {
            use std::os::unix::fs::MetadataExt;
            Some((folder.dev(), folder.ino()))
        };
        #[cfg(not(unix))]
        let file = None;
        Some(Self { version: VERSION, home: home.into(), made, file })
    }

    fn read(state_folder: &Path) -> Option<Self> {
        let saved = folders::read(&state_folder.join(RECORD)).ok()??;
        serde_json::from_slice(&saved).ok()
    }

    fn was_moved_to(&self, now: &Self) -> bool {
        let same_file = match (self.file, now.file) {
            (Some(old), Some(new)) if old.0 == new.0 => old.1 == new.1,
            // Archives and images round their times, and many repositories then share one.
            _ => {
                now.made.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|t| t.subsec_nanos() > 0)
            }
        };
        self.made == now.made && same_file && !self.home.exists()
    }
}

/// Makes `state_folder` the one that this repository had elsewhere, if it has none of its own, and
/// records whose it is. Where that fails, the repository only starts afresh.
pub(crate) fn follow(state_folder: &Path, home: &Path, git_folder: Option<&Path>) {
    let Some(now) = Record::of(home, git_folder) else { return };
    if !state_folder.exists() {
        _ = take_over(state_folder, &now, git_folder);
    }
    let is_current = |saved: Record| saved == now || saved.version > VERSION;
    if state_folder.exists()
        && !Record::read(state_folder).is_some_and(is_current)
        && let Ok(record) = serde_json::to_vec(&now)
    {
        _ = LockedFile::open(&state_folder.join(RECORD)).and_then(|file| file.replace(&record));
    }
}

fn take_over(state_folder: &Path, now: &Record, git_folder: Option<&Path>) -> io::Result<()> {
    let Some(base) = state_folder.parent() else { return Ok(()) };
    let mut unrecorded = Vec::new();
    for other in subfolders(base) {
        match Record::read(&other) {
            Some(record) if record.was_moved_to(now) => return fs::rename(other, state_folder),
            Some(_) => {}
            None => unrecorded.push(other),
        }
    }
    // Version 0.1.0 kept no record, but its install left the same tag in the repository and in the
    // state folder. That does not tell a move from a copy, so the old folder stays.
    let Some(git_folder) = git_folder else { return Ok(()) };
    let excludes = fs::read_to_string(git_folder.join("info/exclude"))?;
    let tags =
        excludes.lines().filter_map(|line| line.strip_prefix(INSTALL_TAG)?.strip_suffix(')'));
    for tag in tags.filter_map(|tag| folders::checked_name(tag).ok()) {
        let has_tag = |agent: PathBuf| agent.join(format!("original-{tag}")).exists();
        if let Some(old) = unrecorded.iter().find(|other| subfolders(other).any(has_tag)) {
            let draft = tempfile::tempdir_in(base)?;
            let copy = draft.path().join("copy");
            return copy_folder(old, &copy).and_then(|()| fs::rename(copy, state_folder));
        }
    }
    Ok(())
}

fn subfolders(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())).map(|e| e.path())
}

fn copy_folder(from: &Path, to: &Path) -> io::Result<()> {
    folders::create_private_folder(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let copy = to.join(entry.file_name());
        if entry.file_type()?.is_dir() {
            copy_folder(&entry.path(), &copy)?;
        } else {
            fs::copy(entry.path(), copy)?;
        }
    }
    Ok(())
}
