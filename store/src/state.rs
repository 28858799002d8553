//! One controller's state, in a file that many processes share.

use std::path::{Path, PathBuf};

use economizer::Controller;

use crate::{Error, Repository, Result, Store};

/// The file that holds S for one repository and one agent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StateFile {
    path: PathBuf,
}

impl StateFile {
    /// The state at `path`. Nothing is read or made yet.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into() }
    }

    /// The state of `agent` for the repository that holds `folder`, in the user's state folder.
    ///
    /// # Errors
    ///
    /// As for [`Repository::find`] and [`Repository::state_file`].
    pub fn for_repository(folder: impl AsRef<Path>, agent: &str) -> Result<Self> {
        Repository::find(folder)?.state_file(agent)
    }

    /// Where the file is, or will be.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The controller as last saved, or `None` if nothing was saved yet. It never waits.
    ///
    /// # Errors
    ///
    /// [`Error::State`] when the file is damaged or from a later release, or [`Error::Io`].
    pub fn load(&self) -> Result<Option<Controller>> {
        Store::at(&self.path).load()
    }

    /// Applies `change` to the newest state, or to a new controller, while no one else can.
    /// When this returns `Ok`, the result is on the disk.
    ///
    /// # Errors
    ///
    /// As for [`Self::load`] and [`Store::update`]. The file is then as it was.
    pub fn update<T>(&self, change: impl FnOnce(&mut Controller) -> T) -> Result<T> {
        // A file is locked, so the change is tried only once.
        let mut change = Some(change);
        let result =
            Store::at(&self.path).update(|state| change.take().map(|change| change(state)))?;
        result.ok_or_else(|| Error::Locked { path: self.path.clone() })
    }
}
