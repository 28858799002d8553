//! A conversation, driven as a host drives it: by whole histories.
#![cfg(test)]

mod breaks;
mod decisions;
mod folds;
mod host;
mod properties;
mod requests;
