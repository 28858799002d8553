//! Reads a recording as the controller's input, and as the provider's bill.

use economizer::{CacheAdvice, CacheLifetime, Call, Usage};
use serde_json::Value;

use crate::log;

impl log::Call {
    /// The call as the controller takes it.
    pub(crate) fn as_call(&self) -> Call<'_> {
        let Self { tool, input, output, attachments, exit_code, is_error } = self;
        Call {
            exit_code: *exit_code,
            is_error: *is_error,
            attachments: attachments.as_deref(),
            ..Call::new(tool, input, output)
        }
    }
}

impl log::Turn {
    /// When its request was sent, or failing that when it arrived.
    pub(crate) fn started(&self) -> Option<f64> {
        self.sent_at.or(self.at)
    }

    /// The recorded usage, with the output raised to a quarter of the characters that the model
    /// wrote: some harnesses record it before the response has ended.
    pub fn billed(&self) -> Usage {
        let inputs = self.calls.iter().map(|call| written(&call.input, &self.text));
        let chars = self.text.chars().count() + inputs.sum::<usize>();
        let least = u32::try_from(chars / 4).unwrap_or(u32::MAX);
        Usage { output: self.usage.output.max(least), ..self.usage }
    }
}

/// The characters of a call's input as compact JSON, without escapes. A harness that parses the
/// command out of the reply has it in both places, and it was written once.
fn written(input: &Value, reply: &str) -> usize {
    match input {
        Value::String(text) if text.len() > 16 && reply.contains(text.as_str()) => 0,
        Value::String(text) => text.chars().count() + 2,
        Value::Array(items) => 1 + items.iter().map(|item| written(item, reply) + 1).sum::<usize>(),
        Value::Object(fields) => {
            1 + fields
                .iter()
                .map(|(key, value)| key.len() + 4 + written(value, reply))
                .sum::<usize>()
        }
        Value::Null => 0,
        scalar => scalar.to_string().len(),
    }
}

/// A turn's usage under the advice on the cache, and the keep-alives in the pause before it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cached {
    pub usage: Usage,
    pub keep_alives: u32,
}

/// The provider's cache as the recording shows it, across one agent's conversations.
#[derive(Debug, Default)]
pub(crate) struct RecordedCache {
    last_at: Option<f64>,
    /// The tokens that this conversation's last request left in the cache.
    cached: u32,
    lifetime: CacheLifetime,
}

impl RecordedCache {
    /// The history was replaced: by a new conversation, or by a compaction.
    pub fn restart(&mut self) {
        self.cached = 0;
    }

    /// What a turn would have been billed under `advice`, for a request sent `at` that time. Only
    /// the timestamps turn a miss into a hit, or a hit into a miss.
    pub fn under(&mut self, advice: CacheAdvice, usage: Usage, at: Option<f64>) -> Cached {
        let pause = at.zip(self.last_at).map_or(0.0, |(now, last)| now - last);
        let (recorded, cached) = (self.lifetime, self.cached);
        let cacheable = usage.cache_read.saturating_add(usage.cache_write);
        if usage.prompt() > 0 {
            self.last_at = at.or(self.last_at);
            self.cached = cacheable;
            self.lifetime = CacheLifetime::of(&usage).unwrap_or(recorded);
        }
        let Some(lifetime) = advice.lifetime.filter(|_| at.is_some()) else {
            return Cached { usage, keep_alives: 0 };
        };
        let keep_alives = if cached > 0 { advice.keep_alives_in(pause) } else { 0 };
        let life = lifetime.seconds() + f64::from(keep_alives * CacheAdvice::KEEP_ALIVE_SECONDS);
        let cache_read = match (pause <= recorded.seconds(), pause <= life) {
            (false, true) => usage.cache_read.max(cached.min(cacheable)),
            (true, false) => 0,
            _ => usage.cache_read,
        };
        let cache_write = cacheable - cache_read;
        let cache_write_1h = if lifetime == CacheLifetime::OneHour { cache_write } else { 0 };
        Cached { usage: Usage { cache_read, cache_write, cache_write_1h, ..usage }, keep_alives }
    }
}
