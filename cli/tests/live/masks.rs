//! When a mask is set, and whose entries it touches.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::machine::{CLAUDE_SETTINGS, Machine, shell};

const CODEX_SETTINGS: &str = ".codex/config.toml";

fn claude_tasks(machine: &Machine, ids: impl IntoIterator<Item = u32>) {
    let tools =
        ["Bash", "Agent", "Workflow", "Skill", "ToolSearch"].map(|name| json!({ "name": name }));
    for id in ids {
        let task = machine.conversation("claude", id);
        task.tell("SessionStart");
        let shape =
            json!({ "type": "api-request-shape", "sessionId": "s", "shape": { "tools": tools } });
        task.record(format!("{shape}\n"));
        task.respond(1, 1000);
        task.finish();
    }
}

fn codex_tasks(machine: &Machine, called: &str) {
    let group = json!({ "type": "namespace", "name": "collaboration", "tools": [{ "name": "spawn_agent" }] });
    for id in 1..=5 {
        let task = machine.conversation("codex", id);
        task.tell("SessionStart");
        for payload in [
            json!({ "type": "additional_tools", "tools": [group] }),
            json!({ "type": "message", "role": "assistant", "content": "Done." }),
        ] {
            task.record(format!("{}\n", json!({ "type": "response_item", "payload": payload })));
        }
        task.send("PostToolUse", json!({ "tool_name": called, "tool_response": "ok" }));
        task.finish();
    }
}

fn denied(machine: &Machine) -> Value {
    machine.settings()["permissions"]["deny"].clone()
}

fn installed(agent: &str) -> Machine {
    let machine = Machine::new();
    machine.run(&format!("install {agent}"));
    machine
}

#[test]
fn only_our_own_entries_come_and_go() {
    let machine = Machine::new();
    let theirs = r#"{"permissions": {"deny": ["Workflow", "Bash(rm:*)"]}}"#;
    machine.write(CLAUDE_SETTINGS, theirs);
    machine.run("install claude");
    claude_tasks(&machine, 1..=3);
    assert_eq!(denied(&machine), json!(["Workflow", "Bash(rm:*)", "Agent"]));
    claude_tasks(&machine, [4]);
    assert_eq!(denied(&machine), json!(["Workflow", "Bash(rm:*)"]), "a re-audit is next");
    claude_tasks(&machine, [5]);
    let told = machine.conversation("claude", 6).tell("SessionStart");
    assert!(told["systemMessage"].as_str().unwrap().contains("tools: Agent."));
    machine.run("uninstall claude");
    assert_eq!(machine.read(CLAUDE_SETTINGS), theirs);
}

#[test]
fn the_mask_waits_for_an_open_conversation_and_saves_nothing_meanwhile() {
    let machine = installed("claude");
    let open = machine.conversation("claude", "open");
    open.tell("SessionStart");
    claude_tasks(&machine, 1..=6);
    assert_eq!(denied(&machine), Value::Null);
    assert_eq!(machine.status()["ledger"]["tools"]["saved"], 0.0);
    open.tell("SessionEnd");
    assert_eq!(denied(&machine), json!(["Agent", "Workflow"]));
}

#[test]
fn a_warm_fork_gets_its_tools_back_unless_another_conversation_is_open() {
    let machine = installed("claude");
    let warm = json!({ "prompt_cache_likely_expired": false });
    claude_tasks(&machine, 1..=3);
    let open = machine.conversation("claude", "open");
    open.tell("SessionStart");
    let resumed = machine.conversation("claude", 3);
    resumed.send("SessionStart", warm.clone());
    assert_eq!(denied(&machine), json!(["Agent", "Workflow"]));

    let machine = installed("claude");
    claude_tasks(&machine, 1..=3);
    machine.conversation("claude", "fork").send("SessionStart", warm);
    assert_eq!(denied(&machine), Value::Null);
}

#[test]
fn no_new_mask_follows_a_conversation_with_an_older_codex_model_for_a_day() {
    let machine = installed("codex");
    let older = machine.conversation("codex", "older");
    older.tell("SessionStart");
    let reply = json!({ "type": "message", "role": "assistant", "content": "Done." });
    older.record(format!("{}\n", json!({ "type": "response_item", "payload": reply })));
    older.finish();
    codex_tasks(&machine, "Bash");
    assert!(!machine.root.join(CODEX_SETTINGS).exists());

    let path = machine.state_files().find(|path| path.ends_with("catalogue")).unwrap();
    let mut catalogue: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    catalogue["no_new_mask_until"] = json!(SystemTime::now());
    fs::write(path, catalogue.to_string()).unwrap();
    machine.conversation("codex", 5).tell("SessionEnd");
    assert!(machine.read(CODEX_SETTINGS).contains("enabled = false"));
}

#[test]
fn a_killed_conversation_is_learned_and_closed_once_its_cache_is_cold() {
    let machine = installed("claude");
    machine.conversation("claude", "killed").send("PostToolUse", shell(1, "ls", "a"));
    let session = machine.state_files().find(|path| path.ends_with("session")).unwrap();
    let folder = File::open(session.parent().unwrap()).unwrap();
    folder.set_modified(SystemTime::now() - Duration::from_mins(61)).unwrap();
    claude_tasks(&machine, 1..=2);
    assert_eq!(machine.status()["tasks"], 3);
    assert_eq!(denied(&machine), json!(["Agent", "Workflow"]));
}

#[test]
fn a_masked_tool_returns_when_it_is_called_or_kept() {
    let machine = installed("claude");
    claude_tasks(&machine, 1..=5);
    let task = machine.conversation("claude", 6);
    task.tell("SessionStart");
    let refused = "<tool_use_error>No such tool available</tool_use_error>";
    task.send(
        "PostToolBatch",
        json!({ "tool_calls": [{ "tool_name": "Agent", "tool_response": refused }] }),
    );
    task.finish();
    assert_eq!(denied(&machine), json!(["Workflow"]));
    machine.run("keep Workflow");
    assert_eq!(denied(&machine), Value::Null);
}

#[test]
fn a_tool_that_only_a_sub_agent_calls_is_not_masked() {
    let machine = installed("claude");
    claude_tasks(&machine, [1]);
    let batch = json!({ "agent_id": "helper", "tool_calls": [{ "tool_name": "Workflow", "tool_response": "ok" }] });
    machine.conversation("claude", 2).send("PostToolBatch", batch);
    claude_tasks(&machine, 2..=3);
    assert_eq!(denied(&machine), json!(["Agent"]));
    assert_eq!(machine.status()["tasks"], 3);
}

#[test]
fn nothing_is_masked_in_a_tracked_file_or_without_the_hooks() {
    let machine = installed("claude");
    machine.git(&format!("add -f {CLAUDE_SETTINGS}"));
    claude_tasks(&machine, 1..=3);
    assert_eq!(denied(&machine), Value::Null);

    let machine = Machine::new();
    claude_tasks(&machine, 1..=3);
    assert!(!machine.root.join(".claude").exists());
}

#[test]
fn codex_agents_are_switched_off_unless_used_or_set_by_the_user() {
    for (theirs, called, masks) in [
        ("model = 'o'", "Bash", true),
        ("model = 'o'", "collaborationspawn_agent", false),
        ("agents.max_threads = 2\n", "Bash", false),
        ("not toml", "Bash", false),
    ] {
        let machine = installed("codex");
        machine.write(CODEX_SETTINGS, theirs);
        codex_tasks(&machine, called);
        assert_eq!(machine.read(CODEX_SETTINGS).contains("enabled = false"), masks, "{theirs}");
        machine.run("uninstall codex");
        assert_eq!(machine.read(CODEX_SETTINGS), theirs);
    }
}

#[test]
fn what_the_user_puts_in_our_codex_table_stays_in_it() {
    let machine = installed("codex");
    codex_tasks(&machine, "Bash");
    machine.write(CODEX_SETTINGS, &(machine.read(CODEX_SETTINGS) + "max_threads = 2\n"));
    machine.run("keep agents");
    let settings: Value = toml::from_str(&machine.read(CODEX_SETTINGS)).unwrap();
    assert_eq!(settings, json!({ "agents": { "max_threads": 2 } }));
}
