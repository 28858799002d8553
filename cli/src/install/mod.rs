//! `economizer install` and `uninstall`: the hooks and the mask in an agent's own settings.

mod document;
mod file;
mod hooks;
mod mask;
pub(crate) mod program;

use std::io::{self, Write};
use std::path::Path;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use economizer_store::LockedFile;

use self::file::SettingsFile;
use crate::hook::{Agent, Project};

pub(crate) use mask::Mask;

/// Adds the hooks to this repository. Running it again only updates the program's path.
///
/// # Errors
///
/// When the agent's settings cannot be parsed or written. They are then left as they were.
pub fn install(agent: Agent) -> Result<()> {
    let project = Project::find(agent, Path::new("."))?;
    let home = env::home_dir().and_then(|home| fs::canonicalize(home).ok());
    ensure!(
        home.as_deref() != Some(project.repository.root()),
        "settings in your home folder apply everywhere; run this in a repository"
    );
    let _alone = project.lock()?;
    let file = hooks::file(&project)?;
    let before = file.read()?;
    let text = before.as_deref().unwrap_or_default();
    let after = hooks::add(agent, text).with_context(|| file.left_alone())?;
    if !hooks::are_in(agent, text) {
        original(&project, &file)?.replace_durably(&serde_json::to_vec(&before)?)?;
    }
    if !document::same(text, &after) {
        file.write(Some(&after))?;
    }
    // `status` finds a repository's agents by their states.
    if !project.state.path().exists() {
        project.state.update(|_| ())?;
    }

    let mut out = io::stdout().lock();
    writeln!(out, "The hooks are in {file}.")?;
    if file.is_tracked() {
        writeln!(
            out,
            "Git tracks that file. The hooks name a path on this machine, so do not commit them."
        )?;
    }
    let next = match agent {
        Agent::Claude => "They act from the next conversation on.",
        Agent::Codex => {
            "Codex skips them until you trust them: start it here, trust the folder, and review them under /hooks."
        }
        Agent::Copilot => {
            "Copilot CLI skips them until you trust this folder: start it here, and answer its question."
        }
    };
    Ok(writeln!(out, "{next}")?)
}

/// Removes the hooks and the mask from this repository. What was learned stays.
///
/// # Errors
///
/// When the agent's settings cannot be parsed or written. They are then left as they were.
pub fn uninstall(agent: Agent) -> Result<()> {
    let project = Project::find(agent, Path::new("."))?;
    let _alone = project.lock()?;
    let file = hooks::file(&project)?;
    Mask::of(&project)?.set(&[])?;
    let text = file.read()?.unwrap_or_default();
    let rest = hooks::remove(agent, &text).with_context(|| file.left_alone())?;
    if !hooks::are_in(agent, &text) {
        return Ok(writeln!(io::stdout(), "There are no hooks of ours in {file}.")?);
    }
    let original = original(&project, &file)?;
    let saved = original.read()?.and_then(|saved| serde_json::from_slice(&saved).ok());
    let before: Option<String> = saved.flatten();
    // If the user has changed nothing since, they get the very bytes back, or no file.
    let unchanged = hooks::add(agent, before.as_deref().unwrap_or_default())
        .and_then(|added| hooks::remove(agent, &added))
        .is_ok_and(|expected| document::same(&expected, &rest));
    file.write(if unchanged { before.as_deref() } else { Some(&rest) })?;
    original.replace(b"null")?;
    Ok(writeln!(io::stdout(), "Removed the hooks from {file}. What was learned is kept.")?)
}

/// Holds a settings file's text from before the install.
fn original(project: &Project, file: &SettingsFile) -> Result<LockedFile> {
    Ok(LockedFile::open(&project.folder.join(format!("original-{}", file.tag())))?)
}
