//! Hooks mask no tool, and lift the masks of release 0.1.0.

use serde_json::json;

use crate::machine::{CLAUDE_SETTINGS, Machine};

const CODEX_SETTINGS: &str = ".codex/config.toml";
const CODEX_MASK: &str = "\n[agents] # economizer\nenabled = false # economizer: unused here; \
                          `economizer keep agents` turns them on\n";

#[test]
fn idle_tools_stay_and_nothing_is_credited_for_them() {
    let machine = Machine::new();
    machine.run("install claude");
    let installed = machine.read(CLAUDE_SETTINGS);
    let tools = ["Bash", "Agent", "AskUserQuestion", "Workflow"]
        .map(|name| json!({ "name": name, "description": "Does things. ".repeat(400) }));
    let shape =
        json!({ "type": "api-request-shape", "sessionId": "s", "shape": { "tools": tools } });
    for id in 1..=6 {
        let task = machine.conversation("claude", id);
        task.tell("SessionStart");
        task.record(format!("{shape}\n"));
        task.respond(id, 20_000);
        task.finish();
        assert_eq!(machine.read(CLAUDE_SETTINGS), installed);
    }
    assert_eq!(machine.status()["ledger"]["tools"]["saved"], 0.0);
}

#[test]
fn an_old_mask_is_lifted_and_the_users_own_rules_stay() {
    let lifters: [&dyn Fn(&Machine); 5] = [
        &|machine| drop(machine.conversation("claude", 1).tell("SessionStart")),
        &|machine| drop(machine.conversation("claude", 1).tell("SessionEnd")),
        &|machine| drop(machine.run("install claude")),
        &|machine| drop(machine.run("uninstall claude")),
        &|machine| drop(machine.run("keep Agent")),
    ];
    for lift in lifters {
        let machine = Machine::new();
        machine.run("install claude");
        let mut settings = machine.settings();
        // The user has since denied `Workflow` too.
        settings["permissions"]["deny"] = json!(["WebFetch", "Agent", "Workflow", "Workflow"]);
        settings["env"] = json!({ "ECONOMIZER_MASKED": "Agent,Workflow", "MINE": "1" });
        machine.write(CLAUDE_SETTINGS, &settings.to_string());
        lift(&machine);
        assert_eq!(machine.settings()["permissions"]["deny"], json!(["WebFetch", "Workflow"]));
        assert_eq!(machine.settings()["env"], json!({ "MINE": "1" }));
    }
}

#[test]
fn the_codex_mask_comes_out_however_the_file_was_saved_since() {
    let machine = Machine::new();
    let masked = format!("a = 1{CODEX_MASK}");
    for (before, after) in [
        (masked.clone(), "a = 1"),
        (format!("{masked}[b]\n"), "a = 1\n[b]\n"),
        (masked.trim_end().into(), "a = 1\n"),
        (masked.replace('\n', "\r\n"), "a = 1\r\n"),
        (format!("{masked}depth = 2\n"), "a = 1\n[agents] # economizer\ndepth = 2\n"),
        ("[agents]\nenabled = false\n".into(), "[agents]\nenabled = false\n"),
    ] {
        machine.write(CODEX_SETTINGS, &before);
        machine.conversation("codex", 1).tell("SessionStart");
        assert_eq!(machine.read(CODEX_SETTINGS), after);
    }
    machine.write(CODEX_SETTINGS, CODEX_MASK);
    machine.run("uninstall codex");
    assert!(!machine.root.join(".codex").exists());
}
