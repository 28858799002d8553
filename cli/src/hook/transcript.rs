//! Follows a conversation's transcript as it grows. Only there is the usage of each response.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use economizer::{Turn, Usage};
use memchr::memmem;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::dialect::Dialect;
use crate::input::json;
use crate::input::native::fields::{owned, time};

/// A longer line is passed over, piece by piece.
const MAX_LINE_BYTES: u64 = 16 << 20;

/// What a transcript says that the events do not.
pub enum Record {
    Response(Turn),
    Exit {
        call: String,
        code: i64,
    },
    Compacted,
    /// The response that ends a prompt has been written.
    Answered,
}

impl Record {
    pub fn response(line: &Value, id: &Value, usage: Usage) -> Self {
        Self::Response(Turn { usage, at: time(&line["timestamp"]), id: owned(id), prices: None })
    }
}

/// A place in a transcript.
#[derive(Serialize, Deserialize)]
pub struct Transcript {
    pub path: PathBuf,
    offset: u64,
    /// In Unix seconds. A fork copies responses from before this, and they are not its own.
    since: f64,
}

impl Transcript {
    /// Starts at the end of what has been written so far.
    pub fn follow(path: &Path) -> Self {
        let offset = fs::metadata(path).map_or(0, |file| file.len());
        let since = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64().floor();
        Self { path: path.into(), offset, since }
    }

    /// The records of the lines completed since the last call.
    pub fn advance(&mut self, dialect: &dyn Dialect) -> Vec<Record> {
        let mut records = Vec::new();
        // The agent makes the file late, and can be told not to make it at all.
        _ = self.read(dialect, &mut records);
        let copied = |turn: &Turn| turn.at.is_some_and(|at| at < self.since);
        records.retain(|record| !matches!(record, Record::Response(turn) if copied(turn)));
        records
    }

    fn read(&mut self, dialect: &dyn Dialect, records: &mut Vec<Record>) -> io::Result<()> {
        let mut file = File::open(&self.path)?;
        self.offset = self.offset.min(file.metadata()?.len());
        file.seek(SeekFrom::Start(self.offset))?;
        let mut reader = BufReader::new(file);
        let mut line = Vec::new();
        loop {
            line.clear();
            let length = reader.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? as u64;
            if !line.ends_with(b"\n") && length < MAX_LINE_BYTES {
                return Ok(());
            }
            self.offset += length;
            if dialect.marks().iter().any(|mark| memmem::find(&line, mark.as_bytes()).is_some()) {
                records.extend(json::parse(&line).ok().and_then(|line| dialect.record(&line)));
            }
        }
    }
}
