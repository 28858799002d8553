//! Files for economizer: state under a lock, and originals for recall.
//!
//! Everything here is readable by its owner alone, and survives a kill at any moment.
//!
//! ```
//! use economizer::{Outcome, Task};
//! use economizer_store::StateFile;
//!
//! # let folder = tempfile::tempdir()?;
//! let state = StateFile::new(folder.path().join("state.json"));
//! let controller = state.load()?.unwrap_or_default();
//! let run = controller.begin(Task { id: "fix-login".into(), ..Task::default() })?;
//! // Other processes may have learned since, so the trace goes into the file's newest state.
//! state.update(|controller| controller.learn(&run.finish(Outcome::Success)))?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod backend;
mod error;
mod folders;
mod locked;
mod moved;
mod originals;
mod repository;
mod scope;
mod state;
mod store;
mod waiting;

pub use error::{Error, Result};
pub use folders::{remove_stale, state_folder};
pub use locked::LockedFile;
pub use originals::Originals;
pub use repository::Repository;
pub use state::StateFile;
pub use store::Store;
