//! The proof that an abort rests on: the same calls, with the same results byte for byte, and no
//! time spent waiting. Nothing here takes out noise or reads what a result means.

use serde::{Deserialize, Serialize};

use super::Stuck;
use super::clock::Pause;
use super::opaque::{is_malformed, is_sample, is_unseen, may_act_unseen};
use crate::sense::Observation;
use crate::{Call, hash};

/// The most calls in one round.
const MAX_PERIOD: usize = 8;
/// How many times as long as a failing loop a harmless one may run.
const HARMLESS_FACTOR: u32 = 3;

/// The calls since the last one that may have waited or done unseen work.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Proof {
    /// The latest of them, newest first.
    latest: Vec<Exchange>,
    /// For each period from 1: the calls in a row that were the same as the call so far back.
    echoes: [u32; MAX_PERIOD],
}

/// A call with its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Exchange {
    hash: u64,
    failed: bool,
}

impl Proof {
    pub fn follow(&mut self, seen: &Observation, pause: Pause) {
        // An unknown program that succeeds may have done new work, and one that fails may have
        // waited without saying so.
        let is_in_doubt = is_sample(seen)
            || may_act_unseen(seen) && (seen.failure.is_none() || pause == Pause::Unclear);
        // A person who refuses a call is there to stop the run.
        if is_in_doubt || pause.may_be_a_wait(seen) || seen.denied || is_unseen(seen) {
            *self = Self::default();
            return;
        }
        let failed = seen.failure.is_some() && !is_malformed(seen);
        let exchange = Exchange { hash: fingerprint(seen.call), failed };
        for (echoes, earlier) in self.echoes.iter_mut().zip(&self.latest) {
            *echoes = if *earlier == exchange { echoes.saturating_add(1) } else { 0 };
        }
        self.latest.insert(0, exchange);
        self.latest.truncate(MAX_PERIOD);
    }

    /// The shortest loop that has run for `limit` rounds, if there is one.
    pub fn exact_loop(&self, limit: u32) -> Option<Stuck> {
        (1..).zip(self.echoes).find_map(|(period, echoes)| {
            let calls = echoes.saturating_add(period);
            let rounds = calls / period;
            let failing = self.latest.iter().take(period as usize).any(|call| call.failed);
            (rounds >= limit && (failing || calls >= limit * HARMLESS_FACTOR))
                .then_some(Stuck::Cycle { period, rounds, failing })
        })
    }
}

fn fingerprint(call: Call) -> u64 {
    let parts = [
        hash::json(hash::of(call.tool), call.input),
        hash::of(call.output),
        call.attachments.map_or(0, hash::of),
        call.exit_code.unwrap_or(i64::MIN).cast_unsigned(),
        call.is_error.into(),
    ];
    hash::of(parts.map(u64::to_le_bytes).as_flattened())
}
