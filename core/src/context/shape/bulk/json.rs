//! Shortens huge JSON by whole records, so that it is still JSON.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Deserializer;
use serde_json::value::RawValue;

use super::fields::rare_records;
use super::pattern::unusual;
use crate::context::shape::draft::{Collection, RecordGap};
use crate::context::shape::structure;
use crate::sense::Observation;

/// How many wrappers around the records are opened.
const MAX_DEPTH: usize = 8;
/// The last records get one part of the budget in this many, to show how the collection ends.
/// The first get the rest.
const BUDGET_PARTS: usize = 4;

/// The records to leave out of the middle of the output's largest collection.
pub(super) fn gap(seen: &Observation, budget: usize) -> Option<RecordGap> {
    let output = seen.call.output;
    let offset = |text: &str| structure::offset(text, output);
    let end = |text: &str| Some(offset(text)? + text.len());
    let mut text = structure::json_text(seen)?;
    let mut collection = Collection::Stream;
    let tail_bytes = budget / BUDGET_PARTS;
    let head_bytes = tail_bytes * (BUDGET_PARTS - 1);
    for _ in 0..=MAX_DEPTH {
        let records = records(text, collection)?;
        if let Some(&largest) = records.iter().find(|record| record.len() > text.len() / 2) {
            text = largest;
            collection = if text.starts_with('{') { Collection::Object } else { Collection::Array };
            continue;
        }
        let (start, finish) = (offset(text)?, end(text)?);
        let head = records.partition_point(|it| end(it) <= Some(start + head_bytes)).max(1);
        let tail = records.partition_point(|it| offset(it) < finish.checked_sub(tail_bytes));
        let left_out = records.get(head..tail.min(records.len().checked_sub(1)?))?;
        // Each record's range begins where the one before it ends, and so holds its comma and key.
        let range = |at: usize| Some(end(records[head + at - 1])?..end(records[head + at])?);
        let spared = odd_records(left_out, tail_bytes).into_iter().map(range);
        let spared: Vec<_> = spared.collect::<Option<_>>()?;
        return Some(RecordGap {
            bytes: end(records[head - 1])?..end(left_out.last()?)?,
            records: left_out.len() - spared.len(),
            spared,
            total: records.len(),
            collection,
        });
    }
    None
}

/// The places of the records that are unlike the rest, in order, as far as they fit in `room`.
fn odd_records(records: &[&str], mut room: usize) -> Vec<usize> {
    let places = || records.iter().copied().enumerate();
    let mut odd = BTreeSet::new();
    for at in rare_records(places()).into_iter().chain(unusual(places(), records.len())) {
        if records[at].len() <= room && odd.insert(at) {
            room -= records[at].len();
        }
    }
    odd.into_iter().collect()
}

/// The values of a collection, as they stand in its text.
fn records(text: &str, collection: Collection) -> Option<Vec<&str>> {
    let values: Vec<&RawValue> = match collection {
        Collection::Stream => {
            Deserializer::from_str(text).into_iter().collect::<Result<_, _>>().ok()?
        }
        Collection::Array => serde_json::from_str(text).ok()?,
        Collection::Object => {
            serde_json::from_str::<BTreeMap<String, &RawValue>>(text).ok()?.into_values().collect()
        }
    };
    let mut texts: Vec<&str> = values.into_iter().map(RawValue::get).collect();
    texts.sort_unstable_by_key(|text| text.as_ptr());
    Some(texts)
}
