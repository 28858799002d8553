//! A conversation, driven as a host drives it: by whole histories.
#![cfg(test)]

mod breaks;
mod host;
mod properties;
mod requests;
