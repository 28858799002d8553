//! What a gateway has counted, and what it has yet to tell its host.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use economizer::{Decision, Turn};
use serde::Serialize;

use crate::session::Saving;

/// A host that never takes them must not pay for them in memory.
const MAX_WAITING: usize = 1024;

/// What has gone through a [`Gateway`](super::Gateway).
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Totals {
    /// The requests that a model answered.
    pub requests: u64,
    /// The requests that went out as they came, because of a fault of ours or of the store.
    pub passed_through: u64,
    /// The responses that gave no usage, or whose model has no price. The dollars leave them out.
    pub unpriced: u64,
    /// The dollars that were billed.
    pub spent: f64,
    /// An estimate of the dollars that were kept off the bill, less all that our changes cost.
    pub saved: f64,
    /// `spent` in uncached input tokens, for any model.
    pub spent_tokens: f64,
    /// `saved` in the same unit.
    pub saved_tokens: f64,
}

#[derive(Debug, Default)]
pub(super) struct Logbook(Mutex<Entries>);

#[derive(Debug, Default)]
struct Entries {
    totals: Totals,
    has_stopped: bool,
    messages: VecDeque<String>,
    decisions: VecDeque<(Option<String>, Decision)>,
}

impl Logbook {
    pub fn bill(&self, turn: &Turn, saving: Saving) {
        let prices = turn.prices.unwrap_or_default();
        let cost = prices.cost(&turn.usage);
        let dollars = prices.dollars(cost).filter(|_| turn.usage.prompt() > 0);
        let totals = &mut self.lock().totals;
        totals.requests += 1;
        totals.unpriced += u64::from(dollars.is_none());
        totals.spent += dollars.unwrap_or(0.0);
        totals.saved += saving.dollars;
        totals.spent_tokens += cost;
        totals.saved_tokens += saving.tokens;
    }

    pub fn pass_through(&self, fault: &str) {
        self.lock().totals.passed_through += 1;
        self.tell([format!("a request went out as it came: {fault}")]);
    }

    pub fn note_stop(&self) {
        self.lock().has_stopped = true;
    }

    pub fn has_stopped(&self) -> bool {
        self.lock().has_stopped
    }

    /// Keeps messages for the host. One that is waiting already is not kept twice.
    pub fn tell(&self, messages: impl IntoIterator<Item = String>) {
        for message in messages {
            let waiting = &mut self.lock().messages;
            if !waiting.contains(&message) {
                keep(waiting, message);
            }
        }
    }

    pub fn decided(&self, request_id: Option<&str>, decisions: Vec<Decision>) {
        for decision in decisions {
            keep(&mut self.lock().decisions, (request_id.map(str::to_owned), decision));
        }
    }

    pub fn totals(&self) -> Totals {
        self.lock().totals
    }

    pub fn take_messages(&self) -> Vec<String> {
        std::mem::take(&mut self.lock().messages).into()
    }

    pub fn take_decisions(&self) -> Vec<(Option<String>, Decision)> {
        std::mem::take(&mut self.lock().decisions).into()
    }

    fn lock(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn keep<T>(waiting: &mut VecDeque<T>, new: T) {
    if waiting.len() == MAX_WAITING {
        waiting.pop_front();
    }
    waiting.push_back(new);
}
