//! The full text of outputs that the model was sent only part of.

use std::collections::{HashMap, VecDeque};
use std::io::Write;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::{Error, Result, folders};

const MEMORY_BYTES: usize = 64 << 20;
/// Tells our files from any others in a folder that the user chose.
const EXTENSION: &str = "original";

/// Originals by id, for recall.
#[derive(Debug)]
pub struct Originals(Place);

#[derive(Debug)]
enum Place {
    Memory(Memory),
    Folder(PathBuf),
}

#[derive(Debug, Default)]
struct Memory {
    texts: HashMap<String, String>,
    oldest_first: VecDeque<String>,
    bytes: usize,
}

impl Originals {
    /// For a host that lives as long as its run. Past 64 MiB the oldest are dropped.
    pub fn in_memory() -> Self {
        Self(Place::Memory(Memory::default()))
    }

    /// For hosts that start a process per call: a private file each, until [`Self::expire`].
    /// Only files named `ID.original` are ever read, replaced or removed.
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        Self(Place::Folder(folder.into()))
    }

    /// Keeps `text` under `id`, in place of any earlier text.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidName`] or [`Error::Io`], and only in a folder. The host should then send
    /// the whole output.
    pub fn keep(&mut self, id: &str, text: &str) -> Result<()> {
        match &mut self.0 {
            Place::Memory(memory) => {
                memory.keep(id, text);
                Ok(())
            }
            Place::Folder(folder) => {
                let path = file(folder, id)?;
                let write = || {
                    folders::create_private_folder(folder)?;
                    let mut draft =
                        NamedTempFile::with_suffix_in(format!(".{EXTENSION}"), &folder)?;
                    draft.write_all(text.as_bytes())?;
                    Ok(draft.persist(&path).map(drop)?)
                };
                write().map_err(Error::at(&path))
            }
        }
    }

    /// The text kept under `id`, or `None` if there is none any more.
    ///
    /// # Errors
    ///
    /// [`Error::Io`], and only in a folder.
    pub fn recall(&self, id: &str) -> Result<Option<String>> {
        match &self.0 {
            Place::Memory(memory) => Ok(memory.texts.get(id).cloned()),
            Place::Folder(folder) => {
                // The id is a model's, and may be anything.
                let Ok(path) = file(folder, id) else { return Ok(None) };
                let bytes = folders::read(&path)?;
                Ok(bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
            }
        }
    }

    /// Removes files kept more than a week ago. It reads the whole folder, so call it once a run.
    pub fn expire(&self) {
        if let Place::Folder(folder) = &self.0 {
            let is_ours = |path: &Path| path.extension().is_some_and(|ending| ending == EXTENSION);
            folders::remove_stale(folder, folders::LIFETIME, is_ours);
        }
    }
}

fn file(folder: &Path, id: &str) -> Result<PathBuf> {
    Ok(folder.join(folders::checked_name(id)?).with_extension(EXTENSION))
}

impl Memory {
    fn keep(&mut self, id: &str, text: &str) {
        self.bytes += text.len();
        if let Some(earlier) = self.texts.insert(id.into(), text.into()) {
            self.bytes -= earlier.len();
            self.oldest_first.retain(|kept| kept != id);
        }
        // The new text is not in the queue yet, so it stays however large it is.
        while self.bytes > MEMORY_BYTES
            && let Some(oldest) = self.oldest_first.pop_front()
        {
            self.bytes -= self.texts.remove(&oldest).map_or(0, |dropped| dropped.len());
        }
        self.oldest_first.push_back(id.into());
    }
}
