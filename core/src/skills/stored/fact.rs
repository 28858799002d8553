//! The kinds of fact, as they are saved. A kind that was ever released stays here.

use serde::{Deserialize, Serialize};

use crate::skills::fact::{Fact, Spelling};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum StoredFact {
    Absent { trap: String },
    Tool { trap: String, remedy: String },
    Launcher { trap: String, remedy: String },
    Variable { trap: String, setting: String },
    Setup { trap: String, setup: String },
    Folder { trap: String, folder: String },
    Ascii,
    Encoding { setting: String },
    Option { trap: String, words: String },
    NoOption { trap: String, option: String },
    Label { trap: String, spelling: StoredSpelling },
    Host { trap: String },
    Offline { trap: String },
    Empty { trap: String },
    Refused,
}

impl From<Fact> for StoredFact {
    fn from(it: Fact) -> Self {
        match it {
            Fact::Absent { trap } => Self::Absent { trap },
            Fact::Tool { trap, remedy } => Self::Tool { trap, remedy },
            Fact::Launcher { trap, remedy } => Self::Launcher { trap, remedy },
            Fact::Variable { trap, setting } => Self::Variable { trap, setting },
            Fact::Setup { trap, setup } => Self::Setup { trap, setup },
            Fact::Folder { trap, folder } => Self::Folder { trap, folder },
            Fact::Ascii => Self::Ascii,
            Fact::Encoding { setting } => Self::Encoding { setting },
            Fact::Option { trap, words } => Self::Option { trap, words },
            Fact::NoOption { trap, option } => Self::NoOption { trap, option },
            Fact::Label { trap, spelling } => Self::Label { trap, spelling: spelling.into() },
            Fact::Refused => Self::Refused,
        }
    }
}

impl From<StoredFact> for Fact {
    fn from(it: StoredFact) -> Self {
        match it {
            StoredFact::Absent { trap } => Self::Absent { trap },
            StoredFact::Tool { trap, remedy } => Self::Tool { trap, remedy },
            StoredFact::Launcher { trap, remedy } => Self::Launcher { trap, remedy },
            StoredFact::Variable { trap, setting } => Self::Variable { trap, setting },
            StoredFact::Setup { trap, setup } => Self::Setup { trap, setup },
            StoredFact::Folder { trap, folder } => Self::Folder { trap, folder },
            StoredFact::Ascii => Self::Ascii,
            StoredFact::Encoding { setting } => Self::Encoding { setting },
            StoredFact::Option { trap, words } => Self::Option { trap, words },
            StoredFact::NoOption { trap, option } => Self::NoOption { trap, option },
            StoredFact::Label { trap, spelling } => Self::Label { trap, spelling: spelling.into() },
            StoredFact::Host { .. }
            | StoredFact::Offline { .. }
            | StoredFact::Empty { .. }
            | StoredFact::Refused => Self::Refused,
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum StoredSpelling {
    Dotted,
    Path,
    Without(String),
    With(String),
}

impl From<Spelling> for StoredSpelling {
    fn from(it: Spelling) -> Self {
        match it {
            Spelling::Dotted => Self::Dotted,
            Spelling::Path => Self::Path,
            Spelling::Without(text) => Self::Without(text),
            Spelling::With(text) => Self::With(text),
        }
    }
}

impl From<StoredSpelling> for Spelling {
    fn from(it: StoredSpelling) -> Self {
        match it {
            StoredSpelling::Dotted => Self::Dotted,
            StoredSpelling::Path => Self::Path,
            StoredSpelling::Without(text) => Self::Without(text),
            StoredSpelling::With(text) => Self::With(text),
        }
    }
}
