//! A conversation, driven as a host drives it: by whole histories.
#![cfg(test)]

mod breaks;
mod folds;
mod host;
mod properties;
mod requests;
