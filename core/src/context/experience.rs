//! What this repository's traces say about leaving text out.
//!
//! A run prices every cut and elision that it could make, made or not, in a [`Tally`]. S folds the
//! tallies into [`Experience`], and the next run acts only where that is positive.

use std::collections::{BTreeMap, VecDeque};
use std::iter::{chain, repeat};

use serde::{Deserialize, Serialize};

use super::cache::{CacheEvidence, CacheTally};
use super::part::ByPart;
use super::warmth::{ByWarmth, Warmth};
use crate::Activity;
use crate::cost::Evidence;

const LENGTHS_KEPT: usize = 48;

/// A count of cases, and of those where the text was needed again.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Need {
    pub cases: f64,
    pub needed: f64,
}

impl Need {
    /// The chance of the next case being needed, from an even start.
    pub fn chance(self) -> f64 {
        ((self.needed + 1.0) / (self.cases + 2.0)).min(1.0)
    }

    fn merge(&mut self, fade: f64, other: Self) {
        self.cases = self.cases * fade + other.cases;
        self.needed = self.needed * fade + other.needed;
    }
}

/// The evidence on one kind of output.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Kind {
    /// The gain from each part that can be cut.
    pub gain: ByPart<f64>,
    /// Bulk cuts.
    pub shortened: Need,
}

impl Kind {
    fn merge(&mut self, fade: f64, other: &Self) {
        self.gain = self.gain * fade;
        self.gain += other.gain;
        self.shortened.merge(fade, other.shortened);
    }
}

/// The context's part of one prompt's trace.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tally {
    pub(super) kinds: BTreeMap<Activity, Kind>,
    pub(super) elision: ByWarmth<f64>,
    pub(super) cache: CacheTally,
    /// The lengths, in turns, of histories that a compaction ended.
    pub(super) lengths: Vec<u32>,
    /// The length of the history at the prompt's end.
    pub(super) open_length: u32,
}

impl Tally {
    pub(super) fn kind(&mut self, activity: Activity) -> &mut Kind {
        self.kinds.entry(activity).or_default()
    }
}

/// The context's part of S.
#[derive(Clone, Debug, Default)]
pub(crate) struct Experience {
    pub(super) kinds: BTreeMap<Activity, Kind>,
    pub(super) elision: ByWarmth<Evidence>,
    pub(super) cache: CacheEvidence,
    /// How many turns recent histories lasted.
    pub(super) lengths: VecDeque<u32>,
}

/// What leaving out text of one kind would have gained lately, in uncached input tokens.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
pub struct OutputStatus {
    /// The kind of output.
    pub activity: Activity,
    /// From dropping passing tests, echoes and repeats. They stay when negative.
    pub routine: f64,
    /// From shortening large and huge outputs. Each size is shortened on its own evidence.
    pub bulk: f64,
}

/// What S knows about the context.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
pub struct ContextStatus {
    /// Each kind of output that could have been cut.
    pub outputs: Vec<OutputStatus>,
    /// What folding on a warm cache gained lately, or would have, in uncached input tokens.
    pub warm_elision: f64,
    /// The same, once the cache had expired.
    pub cold_elision: f64,
    /// The advice for the next run.
    pub cache: super::CacheAdvice,
}

impl Experience {
    /// A new task begins.
    pub fn fade(&mut self) {
        self.kinds.values_mut().for_each(|kind| kind.merge(Evidence::DECAY, &Kind::default()));
        Warmth::ALL.into_iter().for_each(|warmth| self.elision[warmth].fade());
        self.cache.fade();
    }

    /// Adds the tallies of a conversation's last prompts. The first takes the place of `counted`.
    pub fn learn(&mut self, tallies: &[&Tally], counted: &Tally) {
        if let Some(index) = self.lengths.iter().rposition(|&it| it == counted.open_length) {
            self.lengths.remove(index);
        }
        let nothing = Tally::default();
        for (tally, counted) in tallies.iter().zip(chain([counted], repeat(&nothing))) {
            for (&activity, kind) in &tally.kinds {
                let mut more = counted.kinds.get(&activity).copied().unwrap_or_default();
                more.merge(-1.0, kind);
                self.kinds.entry(activity).or_default().merge(1.0, &more);
            }
            for warmth in Warmth::ALL {
                self.elision[warmth].add(tally.elision[warmth] - counted.elision[warmth]);
            }
            self.lengths.extend(tally.lengths.iter().skip(counted.lengths.len()));
        }
        self.cache.add(tallies, counted);
        self.lengths.extend(tallies.last().map(|tally| tally.open_length).filter(|&it| it > 0));
        self.lengths.drain(..self.lengths.len().saturating_sub(LENGTHS_KEPT));
    }

    pub(super) fn kind(&self, activity: Activity) -> Kind {
        self.kinds.get(&activity).copied().unwrap_or_default()
    }

    /// How many more requests a history of `turns` turns is expected to be sent in.
    pub(super) fn turns_left(&self, turns: u32) -> f64 {
        let left =
            self.lengths.iter().filter(|&&length| length > turns).map(|length| length - turns);
        let (sum, count) =
            left.fold((0.0, 0.0), |(sum, count), left| (sum + f64::from(left), count + 1.0));
        // One made-up history keeps the estimate modest for a run longer than most.
        (sum + f64::from(turns.clamp(4, 40)) / 2.0) / (count + 1.0)
    }

    pub(super) fn cache_advice(&self, config: &super::ContextConfig) -> super::CacheAdvice {
        self.cache.advice(config, self.lengths.len())
    }

    pub fn status(&self, config: &super::ContextConfig) -> ContextStatus {
        let outputs = self.kinds.iter().map(|(&activity, kind)| OutputStatus {
            activity,
            routine: kind.gain.routine.round(),
            bulk: (kind.gain.bulk + kind.gain.huge).round(),
        });
        ContextStatus {
            outputs: outputs.filter(|output| output.routine != 0.0 || output.bulk != 0.0).collect(),
            warm_elision: self.elision.warm.balance.round(),
            cold_elision: self.elision.cold.balance.round(),
            cache: self.cache_advice(config),
        }
    }
}
