//! Scratch places for a store.

use std::io::{BufRead, BufReader, ErrorKind};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::{env, io, thread};

use economizer::{Controller, Outcome, Task, Trace, Turn};
use economizer_store::Store;
use tempfile::{TempDir, tempdir};

const IN_SCRATCH_HOME: &str = "ECONOMIZER_TEST_HOME";

/// The same trace for the same id.
pub fn trace(id: &str) -> Trace {
    let mut run = Controller::default().begin(Task { id: id.into(), ..Task::default() }).unwrap();
    run.turn(Turn::default());
    run.finish(Outcome::Success)
}

pub fn tasks(store: &Store) -> u32 {
    store.controller().unwrap().status().tasks
}

/// A command that runs the calling test again, in a process of its own.
pub fn this_test() -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args([thread::current().name().unwrap(), "--exact", "--nocapture", "--quiet"]);
    command
}

/// Runs `test` with an empty state folder, and gives it a scratch folder beside that. The state
/// folder comes from the environment, so this takes another process.
pub fn in_scratch_home(test: impl FnOnce(&Path)) {
    if let Some(top) = env::var_os(IN_SCRATCH_HOME) {
        return test(Path::new(&top));
    }
    let scratch = tempdir().unwrap();
    let top = scratch.path().canonicalize().unwrap();
    let mut again = this_test();
    again.env(IN_SCRATCH_HOME, &top).env("XDG_STATE_HOME", top.join("state"));
    assert!(again.stdout(Stdio::null()).status().unwrap().success());
}

/// A `redis-server` on loopback, which keeps its data across a restart.
pub struct Server {
    port: u16,
    data: TempDir,
    process: Child,
}

impl Server {
    /// Where the program is not installed there is none, except in CI, which must have it.
    pub fn start() -> Option<Self> {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let data = tempdir().unwrap();
        match launch(port, data.path().into()) {
            Err(error) if error.kind() == ErrorKind::NotFound && env::var_os("CI").is_none() => {
                eprintln!("skipped: redis-server is not installed");
                None
            }
            process => Some(Self { port, data, process: process.unwrap() }),
        }
    }

    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port)
    }

    pub fn store(&self, folder: &Path) -> Store {
        Store::open(Some(&self.url()), folder, "agent").unwrap()
    }

    pub fn kill(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }

    pub fn restart(&mut self) {
        self.kill();
        self.process = launch(self.port, self.data.path().into()).unwrap();
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
    }
}

fn launch(port: u16, data: PathBuf) -> io::Result<Child> {
    let mut process = Command::new("redis-server")
        .args(["--bind", "127.0.0.1", "--port", &port.to_string(), "--appendonly", "yes"])
        .current_dir(data)
        .stdout(Stdio::piped())
        .spawn()?;
    let mut log = BufReader::new(process.stdout.as_mut().unwrap()).lines();
    assert!(log.any(|line| line.unwrap().contains("Ready to accept")), "the server did not start");
    Ok(process)
}

/// Runs `test` on each kind of store.
pub fn on_every_store(test: impl Fn(&Store)) {
    in_scratch_home(|top| {
        test(&Store::in_memory());
        test(&Store::at(top.join("chosen.json")));
        test(&Store::open(None, top, "agent").unwrap());
        if let Some(server) = Server::start() {
            test(&server.store(top));
        }
    });
}
