//! A user's machine: a home, a repository, and an agent's conversations in it.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};
use tempfile::TempDir;

pub const CLAUDE_SETTINGS: &str = ".claude/settings.local.json";

pub struct Machine {
    _scratch: TempDir,
    pub home: PathBuf,
    pub root: PathBuf,
    pub env: Vec<(&'static str, String)>,
}

impl Machine {
    pub fn new() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let home = scratch.path().canonicalize().unwrap();
        let root = home.join("app");
        fs::create_dir(&root).unwrap();
        let machine = Self { _scratch: scratch, home, root, env: Vec::new() };
        machine.git("init -q");
        machine
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("HOME", &self.home).env("PATH", "/usr/local/bin:/usr/bin:/bin");
        command.envs(self.env.iter().cloned()).current_dir(&self.root);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn git(&self, arguments: &str) -> String {
        succeeded(self.command("git").args(arguments.split(' ')).output().unwrap())
    }

    pub fn start(&self, arguments: &str, input: &[u8]) -> Child {
        let mut command = self.command(env!("CARGO_BIN_EXE_economizer"));
        let mut child = command.args(arguments.split(' ')).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        child
    }

    pub fn run(&self, arguments: &str) -> String {
        succeeded(self.start(arguments, b"").wait_with_output().unwrap())
    }

    /// The message of a command that must fail.
    pub fn refusal(&self, arguments: &str) -> String {
        let output = self.start(arguments, b"").wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        String::from_utf8(output.stderr).unwrap()
    }

    pub fn status(&self) -> Value {
        serde_json::from_str(&self.run("status --json")).unwrap()
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.root.join(name).parent().unwrap()).unwrap();
        fs::write(self.root.join(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.root.join(name)).unwrap()
    }

    pub fn settings(&self) -> Value {
        serde_json::from_str(&self.read(CLAUDE_SETTINGS)).unwrap()
    }

    /// Everything under the state folder.
    pub fn state_files(&self) -> impl Iterator<Item = PathBuf> {
        let entries = walkdir::WalkDir::new(self.home.join(".local/state")).into_iter().flatten();
        entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
    }

    pub fn state(&self, agent: &str) -> PathBuf {
        self.state_files().find(|path| path.ends_with(format!("{agent}.json"))).unwrap()
    }

    /// Makes everything in the state folder this much older.
    pub fn wait_days(&self, days: u64) {
        for entry in walkdir::WalkDir::new(self.home.join(".local/state")).into_iter().flatten() {
            let then = SystemTime::now() - Duration::from_hours(24 * days);
            File::open(entry.path()).unwrap().set_modified(then).unwrap();
        }
    }

    pub fn conversation(&self, agent: &'static str, id: impl Display) -> Conversation<'_> {
        Conversation { machine: self, agent, id: id.to_string() }
    }
}

/// Speaks as Claude Code or Codex.
pub struct Conversation<'a> {
    machine: &'a Machine,
    agent: &'static str,
    id: String,
}

impl Conversation<'_> {
    pub fn transcript(&self) -> PathBuf {
        self.machine.home.join(format!("{}.jsonl", self.id))
    }

    pub fn record(&self, text: impl Display) {
        let mut file = File::options().create(true).append(true).open(self.transcript()).unwrap();
        file.write_all(text.to_string().as_bytes()).unwrap();
    }

    /// Writes down a response of Claude's that cost `input` tokens.
    pub fn respond(&self, id: u32, input: u32) {
        let usage = json!({ "input_tokens": input, "output_tokens": 0 });
        let message = json!({ "id": id.to_string(), "content": [], "usage": usage });
        self.record(format!("{}\n", json!({ "type": "assistant", "message": message })));
    }

    pub fn start(&self, event: &str, mut fields: Value) -> Child {
        fields["hook_event_name"] = event.into();
        fields["session_id"] = self.id.clone().into();
        fields["transcript_path"] = json!(self.transcript());
        if fields["cwd"].is_null() {
            fields["cwd"] = json!(self.machine.root);
        }
        self.machine.start(&format!("hook {}", self.agent), fields.to_string().as_bytes())
    }

    /// The hook's answer, or null.
    pub fn send(&self, event: &str, fields: Value) -> Value {
        let answer = succeeded(self.start(event, fields).wait_with_output().unwrap());
        if answer.is_empty() { Value::Null } else { serde_json::from_str(&answer).unwrap() }
    }

    pub fn tell(&self, event: &str) -> Value {
        self.send(event, json!({}))
    }

    pub fn finish(&self) {
        self.tell("Stop");
        self.tell("SessionEnd");
    }
}

/// The fields of Claude Code's event for a shell call that succeeded.
pub fn shell(id: impl Display, command: &str, stdout: &str) -> Value {
    json!({
        "tool_use_id": id.to_string(),
        "tool_name": "Bash",
        "tool_input": { "command": command },
        "tool_response": { "stdout": stdout, "stderr": "", "interrupted": false },
    })
}

/// A file that is worth a reference when it is shown again.
pub fn listing() -> String {
    let line = |n| format!("let value_{n} = compute_the_answer({n}, settings);");
    (1..60).map(line).collect::<Vec<_>>().join("\n")
}

/// A log that is worth shortening.
pub fn passing_tests() -> String {
    let lines: Vec<_> = (1..300).map(|n| format!("tests/test_app.py::test_{n} PASSED")).collect();
    lines.join("\n") + "\n299 passed in 0.31s"
}

/// What Claude Code is told to send in place of a command's output.
pub fn replaced(answer: &Value) -> Option<&str> {
    answer["hookSpecificOutput"]["updatedToolOutput"]["stdout"].as_str()
}

pub fn succeeded(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
