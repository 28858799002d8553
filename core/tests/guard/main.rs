//! The guard, as a host sees it.

#![cfg(test)]

mod agent;
mod budget;
mod figures;
mod judge;
mod ladder;
mod loops;
mod messages;
mod paper;
mod proof;
mod reference;
mod stall;
