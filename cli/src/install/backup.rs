//! A settings file's text from before the install, so that `uninstall` can give the very bytes back.

use anyhow::Result;
use economizer_store::LockedFile;
use serde::{Deserialize, Serialize};

use super::file::SettingsFile;
use crate::agents::Project;

const VERSION: u32 = 2;

/// The text is absent where there was no file.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Stored {
    Versioned { version: u32, text: Option<String> },
    First(Option<String>),
}

pub struct Backup(LockedFile);

impl Backup {
    pub fn of(project: &Project, file: &SettingsFile) -> Result<Self> {
        Ok(Self(LockedFile::open(&project.folder.join(format!("original-{}", file.tag())))?))
    }

    /// One that cannot be used costs only the file's layout, so it counts as none.
    pub fn read(&self) -> Result<Option<String>> {
        Ok(match self.0.read()?.and_then(|saved| serde_json::from_slice(&saved).ok()) {
            Some(Stored::Versioned { version: VERSION, text } | Stored::First(text)) => text,
            _ => None,
        })
    }

    pub fn write(&self, text: Option<&str>) -> Result<()> {
        let stored = Stored::Versioned { version: VERSION, text: text.map(str::to_owned) };
        Ok(self.0.replace_durably(&serde_json::to_vec(&stored)?)?)
    }
}
