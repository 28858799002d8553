//! A file that one process at a time reads and replaces.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use crate::{Error, Result, folders};

/// A stopped process keeps its lock, and must not hang an agent for ever.
const PATIENCE: Duration = Duration::from_secs(30);
const RETRY_AFTER: Duration = Duration::from_millis(2);

/// The sole right to replace a file, until this is dropped or its process dies.
///
/// Readers need no lock: they see the old content or the new, never a mix. The lock is held on an
/// empty file beside it, named `*.lock`.
#[derive(Debug)]
pub struct LockedFile {
    path: PathBuf,
    _lock: File,
}

impl LockedFile {
    /// Waits for the lock on `path`, which need not exist yet. Missing folders are made.
    ///
    /// # Errors
    ///
    /// [`Error::Locked`] after 30 seconds, or [`Error::Io`].
    pub fn open(path: &Path) -> Result<Self> {
        // Two names for one file must share a lock, and a link must stay a link.
        let path = fs::canonicalize(path)
            .or_else(|_| std::path::absolute(path))
            .map_err(Error::at(path))?;
        let lock = folders::create_private_folder(folder_of(&path))
            .and_then(|()| {
                folders::private_file().create(true).open(path.with_added_extension("lock"))
            })
            .map_err(Error::at(&path))?;
        wait(&path, PATIENCE, || lock.try_lock())?;
        Ok(Self { path, _lock: lock })
    }

    /// The file itself, behind any link.
    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// The file's content, or `None` if there is no such file.
    ///
    /// # Errors
    ///
    /// [`Error::Io`].
    pub fn read(&self) -> Result<Option<Vec<u8>>> {
        folders::read(&self.path)
    }

    /// Replaces the content in one step. It survives a kill, but perhaps not a power cut.
    ///
    /// # Errors
    ///
    /// [`Error::Io`]. The old content is then still there.
    pub fn replace(&self, content: &[u8]) -> Result<()> {
        self.swap_in(|draft| draft.write_all(content))
    }

    /// Replaces the content in one step, and returns once it is on the disk.
    ///
    /// # Errors
    ///
    /// [`Error::Io`]. The old content is then still there.
    pub fn replace_durably(&self, content: &[u8]) -> Result<()> {
        self.swap_in(|draft| draft.write_all(content).and_then(|()| draft.sync_all()))?;
        // Not every system can sync a folder, and the new content is in place either way.
        _ = File::open(folder_of(&self.path)).and_then(|folder| folder.sync_all());
        Ok(())
    }

    /// The draft has one name, so the next writer clears away what a killed one left.
    fn swap_in(&self, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
        let draft = self.path.with_added_extension("draft");
        _ = fs::remove_file(&draft);
        (folders::private_file().create_new(true).open(&draft))
            .and_then(|mut file| fill(&mut file))
            .and_then(|()| put_in_place(&draft, &self.path))
            .inspect_err(|_| _ = fs::remove_file(&draft))
            .map_err(Error::at(&self.path))
    }
}

/// Tries to take the lock on `path` until that works, or for as long as `patience`.
pub(crate) fn wait(
    path: &Path,
    patience: Duration,
    try_lock: impl Fn() -> Result<(), TryLockError>,
) -> Result<()> {
    let started = Instant::now();
    loop {
        match try_lock() {
            Ok(()) => return Ok(()),
            Err(TryLockError::Error(cause)) => return Err(Error::at(path)(cause)),
            Err(_) if started.elapsed() > patience => {
                return Err(Error::Locked { path: path.into() });
            }
            Err(TryLockError::WouldBlock) => thread::sleep(RETRY_AFTER),
        }
    }
}

/// On ext4 a rename over a file waits for the disk, for a third of a hook's whole time, and an
/// exchange does not. It needs a file to exchange with, and a file system that can do it.
fn put_in_place(draft: &Path, path: &Path) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if path.is_file() && renameat_with(CWD, draft, CWD, path, RenameFlags::EXCHANGE).is_ok() {
            _ = fs::remove_file(draft);
            return Ok(());
        }
    }
    fs::rename(draft, path)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
