//! Finds the JSON records that stand out by one field, however much their other fields vary.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde_json::Value;

use super::pattern::RARE_ONE_IN;

/// For each value of one field, the places of the records that have it.
type Column = FxHashMap<u64, Vec<usize>>;

/// The places of the `records` that have a rare field, or a rare value in a field that mostly has
/// common ones. The first record with each such value comes before any second, and then the rarer.
pub(super) fn rare_records<'t>(records: impl Iterator<Item = (usize, &'t str)>) -> Vec<usize> {
    let (mut columns, mut total) = (FxHashMap::default(), 0);
    for (at, text) in records {
        if let Ok(record) = serde_json::from_str(text.trim().trim_end_matches(',')) {
            note_fields(&record, 0, at, &mut columns);
            total += 1;
        }
    }
    let mut ranked = Vec::new();
    for column in columns.values() {
        let rare = || column.values().filter(|places| places.len() * RARE_ONE_IN <= total);
        // Where most values are rare, they are names or measurements.
        let rare_places: usize = rare().map(Vec::len).sum();
        if rare_places <= total / 2 {
            let places = rare().flat_map(|places| places.iter().enumerate());
            ranked.extend(places.map(|(turn, &at)| (turn, rare_places, at)));
        }
    }
    ranked.sort_unstable();
    let mut is_listed = FxHashSet::default();
    ranked.into_iter().map(|(.., at)| at).filter(|&at| is_listed.insert(at)).collect()
}

/// `path` is a hash of the keys that lead to `value`.
fn note_fields(value: &Value, path: u64, at: usize, columns: &mut FxHashMap<u64, Column>) {
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            for (key, field) in fields {
                note_fields(field, FxBuildHasher.hash_one((path, key)), at, columns);
            }
        }
        Value::Array(items) if !items.is_empty() => {
            items.iter().for_each(|item| note_fields(item, path, at, columns));
        }
        _ => {
            let column = columns.entry(path).or_default();
            let places = column.entry(FxBuildHasher.hash_one(value)).or_default();
            if places.last() != Some(&at) {
                places.push(at);
            }
        }
    }
}
