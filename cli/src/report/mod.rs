//! Shows what recorded runs cost and what a replay found: as text, as JSON, or as a page.

mod advice;
mod anatomy;
mod bill;
mod charts;
mod command;
mod cost;
mod dearest;
mod findings;
mod html;
mod json;
mod period;
mod spend;
mod summary;
mod tally;
mod text;

pub use command::{ReplayArgs, ReportArgs, replay, report};

use self::cost::Unit;
use self::tally::Tally;
use crate::input::Corpus;

/// The findings on some runs.
#[derive(Debug)]
struct Report {
    /// Those that have runs, by name.
    repos: Vec<Tally>,
    all: Tally,
    unit: Unit,
    /// The folders that were read, where the user named none.
    read: Vec<String>,
    /// What could not be read.
    skipped: Vec<String>,
    /// Whether the runs are the built-in sample.
    scripted: bool,
}

impl Report {
    fn new(mut repos: Vec<Tally>, corpus: &Corpus, scripted: bool) -> Self {
        repos.retain(|repo| repo.totals.tasks > 0);
        let mut all = Tally::default();
        for repo in &repos {
            all += repo;
        }
        let read = corpus.found_in().iter().map(|path| path.display().to_string()).collect();
        Self { unit: Unit::of(&all.totals), repos, all, read, skipped: corpus.skipped(), scripted }
    }
}
