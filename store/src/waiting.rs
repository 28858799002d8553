//! Traces that wait on this machine until a server has taken them.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use economizer::Trace;
use tempfile::NamedTempFile;

use crate::scope::Scope;
use crate::{Error, Result, folders};

const EXTENSION: &str = "trace";

/// One store's folder of traces. A file is locked while some process is delivering it.
#[derive(Clone, Debug)]
pub(crate) struct Waiting(pub PathBuf);

/// A trace on its way. Unless it is marked as delivered, it waits for [`Waiting::deliver`].
pub(crate) struct InTransit {
    path: PathBuf,
    _lock: File,
}

impl InTransit {
    pub fn delivered(self) {
        _ = fs::remove_file(&self.path);
    }
}

impl Waiting {
    pub fn add(&self, scope: Scope, trace: &Trace) -> io::Result<InTransit> {
        folders::create_private_folder(&self.0)?;
        let mut draft = NamedTempFile::with_prefix_in(format!("{scope}-"), &self.0)?;
        draft.as_file().lock()?;
        draft.write_all(trace.save().as_bytes())?;
        let path = draft.path().with_added_extension(EXTENSION);
        Ok(InTransit { _lock: draft.persist(&path)?, path })
    }

    /// Hands over the traces that nobody is delivering, oldest first. One that cannot be read or
    /// learned stays.
    pub fn deliver(&self, mut learn: impl FnMut(Scope, &Trace) -> Result<()>) {
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let mut files: Vec<_> = entries
            .filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path())))
            .filter(|(_, path)| path.extension().is_some_and(|ending| ending == EXTENSION))
            .collect();
        files.sort();
        for (scope, trace, transit) in files.iter().filter_map(|(_, path)| take(path)) {
            match learn(scope, &trace) {
                Ok(()) => transit.delivered(),
                Err(Error::Unreachable { .. }) => return,
                Err(_) => {}
            }
        }
    }
}

fn take(path: &Path) -> Option<(Scope, Trace, InTransit)> {
    let scope = Scope::parse(path.file_name()?.to_str()?.split_once('-')?.0)?;
    let file = File::open(path).ok()?;
    file.try_lock().ok()?;
    // Another process may have delivered it between the opening and the lock.
    path.exists().then_some(())?;
    let trace = Trace::load(str::from_utf8(&folders::read_whole(&file).ok()?).ok()?).ok()?;
    Some((scope, trace, InTransit { path: path.into(), _lock: file }))
}
