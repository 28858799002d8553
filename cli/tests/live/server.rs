//! Hooks and commands with their state on a real Redis server.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::{Child, Command};
use std::{env, fs};

use serde_json::{Value, json};

use crate::machine::{Machine, shell};

struct Server(Child);

impl Server {
    fn start(machine: &Machine, port: u16) -> Self {
        let mut command = machine.command("redis-server");
        command.args(["--bind", "127.0.0.1", "--port", &port.to_string(), "--save", ""]);
        let mut process = command.spawn().unwrap();
        let mut log = BufReader::new(process.stdout.as_mut().unwrap()).lines();
        assert!(log.any(|line| line.unwrap().contains("Ready to accept")));
        Self(process)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[test]
fn hooks_work_through_an_outage_and_the_commands_share_their_state() {
    if Command::new("redis-server").arg("--version").output().is_err()
        && env::var_os("CI").is_none()
    {
        return eprintln!("skipped: redis-server is not installed");
    }
    let machine = Machine::new();
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let url = format!("redis://127.0.0.1:{port}");
    machine.write("../.config/economizer/settings.toml", &format!("store = {url:?}"));
    let work = |id: u32| {
        let conversation = machine.conversation("claude", id);
        conversation.respond(1, 1000);
        conversation.send("PostToolUse", shell(1, "ls", "a.py"));
        assert_eq!(conversation.tell("Stop"), Value::Null);
    };
    work(1);
    let _server = Server::start(&machine, port);
    work(2);
    assert_eq!(machine.status()["tasks"], 2);
    assert!(machine.state_files().all(|path| !path.ends_with("claude.json")));

    let run = json!({ "id": "recorded", "turns": [{ "usage": { "input": 1000 } }] });
    fs::write(machine.root.join("log.jsonl"), run.to_string()).unwrap();
    let learn = format!("learn log.jsonl --state {url} --agent claude");
    assert_eq!(machine.run(&learn), "1 new, 0 resumed, 0 already learned\n");
    assert_eq!(machine.run(&learn), "0 new, 0 resumed, 1 already learned\n");
    assert_eq!(
        machine.run(&format!("{learn} --scope acme")),
        "1 new, 0 resumed, 0 already learned\n"
    );
    let tasks = |flags: &str| {
        let status = machine.run(&format!("status --state {url} {flags}"));
        serde_json::from_str::<Value>(&status).unwrap()["tasks"].clone()
    };
    assert_eq!([tasks("--json"), tasks("--scope acme --json")], [3, 1]);
}
