//! When to fold, and how far.
//!
//! Old turns are read again on every request, and a fold costs a cache write and some re-fetches.
//! That is the choice between renting and buying, and the rule is the classic one for it (Karlin et
//! al., "Competitive snoopy caching", 1988): buy once the rent paid has reached the price.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::warmth::Warmth;
use super::{Context, ContextConfig, RewriteReason};
use crate::Mode;
use crate::cost::{Meter, count, whole};

/// A prompt below this is never folded to save money: models work well in it, and it is cheap.
const MIN_PROMPT_TOKENS: f64 = 100_000.0;
/// The newest turns hold the work in hand, so at least this much of them always stays.
const RECENT_TOKENS: f64 = 30_000.0;
/// A fold also costs the model its recent thinking, so it is not made for less than this.
const MIN_FREED_TOKENS: f64 = 25_000.0;
/// Where the window forces a fold, the least share of the window that it must free.
const MIN_FREED_SHARE: f64 = 0.05;
/// The share of the window that the record may take, which leaves most of it for new work.
const RECORD_SHARE: f64 = 0.4;
/// The record's room in an unknown window. With the recent turns it fits one of 200,000 tokens.
const USUAL_RECORD_TOKENS: f64 = 120_000.0;
/// On recorded work, one call had to be fetched again for about this many tokens folded.
const TOKENS_PER_REFETCH: f64 = 15_000.0;
/// About what such a call brings back.
const REFETCHED_TOKENS: f64 = 2000.0;
/// About what the stub of an elided output takes.
const STUB_TOKENS: f64 = 35.0;
/// How many times the price the rent must reach. It is more where this repository's
/// conversations mostly end before a fold would pay.
const PATIENCE: f64 = 1.0;
const WARY_PATIENCE: f64 = 2.0;

/// A fold that should be made now.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Due {
    /// The last turn to fold.
    pub through: u32,
    /// The most bytes that the record may take.
    pub room: usize,
    pub reason: RewriteReason,
}

/// What keeping the old turns has cost since the last fold.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Rent {
    /// Whether a fold takes whole turns, as in a conversation, or only their outputs.
    pub whole_turns: bool,
    /// The last turn that is folded.
    through: u32,
    paid: f64,
    /// The tokens that a record would keep of each later turn.
    kept: BTreeMap<u32, f64>,
}

impl Rent {
    /// The history was replaced, and now starts after `turn`.
    pub fn restart(&mut self, turn: u32) {
        (self.through, self.paid) = (turn, 0.0);
        self.kept = self.kept.split_off(&turn.saturating_add(1));
    }
}

impl Context {
    /// Notes `bytes` of the current turn that a fold would keep.
    pub fn note_kept(&mut self, bytes: usize, meter: &Meter) {
        *self.rent.kept.entry(meter.turns()).or_default() += meter.tokens(bytes);
    }

    /// Whether folds are made in this run, as against being priced only.
    pub(super) fn folds(&self, config: &ContextConfig) -> bool {
        self.rewrites && config.elision == Mode::On
    }

    /// Adds the rent of a request that was just billed.
    pub(super) fn pay_rent(&mut self, meter: &Meter) {
        let through = last_old_turn(meter, 0.0);
        self.rent.paid += self.removable(through, meter) * meter.resent_price();
    }

    pub(super) fn due(&self, config: &ContextConfig, warmth: Warmth, meter: &Meter) -> Option<Due> {
        let priced_only = if self.folds(config) { 0.0 } else { self.history.elided_tokens() };
        let size = meter.size() + self.unsent_tokens - priced_only;
        let window = self.window.map(f64::from);
        let crowded =
            window.filter(|window| config.elide_at.is_some_and(|mark| size >= mark * window));
        if size < MIN_PROMPT_TOKENS && crowded.is_none() {
            return None;
        }
        let through = last_old_turn(meter, self.unsent_tokens);
        let freed = self.removable(through, meter);
        let reason = match crowded {
            Some(window) if freed >= MIN_FREED_SHARE * window => {
                RewriteReason::Overflow { fill: size / window }
            }
            _ if size < MIN_PROMPT_TOKENS || freed < MIN_FREED_TOKENS => {
                return None;
            }
            // Only the window can justify a fold with no way back.
            _ if self.folds(config) && self.recall.is_none() => return None,
            _ => RewriteReason::Pays {
                expected_gain: self.gain(size, freed, warmth, meter)?.round(),
                cold_cache: warmth == Warmth::Cold,
            },
        };
        let room = window.map_or(USUAL_RECORD_TOKENS, |window| RECORD_SHARE * window);
        let room = whole(room * meter.rate().bytes_per_token()) as usize;
        Some(Due { through, room, reason })
    }

    /// What taking `freed` tokens out of a prompt of `size` should gain, if it is time to.
    fn gain(&self, size: f64, freed: f64, warmth: Warmth, meter: &Meter) -> Option<f64> {
        let refetch = meter.refetch_price(REFETCHED_TOKENS) - freed * meter.usual_price();
        let refetches = refetch * freed / TOKENS_PER_REFETCH;
        let price = write_price(size - freed, warmth, meter) + refetches;
        let turns_left = self.experience.turns_left(self.tally.open_length);
        let spared_now = if warmth == Warmth::Cold { freed * meter.miss_price() } else { 0.0 };
        let gain = spared_now + freed * meter.usual_price() * turns_left - price;

        // Where folds have lost money, one must be expected to pay even at the wary price.
        let has_lost = self.experience.elision[warmth].balance < 0.0;
        if has_lost && gain < (WARY_PATIENCE - 1.0) * price {
            return None;
        }
        let patience = if gain < 0.0 { WARY_PATIENCE } else { PATIENCE };
        (self.rent.paid + spared_now >= patience * price).then_some(gain)
    }

    /// The tokens that a fold up to turn `through` would free.
    fn removable(&self, through: u32, meter: &Meter) -> f64 {
        let turns = self.rent.through.saturating_add(1)..=through;
        if turns.is_empty() {
            return 0.0;
        }
        if self.rent.whole_turns {
            let kept: f64 = self.rent.kept.range(turns.clone()).map(|(_, tokens)| tokens).sum();
            return (turns.map(|turn| meter.foldable(turn)).sum::<f64>() - kept).max(0.0);
        }
        let outputs = self.history.through(through).iter().rev();
        let unfolded = outputs.take_while(|output| output.turn > self.rent.through);
        let free = unfolded.filter(|output| output.can_go(through));
        free.map(|output| (output.tokens - STUB_TOKENS).max(0.0)).sum()
    }

    /// Books a fold in the tally, whether or not it is made, and starts the rent afresh.
    pub(super) fn book_fold(&mut self, through: u32, warmth: Warmth, meter: &Meter) {
        let freed = self.removable(through, meter);
        let left = meter.size() - freed;
        self.tally.elision[warmth] -= write_price(left, warmth, meter);
        self.history.count_as_folded(self.rent.through, through, freed, warmth);
        self.rent.restart(through);
    }

    /// The fold of whole turns that is due before the next request, if any.
    pub fn fold_due(&self, config: &ContextConfig, warmth: Warmth, meter: &Meter) -> Option<Due> {
        self.folds(config).then(|| self.due(config, warmth, meter))?
    }

    /// Takes note that the turns up to `through` gave way to `record` and `other_bytes` more.
    pub fn folded(
        &mut self,
        through: u32,
        record: &str,
        other_bytes: usize,
        warmth: Warmth,
        meter: &mut Meter,
    ) {
        self.book_fold(through, warmth, meter);
        self.history.remove_through(through);
        self.history.show_small(record);
        self.visible.forget(|call| self.history.get(call).is_none_or(|output| output.gone));
        self.summaries.folded(through);
        meter.fold(through, meter.tokens(record.len() + other_bytes));
    }
}

/// What writing a prompt of `tokens` to the cache again costs, above reading it.
fn write_price(tokens: f64, warmth: Warmth, meter: &Meter) -> f64 {
    match warmth {
        Warmth::Warm => {
            (tokens - meter.opening()).max(0.0) * (meter.miss_price() - meter.usual_price())
        }
        Warmth::Cold => 0.0,
    }
}

/// The last turn that has at least [`RECENT_TOKENS`] after it. `unsent` is what the newest adds.
fn last_old_turn(meter: &Meter, unsent: f64) -> u32 {
    let mut after = unsent;
    let is_recent = |&&grown: &&u32| {
        let is_recent = after < RECENT_TOKENS;
        after += f64::from(grown);
        is_recent
    };
    let grown = meter.grown();
    count(grown.len() - grown.iter().rev().take_while(is_recent).count())
}
