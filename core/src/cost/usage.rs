//! Token counts, from any provider's convention.

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::conventions::CONVENTIONS;
use crate::{Error, Result};

/// The tokens of one request. `input`, `cache_read` and `cache_write` do not overlap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
#[serde(default)]
pub struct Usage {
    /// Prompt tokens that were neither read from the cache nor written to it.
    #[serde(deserialize_with = "or_zero")]
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub input: u32,
    /// Prompt tokens read from the cache.
    #[serde(deserialize_with = "or_zero")]
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub cache_read: u32,
    /// Prompt tokens written to the cache.
    #[serde(deserialize_with = "or_zero")]
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub cache_write: u32,
    /// The part of `cache_write` that is kept for an hour, or OpenAI's for twelve.
    #[serde(deserialize_with = "or_zero")]
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub cache_write_1h: u32,
    /// Tokens that the model wrote, thinking included.
    #[serde(deserialize_with = "or_zero")]
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub output: u32,
}

fn or_zero<'de, D: Deserializer<'de>>(from: D) -> Result<u32, D::Error> {
    Option::deserialize(from).map(Option::unwrap_or_default)
}

impl Usage {
    /// Reads usage as a provider, a gateway or a framework reports it, or in this type's own shape.
    /// The counts are those of the whole bill, with any [`Self::iterations`].
    ///
    /// # Errors
    ///
    /// [`Error::InvalidInput`] when it has no known fields, a count is not a whole number, or it
    /// counts cached tokens in a way that could be misread.
    pub fn from_provider(usage: &Value) -> Result<Self> {
        match Self::iterations(usage) {
            [] => read(usage),
            iterations => iterations.iter().map(read).sum(),
        }
    }

    /// The requests that Anthropic made for one response, where the usage itself leaves some out:
    /// a compaction's, or an advisor's. Each is usage with a `type`, and may name its own `model`.
    pub fn iterations(usage: &Value) -> &[Value] {
        let all = usage["iterations"].as_array().map_or(&[][..], Vec::as_slice);
        if all.iter().all(|iteration| iteration["type"] == "message") { &[] } else { all }
    }

    /// The size of the whole prompt.
    pub fn prompt(&self) -> u32 {
        self.input.saturating_add(self.cache_read).saturating_add(self.cache_write)
    }
}

impl std::iter::Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(usages: I) -> Self {
        usages.fold(Self::default(), |sum, more| Self {
            input: sum.input.saturating_add(more.input),
            cache_read: sum.cache_read.saturating_add(more.cache_read),
            cache_write: sum.cache_write.saturating_add(more.cache_write),
            cache_write_1h: sum.cache_write_1h.saturating_add(more.cache_write_1h),
            output: sum.output.saturating_add(more.output),
        })
    }
}

fn read(reported: &Value) -> Result<Usage> {
    let present = |pointer: &&str| !at(reported, pointer).is_null();
    let count = |pointer: &str| {
        let value = at(reported, pointer);
        value.as_u64().and_then(|count| u32::try_from(count).ok()).ok_or_else(|| {
            let field = format!("usage{}", pointer.replace('/', "."));
            Error::input(field, format!("{value} is not a token count"))
        })
    };
    let first = |pointers: &[&str]| pointers.iter().copied().find(present).map_or(Ok(0), count);
    let sum = |pointers: &[&str]| {
        let mut counts = pointers.iter().copied().filter(present).map(count);
        counts.try_fold(0_u32, |sum, count| count.map(|count| sum.saturating_add(count)))
    };

    let convention = CONVENTIONS
        .iter()
        .find(|convention| convention.marks.iter().any(present))
        .ok_or_else(|| Error::input("usage", "it has no token count of a known provider"))?;
    let cache_read = first(convention.cache_read)?;
    let cache_write_1h = first(convention.cache_write_1h)?;
    let by_lifetime = first(convention.cache_write_5m)?.saturating_add(cache_write_1h);
    let cache_write = first(convention.cache_write)?.max(by_lifetime);
    let mut input = sum(convention.input)?;
    if convention.input_includes_cache {
        let unread = input.checked_sub(cache_read).ok_or_else(|| {
            Error::input("usage", "it reads more from the cache than its prompt holds")
        })?;
        // Some gateways count the reads in the prompt, but not the writes.
        input = unread.checked_sub(cache_write).unwrap_or(unread);
    }
    let mut usage = Usage { input, cache_read, cache_write, cache_write_1h, output: 0 };
    let beyond_prompt = first(convention.total)?.saturating_sub(usage.prompt());
    usage.output = sum(convention.output)?.max(beyond_prompt);

    match unexplained(reported, &usage) {
        Some(field) => Err(Error::input(
            format!("usage.{field}"),
            "it is not known whether the prompt's count includes these cached tokens",
        )),
        None => Ok(usage),
    }
}

/// Follows a pointer without the allocations of `Value::pointer`. In a list, a step such as
/// `ttl=1h` picks the item that has that field.
fn at<'a>(value: &'a Value, pointer: &str) -> &'a Value {
    pointer.split('/').skip(1).fold(value, |value, step| match value {
        Value::Array(items) => (step.split_once('='))
            .and_then(|(field, wanted)| items.iter().find(|item| item[field] == wanted))
            .unwrap_or(&Value::Null),
        _ => &value[step],
    })
}

/// The name of a count of cached tokens that is neither a part of those that were read, nor the
/// rest of the prompt. Passing over it would bill a cached prompt in full, or not at all.
fn unexplained<'a>(reported: &'a Value, usage: &Usage) -> Option<&'a str> {
    let cached = u64::from(usage.prompt() - usage.input);
    let is_unexplained = |name: &str, count: u64| {
        count > cached && count != u64::from(usage.input) && name.to_lowercase().contains("cache")
    };
    match reported {
        Value::Array(items) => items.iter().find_map(|item| unexplained(item, usage)),
        Value::Object(fields) => fields.iter().find_map(|(name, value)| match value.as_u64() {
            Some(count) => is_unexplained(name, count).then_some(name.as_str()),
            None => unexplained(value, usage),
        }),
        _ => None,
    }
}
