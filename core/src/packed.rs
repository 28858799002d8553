//! Saves a large collection of numbers as one base64 string, which is half the size of a JSON
//! array and several times as fast to read. Use it as `#[serde(with = "packed::list")]`.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serializer};

pub(crate) mod list {
    use super::{Deserialize, Deserializer, Engine, Error, STANDARD_NO_PAD, Serializer};

    pub(crate) fn serialize<S: Serializer>(list: &[u32], to: S) -> Result<S::Ok, S::Error> {
        let bytes: Vec<[u8; 4]> = list.iter().map(|number| number.to_le_bytes()).collect();
        to.serialize_str(&STANDARD_NO_PAD.encode(bytes.as_flattened()))
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<u32>, D::Error> {
        let bytes = STANDARD_NO_PAD.decode(String::deserialize(from)?).map_err(D::Error::custom)?;
        match bytes.as_chunks() {
            (numbers, []) => Ok(numbers.iter().copied().map(u32::from_le_bytes).collect()),
            _ => Err(D::Error::custom("a packed list is cut short")),
        }
    }
}

/// A list of 64-bit numbers, each as its low and its high half.
pub(crate) mod wide {
    use super::{Deserializer, Serializer, list};
    use crate::hash::short;

    pub(crate) fn serialize<S: Serializer>(wide: &[u64], to: S) -> Result<S::Ok, S::Error> {
        let halves: Vec<_> =
            wide.iter().map(|&number| [short(number), short(number >> 32)]).collect();
        list::serialize(halves.as_flattened(), to)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<u64>, D::Error> {
        let join = |&[low, high]: &[u32; 2]| u64::from(high) << 32 | u64::from(low);
        Ok(list::deserialize(from)?.as_chunks().0.iter().map(join).collect())
    }
}

/// Sorted, so that the bytes do not depend on the table's history.
pub(crate) mod set {
    use super::{Deserializer, FxHashSet, Serializer, list};

    pub(crate) fn serialize<S: Serializer>(set: &FxHashSet<u32>, to: S) -> Result<S::Ok, S::Error> {
        let mut numbers: Vec<u32> = set.iter().copied().collect();
        numbers.sort_unstable();
        list::serialize(&numbers, to)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(
        from: D,
    ) -> Result<FxHashSet<u32>, D::Error> {
        list::deserialize(from).map(FxHashSet::from_iter)
    }
}

/// Sorted by key, for the same reason.
pub(crate) mod map {
    use super::{Deserializer, Error, FxHashMap, Serializer, list};

    pub(crate) fn serialize<S: Serializer>(
        map: &FxHashMap<u32, u32>,
        to: S,
    ) -> Result<S::Ok, S::Error> {
        let mut pairs: Vec<[u32; 2]> = map.iter().map(|(&key, &value)| [key, value]).collect();
        pairs.sort_unstable_by_key(|&[key, _]| key);
        list::serialize(pairs.as_flattened(), to)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(
        from: D,
    ) -> Result<FxHashMap<u32, u32>, D::Error> {
        match list::deserialize(from)?.as_chunks() {
            (pairs, []) => Ok(pairs.iter().map(|&[key, value]| (key, value)).collect()),
            _ => Err(D::Error::custom("a packed map is cut short")),
        }
    }
}
