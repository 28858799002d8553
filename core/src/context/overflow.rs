//! Keeps the context inside the window: old outputs go first, then the oldest turns.

use super::{Context, ContextConfig, Rewrite, RewriteReason, Summary};
use crate::cost::{Meter, count};

/// At this share of the window there is no time left to wait for a summary.
const BRINK: f64 = 0.95;
const MIN_RECENT_TURNS: usize = 2;
const LOST_SOURCES: &str = "Some outputs below refer to lines that were dropped with those turns. \
    Repeat the call to see them.";

impl Context {
    pub(super) fn prevent_overflow(
        &mut self,
        config: &ContextConfig,
        rewrite: &mut Rewrite,
        meter: &mut Meter,
    ) {
        let has_mark = config.elide_at.or(config.summarize_at).is_some();
        let Some(window) = self.window.filter(|_| has_mark).map(f64::from) else { return };
        let (fill, elided) = (self.size(meter) / window, rewrite.elided.len());
        let middle = last_middle_turn(meter, config.recent_share * window - self.unsent_tokens);

        if config.elide_at.is_some_and(|mark| fill >= mark) {
            self.elide_through(middle, rewrite, meter);
        }
        if let Some((through_turn, text)) = self.summaries.fold_answered() {
            self.fold(through_turn, text, rewrite, meter);
        }
        let left = self.size(meter) / window;
        if config.summarize_at.is_some_and(|mark| left >= mark) && middle > self.summaries.through()
        {
            // The host gets one chance to answer before the fallback, unless nothing would fit.
            if left >= if self.summaries.was_asked() { BRINK } else { 1.0 } {
                let outputs = self.history.through(middle);
                let text = self.summaries.fold_unanswered(middle, outputs, self.recall.as_ref());
                self.fold(middle, text, rewrite, meter);
            } else {
                self.summaries.ask(middle, meter.turns());
            }
        }
        self.squeeze(window, rewrite, meter);
        if rewrite.summary.is_some() || rewrite.elided.len() > elided {
            rewrite.reason = RewriteReason::Overflow { fill };
        }
    }

    /// The tokens of the next request.
    fn size(&self, meter: &Meter) -> f64 {
        meter.size() + self.unsent_tokens
    }

    /// The last resort, for a request that the provider would refuse: recent outputs go too, oldest
    /// first, if that makes it fit.
    fn squeeze(&mut self, window: f64, rewrite: &mut Rewrite, meter: &mut Meter) {
        let excess = self.size(meter) - window;
        let present = self.history.outputs.iter().filter(|output| !output.gone);
        if excess < 0.0 || present.clone().map(|output| output.tokens).sum::<f64>() <= excess {
            return;
        }
        for call in present.map(|output| output.call).collect::<Vec<_>>() {
            if self.size(meter) >= BRINK * window {
                self.elide(call, rewrite, meter);
            }
        }
    }

    fn fold(
        &mut self,
        through_turn: u32,
        summary: String,
        rewrite: &mut Rewrite,
        meter: &mut Meter,
    ) {
        let folded = self.history.through(through_turn);
        let dangles = folded.iter().any(|output| output.is_referred_to_after(through_turn));
        let paragraphs = [
            Some("Your earlier work on this conversation, in summary:".into()),
            Some(summary),
            dangles.then(|| LOST_SOURCES.into()),
            self.plan.current(),
        ];
        let text = paragraphs.into_iter().flatten().collect::<Vec<String>>().join("\n\n");
        meter.fold(through_turn, meter.tokens(text.len()));
        self.history.outputs.retain(|output| output.turn > through_turn);
        rewrite.elided.retain(|elided| self.history.get(elided.call).is_some());
        rewrite.summary = Some(Summary { through_turn, text });
    }
}

/// The last turn before the recent ones, which hold `recent_tokens` between them.
fn last_middle_turn(meter: &Meter, recent_tokens: f64) -> u32 {
    let mut tokens = 0.0;
    let fits = |&&grown: &&u32| {
        tokens += f64::from(grown);
        tokens <= recent_tokens
    };
    // The last turn is not among the sizes yet.
    let recent = 1 + meter.grown().iter().rev().take_while(fits).count();
    meter.turns().saturating_sub(count(recent.max(MIN_RECENT_TURNS)))
}
