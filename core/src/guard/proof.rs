//! The proof that an abort rests on: the same calls, with the same results byte for byte, and no
//! reason to make them again.
//!
//! A few equal results prove little. An agent that tails a quiet log or retries a lock sees them
//! too, and its own time to respond is all the wait it needs. So a loop ends soon only if it holds
//! a failure that no waiting explains. Any other has long been told to wait properly when it ends.

use serde::{Deserialize, Serialize};

use super::Stuck;
use super::clock::Pause;
use super::opaque::{is_malformed, may_act_unseen, may_be_an_image};
use crate::sense::{Observation, Obstacle, is_diagnostic, is_failing_test};
use crate::{Activity, Role, hash};

/// The most calls in one round. Longer loops are rare, and are still redirected.
const MAX_PERIOD: usize = 8;
/// Replies without a command look alike whatever the model tried in them, so they get this many
/// times as many rounds.
const MALFORMED_FACTOR: u32 = 3;
/// A loop that may be a poll gets this many times as many rounds.
const POLL_FACTOR: u32 = 8;

/// The latest calls, and for how long they have repeated with no reason to.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Proof {
    /// Newest first.
    latest: Vec<FinishedCall>,
    /// For each period from 1: the calls in a row that were the same as the call so far back.
    echoes: [u32; MAX_PERIOD],
    /// The same, counting also the calls that may be polls but spend no time waiting.
    #[serde(default)]
    idle_echoes: [u32; MAX_PERIOD],
    /// The agent started something that may still be at work, such as an installer.
    #[serde(default)]
    may_be_installing: bool,
}

/// A call with its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct FinishedCall {
    hash: u64,
    failed: bool,
    #[serde(default)]
    malformed: bool,
}

impl Proof {
    pub fn follow(&mut self, seen: &Observation, pause: Pause) {
        let (failed, malformed) = (seen.failure.is_some(), is_malformed(seen));
        let call = FinishedCall { hash: fingerprint(seen), failed, malformed };
        let is_idle = is_idle(seen, pause);
        let is_futile = is_idle && self.is_futile_to_repeat(seen, pause);
        for (counts, repeats) in [(&mut self.echoes, is_futile), (&mut self.idle_echoes, is_idle)] {
            for (echoes, earlier) in counts.iter_mut().zip(&self.latest) {
                *echoes = if repeats && *earlier == call { echoes.saturating_add(1) } else { 0 };
            }
        }
        self.latest.insert(0, call);
        self.latest.truncate(MAX_PERIOD);
        self.may_be_installing |= !failed && may_act_unseen(seen);
    }

    /// The shortest loop that has run for `limit` rounds, if there is one.
    pub fn exact_loop(&self, limit: u32) -> Option<Stuck> {
        (1..).zip(self.echoes.into_iter().zip(self.idle_echoes)).find_map(
            |(period, (futile, idle))| {
                let rounds_of = |echoes: u32| echoes.saturating_add(period) / period;
                let failures = self.latest.iter().take(period as usize).filter(|call| call.failed);
                let futile_limit = failures
                    .map(|call| if call.malformed { limit * MALFORMED_FACTOR } else { limit })
                    .min();
                let is_proved = futile_limit.is_some_and(|limit| rounds_of(futile) >= limit)
                    || rounds_of(idle) >= limit * POLL_FACTOR;
                let (rounds, failing) = (rounds_of(idle), futile_limit.is_some());
                is_proved.then_some(Stuck::Cycle { period, rounds, failing })
            },
        )
    }

    /// Whether an idle call cannot be a poll either.
    fn is_futile_to_repeat(&self, seen: &Observation, pause: Pause) -> bool {
        seen.failure.is_none()
            || is_wrong_as_typed(seen)
            || self.needs_a_change(seen)
            || pause == Pause::Nothing
    }

    /// Whether the call fails until the agent changes the code or the environment.
    fn needs_a_change(&self, seen: &Observation) -> bool {
        let is_lasting = match seen.obstacle {
            Some(
                Obstacle::MissingProgram(_) | Obstacle::MissingModule(_) | Obstacle::NoProject,
            ) => !self.may_be_installing,
            Some(Obstacle::MissingVariable) => true,
            Some(_) => false,
            None if seen.activity == Activity::Check => {
                cause_lines(seen).any(|line| is_diagnostic(line) || is_failing_test(line))
            }
            None => seen.role == Role::Edit,
        };
        is_lasting && does_one_thing(seen)
    }
}

/// Whether the call was refused for its own words, which no passing of time can mend.
fn is_wrong_as_typed(seen: &Observation) -> bool {
    let is_refused = matches!(seen.obstacle, Some(Obstacle::Usage | Obstacle::UnknownOption(_)));
    is_malformed(seen) || is_refused && does_one_thing(seen)
}

/// In a script, the commands beside the one that fails may be a poll.
fn does_one_thing(seen: &Observation) -> bool {
    seen.commands.iter().filter(|it| it.activity.is_some() && !it.piped).count() <= 1
}

/// Whether a call neither waited nor can have done anything, if it repeats an earlier one.
fn is_idle(seen: &Observation, pause: Pause) -> bool {
    // A check that passes may be run again and again to catch a rare failure.
    let is_sample = seen.failure.is_none() && seen.activity == Activity::Check;
    // A script may get further each time, while one of its commands fails in the same way.
    let may_advance = !does_one_thing(seen) && may_act_unseen(seen);
    // A person who refuses a call is there to stop the run.
    if seen.denied || seen.waits || may_be_an_image(seen) || is_sample || may_advance {
        return false;
    }
    match pause {
        Pause::Waited => false,
        Pause::Nothing | Pause::ModelOnly if seen.failure.is_some() => true,
        // An unknown program may work, or wait, without saying so.
        _ => !may_act_unseen(seen) || is_wrong_as_typed(seen),
    }
}

fn cause_lines<'s>(seen: &'s Observation) -> impl Iterator<Item = &'s str> {
    seen.cause.iter().filter_map(|&at| Some(seen.lines.get(at)?.text))
}

/// A harness's wrapper has ids and times of its own, so only what the tool printed counts.
fn fingerprint(seen: &Observation) -> u64 {
    let (call, lines) = (seen.call, seen.lines.get(seen.body.clone()).unwrap_or_default());
    let is_wrapped = seen.skipped.is_none() && lines.len() < seen.lines.len();
    let printed = || lines.iter().fold(0, |sum, line| hash::chain(sum, line.text));
    let parts = [
        hash::json(hash::of(call.tool), call.input),
        if is_wrapped { printed() } else { hash::of(call.output) },
        call.attachments.map_or(0, hash::of),
        call.exit_code.unwrap_or(i64::MIN).cast_unsigned(),
        call.is_error.into(),
    ];
    hash::of(parts.map(u64::to_le_bytes).as_flattened())
}
