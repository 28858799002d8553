//! Values that many formats spell alike.

use chrono::{DateTime, FixedOffset, NaiveDateTime};
use economizer::{Tool, Usage};
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

pub fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn owned(value: &Value) -> Option<String> {
    value.as_str().filter(|text| !text.is_empty()).map(str::to_owned)
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn count(value: &Value) -> Option<u32> {
    value.as_u64().and_then(|count| count.try_into().ok())
}

/// The first of `values` that is there.
pub fn first<const N: usize>(values: [&Value; N]) -> &Value {
    values.into_iter().find(|value| !value.is_null()).unwrap_or(&Value::Null)
}

/// A message's text, given as a string or as blocks. Images and thinking are left out.
pub fn text(content: &Value) -> String {
    let blocks = list(content).iter().filter_map(|block| block["text"].as_str());
    content.as_str().into_iter().chain(blocks).collect::<Vec<_>>().join("\n")
}

/// A hash of the blocks that [`text`] leaves out, if there are any.
pub fn attachments(content: &Value) -> Option<String> {
    let blocks = list(content).iter().filter(|block| !block["text"].is_string());
    let hash = blocks.map(|block| xxh3_64(block.to_string().as_bytes())).reduce(u64::wrapping_add);
    hash.map(|hash| format!("{hash:016x}"))
}

/// Unix seconds, from a number or an ISO 8601 time. A time without a zone is taken as UTC.
pub fn time(value: &Value) -> Option<f64> {
    let Some(text) = value.as_str() else { return value.as_f64().map(crate::log::seconds) };
    let zoned = text.parse::<DateTime<FixedOffset>>().map(|time| time.naive_utc());
    let time = zoned.or_else(|_| text.parse::<NaiveDateTime>()).ok()?;
    Some(time.and_utc().timestamp_millis() as f64 / 1000.0)
}

pub fn usage(value: &Value) -> Option<Usage> {
    Usage::from_provider(value).ok()
}

/// Usage from counts in which the prompt includes its cached part.
pub fn inclusive_usage(prompt: &Value, read: &Value, write: &Value, output: &Value) -> Usage {
    let [prompt, cache_read, cache_write, output] =
        [prompt, read, write, output].map(|value| count(value).unwrap_or(0));
    let input = prompt.saturating_sub(cache_read).saturating_sub(cache_write);
    Usage { input, cache_read, cache_write, cache_write_1h: 0, output }
}

/// A call's arguments as an object, whether recorded as one, as JSON in a string, or as raw text.
pub fn arguments(value: &Value) -> Value {
    let Some(text) = value.as_str() else { return value.clone() };
    let parsed = crate::input::json::parse(text.as_bytes()).ok();
    parsed.filter(Value::is_object).unwrap_or_else(|| json!({ "input": text }))
}

/// The names and sizes of the tools that were sent. A deferred tool costs nothing until it loads.
pub fn tools<'a>(definitions: impl IntoIterator<Item = &'a Value>) -> Vec<Tool> {
    let sent = definitions.into_iter().filter(|definition| definition["defer_loading"] != true);
    let tools = sent.flat_map(|definition| Tool::from_definition(definition).unwrap_or_default());
    tools.map(|tool| Tool { description: None, ..tool }).collect()
}

/// The whole number that follows `label` at the start of `text`.
pub fn number_after(label: &str, text: &str) -> Option<i64> {
    let rest = text.strip_prefix(label)?;
    rest.split(|c: char| !c.is_ascii_digit() && c != '-').next()?.parse().ok()
}
