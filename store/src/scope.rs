//! The name of a scope, in a form that is safe in any path or key.

use std::fmt;

use sha2::{Digest, Sha256};

/// A digest of a scope's name, or none. Tenants may choose their names, so the hash is one for
/// which nobody can make two names agree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Scope(Option<u128>);

impl Scope {
    const NONE: &str = "shared";

    pub fn named(name: &str) -> Self {
        Self(Some(digest(name.as_bytes())))
    }

    pub fn is_named(self) -> bool {
        self.0.is_some()
    }

    /// Reads what `Display` wrote.
    pub fn parse(text: &str) -> Option<Self> {
        match text {
            Self::NONE => Some(Self(None)),
            hex => u128::from_str_radix(hex, 16).ok().map(Some).map(Self),
        }
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            Some(digest) => write!(out, "{digest:032x}"),
            None => out.write_str(Self::NONE),
        }
    }
}

/// The first half of SHA-256.
pub(crate) fn digest(bytes: &[u8]) -> u128 {
    Sha256::digest(bytes).iter().take(16).fold(0, |sum, &byte| sum << 8 | u128::from(byte))
}
