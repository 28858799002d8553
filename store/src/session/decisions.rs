//! The decisions that a host has yet to take.

use std::collections::VecDeque;

use economizer::Decision;

/// A host that never takes them must not pay for them in memory.
const MAX_WAITING: usize = 1024;

#[derive(Debug, Default)]
pub(super) struct Decisions(VecDeque<Decision>);

impl Decisions {
    pub fn add(&mut self, more: &[Decision]) {
        self.0.extend(more.iter().cloned());
        self.0.drain(..self.0.len().saturating_sub(MAX_WAITING));
    }

    pub fn take(&mut self) -> Vec<Decision> {
        std::mem::take(&mut self.0).into()
    }
}
