use economizer::{
    CacheAdvice, CacheLifetime, Controller, Host, Ledger, Outcome, Task, Turn, Usage,
};
use serde_json::json;

use crate::harness::{Harness, controller, lines};

/// The advice after tasks that each had three pauses of so many seconds.
fn advice(mut controller: Controller, pauses: &[f64]) -> CacheAdvice {
    for pause in pauses {
        let mut harness = Harness::begin(&controller, Host::library(), None);
        harness.read("a.py", &lines(1, 800));
        for _ in 0..3 {
            harness.idle(2);
            harness.now += pause;
        }
        harness.idle(1);
        harness.teach(&mut controller);
    }
    controller.status().context.cache
}

#[test]
fn the_lifetime_follows_the_pauses() {
    let lifetime = |pauses: &[f64]| advice(Controller::default(), pauses).lifetime;
    assert_eq!(lifetime(&[900.0; 10]), Some(CacheLifetime::OneHour));
    assert_eq!(lifetime(&[10.0; 10]), Some(CacheLifetime::FiveMinutes));
    assert_eq!(lifetime(&[9000.0; 10]), Some(CacheLifetime::FiveMinutes));
    assert_eq!(lifetime(&[10.0, 900.0]), None, "one slow task is no pattern");
    assert_eq!(lifetime(&[10.0; 9]), None, "a few quick tasks prove nothing");
    assert_eq!(lifetime(&[[10.0; 9].as_slice(), &[900.0]].concat()), None);
}

#[test]
fn keep_alives_are_priced_always_and_advised_only_on_request() {
    let unasked = advice(Controller::default(), &[400.0; 10]);
    assert!(unasked.keep_alives == 0 && unasked.keep_alive_gain > unasked.one_hour_gain);
    let allowed = || controller(&json!({ "context": { "keep_alive": true } }));
    let asked = advice(allowed(), &[400.0; 10]);
    assert_eq!((asked.keep_alives, asked.lifetime), (1, Some(CacheLifetime::FiveMinutes)));
    let long = advice(allowed(), &[3000.0; 10]);
    assert_eq!((long.keep_alives, long.lifetime), (0, Some(CacheLifetime::OneHour)));
}

#[test]
fn an_observing_lever_gives_no_advice() {
    let advice = advice(controller(&json!({ "presets": ["observe"] })), &[900.0; 10]);
    assert!(advice.lifetime.is_none() && advice.one_hour_gain > 0.0);
}

/// Learns a task of two turns, `pause` seconds apart. The first writes 10,000 tokens. The second
/// has 2,000 more to write, and 100 that are not cached. Both ask for the lifetime `hour` says.
fn two_turns(controller: &mut Controller, pause: f64, hour: bool) -> Ledger {
    let id = controller.status().tasks.to_string();
    let mut run = controller.begin(Task { id, host: Host::library(), ..Task::default() }).unwrap();
    let read = if pause <= if hour { 3600.0 } else { 300.0 } { 10_000 } else { 0 };
    for (at, input, cache_read, cache_write) in
        [(50.0, 0, 0, 10_000), (50.0 + pause, 100, read, 12_000 - read)]
    {
        let cache_write_1h = if hour { cache_write } else { 0 };
        let usage = Usage { input, cache_read, cache_write, cache_write_1h, output: 0 };
        run.turn(Turn { usage, at: Some(at), id: None, prices: None });
    }
    controller.learn(&run.finish(Outcome::Success));
    run.ledger()
}

fn after(tasks: usize, pause: f64) -> Controller {
    let mut controller = Controller::default();
    (0..tasks).for_each(|_| _ = two_turns(&mut controller, pause, false));
    controller
}

#[test]
fn an_hour_gains_the_write_that_it_spares_and_pays_a_premium_on_the_others() {
    let gain = |pause| after(1, pause).status().context.cache.one_hour_gain;
    let (premium, spared) = (12_000.0 * 0.75, 10_000.0 * 1.15);
    assert_close(gain(300.0), -premium);
    assert_close(gain(301.0), spared - premium);
    assert_close(gain(3600.0), spared - premium);
    assert_close(gain(3601.0), -premium - 10_000.0 * 0.75);
    assert_close(after(2, 301.0).status().context.cache.one_hour_gain, 1.97 * (spared - premium));
}

#[test]
fn keep_alives_gain_the_write_less_their_reads_and_those_wasted_at_the_end() {
    let gain = |pause| after(2, pause).status().context.cache.keep_alive_gain;
    let with = |count: f64| 1.97 * (10_000.0 * 1.15 - count * (1000.0 + 1210.0));
    assert_close(gain(300.0), 0.0);
    assert_close(gain(570.0), with(1.0));
    assert_close(gain(571.0), with(2.0));
    assert_close(gain(1380.0), with(4.0));
    assert_close(gain(1381.0), 0.0);

    // A pause too short for a keep-alive costs none.
    let mut controller = after(2, 570.0);
    two_turns(&mut controller, 269.0, false);
    assert_close(controller.status().context.cache.keep_alive_gain, 0.97 * with(1.0) - 1210.0);
}

#[test]
fn the_hour_is_credited_only_when_it_was_advised_and_used() {
    let net = |tasks, hour| two_turns(&mut after(tasks, 900.0), 900.0, hour).cache.net();
    assert_close(net(10, true), 10_000.0 * 1.15 - 12_000.0 * 0.75);
    assert_close(net(10, false), 0.0);
    assert_close(net(0, true), 0.0);
}

#[test]
fn nothing_is_priced_without_both_times_and_billed_writes() {
    let unbilled = Usage { input: 10_000, ..Usage::default() };
    let billed = Usage { cache_write: 10_000, ..Usage::default() };
    for (usage, times) in [(unbilled, [Some(0.0), Some(900.0)]), (billed, [None, None])] {
        let mut controller = Controller::default();
        let mut run = controller.begin(Task::default()).unwrap();
        times.into_iter().for_each(|at| run.turn(Turn { usage, at, id: None, prices: None }));
        controller.learn(&run.finish(Outcome::Success));
        assert_eq!(controller.status().context.cache, CacheAdvice::default());
    }
}

#[test]
fn allowing_keep_alives_advises_nothing_without_evidence() {
    let allowed = controller(&json!({ "context": { "keep_alive": true } }));
    assert_eq!(allowed.status().context.cache, CacheAdvice::default());
}

/// Advice is rounded to whole tokens.
#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 0.5, "{found} is not {expected}");
}

#[test]
fn a_lifetime_counts_from_the_start_of_a_request() {
    let mut controller = Controller::default();
    let mut run = controller.begin(Task::default()).unwrap();
    // The first response is slow, so only 200 seconds pass between it and the next request.
    for (sent, answered) in [(0.0, 200.0), (400.0, 401.0)] {
        run.prepare(Some(sent));
        let usage = Usage { cache_write: 10_000, ..Usage::default() };
        run.turn(Turn { usage, at: Some(answered), ..Turn::default() });
    }
    controller.learn(&run.finish(Outcome::Unknown));
    assert_close(controller.status().context.cache.one_hour_gain, 10_000.0 * (1.15 - 0.75));
}
