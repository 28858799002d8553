//! Numbers that show progress, numbers that only count, and failures older than the task.

use serde_json::json;

use crate::agent::{Agent, word};

#[test]
fn results_that_differ_only_in_ids_or_counters_get_a_redirect_and_no_abort() {
    let receipts: [fn(usize) -> String; 4] = [
        |n| format!(r#"{{"ok": true, "id": {}}}"#, 101 + n),
        |n| format!(r#"{{"requestId": "r{:x}9", "state": "queued"}}"#, n * 7919 % 4096),
        |n| format!("Sent message #{} at 10:00:{n:02}", 98 + 3 * n),
        |n| format!("attempt {n}\nstill queued as job_{}", 40 + n),
    ];
    for receipt in receipts {
        let mut agent = Agent::new();
        (0..40).for_each(|n| agent.tool("send", &json!({"text": "hi"}), &receipt(n)));
        let calls: Vec<usize> = agent.redirects().iter().map(|&(call, _)| call).collect();
        assert_eq!((calls, agent.abort()), (vec![5], None), "{}", receipt(0));
    }
}

#[test]
fn a_number_that_nears_a_goal_is_no_counter() {
    let reports: [fn(usize) -> String; 6] = [
        |n| format!("{} rows left", 90 - n),
        |n| format!("page {n} of 90"),
        |n| format!("[{n}/90]"),
        |n| format!("done: {n}%"),
        |n| format!("accuracy 0.{}", 50 + n),
        |n| format!("{n} passed"),
    ];
    for report in reports {
        let mut agent = Agent::new();
        (0..40).for_each(|n| agent.shell("./next.sh", &report(n), 0));
        agent.assert_left_alone();
    }
}

#[test]
fn a_rising_pass_count_or_a_converging_value_is_progress() {
    let reports: [fn(usize) -> String; 6] = [
        |n| format!("Error: closed with {} bytes remaining", 900_000_000 - 10_000_000 * n),
        |n| format!("FAILED t.py::test_dns - OSError: offline\n1 failed, {} passed in 1.0s", 9 + n),
        |n| {
            format!("AssertionError: offline\n\nRan {} tests in 0.1s\n\nFAILED (failures=1)", 9 + n)
        },
        |n| format!("{}--- FAIL: TestDns (0.00s)\nFAIL", "--- PASS: TestCart (0.00s)\n".repeat(n)),
        |n| format!("FAILED t.py::test_size - assert {} < 9000\n1 failed", 90_000 - 2000 * n),
        |n| format!("Error: the bundle has {} bytes, over the limit", 900_000 - 731 * n),
    ];
    for report in reports {
        for (step, stuck) in [(1, false), (0, true)] {
            let mut agent = Agent::new();
            for round in 0..30 {
                agent.edit("src/cart.py");
                agent.shell("make test", &report(round * step), 1);
            }
            assert_eq!(!agent.redirects().is_empty(), stuck, "{}", report(1));
        }
    }
}

const OLD: &str = "FAILED t.py::test_dns - OSError: offline\n";

#[test]
fn a_test_that_failed_before_the_task_is_no_failed_fix() {
    for others in ["", "FAILED t.py::test_tax - KeyError: 'rate'\n"] {
        let mut agent = Agent::new();
        agent.shell("pytest", &format!("{OLD}{others}"), 1);
        for file in (0..30).map(word) {
            agent.edit(&file);
            agent.shell("pytest", OLD, 1);
        }
        agent.assert_left_alone();
    }
}

#[test]
fn an_old_failure_that_the_agent_keeps_attacking_in_one_file_gets_a_redirect() {
    let mut agent = Agent::new();
    agent.shell("pytest", OLD, 1);
    for _ in 0..5 {
        agent.edit("src/dns.py");
        agent.shell("pytest", OLD, 1);
    }
    assert_eq!(agent.redirects().len(), 1);
}

#[test]
fn edits_that_make_a_program_say_more_are_no_failed_fixes() {
    let mut agent = Agent::new();
    for value in (0..30).map(word) {
        agent.edit("app.py");
        agent.shell("python app.py", &format!("debug: {value}\nKeyError: user"), 1);
    }
    agent.assert_left_alone();
}

#[test]
fn a_parser_that_gets_further_after_each_edit_is_left_alone() {
    for (command, error) in [
        ("jq empty a.json", "parse error: Expected separator between values at line N, column 11"),
        ("python app.py", "  File \"app.py\", line N\nSyntaxError: expected ':'"),
    ] {
        let mut agent = Agent::new();
        for line in 2..12 {
            agent.shell(command, &error.replace("line N", &format!("line {line}")), 1);
            agent.edit("app.py");
        }
        agent.assert_left_alone();
    }
}

#[test]
fn a_place_or_a_time_that_measures_the_work_is_progress_and_any_other_is_noise() {
    for (error, is_progress) in [
        ("json.decoder.JSONDecodeError: Expecting value: line # column 3", true),
        ("Error: the request took #ms, over the limit of 5ms", true),
        ("--- FAIL: TestAll (0.00s)\n    app_test.go:7: too slow: #ms\nFAIL", true),
        ("Error: gave up on the lock after 30#ms", false),
        ("  File \"test_app.py\", line #, in test_all\nAssertionError: False is not true", true),
        ("--- FAIL: TestAll (0.00s)\n    app_test.go:#: wrong total\nFAIL", true),
        ("svc/s#/main.c:1:10: fatal error: old.h: No such file or directory", true),
        ("KeyError: '3f2504e0-4f89-41d3-9a0c-0305e82c33#'", true),
        ("ERROR: Key (user_id)=(104#) is not present in table users", true),
        ("ERROR:  violates a foreign key\nDETAIL:  Key (id)=(104#) is not present", true),
        ("Undefined subroutine &main::total called at app.pl line #.", true),
        ("FAILED t.py::test_pi - assert 0.0000003141# < 1e-12\n1 failed", true),
        ("app.c:#:5: error: 'rate' undeclared\n   # |     rate = 1;", true),
        ("  File \"app.py\", line #, in total\nKeyError: 'rate'", false),
        ("--- FAIL: TestAll (0.#s)\n    app_test.go:7: wrong total\nFAIL", false),
    ] {
        let mut agent = Agent::new();
        for number in 10..20 {
            agent.edit("app.py");
            agent.shell("make test", &error.replace('#', &number.to_string()), 1);
        }
        assert_eq!(agent.redirects().is_empty(), is_progress, "{error}");
    }
}

#[test]
fn the_same_failure_at_each_commit_of_a_bisection_is_no_loop() {
    let mut agent = Agent::new();
    for left in [255, 127, 63, 31, 15, 7, 3] {
        agent.shell("git bisect bad", &format!("Bisecting: {left} revisions left"), 0);
        agent.shell("sh check.sh", "FAIL: test_total", 1);
    }
    agent.assert_left_alone();
}

#[test]
fn a_failure_that_only_counts_its_attempts_gets_a_redirect_and_no_abort() {
    let mut agent = Agent::new();
    for attempt in 1..30 {
        let error = format!("PHP Fatal error:  Uncaught Exception: attempt {attempt}: bad config");
        agent.shell("php w.php", &error, 255);
    }
    assert_eq!((agent.redirects().len(), agent.abort()), (1, None));
}
