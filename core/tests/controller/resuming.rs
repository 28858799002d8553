//! A conversation that is learned more than once counts once.

use economizer::{
    Arrival, Call, Config, Controller, Host, Outcome, Run, SkillChange, Task, Tool, Trace, Turn,
    Usage,
};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::{Dice, assert_close, seeded, trace, turn};

fn state(controller: &Controller) -> Value {
    serde_json::from_str::<Value>(&controller.save()).unwrap()["state"].take()
}

fn begin() -> Run {
    Controller::default().begin(Task { id: "chat".into(), ..Task::default() }).unwrap()
}

/// Each turn costs 1,125.
fn answer(run: &mut Run, prompt: &str, turns: u32) {
    run.prompt(prompt);
    (0..turns).for_each(|_| run.turn(turn(10_000, 100)));
}

fn shell(run: &mut Run, command: &str, output: &str, code: i64) {
    run.observe(Call::new("bash", &json!({ "command": command }), output).exit_code(code));
}

#[test]
fn fifty_turns_learned_after_each_prompt_are_a_history_of_fifty() {
    let (mut controller, mut run) = (Controller::default(), begin());
    for prompt in 1..=5 {
        answer(&mut run, &prompt.to_string(), 10);
        controller.learn(&run.finish(Outcome::Unknown));
    }
    assert_eq!(state(&controller)["context"]["lengths"], json!([50]));
    let status = controller.status();
    assert_eq!((status.tasks, status.guard.samples), (1, 5));
}

#[test]
fn a_three_prompt_fork_of_a_five_prompt_conversation_is_learned() {
    for (shared, by_prompt) in [(1, false), (2, false), (1, true), (2, true)] {
        let (mut controller, mut run, mut fork) = (Controller::default(), begin(), begin());
        for prompt in 1..=5 {
            answer(&mut run, "Go on.", 1);
            if by_prompt || prompt == 5 {
                controller.learn(&run.finish(Outcome::Unknown));
            }
        }
        (0..shared).for_each(|_| answer(&mut fork, "Go on.", 1));
        assert_eq!(controller.learn(&fork.finish(Outcome::Unknown)).arrival, Arrival::Duplicate);
        (shared..3).for_each(|_| answer(&mut fork, "Try another way.", 1));
        let fork = fork.finish(Outcome::Unknown);
        let arrivals = [(); 2].map(|()| controller.learn(&fork).arrival);
        assert_eq!(arrivals, [Arrival::Resumed, Arrival::Duplicate]);

        let status = controller.status();
        assert_eq!((status.tasks, status.guard.samples), (1, 8 - shared));
        assert_close(status.ledger.spent, f64::from(8 - shared) * 1125.0);
    }
}

#[test]
fn a_learned_run_that_goes_on_is_one_task_with_its_spend_counted_once() {
    for prompt in [None, Some("And the docs.")] {
        for others in [0, 3, 200] {
            let (mut controller, mut run) = (Controller::default(), begin());
            answer(&mut run, "Fix it.", 3);
            controller.learn(&run.finish(Outcome::Success));
            let mut spent = 0.0;
            for id in 0..others {
                let other = trace(&controller, id, &[]);
                spent += other.ledger().spent;
                controller.learn(&other);
            }
            run.turn(turn(10_000, 100));
            prompt.into_iter().for_each(|prompt| answer(&mut run, prompt, 2));
            let whole = run.finish(Outcome::Success);
            assert_eq!(controller.learn(&whole).arrival, Arrival::Resumed);

            let status = controller.status();
            assert_eq!(status.tasks, others + 1);
            assert_close(status.ledger.spent, spent + whole.ledger().spent);
        }
    }
}

#[test]
fn a_trace_that_a_longer_one_has_overtaken_changes_nothing() {
    let (mut controller, mut run) = (Controller::default(), begin());
    answer(&mut run, "Fix it.", 3);
    let early = run.finish(Outcome::Unknown);
    run.turn(turn(10_000, 100));
    controller.learn(&run.finish(Outcome::Success));
    assert_eq!(controller.learn(&early).arrival, Arrival::Duplicate);
}

#[test]
fn a_late_grade_or_a_late_bill_adds_no_task() {
    let (mut controller, mut run) = (Controller::default(), begin());
    run.turn(Turn { id: Some("response".into()), ..turn(0, 800) });
    let ungraded = run.finish(Outcome::Unknown);
    let graded = run.finish(Outcome::Failure);
    run.turn(Turn { id: Some("response".into()), ..turn(0, 1600) });
    let billed = run.finish(Outcome::Failure);
    let traces = [&ungraded, &graded, &ungraded, &billed, &graded];
    let is_news = traces.map(|trace| controller.learn(trace).arrival != Arrival::Duplicate);
    assert_eq!(is_news, [true, true, false, true, false]);
    let status = controller.status();
    assert_eq!((status.tasks, status.guard.samples), (1, 0));
    assert_close(status.ledger.spent, 2000.0);
}

#[test]
fn a_skill_that_a_first_prompt_brought_in_leaves_when_a_second_belies_it() {
    let mut controller = Controller::default();
    let mut run = begin();
    let mut changes = Vec::new();
    for id in 0..4 {
        run = controller.begin(Task { id: id.to_string(), ..Task::default() }).unwrap();
        answer(&mut run, "Find it.", 1);
        shell(&mut run, "rg needle", "bash: rg: command not found", 127);
        changes = controller.learn(&run.finish(Outcome::Unknown)).skills;
    }
    assert!(matches!(changes[..], [SkillChange::Activated { .. }]), "{changes:?}");
    answer(&mut run, "Thanks.", 1);
    assert_eq!(controller.learn(&run.finish(Outcome::Unknown)).skills, []);
    answer(&mut run, "Look again.", 1);
    shell(&mut run, "rg needle", "a.py:1:needle", 0);
    let changes = controller.learn(&run.finish(Outcome::Unknown)).skills;
    assert!(matches!(changes[..], [SkillChange::Withdrawn { .. }]), "{changes:?}");
    assert_eq!(controller.begin(Task::default()).unwrap().policy().prefix, "");
}

/// One turn with one call, such as any lever may learn from.
fn act(run: &mut Run, dice: &mut Dice, at: &mut f64, size: &mut u32) {
    *at += f64::from(dice.pick(&[5, 5, 5, 400, 4000]));
    if dice.roll(25) == 0 {
        run.compacted();
    }
    let written = 100 + dice.roll(3000);
    let usage = Usage { cache_read: *size, cache_write: written, output: 50, ..Usage::default() };
    run.turn(Turn { usage, at: Some(*at), ..Turn::default() });
    *size += written;
    let program = dice.pick(&["pytest", "mypy", "rg"]);
    let file = format!("src/m{}.py", dice.roll(9));
    let passes: Vec<_> = (0..200).map(|n| format!("{file}::test_{n} PASSED")).collect();
    let mut call =
        |tool, input: Value, output: &str| drop(run.observe(Call::new(tool, &input, output)));
    match dice.roll(16) {
        0 => call("browser", json!({ "page": file }), "A page"),
        1 => call("more_tools", json!({ "name": "calendar" }), ""),
        2 | 3 => {
            call("edit_file", json!({ "path": file, "old_string": "a", "new_string": "b" }), "ok");
        }
        4 | 5 => {
            call("read_file", json!({ "path": file }), &crate::simulation::source(dice.roll(3)));
        }
        6 => shell(run, "python -m pytest -v", &passes.join("\n"), 0),
        7 if dice.roll(4) == 0 => shell(run, &format!("{program} src"), "fine", 0),
        8 => shell(run, "pip install mypy", "Successfully installed mypy", 0),
        9 | 10 => shell(run, &format!("python -m {program} src"), "fine", 0),
        11 => shell(run, "make test", "FAILED tests/test_a.py::test_a - AssertionError", 1),
        _ => shell(
            run,
            &format!("{program} src"),
            &format!("bash: {program}: command not found"),
            127,
        ),
    }
}

/// A conversation's trace after each prompt, or also after some turns inside them.
fn traces(controller: &Controller, id: u32, dice: &mut Dice, inside: bool) -> Vec<Trace> {
    let tools = ["bash", "read_file", "edit_file", "browser", "calendar", "tickets"];
    let tools = tools.map(|name| Tool::new(name, 9000)).into();
    let task = Task { id: id.to_string(), tools, host: Host::library(), ..Task::default() };
    let mut run = controller.begin(task).unwrap();
    let (mut traces, mut at, mut size) = (Vec::new(), 0.0, 9000);
    let outcomes = [Outcome::Unknown, Outcome::Success, Outcome::Failure, Outcome::Aborted];
    for _ in 0..=dice.roll(4) {
        run.prompt("Carry on.");
        for step in 0..=dice.roll(5) {
            if inside && step > 0 && dice.roll(2) == 0 {
                traces.push(run.finish(dice.pick(&outcomes)));
            }
            act(&mut run, dice, &mut at, &mut size);
        }
        traces.push(run.finish(dice.pick(&outcomes)));
    }
    traces
}

/// The same, but for the order in which sums were rounded.
#[track_caller]
fn assert_alike(found: &Value, expected: &Value, path: &str) {
    match (found, expected) {
        (Value::Object(one), Value::Object(other)) => {
            for key in one.keys().chain(other.keys()) {
                assert_alike(&found[key], &expected[key], &format!("{path}/{key}"));
            }
        }
        (Value::Array(one), Value::Array(other)) if one.len() == other.len() => {
            one.iter().zip(other).for_each(|(one, other)| assert_alike(one, other, path));
        }
        // A sum of zero may be left out.
        _ if found.is_f64() || expected.is_f64() => {
            let [one, other] = [found, expected].map(|sum| sum.as_f64().unwrap_or(0.0));
            assert!((one - other).abs() < 1e-6, "{path}: {one} is not {other}");
        }
        _ => assert_eq!(found, expected, "{path}"),
    }
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn learning_by_prompt_leaves_the_same_state_as_learning_whole(seed: u64, inside: bool, paper: bool) {
        let mut dice = Dice(seed);
        let config = if paper { Config::paper() } else { Config::default() };
        let mut whole = Controller::new(config).unwrap();
        let mut by_prompt = whole.clone();
        for id in 0..12 {
            let traces = traces(&whole, id, &mut dice, inside);
            whole.learn(traces.last().unwrap());
            for trace in &traces {
                by_prompt.learn(trace);
                by_prompt = Controller::load(&by_prompt.save()).unwrap();
            }
            let [mut found, mut expected] = [&by_prompt, &whole].map(state);
            if inside {
                // Each place inside a prompt where a trace ended stays on record.
                (found["arrivals"], expected["arrivals"]) = Default::default();
            }
            assert_alike(&found, &expected, "");
        }
    }
}
