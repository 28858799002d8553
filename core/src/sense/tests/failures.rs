use serde_json::json;

use super::{call, shell};
use crate::sense::{Obstacle, Sense, SignatureRule};
use crate::signature;

const TRACEBACK: &str = "Traceback (most recent call last):
  File \"/srv/a/app.py\", line 3, in <module>
    import yaml
ModuleNotFoundError: No module named 'yaml'";

/// A command; two reports of one failure; a word that makes its twin when changed; its line.
const FAILURES: &[(&str, [&str; 2], &str, &str)] = &[
    (
        "python app.py",
        [
            TRACEBACK,
            "a.py:1: UserWarning: on_error is old\nModuleNotFoundError: No module named 'yaml'",
        ],
        "yaml",
        "ModuleNotFoundError: No module named 'yaml'",
    ),
    (
        "pytest",
        [
            "____ Cart.test_total ____\n>  assert total() == 6\nE  assert 7 == 6\nE   + where 7\n\
             FAILED t/a.py::Cart::test_total - assert 7 ...\n1 failed in 0.1s",
            "t/a.py::Cart::test_total FAILED [100%]\nE  assert 7 == 6\n1 failed in 2.5s",
        ],
        "test_total",
        "Cart.test_total: assert 7 == 6",
    ),
    (
        "cargo build",
        [
            "error[E0308]: mismatched types\n --> src/a.rs:2:5\n  |\n2 | x\n  | ^ expected `u8`\n\
             error: could not compile `a` due to 1 previous error",
            "src/a.rs:9:5: error[E0308]: mismatched types: expected `u8`",
        ],
        "u8",
        "error[E0308]: mismatched types expected `u8`",
    ),
    (
        "go test ./...",
        [
            "--- FAIL: TestTax (0.00s)\n    a_test.go:5: got 7\nFAIL\nFAIL\tshop\t0.002s",
            "=== RUN   TestTax\n    a_test.go:9: got 7\n--- FAIL: TestTax (0.12s)\nFAIL",
        ],
        "TestTax",
        "TestTax: got 7",
    ),
    (
        "node --test",
        [
            "# Error: logged\nnot ok 1 - adds up\n  error: 'items is not defined'\n# fail 1",
            "✖ adds up (1.2ms)\n  ReferenceError: items is not defined\n      at a.js:1:1\nℹ fail 1",
        ],
        "items",
        "adds up: 'items is not defined'",
    ),
    (
        "java Main.java",
        [
            "Exception in thread \"main\" a.LoadException: failed\n\tat A.b(A.java:4)\n\
             Caused by: java.io.IOException: /tmp/x81723/cart.db of Cart@6279cee3",
            "Caused by: java.io.IOException: /var/y/cart.db of Cart@2ed0fbae\n\tat A.b(A.java:9)",
        ],
        "cart.db",
        "Caused by: java.io.IOException: /tmp/x81723/cart.db of Cart@6279cee3",
    ),
    (
        "mocha",
        [
            "  1) adds up\n1 failing\n  1) cart\n       adds up:\n     TypeError: no items",
            "1 failing\n  1) cart\n       adds up:\n     TypeError: no items",
        ],
        "adds",
        "adds up: TypeError: no items",
    ),
    (
        "ruby a.rb",
        [
            "a.rb:2:in 'load': no cart (KeyError)\nfetch\n^^^^^",
            "./a.rb:5:in 'load': no cart (KeyError)\n\tfrom a.rb:9",
        ],
        "cart",
        "a.rb:2:in 'load': no cart (KeyError)",
    ),
    (
        "make",
        [
            "a.c:(.text+0xd): undefined reference to `db_open'\ncollect2: error: ld returned 1 exit status",
            "/src/a.c:7: undefined reference to `db_open'\nmake: *** [Makefile:2: app] Error 1",
        ],
        "db_open",
        "a.c:(.text+0xd): undefined reference to `db_open'",
    ),
    (
        "./run.sh",
        [
            "./run.sh: line 4: 24282 Killed ./app",
            "12:00 start\nrun.sh: line 17: 31007 Killed ./app",
        ],
        "app",
        "./run.sh: line 4: 24282 Killed ./app",
    ),
];

#[test]
fn one_cause_has_one_signature_and_its_twin_another() {
    for &(command, [one, other], word, line) in FAILURES {
        let failure = signature(command, one, Some(1)).unwrap();
        assert_eq!(failure.line, line);
        let piped = signature(&format!("{command} 2>&1 | tail"), other, Some(0));
        assert_eq!(piped.unwrap().signature, failure.signature, "{other}");
        assert_eq!(signature(command, one, None), Some(failure.clone()), "{one}");
        let twin = signature(command, &one.replace(word, "twin"), Some(1)).unwrap();
        assert_ne!(twin.signature, failure.signature, "{one}");
    }
}

#[test]
fn the_set_of_errors_counts_and_their_order_does_not() {
    let of = |output| signature("cc a.c", output, Some(1)).unwrap().signature;
    assert_eq!(of("error: a\nerror: b"), of("error: b\nerror: a"));
    assert_ne!(of("error: a\nerror: b"), of("error: a"));
    assert_ne!(of("error: a\n5 errors"), of("error: a\n4 errors"));
    assert_ne!(of("error: expected ')'"), of("error: expected ']'"));
}

#[test]
fn some_outputs_only_look_like_failures() {
    for (command, output, code) in [
        ("cat notes.md", TRACEBACK, None),
        ("git log | head", "error: make failures visible", Some(0)),
        ("grep -r missing src", "", Some(1)),
        ("cd a && diff b c", "< error: x", Some(1)),
        ("python app.py", TRACEBACK, Some(0)),
        ("python app.py", &format!("{TRACEBACK}\nusing the defaults"), None),
        ("pytest | tail", "test_error PASSED\n3 passed, 0 failed", Some(0)),
        ("./sync", "attempt 1 failed\nattempt 2 succeeded", None),
        ("cc a.c | head", "a.c:1:2: warning: unused 'error'\n  1 | int error;", Some(0)),
        ("./report", "{\n \"error\": null,\n \"failed\": 0\n}", None),
    ] {
        assert_eq!(signature(command, output, code), None, "{command}");
    }
}

#[test]
fn a_viewer_fails_by_its_own_complaint() {
    let line = |command, output, code| signature(command, output, code).unwrap().line;
    assert_eq!(line("cat a b | head", "error: text\ncat: b: gone", Some(0)), "cat: b: gone");
    assert_eq!(line("cd a && grep x b", "sh: cd: a: gone", Some(1)), "sh: cd: a: gone");
    assert_eq!(line("./check", "", Some(4)), "check exited with code 4");
}

#[test]
fn tells_obstacles_from_faults_in_the_code() {
    use Obstacle::*;
    for (command, output, obstacle) in [
        ("rg x", "bash: line 1: rg: command not found", Some(MissingProgram("rg".into()))),
        ("rg x", "zsh:1: command not found: rg", Some(MissingProgram("rg".into()))),
        ("make", "make: protoc: No such file or directory", Some(MissingProgram("protoc".into()))),
        ("python app.py", TRACEBACK, Some(MissingModule("yaml".into()))),
        ("./deploy", "deploy: REGION: unbound variable", Some(MissingVariable)),
        ("curl x", "curl: (6) Could not resolve host: a.test", Some(Unreachable)),
        ("./run", "UnicodeEncodeError: 'ascii' codec can't encode", Some(Encoding)),
        (
            "pytest --fast",
            "pytest: error: unrecognized arguments: --fast",
            Some(UnknownOption("--fast".into())),
        ),
        ("cargo test", "error: could not find `Cargo.toml` in `/a`", Some(NoProject)),
        ("pip install .", "cc: unsupported option '-fopenmp'\nerror: no wheel", Some(Toolchain)),
        ("./runtests.py forms", "ModuleNotFoundError: No module named 'forms'", Some(Usage)),
        ("node a.js", "Error: Cannot find module './cart'", None),
        ("cat a", "cat: a: No such file or directory", None),
        ("stat a", "stat: a: stat: No such file or directory", None),
        ("./run", "KeyError: 'price'", None),
    ] {
        assert_eq!(shell(command, output, 1).obstacle, obstacle, "{output}");
    }
}

#[test]
fn the_published_rule_takes_the_first_error_line() {
    let of = |output: &str| {
        let call = call("bash", json!({ "command": "./run" }), output).exit_code(1);
        Sense::new(None).read(call, None, SignatureRule::FirstErrorLine).failure.unwrap().signature
    };
    assert_eq!(of("ok\n/a/b.c:3: error at 0x7fa3\nx"), of("/c/d.c:41: error at 0xbeef\ny"));
    assert_ne!(of("error: a"), of("error: b"));
    assert_eq!(of(TRACEBACK), of(&TRACEBACK.replace("yaml", "boto")));
}

#[test]
fn the_readable_line_is_redacted() {
    let failure = signature("./run", "error: bad password=hunter2 given", Some(1)).unwrap();
    assert_eq!(failure.line, "error: bad password=[redacted] given");
}
