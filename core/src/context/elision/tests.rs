use super::{Choice, choose};
use crate::context::experience::{Experience, Need, Tally};
use crate::context::history::{Fate, History, Output};
use crate::context::part::ByPart;
use crate::context::warmth::Warmth::{self, Cold, Warm};
use crate::cost::Meter;
use crate::{Activity, Prices, Usage};

/// How often an idle output is needed again.
const NEED: f64 = 0.01;
/// Reading 30,600 tokens, and asking.
const REQUEST: f64 = 3060.0 + 500.0;
const WRITE_PREMIUM: f64 = 1.15;

fn output(turn: u32, tokens: f64) -> Output {
    Output {
        call: turn,
        turn,
        id: String::new(),
        label: String::new(),
        activity: Activity::Read,
        subject: 0,
        tokens,
        cuttable: ByPart::default(),
        cut: ByPart::default(),
        thinned: false,
        fate: Fate::Present,
        gone: false,
        superseded: false,
        referred_at: None,
        last_used: turn,
    }
}

/// After `turns` warm turns, of which the first two added 10,000 tokens each, and the others 100.
fn choice_at(turns: usize, outputs: &[Output], turns_left: f64, warmth: Warmth) -> Option<Choice> {
    let (mut meter, mut cache_read) = (Meter::new(Prices::default()), 0);
    for cache_write in [10_000; 3].into_iter().chain([100; 7]).take(turns) {
        meter.replay(&Usage { cache_read, cache_write, ..Usage::default() });
        cache_read += cache_write;
    }
    let (mut history, mut tally) = (History::default(), Tally::default());
    history.outputs = outputs.to_vec();
    tally.kind(Activity::Read).idle[0] = Need { cases: 98.0, needed: 0.0 };
    let mut experience = Experience::default();
    experience.fade();
    experience.learn(&[&tally], &Tally::default());
    choose(&history, &experience, &meter, turns_left, warmth)
}

fn choice(outputs: &[Output], turns_left: f64, warmth: Warmth) -> Option<Choice> {
    choice_at(9, outputs, turns_left, warmth)
}

fn gain(tokens: f64, need: f64, carry: f64) -> f64 {
    (1.0 - need) * (tokens - 35.0) * carry - 1.5 * need * (REQUEST + tokens * 1.25)
}

#[track_caller]
fn assert_choice(found: Option<Choice>, calls: &[u32], gain: f64, write_price: f64) {
    let found = found.unwrap();
    assert_eq!(found.calls, calls);
    assert!((found.write_price - write_price).abs() < 1e-6, "{}", found.write_price);
    assert!((found.expected_gain - (gain - write_price)).abs() < 1e-6, "{}", found.expected_gain);
}

#[test]
fn a_warm_elision_pays_for_writing_what_stays_behind_it() {
    let both = [output(1, 8000.0), output(2, 6000.0)];
    let gains = gain(8000.0, NEED, 3.0) + gain(6000.0, NEED, 3.0);
    let behind = 20_600.0 - 14_000.0 + 2.0 * 35.0;
    assert_choice(choice(&both, 30.0, Warm), &[1, 2], gains, behind * WRITE_PREMIUM);
    assert!(choice_at(10, &both, 30.0, Warm).is_none(), "only every third turn is weighed");
}

#[test]
fn it_must_gain_half_as_much_again_as_the_write() {
    // The write costs 5,330, and each turn to come gains 591, less 166 for re-fetches in all.
    assert!(choice(&[output(2, 6000.0)], 13.8, Warm).is_none());
    assert!(choice(&[output(2, 6000.0)], 13.9, Warm).is_some());
}

#[test]
fn an_earlier_output_stays_unless_it_pays_for_the_longer_write() {
    let found = choice(&[output(1, 500.0), output(2, 6000.0)], 30.0, Warm);
    assert_choice(found, &[2], gain(6000.0, NEED, 3.0), 4635.0 * WRITE_PREMIUM);
}

#[test]
fn on_a_cold_cache_the_write_is_free_and_what_goes_is_spared_it() {
    let found = choice_at(9, &[output(1, 2000.0)], 2.0, Cold);
    assert_choice(found, &[1], gain(2000.0, NEED, WRITE_PREMIUM + 0.2), 0.0);
    assert!(choice_at(10, &[output(1, 2000.0)], 2.0, Cold).is_some());
    assert!(choice(&[output(1, 1999.0)], 2.0, Cold).is_none(), "too little for a rewrite");
}

#[test]
fn a_superseded_output_is_half_as_likely_to_be_needed() {
    let found = choice(&[Output { superseded: true, ..output(1, 8000.0) }], 0.0, Cold);
    assert_choice(found, &[1], gain(8000.0, NEED / 2.0, WRITE_PREMIUM), 0.0);
}

#[test]
fn an_output_that_is_in_use_or_gone_is_not_chosen() {
    let large = output(1, 8000.0);
    for other in [
        Output { last_used: 6, ..large.clone() },
        Output { referred_at: Some(2), ..large.clone() },
        Output { gone: true, ..large.clone() },
        Output { fate: Fate::Fetched, ..large.clone() },
        Output { fate: Fate::Elided(Cold), ..large.clone() },
    ] {
        assert!(choice(&[other], 30.0, Cold).is_none());
    }
    assert_eq!(choice(&[large, output(2, 40.0)], 30.0, Cold).unwrap().calls, [1]);
}

#[test]
fn what_is_only_priced_as_elided_counts_as_gone_until_the_cache_is_cold() {
    let priced = Output { fate: Fate::Elided(Warm), ..output(2, 6000.0) };
    let gone = Output { gone: true, ..priced.clone() };
    let first = gain(8000.0, NEED, 5.0);
    let outputs = [output(1, 8000.0), priced];
    assert_choice(choice(&outputs, 50.0, Warm), &[1], first, 6635.0 * WRITE_PREMIUM);
    assert_eq!(choice(&outputs, 50.0, Cold).unwrap().calls, [1, 2]);
    // The meter has already taken off one that really went.
    let found = choice(&[output(1, 8000.0), gone], 50.0, Warm);
    assert_choice(found, &[1], first, 12_635.0 * WRITE_PREMIUM);
}
