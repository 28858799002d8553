//! A machine on which release 0.1.0 ran, and which is then upgraded.
//!
//! `v1` holds what that release wrote, and is never edited. Its hooks followed the conversations
//! `one`, `two` and `three` to their end, and `open` into its second prompt. `learn` added
//! `imported` and `logged`.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use crate::machine::{CLAUDE_SETTINGS, Machine, shell};

const FROZEN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/live/v1");
const FROZEN_HOME: &str = "/tmp/v1-home";

/// Puts the files where the release would have, had it run in this machine's home.
fn upgraded() -> Machine {
    let machine = Machine::new();
    let home = machine.home.to_str().unwrap();
    let moved = |text: &str| {
        let hash = |home: &str, path: &str| {
            format!("{:016x}", xxh3_64(format!("{home}/{path}").as_bytes()))
        };
        let named_by_hash = ["app", &format!("app/{CLAUDE_SETTINGS}")];
        named_by_hash.iter().fold(text.replace(FROZEN_HOME, home), |text, path| {
            text.replace(&hash(FROZEN_HOME, path), &hash(home, path))
        })
    };
    for (from, to) in [("home", ""), ("state", ".local/state/economizer")] {
        let from = Path::new(FROZEN).join(from);
        let entries = walkdir::WalkDir::new(&from).into_iter().flatten();
        for file in entries.filter(|entry| entry.file_type().is_file()) {
            let name = moved(file.path().strip_prefix(&from).unwrap().to_str().unwrap());
            let path = machine.home.join(to).join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, moved(&fs::read_to_string(file.path()).unwrap())).unwrap();
        }
    }
    machine.write(CLAUDE_SETTINGS, &moved(include_str!("v1/settings.json")));
    machine
}

#[test]
fn the_status_is_what_it_was() {
    let then: Value = serde_json::from_str(include_str!("v1/status.json")).unwrap();
    let now = upgraded().status();
    for part in ["/tasks", "/tools/0/name", "/tools/0/idle_tasks", "/guard/budget", "/ledger/spent"]
    {
        assert_eq!(now.pointer(part), then.pointer(part), "{part}");
    }
}

#[test]
fn an_open_conversation_carries_on() {
    let machine = upgraded();
    assert!(machine.run("recall o7b69608807").contains("tests/test_cart.py::test_59 PASSED"));
    let open = machine.conversation("claude", "open");
    open.respond(3, 4000);
    open.send("PostToolUse", shell("c", "make", "built\n"));
    open.finish();

    let status = machine.status();
    assert_eq!(status["tasks"], 6);
    // Its second prompt had one response before the upgrade, and one after.
    let added = status["ledger"]["spent"].as_f64().unwrap() - 5779.0;
    assert!((added - 7000.0).abs() < 100.0, "{added}");
}

#[test]
fn the_journal_still_knows_its_runs() {
    let machine = upgraded();
    let learn = |names: &str| {
        let paths: Vec<_> = names.split(' ').map(|name| format!("../{name}.jsonl")).collect();
        let state = machine.state("claude");
        machine.run(&format!("learn {} --state {}", paths.join(" "), state.display()))
    };
    for _ in 0..2 {
        let printed = learn("one two three open imported logged");
        assert_eq!(printed, "0 new, 0 resumed, 6 already learned\n");
        assert_eq!(machine.status()["ledger"]["spent"], 5779.0);
    }
    let task = json!({ "id": "later", "turns": [{ "usage": { "input": 1 } }] });
    fs::write(machine.home.join("later.jsonl"), task.to_string()).unwrap();
    assert_eq!(learn("later logged"), "1 new, 0 resumed, 1 already learned\n");
    assert_eq!(learn("later one imported"), "0 new, 0 resumed, 3 already learned\n");
}
