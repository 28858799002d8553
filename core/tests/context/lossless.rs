//! Whatever is called lossless can be undone by a reader who has only what was sent.

use std::cell::RefCell;
use std::fmt::Write;

use economizer::{Controller, CutKind, Host};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::json;

use crate::decoder::{Decoder, Margin, PATHS};
use crate::harness::Harness;

const LOSSLESS: [CutKind; 3] = [CutKind::Layout, CutKind::Numbers, CutKind::Repeat];

/// Lines that could be taken for something else.
const AWKWARD: [&str; 10] = [
    "",
    "}",
    "--",
    "7\tnot a line number",
    "     8\tnor this",
    "12:30:01 nor this",
    "src/b.py:3:not a match",
    "ends in a carriage return\r",
    "\x1b[31mred\x1b[0m all over",
    "    return the_same_everywhere",
];

/// Stretches of a few texts that share every seventh line, with awkward lines between them.
fn file() -> impl Strategy<Value = Vec<String>> {
    let line = |text: u32, at: u32| match at % 7 {
        0 => "    if permissions.allow(user):".to_owned(),
        _ => format!("    setting_{at} = compute(alpha, beta, gamma, {text})"),
    };
    let stretch = (0..2_u32, 0..8_u32, 0..30_u32, prop::option::weighted(0.4, 0..AWKWARD.len()));
    let stretch = stretch.prop_map(move |(text, first, length, awkward)| {
        let lines = (first..first + length).map(|at| line(text, at));
        lines.chain(awkward.map(|at| AWKWARD[at].to_owned())).collect::<Vec<_>>()
    });
    prop::collection::vec(stretch, 1..4).prop_map(|stretches| stretches.concat())
}

/// One of five ways to show `file`: the command, or none for the read tool, and what it prints.
fn show(way: usize, file: &[String], first: usize) -> (Option<&'static str>, Margin, String) {
    let (command, margin) = [
        (Some("cat a.py"), Margin::None),
        (Some("./run"), Margin::None),
        (Some("nl -ba a.py"), Margin::Numbers('\t')),
        (None, Margin::Numbers('→')),
        (Some("rg -n -C 9 allow src"), Margin::Matches),
    ][way];
    let mut output = String::new();
    for (number, text) in (first..).zip(file) {
        let (path, mark) = (PATHS[number / 25 % 3], if number % 12 == 1 { ':' } else { '-' });
        let _ = match margin {
            Margin::None => writeln!(output, "{text}"),
            Margin::Numbers(separator) => writeln!(output, "{number:6}{separator}{text}"),
            Margin::Matches => writeln!(output, "{path}{mark}{number}{mark}{text}"),
        };
    }
    (command, margin, output)
}

#[test]
fn a_reader_gets_the_original_back_from_what_was_sent() {
    let config = Config {
        cases: 200,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    };
    let calls = prop::collection::vec((0..5_usize, file(), 1..4_usize, any::<bool>()), 1..8);
    let exercised = RefCell::new(Vec::new());
    let outcome = TestRunner::new(config).run(&(calls, any::<bool>()), |(calls, recall)| {
        let host = Host { recall, ..Host::library() };
        let mut harness = Harness::begin(&Controller::default(), host, None);
        let mut decoder = Decoder::default();
        for (way, file, first, ends_line) in calls {
            let (command, margin, mut output) = show(way, &file, first);
            if !ends_line && file.last().is_some_and(|last| !last.is_empty()) {
                output.pop();
            }
            let step = match command {
                Some(command) => harness.shell(command, &output, 0),
                None => harness.call("Read", &json!({ "file_path": "a.py" }), &output),
            };
            prop_assert!(step.cuts.iter().all(|cut| LOSSLESS.contains(&cut.kind)));
            prop_assert_eq!(decoder.decode(command.unwrap_or("Read a.py"), margin, &step), output);
            exercised.borrow_mut().extend(step.cuts.iter().map(|cut| cut.kind));
        }
        Ok(())
    });
    outcome.unwrap();
    let times = |kind| exercised.borrow().iter().filter(|it| **it == kind).count();
    assert!(LOSSLESS.into_iter().all(|kind| times(kind) > 20));
}
