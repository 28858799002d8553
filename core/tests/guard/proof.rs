//! What an abort rests on: results that are the same byte for byte, and no reason to ask again.

use economizer::{Call, Turn, Usage};
use serde_json::{Value, json};

use crate::agent::{Agent, word};

/// Repeats a call 40 times. `times` gives each round's turn time and call time.
fn repeat(call: Call, times: impl Fn(f64) -> (Option<f64>, Option<f64>)) -> Agent {
    let mut agent = Agent { batching: true, pace: None, ..Agent::new() };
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

type Times = fn(f64) -> (Option<f64>, Option<f64>);

const NO_CLOCK: Times = |_| (None, None);
const EVERY_FOUR_SECONDS: Times = |n| (Some(n * 4.0), Some(n * 4.0 + 0.1));
const SPINNING: Times = |n| (Some(n * 0.2), Some(n * 0.2 + 0.1));

fn is_stopped(command: &str, output: &str, exit_code: i64, times: Times) -> bool {
    let input = json!({ "command": command });
    let agent = repeat(Call::new("bash", &input, output).exit_code(exit_code), times);
    assert_eq!(agent.redirects().len(), 1, "{command}");
    agent.abort().is_some()
}

#[test]
fn a_poll_is_not_stopped_whatever_it_is_named() {
    for (tool, input, exit_code) in polls() {
        let call = Call { exit_code, ..Call::new(tool, &input, "not yet") };
        let slow: [Times; 2] = [|n| (Some(n * 60.0), None), |n| (None, Some(n * 60.0))];
        for times in slow.into_iter().chain([NO_CLOCK, EVERY_FOUR_SECONDS]) {
            assert_eq!(repeat(call, times).abort(), None, "{input}");
        }
    }
}

#[test]
fn a_call_that_succeeds_is_never_stopped() {
    for times in [NO_CLOCK, EVERY_FOUR_SECONDS, SPINNING] {
        for command in ["tail build.log", "cat jobs.fifo", "echo go > jobs.fifo", "git status"] {
            assert!(!is_stopped(command, "waiting", 0, times), "{command}");
        }
        let input = json!({ "file_path": "build.log" });
        assert_eq!(repeat(Call::new("Read", &input, "Linking"), times).abort(), None);
    }
}

#[test]
fn a_failure_that_time_may_cure_is_stopped_only_if_the_agent_lets_none_pass() {
    for (command, output) in [
        ("git commit", "fatal: Unable to create '.git/index.lock': File exists."),
        ("flock -n db.lock true", "flock: failed to get lock"),
        ("curl localhost", "curl: (7) Failed to connect to localhost"),
        ("cat result.json", "cat: result.json: No such file or directory"),
        ("tail build.log; make all", "make: *** No rule to make target 'all'.  Stop."),
    ] {
        let stops =
            [NO_CLOCK, EVERY_FOUR_SECONDS, SPINNING].map(|it| is_stopped(command, output, 1, it));
        assert_eq!(stops, [false, false, true], "{command}");
    }
}

#[test]
fn a_failure_that_needs_a_change_is_stopped_if_the_clock_shows_no_wait() {
    for (command, output) in [
        ("go build", "cart.go:3:9: undefined: total"),
        ("cargo check", "error[E0308]: mismatched types"),
        ("python app.py", "ModuleNotFoundError: No module named 'yaml'"),
    ] {
        let slow: Times = |n| (Some(n * 60.0), Some(n * 60.0 + 50.0));
        let stops = [slow, EVERY_FOUR_SECONDS].map(|it| is_stopped(command, output, 1, it));
        assert_eq!(stops, [false, true], "{command}");
    }
}

#[test]
fn a_script_that_may_work_unseen_beside_a_failing_check_is_never_stopped() {
    for command in ["git checkout -q HEAD~1 && make test", "./migrate-down.sh; make test"] {
        assert!(!is_stopped(command, "a.c:1:19: error: 'x' undeclared", 2, SPINNING), "{command}");
    }
}

#[test]
fn what_is_missing_may_be_on_its_way() {
    let mut agent = Agent { pace: None, ..Agent::new() };
    agent.shell("./setup.sh &", "", 0);
    let input = json!({ "command": "python app.py" });
    let call =
        Call::new("bash", &input, "ModuleNotFoundError: No module named 'yaml'").exit_code(1);
    agent.batching = true;
    for (turn_at, at) in (0..40).map(f64::from).map(EVERY_FOUR_SECONDS) {
        agent.run.turn(Turn { at: turn_at, ..Turn::default() });
        agent.call(Call { at, ..call });
    }
    assert_eq!(agent.abort(), None);
}

#[test]
fn a_call_that_is_wrong_as_typed_is_stopped_unless_the_clock_shows_a_wait() {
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
            Some(14),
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
fn a_passing_test_may_be_repeated_to_hunt_a_flake_but_not_one_that_always_fails() {
    for times in [NO_CLOCK, EVERY_FOUR_SECONDS, SPINNING] {
        assert!(!is_stopped("go test -race ./queue", "ok queue", 0, times));
        assert!(is_stopped("go test -race ./queue", "--- FAIL: TestDrain (0.00s)\nFAIL", 1, times));
    }
}

#[test]
fn a_harness_wrapper_with_ids_of_its_own_hides_no_loop() {
    let printed = "make: *** No rule to make target 'all'.  Stop.";
    let wrappers: [&dyn Fn(u32) -> String; 2] = [
        &|n| format!("{printed}\n<shellId: {n} completed with exit code 2>"),
        &|n| {
            format!(
                "Chunk ID: {n}\nWall time: 0.{n} seconds\nProcess exited with code 2\nOutput:\n{printed}"
            )
        },
    ];
    for wrap in wrappers {
        let (mut agent, input) = (Agent::new(), json!({ "command": "make all" }));
        for n in 0..12 {
            agent.call(Call::new("bash", &input, &wrap(n)));
        }
        assert!(agent.abort().is_some(), "{}", wrap(0));
    }
}
