//! Tests many bytes at once. Lines and words are too short for a search that starts anew for each.

use wide::u8x16;

/// How many bytes one mask covers.
pub(crate) const WINDOW: usize = 64;

/// One bit for each of the first [`WINDOW`] bytes that passes `test`, lowest first. Zeros stand in
/// for bytes past the end.
#[inline]
pub(crate) fn mask(bytes: &[u8], test: impl Fn(u8x16) -> u8x16) -> u64 {
    let mut padded;
    let window = if let Some(whole) = bytes.first_chunk::<WINDOW>() {
        whole
    } else {
        padded = [0; WINDOW];
        padded[..bytes.len()].copy_from_slice(bytes);
        &padded
    };
    let lanes = window.as_chunks().0.iter().rev().map(|&lane| test(u8x16::from_array(lane)));
    lanes.fold(0, |bits, lane| bits << 16 | u64::from(lane.to_bitmask()))
}

/// Which bytes lie between `first` and `last`, both included.
pub(crate) fn within(bytes: u8x16, first: u8, last: u8) -> u8x16 {
    bytes.max(u8x16::splat(first)).min(u8x16::splat(last)).simd_eq(bytes)
}

/// Which bytes are `byte`.
pub(crate) fn equal(bytes: u8x16, byte: u8) -> u8x16 {
    bytes.simd_eq(u8x16::splat(byte))
}

/// Where the first byte is that passes `test`.
#[inline]
pub(crate) fn position(bytes: &[u8], test: impl Fn(u8x16) -> u8x16) -> Option<usize> {
    let first = |at: usize, lane: [u8; 16]| {
        let bits = test(u8x16::from_array(lane)).to_bitmask();
        (bits != 0).then(|| at + bits.trailing_zeros() as usize)
    };
    let Some(&last) = bytes.last_chunk() else {
        return bytes.iter().position(|&byte| test(u8x16::splat(byte)).any());
    };
    let mut lanes = bytes.as_chunks().0.iter().enumerate();
    // The last lane overlaps those before it, which have no such byte.
    lanes.find_map(|(at, &lane)| first(at * 16, lane)).or_else(|| first(bytes.len() - 16, last))
}

#[cfg(test)]
mod tests {
    use super::{position, within};

    #[test]
    fn the_first_match_is_found_wherever_it_stands() {
        for length in 0..50 {
            for first in 0..=length {
                let bytes: Vec<u8> =
                    (0..length).map(|at| if at < first { b':' } else { b'9' }).collect();
                let found = position(&bytes, |bytes| within(bytes, b'0', b'9'));
                assert_eq!(found, (first < length).then_some(first));
            }
        }
    }
}
