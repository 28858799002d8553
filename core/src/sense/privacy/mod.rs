//! Decides what may be stored or shown of a call. Any other word of it may be a secret.

pub(crate) mod echoes;
pub(crate) mod encoded;
pub(crate) mod evidence;
pub(crate) mod familiar;
pub(crate) mod fragments;
pub(crate) mod label;
pub(crate) mod nearby;
pub(crate) mod outline;
pub(crate) mod path_word;
pub(crate) mod public;
pub(crate) mod redact;
pub(crate) mod written;
