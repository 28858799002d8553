//! Changes to history that was already sent.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::{Context, ContextConfig};
use crate::cost::{Meter, whole};

/// A change to history, to apply before the next request and to keep from then on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
pub struct Rewrite {
    /// Results to replace with stubs. Their calls stay.
    pub elided: Vec<Elided>,
    /// Whole turns to replace with a summary.
    pub summary: Option<Summary>,
    /// In a [`Conversation`](crate::Conversation), the last turn that a fold replaced whole.
    pub folded_through: Option<u32>,
    /// The turns, from 1, whose thinking blocks must go for good: each is bound to text that changed.
    pub drop_thinking: Vec<u32>,
    /// Why now.
    pub reason: RewriteReason,
}

/// One result to replace.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
pub struct Elided {
    /// The call's number, as its step gave it.
    pub call: u32,
    /// The text to put in the result's place.
    pub stub: String,
}

/// One message in place of the oldest turns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
pub struct Summary {
    /// Remove the replies and results of turns 1 to this one, and any earlier summary. The system
    /// prompt and every message of the user's stay as they are.
    pub through_turn: u32,
    /// The user message to put before the first turn that remains. It ends with the plan.
    pub text: String,
}

/// Why history is rewritten.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Enum))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum RewriteReason {
    /// It is expected to lower the bill.
    Pays {
        /// By this many uncached input tokens, with the cache write and re-fetches charged.
        expected_gain: f64,
        /// The cache had expired, so the write was due anyway.
        cold_cache: bool,
    },
    /// The context is close to the window.
    Overflow {
        /// The share of the window that it filled.
        fill: f64,
    },
    /// The settings keep only the last turns' outputs.
    Age,
}

impl Context {
    pub(super) fn rewrite(
        &mut self,
        config: &ContextConfig,
        now: Option<f64>,
        meter: &mut Meter,
    ) -> Option<Rewrite> {
        let mut rewrite = Rewrite {
            elided: Vec::new(),
            summary: None,
            folded_through: None,
            drop_thinking: Vec::new(),
            reason: RewriteReason::Age,
        };
        if let Some(turns) = config.keep_last_turns {
            self.elide_through(meter.turns().saturating_sub(turns), &mut rewrite, meter);
        }
        let warmth = self.clock.warmth(now, meter);
        if !self.rent.whole_turns
            && let Some(due) = self.fold_due(config, warmth, meter)
        {
            self.book_fold(due.through, warmth, meter);
            let outputs = self.history.through(due.through).iter();
            let calls = outputs.filter(|output| output.can_go(due.through)).map(|it| it.call);
            for call in calls.collect::<Vec<_>>() {
                self.elide(call, &mut rewrite, meter);
            }
            rewrite.reason = due.reason;
        }
        self.prevent_overflow(config, &mut rewrite, meter);

        let elided = rewrite.elided.iter().filter_map(|elided| self.history.get(elided.call));
        let first_changed =
            if rewrite.summary.is_some() { 0 } else { elided.map(|output| output.turn).min()? };
        let stale_from = self.summaries.through().max(first_changed).saturating_add(1);
        rewrite.drop_thinking = self.drop_thinking(stale_from..=meter.turns());
        self.visible.forget(|call| self.history.get(call).is_none_or(|output| output.gone));
        Some(rewrite)
    }

    /// Those of `turns` that still have their thinking. From now on none of them has.
    fn drop_thinking(&mut self, turns: RangeInclusive<u32>) -> Vec<u32> {
        let has_thinking = |turn: &u32| !self.thoughtless.iter().any(|gone| gone.contains(turn));
        let dropped = turns.clone().filter(has_thinking).collect();
        self.thoughtless.retain(|gone| gone.start() < turns.start());
        // One range takes in the next, or a rewrite at every turn would lengthen the list.
        let joined = self.thoughtless.pop_if(|last| last.end().saturating_add(1) >= *turns.start());
        self.thoughtless.push(*joined.as_ref().unwrap_or(&turns).start()..=*turns.end());
        dropped
    }

    /// Elides the outputs of the turns up to `turn`, but for those that a later turn refers to.
    pub(super) fn elide_through(&mut self, turn: u32, rewrite: &mut Rewrite, meter: &mut Meter) {
        let old = self.history.through(turn).iter();
        let unneeded = old.filter(|output| !output.gone && !output.is_referred_to_after(turn));
        for call in unneeded.map(|output| output.call).collect::<Vec<_>>() {
            self.elide(call, rewrite, meter);
        }
    }

    pub(super) fn elide(&mut self, call: u32, rewrite: &mut Rewrite, meter: &mut Meter) {
        let Some(output) = self.history.get_mut(call).filter(|output| !output.gone) else { return };
        let way_back = match &self.recall {
            Some(recall) => format!("in full: {}", recall.instruction(&output.id)),
            None => "repeat the call to see it".into(),
        };
        let size = whole(output.tokens);
        let stub = format!("[Output of about {size} tokens removed to save space; {way_back}]");
        let freed = output.tokens - meter.tokens(stub.len());
        output.gone = true;
        meter.elide(output.turn, freed);
        if output.turn == meter.turns() {
            self.unsent_tokens -= freed;
        }
        rewrite.elided.push(Elided { call, stub });
    }
}
