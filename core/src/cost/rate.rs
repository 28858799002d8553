//! How many tokens a text takes. The core has no tokenizer, so it watches the prompt grow.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

/// Close for code and English under most tokenizers. Recent Claude models take about 2.2.
const USUAL_BYTES_PER_TOKEN: f64 = 4.0;
/// The usual rate counts as a text of this many tokens, so the first long output outweighs it.
const USUAL_WEIGHT: f64 = 250.0;
/// In a shorter text, the wrapping of each message would pass for part of it.
const MIN_SAMPLE_BYTES: f64 = 2000.0;
/// Outside this range the prompt gained or lost something else too, such as an image or thinking.
const PLAUSIBLE_BYTES_PER_TOKEN: RangeInclusive<f64> = 1.5..=6.0;

/// The bytes that one conversation's model takes for a token.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TokenRate {
    bytes: f64,
    tokens: f64,
}

impl Default for TokenRate {
    fn default() -> Self {
        Self { bytes: USUAL_WEIGHT * USUAL_BYTES_PER_TOKEN, tokens: USUAL_WEIGHT }
    }
}

impl TokenRate {
    /// The tokens in a text of this length.
    pub fn tokens(self, bytes: usize) -> f64 {
        bytes as f64 / self.bytes_per_token()
    }

    /// The length of a text of one token.
    pub fn bytes_per_token(self) -> f64 {
        let (least, most) = PLAUSIBLE_BYTES_PER_TOKEN.into_inner();
        let rate = self.bytes / self.tokens;
        if rate.is_nan() { USUAL_BYTES_PER_TOKEN } else { rate.clamp(least, most) }
    }

    /// Notes that `bytes` of new text made a prompt grow by `tokens`.
    pub fn learn(&mut self, bytes: usize, tokens: f64) {
        let bytes = bytes as f64;
        if bytes >= MIN_SAMPLE_BYTES && PLAUSIBLE_BYTES_PER_TOKEN.contains(&(bytes / tokens)) {
            self.bytes += bytes;
            self.tokens += tokens;
        }
    }
}

/// The tokens in a text that no conversation has measured, such as a tool's definition.
pub fn tokens(bytes: usize) -> f64 {
    TokenRate::default().tokens(bytes)
}
