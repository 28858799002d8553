//! The guard, as a host sees it.

#![cfg(test)]

mod agent;
mod budget;
mod judge;
mod ladder;
mod loops;
mod messages;
mod paper;
mod reference;
mod stall;
