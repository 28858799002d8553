//! Shows what a replay found: as text, as JSON, or as a page with charts.

mod advice;
mod anatomy;
mod bill;
mod charts;
mod dearest;
mod findings;
mod html;
mod json;
mod tally;
mod text;

pub use tally::Tally;

use crate::show::Unit;

/// The findings of one replay.
#[derive(Debug)]
pub(crate) struct Report {
    repos: Vec<Tally>,
    all: Tally,
    unit: Unit,
    /// Whether the runs are the built-in sample.
    scripted: bool,
}

impl Report {
    pub fn new(repos: Vec<Tally>, scripted: bool) -> Self {
        let mut all = Tally::default();
        for repo in &repos {
            all += repo;
        }
        let totals = &all.totals;
        let dollars_per_token =
            totals.in_dollars().then(|| totals.baseline_dollars / totals.baseline);
        Self { repos, all, unit: Unit { dollars_per_token }, scripted }
    }
}
