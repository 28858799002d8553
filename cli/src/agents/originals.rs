//! The full text of the outputs that hooks shortened.
//!
//! Each project has its own folder, so that `uninstall` takes only its own. Recall and expiry look
//! in all of them, since the agent may recall from any directory and a repository may be gone.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::ValueEnum;
use economizer::LineRange;
use economizer_store::{Originals, state_folder};

use super::{Agent, Project};

const FOLDER: &str = "originals";

pub fn keep(project: &Project, id: &str, text: &str) -> Result<()> {
    Ok(Originals::in_folder(project.folder.join(FOLDER)).keep(id, text)?)
}

/// Prints an output that a hook shortened, or some `lines` of it.
///
/// # Errors
///
/// When nothing is kept under `id`, or it has no such lines.
pub fn recall(id: &str, lines: Option<LineRange>) -> Result<()> {
    expire()?;
    // The hook that sees this output takes the part that follows a colon.
    let name = id.split(':').next().unwrap_or(id);
    for folder in folders()? {
        if let Some(text) = Originals::in_folder(folder).recall(name)? {
            let text = lines.map_or(Ok(&*text), |lines| lines.of(&text))?;
            return Ok(io::stdout().write_all(text.as_bytes())?);
        }
    }
    bail!("no output has the id {id:?}; they are kept for a week, so repeat the call that made it")
}

/// Removes the originals of every project that are past their time.
pub fn expire() -> Result<()> {
    folders()?.for_each(|folder| Originals::in_folder(folder).expire());
    Ok(())
}

/// Removes all of a project's originals, and those whose project is not known.
pub fn remove(project: &Project) -> Result<()> {
    for folder in [project.folder.join(FOLDER), shared_folder()?] {
        match fs::remove_dir_all(&folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            removed => removed.with_context(|| folder.display().to_string())?,
        }
    }
    expire()
}

/// Where release 0.1.0 kept the originals of all projects.
fn shared_folder() -> Result<PathBuf> {
    Ok(state_folder()?.join(FOLDER))
}

fn folders() -> Result<impl Iterator<Item = PathBuf>> {
    let repositories = fs::read_dir(state_folder()?).into_iter().flatten().flatten();
    let own = repositories.flat_map(|repository| {
        let agents = Agent::value_variants().iter();
        agents.map(move |agent| repository.path().join(agent.name()).join(FOLDER))
    });
    Ok(own.chain([shared_folder()?]).filter(|folder| folder.is_dir()))
}
