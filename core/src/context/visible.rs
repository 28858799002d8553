//! The lines that the model can still see, as hashes, so that new output can refer back to them.

use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

use crate::cost::count;
use crate::lines::Line;

/// Lines are indexed in blocks of this many, so any repeat of twice this length is found.
const BLOCK: usize = 4;
const MAX_LINES: usize = 200_000;

/// Consecutive lines of one output, all numbered in sequence or all without numbers.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Span {
    call: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    first_number: Option<u32>,
    #[serde(with = "crate::packed::list")]
    hashes: Vec<u32>,
}

/// New lines that the model has seen before.
pub(super) struct Repeat {
    pub lines: Range<usize>,
    pub source: Source,
}

/// Where it saw them.
#[derive(Clone, Debug)]
pub(super) enum Source {
    /// In an earlier output, where the first of them had this number.
    Call { call: u32, first_number: Option<u32> },
    /// In these lines of the same output.
    Above(Range<usize>),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Visible {
    spans: Vec<Span>,
    /// From a block's hash to its span and line. Rebuilt after loading, when first needed.
    #[serde(skip)]
    index: FxHashMap<u64, (u32, u32)>,
    #[serde(skip)]
    indexed_spans: usize,
    #[serde(skip)]
    indexed_lines: usize,
}

fn block_key(hashes: [u32; BLOCK]) -> u64 {
    let [a, b, c, d] = hashes.map(u64::from);
    (a << 32 | b).wrapping_mul(0x9E37_79B9_7F4A_7C15) ^ (c << 32 | d)
}

impl Visible {
    /// Notes consecutive lines that were sent as they are.
    pub fn add(&mut self, call: u32, lines: &[Line]) {
        let follows = |a: &Line, b: &Line| a.number().map(|n| n.wrapping_add(1)) == b.number();
        for lines in lines.chunk_by(follows).filter(|lines| lines.len() >= BLOCK) {
            let hashes = lines.iter().map(|line| line.hash).collect();
            self.spans.push(Span { call, first_number: lines[0].number(), hashes });
        }
    }

    /// Forgets the outputs that the model can no longer see.
    pub fn forget(&mut self, gone: impl Fn(u32) -> bool) {
        let mut spans = std::mem::take(&mut self.spans);
        spans.retain(|span| !gone(span.call));
        *self = Self { spans, ..Self::default() };
    }

    /// Forgets the newest outputs, from `call` on.
    pub fn forget_since(&mut self, call: u32) {
        self.spans.truncate(self.spans.partition_point(|span| span.call < call));
        if self.indexed_spans > self.spans.len() {
            self.forget(|_| false);
        }
    }

    fn catch_up(&mut self) {
        for (at, span) in self.spans.iter().enumerate().skip(self.indexed_spans) {
            for (block, &hashes) in span.hashes.as_chunks().0.iter().enumerate() {
                self.index.insert(block_key(hashes), (count(at), count(block * BLOCK)));
            }
            self.indexed_lines += span.hashes.len();
        }
        self.indexed_spans = self.spans.len();
        if self.indexed_lines > MAX_LINES {
            let middle = self.spans[self.spans.len() / 2].call;
            self.forget(|call| call <= middle);
            self.catch_up();
        }
    }

    /// The runs of at least `min_lines` lines that were seen before, in order and without overlap.
    pub fn repeats(&mut self, lines: &[Line], min_lines: usize) -> Vec<Repeat> {
        self.catch_up();
        let mut repeats = Vec::new();
        let (mut at, mut floor) = (0, 0);
        while let Some(block) = lines.get(at..).and_then(<[Line]>::first_chunk::<BLOCK>) {
            let found = self.index.get(&block_key(block.map(|line| line.hash)));
            let repeat = found.and_then(|&(span, line)| {
                let span = self.spans.get(span as usize)?;
                let (before, after) = span.hashes.split_at_checked(line as usize)?;
                let same = |(new, old): &(&Line, &u32)| new.hash == **old;
                let back =
                    lines[floor..at].iter().rev().zip(before.iter().rev()).take_while(same).count();
                let ahead = lines[at..].iter().zip(after).take_while(same).count();
                let first_number = span.first_number.map(|n| n.saturating_add(line - count(back)));
                Some(Repeat {
                    lines: at - back..at + ahead,
                    source: Source::Call { call: span.call, first_number },
                })
            });
            match repeat.filter(|repeat| repeat.lines.len() >= min_lines) {
                Some(repeat) => {
                    (at, floor) = (repeat.lines.end, repeat.lines.end);
                    repeats.push(repeat);
                }
                None => at += 1,
            }
        }
        repeats
    }
}

/// The runs of at least `min_lines` lines that repeat lines higher up in the same text, as a log
/// does when every worker prints the same warning.
pub(super) fn repeats_within(lines: &[Line], min_lines: usize) -> Vec<Repeat> {
    let mut first_at = FxHashMap::with_capacity_and_hasher(lines.len(), FxBuildHasher);
    let mut repeats = Vec::new();
    let mut at = 0;
    while let Some(block) = lines.get(at..).and_then(<[Line]>::first_chunk::<BLOCK>) {
        let first = *first_at.entry(block_key(block.map(|line| line.hash))).or_insert(at);
        let earlier = if first < at { &lines[first..] } else { &[] };
        let pairs = lines[at..].iter().zip(earlier);
        let length = pairs.take_while(|(new, old)| new.text == old.text).count();
        if length >= min_lines {
            repeats.push(Repeat {
                lines: at..at + length,
                source: Source::Above(first..at.min(first + length)),
            });
            at += length;
        } else {
            at += 1;
        }
    }
    repeats
}
