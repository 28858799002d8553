//! What the model is sent: shaping, rewriting, the cache and the plan.

#![cfg(test)]

mod cache;
mod decoder;
mod eager;
mod floods;
mod harness;
mod lossless;
mod markers;
mod misleading;
mod plan;
mod properties;
mod references;
mod rewriting;
mod shaping;
mod snapshots;
