//! Finds the JSON records that stand out by one field, however much their other fields vary.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde_json::Value;

use super::pattern::RARE_ONE_IN;

/// One field of all records.
#[derive(Default)]
struct Column {
    /// For each value, the records that have it.
    places: FxHashMap<u64, Vec<usize>>,
    /// Its least and its greatest number, each with its record.
    extremes: Option<[(f64, usize); 2]>,
}

impl Column {
    fn note(&mut self, value: &Value, at: usize) {
        let places = self.places.entry(FxBuildHasher.hash_one(value)).or_default();
        if places.last() != Some(&at) {
            places.push(at);
        }
        if let Some(number) = value.as_f64() {
            let [least, greatest] = self.extremes.get_or_insert([(number, at); 2]);
            if number < least.0 {
                *least = (number, at);
            } else if number > greatest.0 {
                *greatest = (number, at);
            }
        }
    }
}

/// The places of the `records` that have a rare field, a rare value among common ones, or a field's
/// least or greatest number. The first record with each comes before any second.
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
        let rare = || column.places.values().filter(|places| places.len() * RARE_ONE_IN <= total);
        ranked.extend(column.extremes.into_iter().flatten().map(|(_, at)| (0, total, at)));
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
        _ => columns.entry(path).or_default().note(value, at),
    }
}
