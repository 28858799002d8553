//! A run that is priced by its model's name.

#![cfg(test)]

use economizer::{Controller, Run, Task};
use economizer_prices::{Gap, Overrides, PricedRun, Pricing, Reported};
use serde_json::{Value, json};

fn named(model: &str) -> Pricing {
    Pricing { model: Some(model.into()), prices: None }
}

fn begin(pricing: Pricing) -> PricedRun {
    PricedRun::begin(&Controller::default(), Task::default(), pricing).unwrap()
}

fn respond(run: &mut PricedRun, usage: Value, pricing: Pricing) -> Vec<Gap> {
    run.respond(Reported { usage, pricing, at: Some(1_797_000_000.0), id: None }).unwrap()
}

#[track_caller]
fn assert_spent(run: &PricedRun, dollars: f64) {
    let spent = run.ledger().spent_dollars;
    assert!((spent - dollars).abs() < 1e-9, "{spent} is not {dollars}");
}

#[test]
fn the_model_and_the_hosts_prices_outlive_a_save() {
    let prices = Some(Overrides { cache_read: Some(0.5), ..Overrides::default() });
    let saved = begin(Pricing { prices, ..named("claude-haiku-5-5") }).save();
    assert!(Run::load(&saved).is_ok());

    let mut run = PricedRun::load(&saved).unwrap();
    let read = json!({ "cache_read": 200_000 });
    respond(&mut run, read.clone(), Pricing::default());
    assert_spent(&run, 0.2 * 0.5 * 0.5);
    respond(&mut run, read, named("claude-opus-4-8"));
    assert_spent(&run, 0.05 + 0.2 * 0.5 * 5.0);
}

#[test]
fn an_advisor_is_billed_at_its_own_price() {
    let own = json!({ "type": "message", "input_tokens": 1000, "output_tokens": 0 });
    let advisor = json!({ "type": "advisor_message", "model": "claude-opus-4-8", "input_tokens": 90_000, "output_tokens": 4000 });
    let usage = json!({ "input_tokens": 1000, "output_tokens": 0, "iterations": [own, advisor] });
    let mut run = begin(named("claude-sonnet-4-6"));
    respond(&mut run, usage, Pricing::default());
    assert_spent(&run, 0.003 + 0.45 + 0.1);
}

#[test]
fn an_unknown_model_is_named_once() {
    let mut run = begin(named("ours"));
    let mut gaps = || respond(&mut run, json!({ "input": 10 }), Pricing::default());
    assert_eq!([gaps(), gaps()], [vec![Gap::Model { model: "ours".into() }], vec![]]);
    assert_spent(&run, 0.0);
}

#[test]
fn dollars_given_as_a_multiple_are_refused() {
    let prices = Some(Overrides { cache_write: Some(3.75), ..Overrides::default() });
    let pricing = Pricing { prices, model: None };
    let error = PricedRun::begin(&Controller::default(), Task::default(), pricing).unwrap_err();
    assert!(error.to_string().contains("`prices.cache_write`: 3.75 looks like dollars"), "{error}");
}
