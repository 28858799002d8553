//! Whether this repository's runs recover once they have stalled far past B.

use crate::Outcome;

/// After this many failures in a row, fewer than one such run in seven recovers, at 95% confidence.
const FAILURES_NEEDED: u32 = 20;
/// A stopped run teaches nothing, so after this many the next is left to finish.
const STOPS_BETWEEN_TRIALS: u32 = 4;

/// The record of the graded runs that got that far.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Overruns {
    /// Those that failed, since the last that was solved.
    pub failures: u32,
    /// Those that were stopped, since the last that was graded.
    pub stops: u32,
}

impl Overruns {
    pub fn learn(&mut self, stopped: bool, outcome: Outcome) {
        match outcome {
            _ if stopped => self.stops = self.stops.saturating_add(1),
            Outcome::Failure => {
                *self = Self { failures: self.failures.saturating_add(1), stops: 0 }
            }
            Outcome::Success => *self = Self::default(),
            Outcome::Aborted | Outcome::Unknown => {}
        }
    }

    pub fn are_hopeless(&self) -> bool {
        self.failures >= FAILURES_NEEDED && self.stops < STOPS_BETWEEN_TRIALS
    }
}
