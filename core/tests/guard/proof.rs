//! What an abort rests on: results that are the same byte for byte, and a clock that shows no wait.

use economizer::{Call, Turn, Usage};
use serde_json::{Value, json};

use crate::agent::{Agent, word};

/// Repeats a call 40 times. `times` gives each round's turn time and call time.
fn repeat(call: Call, times: impl Fn(f64) -> (Option<f64>, Option<f64>)) -> Agent {
    let mut agent = Agent { batching: true, ..Agent::new() };
    for round in 0..40 {
        let (turn_at, at) = times(round.into());
        let usage = Usage { output: 80, ..Usage::default() };
        agent.run.turn(Turn { at: turn_at, usage, ..Turn::default() });
        agent.call(Call { at, ..call });
    }
    agent
}

fn polls() -> [(&'static str, Value, Option<i64>); 5] {
    [
        ("job_output", json!({"job": "b", "timeout": 60_000}), None),
        ("await_build", json!({"seconds": 60}), None),
        ("bash", json!({"command": "timeout 60 tail --pid=$JOB"}), Some(124)),
        ("bash", json!({"command": "./ready.sh --limit=60s"}), Some(1)),
        ("bash", json!({"command": "sleep $DELAY; ./ready.sh"}), Some(1)),
    ]
}

#[test]
fn the_clock_decides_whatever_a_call_is_named() {
    let plain = ("bash", json!({"command": "./ready.sh"}), Some(1));
    for (tool, input, exit_code) in polls().into_iter().chain([plain]) {
        let call = Call { exit_code, ..Call::new(tool, &input, "not yet") };
        let stops = |times: fn(f64) -> _| repeat(call, times).abort().is_some();
        assert!(!stops(|n| (Some(n * 60.0), None)), "{input}");
        assert!(!stops(|n| (None, Some(n * 60.0))), "{input}");
        assert!(!stops(|n| (Some(n * 4.0), Some(n * 4.0 + 3.0))), "{input}");
        // An unknown tool that succeeds is never stopped.
        let fails = exit_code.is_some();
        assert_eq!(stops(|n| (Some(n * 4.0), Some(n * 4.0 + 0.1))), fails, "{input}");
    }
}

#[test]
fn without_a_clock_a_call_that_may_name_a_wait_is_not_stopped() {
    for (tool, input, exit_code) in polls() {
        let call = Call { exit_code, ..Call::new(tool, &input, "not yet") };
        assert_eq!(repeat(call, |_| (None, None)).abort(), None, "{input}");
    }
}

#[test]
fn only_time_that_the_model_explains_is_no_wait() {
    type Times = fn(f64) -> (Option<f64>, Option<f64>);
    let input = json!({"command": "make 2>&1"});
    let call = Call::new("bash", &input, "make: *** No rule to make target").exit_code(2);
    let cases: [(&str, Times, Option<usize>); 10] = [
        ("no clock", |_| (None, None), Some(8)),
        ("times that are not numbers", |_| (Some(f64::NAN), Some(f64::INFINITY)), Some(8)),
        ("quick turns", |n| (Some(n * 5.0), None), Some(8)),
        ("slow turns, with untimed calls", |n| (Some(n * 20.0), None), None),
        ("slow turns, with instant calls", |n| (Some(n * 20.0), Some(n * 20.0 + 0.1)), Some(8)),
        ("a clock read once a turn", |n| (Some(n * 5.0), Some(n * 5.0 + 5.0)), Some(8)),
        ("a host that pauses", |n| (Some(n * 300.0), Some(n * 300.0 + 0.1)), None),
        ("a clock that runs back", |n| (Some(1e6 - n), None), None),
        (
            "a clock that is set back once",
            |n| (Some(n + if n < 6.0 { 99.0 } else { 0.0 }), None),
            Some(15),
        ),
        ("two clocks, of which one shows a wait", |n| (Some(n * 60.0), Some(1e6 + n)), None),
    ];
    for (case, times, expected) in cases {
        assert_eq!(repeat(call, times).abort().map(|(call, _)| call), expected, "{case}");
    }
}

#[test]
fn a_running_test_polled_through_a_script_is_left_to_finish() {
    let input = json!({"input": "text(await tools.read_session({id: 7}))"});
    let agent = repeat(Call::new("exec", &input, "Output:\n"), |n| (Some(n * 8.0), None));
    assert_eq!((agent.redirects()[0].0, agent.redirects().len(), agent.abort()), (12, 1, None));
}

#[test]
fn a_result_with_a_new_image_is_a_new_result() {
    let input = json!({"action": "scroll"});
    for text in ["", "Scrolled."] {
        let call = Call::new("computer", &input, text);
        let mut agent = Agent::new();
        for image in (0..40).map(word) {
            agent.call(Call { attachments: Some(&image), ..call });
        }
        agent.assert_left_alone();

        let frozen = repeat(Call { attachments: Some("one image"), ..call }, |_| (None, None));
        assert_eq!(frozen.abort().map(|(call, _)| call), Some(24));
    }
}

#[test]
fn an_empty_result_may_be_an_image_that_the_host_left_out() {
    let input = json!({"action": "scroll"});
    repeat(Call::new("computer", &input, ""), |_| (None, None)).assert_left_alone();
}

#[test]
fn replies_without_a_command_are_not_taken_for_one_failing_call() {
    let input = json!({});
    let call = Call { is_error: true, ..Call::new("bash", &input, "Give exactly one command.") };
    let agent = repeat(call, |_| (None, None));
    assert_eq!((agent.redirects()[0].0, agent.abort().unwrap().0), (12, 24));
}

#[test]
fn the_same_answer_does_not_prove_that_an_unknown_action_did_nothing() {
    for (tool, input, output) in [
        ("press_key", json!({"key": "ArrowDown"}), "Pressed ArrowDown"),
        ("bash", json!({"command": "adb shell input keyevent DPAD_DOWN"}), ""),
        ("BashOutput", json!({"bash_id": "b"}), "<status>running</status>"),
        ("bash", json!({"command": "./worker --once"}), "processed one job"),
        ("bash", json!({"command": "git stash drop -q"}), ""),
    ] {
        let call = Call::new(tool, &input, output);
        let agent = repeat(call, |n| (Some(n * 4.0), Some(n * 4.0 + 0.1)));
        assert_eq!((agent.redirects().len(), agent.abort()), (1, None), "{input}");
    }
}

#[test]
fn a_call_that_only_looks_or_prints_is_stopped_though_it_succeeds() {
    for command in ["ls src", "echo done", "git status"] {
        let input = json!({ "command": command });
        let agent = repeat(Call::new("bash", &input, "done"), |n| (Some(n * 4.0), None));
        assert_eq!(agent.abort().map(|(call, _)| call), Some(24), "{command}");
    }
}

#[test]
fn an_unknown_program_may_have_waited_unless_the_clock_rules_that_out() {
    let input = json!({"command": "python3 poll.py"});
    let call = Call::new("bash", &input, "not ready").exit_code(1);
    assert_eq!(repeat(call, |n| (Some(n * 6.0), None)).abort(), None);
    assert!(repeat(call, |n| (Some(n * 6.0), Some(n * 6.0 + 0.1))).abort().is_some());
}

#[test]
fn a_command_that_changes_files_may_do_new_work_each_time() {
    for command in [
        "echo x >> load.txt",
        "sed -i 1d queue.txt",
        "perl -0pi -e 's/old/new/' a.txt",
        "ls new | head -1 | xargs -I{} mv new/{} done/",
    ] {
        let input = json!({ "command": command });
        let agent = repeat(Call::new("bash", &input, "").exit_code(0), |n| (Some(n * 4.0), None));
        assert_eq!(agent.abort(), None, "{command}");
    }
}

#[test]
fn an_installer_may_be_waiting_for_another() {
    let input = json!({"command": "apt-get install -y jq"});
    let call = Call::new("bash", &input, "E: Could not get lock").exit_code(100);
    assert_eq!(repeat(call, |n| (Some(n * 5.0), None)).abort(), None);
}

#[test]
fn a_passing_test_may_be_repeated_to_hunt_a_flake() {
    let input = json!({"command": "go test -race ./queue"});
    let call = Call::new("bash", &input, "ok queue").exit_code(0);
    let agent = repeat(call, |n| (Some(n * 4.0), Some(n * 4.0 + 0.1)));
    assert_eq!((agent.redirects().len(), agent.abort()), (1, None));
}
