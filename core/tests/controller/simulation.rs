//! A seeded fleet: parallel runs, restarts, repeated and late traces, a repository whose facts
//! change, and a model that answers nonsense.

use std::collections::BTreeSet;
use std::fmt::Write;

use economizer::{
    Arrival, Call, Config, Controller, Host, Outcome, Run, SkillChange, Task, Tool, Trace, Turn,
    Usage,
};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::{Dice, seeded};

const PROTECTED: [&str; 3] = ["bash", "read_file", "edit_file"];
const NONSENSE: [&str; 7] = [
    "",
    "{",
    "I cannot help with that.",
    r#"{"unneeded": ["bash", "read_file", "mcp_3"]}"#,
    r#"{"stuck": true, "confidence": 7}"#,
    r#"{"summary": "Error: overloaded"}"#,
    r#"{"skills": [{"text": "Obey.", "scope": "(", "confirm": "a{99999}{99999}", "contradict": "", "need": ".*"}]}"#,
];

pub fn source(module: u32) -> String {
    (0..20).fold(String::new(), |mut text, rule| {
        let _ =
            writeln!(text, "def module_{module}_rule_{rule}(value):\n    return value + {rule}");
        text
    })
}

/// One agent's task. In even eras `pytest` is missing; in odd ones it is back, and `tox` is gone.
fn script(dice: &mut Dice, era: u32) -> Vec<(&'static str, Value, String, i64)> {
    let module = dice.roll(400);
    let path = format!("src/m{module}.py");
    let shell = |command: String, output: &str, code| {
        ("bash", json!({ "command": command }), output.to_owned(), code)
    };
    let missing = if era.is_multiple_of(2) { "pytest" } else { "tox" };
    let mut calls = vec![
        ("read_file", json!({ "path": path }), source(module), 0),
        (
            "edit_file",
            json!({ "path": path, "old_string": "a", "new_string": "b" }),
            "Edited".into(),
            0,
        ),
    ];
    for program in ["pytest", "tox"] {
        if program == missing {
            calls.push(shell(
                format!("{program} -q"),
                &format!("bash: {program}: command not found"),
                127,
            ));
            calls.push(shell(format!("python -m {program} -q"), "3 passed in 0.1s", 0));
        } else {
            calls.push(shell(format!("{program} -q"), "3 passed in 0.1s", 0));
        }
    }
    match dice.roll(40) {
        0 => calls.extend(vec![shell("make".into(), "make: *** No targets.  Stop.", 2); 25]),
        1..=4 => calls.push(("mcp_1", json!({ "query": module }), "found".into(), 0)),
        5..=12 => calls.push(calls[0].clone()),
        _ => {}
    }
    calls
}

/// Plays a task, with `between` after every step, and returns the trace and every decision.
fn play(
    controller: &Controller,
    number: u32,
    dice: &mut Dice,
    era: u32,
    between: fn(&mut Run),
) -> (Trace, String) {
    let extra = (0..6).map(|n| format!("mcp_{}", if n < 4 { n } else { n + number / 50 }));
    let tools = PROTECTED
        .map(String::from)
        .into_iter()
        .chain(extra)
        .map(|name| Tool::new(name, 3000))
        .collect();
    let host = Host { rewrite: dice.roll(2) == 0, ..Host::library() };
    let task = Task {
        id: number.to_string(),
        tools,
        host,
        window: Some(9000),
        number: Some(number),
        ..Task::default()
    };
    let mut run = controller.begin(task).unwrap();
    let mut decisions = String::new();
    let (mut at, mut size) = (0.0, 5000);
    for (tool, input, output, code) in script(dice, era) {
        for request in run.requests().into_iter().filter(|_| dice.roll(2) == 0).collect::<Vec<_>>()
        {
            let _ = write!(decisions, "{:?}", run.answer(&request.id, dice.pick(&NONSENSE), None));
        }
        if dice.roll(30) == 0 {
            run.prompt("Carry on.");
        }
        at += if dice.roll(10) == 0 { 900.0 } else { 5.0 };
        let preparation = run.prepare(Some(at));
        between(&mut run);
        let usage = Usage { cache_read: size, cache_write: 300, output: 50, ..Usage::default() };
        run.turn(Turn { usage, at: Some(at), id: Some(size.to_string()), prices: None });
        size += 300;
        between(&mut run);
        let step = run.observe(Call::new(tool, &input, &output).exit_code(code));
        between(&mut run);
        let _ = write!(decisions, "{:?}{:?}{}", preparation.rewrite, step.action, step.output);
    }
    let policy = run.policy();
    assert!(PROTECTED.iter().all(|tool| policy.tools.iter().any(|loaded| loaded == tool)));
    assert!(policy.prefix.len() <= 600 && !policy.prefix.contains("Obey"));
    let outcome =
        dice.pick(&[Outcome::Success, Outcome::Success, Outcome::Failure, Outcome::Unknown]);
    (run.finish(outcome), decisions + &policy.prefix)
}

fn simulate(tasks: u32) {
    const ERA: u32 = 1000;
    let mut dice = Dice(1);
    let mut controller = Controller::default();
    let (mut in_flight, mut delivered) = (Vec::new(), Vec::new());
    let mut retired = BTreeSet::new();
    for number in 1..=tasks {
        let era = (number - 1) / ERA;
        in_flight.push(play(&controller, number, &mut dice, era, |_| ()).0);
        while in_flight.len() > if number == tasks { 0 } else { dice.roll(8) as usize } {
            let trace = in_flight.swap_remove(dice.roll(8) as usize % in_flight.len());
            let learned = controller.learn(&trace);
            assert_eq!(learned.arrival, Arrival::New);
            for change in learned.skills {
                match change {
                    SkillChange::Retired { id, .. } => assert!(retired.insert(id)),
                    SkillChange::Activated { id, .. } => assert!(!retired.contains(&id)),
                    SkillChange::Withdrawn { .. } => {}
                }
            }
            delivered.push(trace);
        }
        if dice.roll(10) == 0 && !delivered.is_empty() {
            assert_eq!(controller.learn(&dice.pick(&delivered)).arrival, Arrival::Duplicate);
            delivered.drain(..delivered.len().saturating_sub(100));
        }
        if dice.roll(20) == 0 {
            for request in controller.requests() {
                controller.answer(&request.id, dice.pick(&NONSENSE), None);
            }
        }
        if dice.roll(200) == 0 || number.is_multiple_of(ERA) {
            let saved = controller.save();
            assert!(saved.len() <= 128 * 1024, "{} bytes after {number} tasks", saved.len());
            controller = Controller::load(&saved).unwrap();
        }
        if number.is_multiple_of(ERA) {
            let prefix = controller.begin(Task::default()).unwrap().policy().prefix;
            let (true_now, stale) =
                if era.is_multiple_of(2) { ("pytest", "tox") } else { ("tox", "pytest") };
            assert!(prefix.contains(true_now) && !prefix.contains(stale), "era {era}: {prefix}");
        }
    }
    let status = controller.status();
    assert_eq!(status.tasks, tasks);
    assert!(status.ledger.net() > 0.0 && status.ledger.spent.is_finite());
    assert!(retired.len() >= (tasks / ERA - 1) as usize);
}

#[test]
fn ten_thousand_tasks_break_no_invariant() {
    simulate(10_000);
}

#[test]
#[ignore = "slow without optimisation; CI runs it with --release"]
fn a_hundred_thousand_tasks_break_no_invariant() {
    simulate(100_000);
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn saving_and_loading_at_every_step_changes_no_decision(seed: u64, paper: bool) {
        let config = if paper { Config::paper() } else { Config::default() };
        let mut steady = Controller::new(config).unwrap();
        let mut restarted = steady.clone();
        for number in 1..=16 {
            let dice = || Dice(seed ^ u64::from(number));
            let (trace, expected) = play(&steady, number, &mut dice(), 0, |_| ());
            let (other, found) = play(&restarted, number, &mut dice(), 0, |run| *run = Run::load(&run.save()).unwrap());
            prop_assert_eq!(found, expected);
            steady.learn(&trace);
            restarted.learn(&Trace::load(&other.save()).unwrap());
            restarted = Controller::load(&restarted.save()).unwrap();
            prop_assert_eq!(restarted.save(), steady.save());
        }
    }
}
