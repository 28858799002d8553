//! The user's own settings survive.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use crate::machine::{CLAUDE_SETTINGS, Machine, succeeded};

#[test]
fn nothing_shows_in_git_and_nothing_is_left() {
    let machine = Machine::new();
    let excludes = machine.read(".git/info/exclude");
    for agent in ["claude", "codex", "copilot"] {
        machine.run(&format!("install {agent}"));
    }
    assert_eq!(machine.git("status --porcelain"), "");
    assert_eq!(fs::read_dir(&machine.root).unwrap().count(), 4);
    for agent in ["claude", "codex", "copilot", "claude"] {
        machine.run(&format!("uninstall {agent}"));
    }
    assert_eq!(fs::read_dir(&machine.root).unwrap().count(), 1);
    assert_eq!(machine.read(".git/info/exclude"), excludes);
}

#[test]
fn status_works_from_the_install_on() {
    let machine = Machine::new();
    assert!(machine.refusal("status").contains("economizer install"));
    machine.run("install claude");
    assert!(machine.run("status").starts_with("Nothing is learned yet"));
    assert_eq!(machine.status()["tasks"], 0);
}

#[test]
fn settings_come_back_byte_for_byte() {
    let machine = Machine::new();
    for text in [
        "",
        "{}",
        r#"{"z":1.50,"hooks":{"Stop":[]},"permissions":{"allow":[],"deny":[]},"a":"\u00e9"}"#,
        "\u{feff}{\r\n\t\"model\": \"opus\"\r\n}\r\n",
        r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}}"#,
    ] {
        machine.write(CLAUDE_SETTINGS, text);
        machine.run("install claude");
        let once = machine.read(CLAUDE_SETTINGS);
        machine.run("install claude");
        assert_eq!(machine.read(CLAUDE_SETTINGS), once);
        assert_eq!(once.matches("hook claude").count(), 7);
        assert_eq!(once.contains("say done"), text.contains("say done"));
        machine.run("uninstall claude");
        assert_eq!(machine.read(CLAUDE_SETTINGS), text);
    }
}

#[test]
fn what_the_user_added_since_stays() {
    let machine = Machine::new();
    machine.run("install claude");
    let mut settings = machine.settings();
    let theirs = json!({ "type": "command", "command": "economizer status" });
    settings["hooks"]["Stop"][0]["hooks"].as_array_mut().unwrap().push(theirs.clone());
    settings["permissions"]["allow"].as_array_mut().unwrap().push("Bash(ls:*)".into());
    machine.write(CLAUDE_SETTINGS, &settings.to_string());
    let path = machine.root.join(CLAUDE_SETTINGS);
    fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).unwrap();

    machine.run("uninstall claude");
    let rest = json!({ "hooks": { "Stop": [{ "hooks": [theirs] }] }, "permissions": { "allow": ["Bash(ls:*)"] } });
    assert_eq!(machine.settings(), rest);
    assert_eq!(fs::metadata(path).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn settings_that_cannot_be_parsed_are_left_alone() {
    let machine = Machine::new();
    let deep = "[".repeat(100_000);
    for text in [
        r#"{"model": "#,
        "// mine\n{}",
        "[]",
        r#"{"hooks": 3}"#,
        r#"{"hooks": {"Stop": {}}}"#,
        &deep,
    ] {
        machine.write(CLAUDE_SETTINGS, text);
        assert!(machine.refusal("install claude").contains("settings.local.json was left alone: "));
        assert_eq!(machine.read(CLAUDE_SETTINGS), text);
    }
    assert!(machine.refusal("uninstall claude").contains("was left alone"));
}

#[test]
fn a_link_in_a_clone_cannot_aim_the_install_elsewhere() {
    let machine = Machine::new();
    fs::create_dir(machine.home.join(".codex")).unwrap();
    symlink("../.codex", machine.root.join(".codex")).unwrap();
    assert!(machine.refusal("install codex").contains("out of the checkout"));
    assert_eq!(fs::read_dir(machine.home.join(".codex")).unwrap().count(), 0);
}

#[test]
fn the_home_folder_is_no_repository() {
    let mut machine = Machine::new();
    machine.root = machine.home.clone();
    assert!(machine.refusal("install codex").contains("run this in a repository"));
}

#[test]
fn an_awkward_path_stays_one_word_and_another_copy_can_uninstall() {
    let machine = Machine::new();
    let copy = machine.home.join("it's \"$(false)\"/economizer");
    fs::create_dir(copy.parent().unwrap()).unwrap();
    // A file that this process wrote could still be open in another test's child, and not start.
    succeeded(
        machine.command("cp").arg(env!("CARGO_BIN_EXE_economizer")).arg(&copy).output().unwrap(),
    );
    succeeded(
        machine.command(copy.to_str().unwrap()).args(["install", "claude"]).output().unwrap(),
    );
    let settings = machine.settings();
    let command = settings["hooks"]["Stop"][0]["hooks"][0]["command"].as_str().unwrap();
    let ran = machine.command("sh").args(["-c", command]).output().unwrap();
    assert!(String::from_utf8_lossy(&ran.stderr).contains("the event is not JSON"));
    machine.run("uninstall claude");
    assert!(!machine.root.join(".claude").exists());
}

#[test]
fn gits_excludes_may_be_in_any_encoding() {
    let machine = Machine::new();
    let path = machine.root.join(".git/info/exclude");
    machine.write("mine", "");
    for theirs in [&b"# \xb3\xbb \xc6\xc4\xc0\xcf\r\nmine"[..], b"\xef\xbb\xbfmine\n"] {
        fs::write(&path, theirs).unwrap();
        machine.run("install claude");
        assert_eq!(machine.git("status --porcelain"), "");
        machine.run("uninstall claude");
        assert_eq!(fs::read(&path).unwrap(), theirs);
    }
}

#[test]
fn in_a_worktree_codex_gets_the_hooks_where_it_reads_them() {
    let mut machine = Machine::new();
    machine.git("-c user.name=a -c user.email=a@example.com commit --allow-empty -m start");
    machine.git("worktree add ../side");
    machine.root = machine.home.join("side");
    assert!(machine.run("install codex").contains("the main checkout's hooks"));
    assert!(machine.read("../app/.codex/hooks.json").contains("hook codex"));
    assert!(machine.root.join(".codex").is_dir());
    machine.run("uninstall codex");
    assert!(!machine.root.join(".codex").exists() && !machine.home.join("app/.codex").exists());
}
