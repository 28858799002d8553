//! What a place must do to hold a store. Backends move bytes, and know nothing of their meaning.

mod files;
mod memory;
mod redis;

use std::fmt::Debug;

use crate::Result;
use crate::scope::Scope;

pub(crate) use self::files::Files;
pub(crate) use self::memory::Memory;
pub(crate) use self::redis::Redis;

/// What lasts. Each part is absent until it is first saved.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Lasting {
    pub state: Option<Vec<u8>>,
    /// The command's list of the recorded runs that the state has learned.
    pub learned: Option<Vec<u8>>,
}

/// Changes what lasts. It may be tried more than once.
pub(crate) type Change<'a> = &'a mut dyn FnMut(&mut Lasting) -> Result<()>;

/// A write to a conversation's journal. It happens only if the journal is as its writer last saw it.
pub(crate) struct Write<'a> {
    /// The conversation's id.
    pub id: &'a str,
    /// The journal's first bytes, which differ after each replacement.
    pub seen_start: &'a [u8],
    /// Its length. A journal that does not exist is empty.
    pub seen_length: usize,
    /// Whether `bytes` take the journal's place, rather than go at its end.
    pub replace: bool,
    pub bytes: &'a [u8],
    /// A key that leads to this conversation from now on.
    pub key: Option<&'a str>,
}

/// Ids and keys are plain names: letters, digits, `-` and `_`.
pub(crate) trait Backend: Debug + Send + Sync {
    /// Names the state in a message. It holds no password.
    fn describe(&self, scope: Scope) -> String;

    fn state(&self, scope: Scope) -> Result<Option<Vec<u8>>>;

    /// Changes what lasts, so that no other writer's change is lost.
    fn update(&self, scope: Scope, change: Change) -> Result<()>;

    /// The id of the conversation that the first known key leads to.
    fn find(&self, scope: Scope, keys: &[String]) -> Result<Option<String>>;

    /// A conversation's journal, which is empty if there is none.
    fn journal(&self, scope: Scope, id: &str) -> Result<Vec<u8>>;

    /// Returns whether the journal was as expected, and so was written.
    fn write(&self, scope: Scope, write: &Write) -> Result<bool>;

    fn keep(&self, scope: Scope, id: &str, original: &str) -> Result<()>;

    fn recall(&self, scope: Scope, id: &str) -> Result<Option<String>>;

    /// Clears away what has expired in any scope, where that does not happen by itself.
    fn expire(&self) {}
}
