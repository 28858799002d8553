//! Chooses the old outputs that are worth a cache write to remove.

use super::experience::Experience;
use super::history::{Fate, History, Output};
use super::warmth::Warmth;
use crate::cost::Meter;

/// About what a stub costs.
pub(super) const STUB_TOKENS: f64 = 35.0;
/// The expected gain must be this many times the cost of the cache write and of re-fetches.
const MARGIN: f64 = 1.5;
/// A rewrite also drops thinking, so it is not made for less than this many tokens.
const MIN_TOKENS: f64 = 2000.0;

/// A warm cache is rewritten at most once in this many turns, so that one write serves many outputs.
const WARM_EVERY: u32 = 3;
/// A later output of the same file or call holds most of what this one would be needed for.
const SUPERSEDED_NEED: f64 = 0.5;

/// Outputs to elide together.
pub(super) struct Choice {
    pub calls: Vec<u32>,
    /// What the cache write costs.
    pub write_price: f64,
    pub expected_gain: f64,
}

/// What eliding one output is expected to gain, before the cache write. `carry` is what one token
/// would cost if it stayed.
fn value(output: &Output, experience: &Experience, meter: &Meter, carry: f64) -> Option<f64> {
    let band = output.idleness(meter.turns()).checked_sub(1)?;
    let need = experience.kind(output.activity).idle[band].chance();
    let need = if output.superseded { need * SUPERSEDED_NEED } else { need };
    let refetch = meter.refetch_price(output.tokens);
    let value = (1.0 - need) * (output.tokens - STUB_TOKENS) * carry - MARGIN * need * refetch;
    (value > 0.0).then_some(value)
}

/// Walks back from the newest output. The further back the first change lies, the more outputs
/// can go, and the more text behind it has to be written to the cache again.
pub(super) fn choose(
    history: &History,
    experience: &Experience,
    meter: &Meter,
    turns_left: f64,
    warmth: Warmth,
) -> Option<Choice> {
    let cold = warmth == Warmth::Cold;
    if !cold && !meter.turns().is_multiple_of(WARM_EVERY) {
        return None;
    }
    let premium = meter.miss_price() - meter.usual_price();
    let (write_premium, due_anyway) = if cold { (0.0, premium) } else { (premium, 0.0) };
    let carry = due_anyway + meter.usual_price() * turns_left;
    let mut grown = meter.grown();
    let (mut behind, mut gain, mut tokens) = (0.0, 0.0, 0.0);
    let mut calls = Vec::new();
    let mut best: Option<(usize, f64, f64)> = None;
    for output in history.outputs.iter().rev() {
        if matches!(output.fate, Fate::Elided(_)) && !output.gone {
            behind -= output.tokens;
        }
        // What was only priced as elided on a warm cache is still there for a cold one.
        let open =
            output.fate == Fate::Present || cold && output.fate == Fate::Elided(Warmth::Warm);
        if !open || output.gone || output.referred_at.is_some() {
            continue;
        }
        let Some(value) = value(output, experience, meter, carry) else { continue };
        let (earlier, since) =
            grown.split_at((output.turn as usize).saturating_sub(1).min(grown.len()));
        grown = earlier;
        behind += since.iter().copied().map(f64::from).sum::<f64>() - output.tokens + STUB_TOKENS;
        gain += value;
        tokens += output.tokens;
        calls.push(output.call);
        let write_price = behind.max(0.0) * write_premium;
        let worth = gain - MARGIN * write_price;
        if tokens >= MIN_TOKENS && worth > best.map_or(0.0, |(_, worth, _)| worth) {
            best = Some((calls.len(), worth, write_price));
        }
    }
    let (count, worth, write_price) = best?;
    calls.truncate(count);
    calls.reverse();
    Some(Choice { calls, write_price, expected_gain: worth + (MARGIN - 1.0) * write_price })
}

#[cfg(test)]
mod tests;
