//! Finds and reads recorded runs: task logs, and the transcripts that harnesses write.

mod corpus;
mod file;
mod find;
pub mod json;
mod lines;
pub(crate) mod native;
mod progress;
mod projects;
mod repeats;
mod spool;
mod task_log;
mod usual;

pub(crate) use corpus::Listed;
pub use corpus::{Corpus, Recorded, Repo};
pub use file::{read_bytes, read_file};
pub(crate) use lines::Lines;
pub(crate) use repeats::drop_turns;
pub use usual::UsualFolder;
