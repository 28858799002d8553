//! Versioned JSON: the envelope around everything that can be saved.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

const VERSION: u32 = 1;
const MAX_BYTES: usize = 64 << 20;

#[derive(Serialize, Deserialize)]
struct Envelope<K, T> {
    version: u32,
    kind: K,
    state: T,
}

#[derive(Deserialize)]
struct Header {
    version: u32,
    kind: Option<String>,
}

pub(crate) fn save<T: Serialize>(kind: &str, state: &T) -> String {
    // Only a map with keys that are not text can fail to serialise, and no state has one.
    serde_json::to_string(&Envelope { version: VERSION, kind, state }).unwrap_or_default()
}

pub(crate) fn load<T: DeserializeOwned>(kind: &str, saved: &str) -> Result<T> {
    Error::limit("saved state, in bytes,", saved.len(), MAX_BYTES)?;
    let saved = saved.trim_start_matches('\u{feff}');
    let damaged = |problem: String| Error::DamagedState { problem };
    let problem = match serde_json::from_str::<Envelope<String, T>>(saved) {
        Ok(found) if found.version == VERSION && found.kind == kind => return Ok(found.state),
        Ok(found) => format!("there is no format version {}", found.version),
        Err(error) => error.to_string(),
    };
    // The header explains a failure better than the first field that did not fit.
    Err(match serde_json::from_str(saved) {
        Ok(Header { version, .. }) if version > VERSION => {
            Error::NewerState { found: version, supported: VERSION }
        }
        Ok(Header { kind: Some(found), .. }) if found != kind => {
            damaged(format!("this is a saved {found}, not a {kind}"))
        }
        _ => damaged(problem),
    })
}

/// For `skip_serializing_if`, on the fields of records that are saved by the hundred.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
