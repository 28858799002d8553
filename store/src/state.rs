//! One controller's state, in a file that many processes share.

use std::path::{Path, PathBuf};

use economizer::Controller;

use crate::{Error, LockedFile, Repository, Result, folders};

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
        folders::read(&self.path)?.map(|saved| self.parse(&saved)).transpose()
    }

    /// Applies `change` to the newest state, or to a new controller, while no one else can.
    /// When this returns `Ok`, the result is on the disk.
    ///
    /// # Errors
    ///
    /// As for [`Self::load`] and [`LockedFile::open`]. The file is then as it was.
    pub fn update<T>(&self, change: impl FnOnce(&mut Controller) -> T) -> Result<T> {
        let file = LockedFile::open(&self.path)?;
        let before = file.read()?;
        let loaded = before.as_deref().map(|saved| self.parse(saved)).transpose()?;
        let mut controller = loaded.unwrap_or_default();
        let result = change(&mut controller);
        let after = controller.save().into_bytes();
        if before.as_ref() != Some(&after) {
            file.replace_durably(&after)?;
        }
        Ok(result)
    }

    fn parse(&self, saved: &[u8]) -> Result<Controller> {
        str::from_utf8(saved)
            .map_err(|error| economizer::Error::DamagedState { problem: error.to_string() })
            .and_then(Controller::load)
            .map_err(|cause| Error::State { place: self.path.display().to_string(), cause })
    }
}
