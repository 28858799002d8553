//! A host that keeps a real conversation, and a provider that bills it with a prefix cache.

use std::collections::BTreeMap;
use std::fmt::Write;

use economizer::{
    Call, Config, Controller, Host, Outcome, Rewrite, Route, Run, Step, Task, Turn, Usage,
};
use serde_json::{Value, json};

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    User(String),
    /// The controller's own text.
    Note(String),
    Reply {
        turn: u32,
        thinking: bool,
    },
    Result {
        turn: u32,
        call: u32,
        text: String,
    },
}

pub struct Harness {
    pub run: Run,
    pub messages: Vec<Message>,
    pub requests: Vec<Vec<Message>>,
    pub rewrites: Vec<(u32, Rewrite)>,
    pub originals: BTreeMap<String, String>,
    pub now: f64,
    pub turns: u32,
    last_at: f64,
}

pub fn controller(overrides: &Value) -> Controller {
    Controller::new(Config::default().with(overrides).unwrap()).unwrap()
}

pub fn rewriting() -> Host {
    Host { rewrite: true, ..Host::library() }
}

/// `count` lines that no other `seed` has.
pub fn lines(seed: u32, count: u32) -> String {
    (1..=count).fold(String::new(), |mut text, line| {
        let _ = writeln!(text, "    value_{seed}_{line} = compute(alpha, beta, {line})");
        text
    })
}

pub fn each(count: u32, line: impl Fn(u32) -> String) -> String {
    (0..count).fold(String::new(), |mut text, number| {
        let _ = writeln!(text, "{}", line(number));
        text
    })
}

/// As `cat -n` prints it, from line `first`.
pub fn numbered(text: &str, first: u32) -> String {
    (first..).zip(text.lines()).fold(String::new(), |mut text, (number, line)| {
        let _ = writeln!(text, "{number:6}\t{line}");
        text
    })
}

pub fn tokens(messages: &[Message]) -> u32 {
    let size = |message: &Message| match message {
        Message::User(text) | Message::Note(text) | Message::Result { text, .. } => text.len() / 4,
        Message::Reply { .. } => 30,
    };
    u32::try_from(messages.iter().map(size).sum::<usize>()).unwrap() + 1000
}

impl Harness {
    pub fn new() -> Self {
        Self::begin(&Controller::default(), Host::library(), None)
    }

    pub fn begin(controller: &Controller, host: Host, window: Option<u32>) -> Self {
        let (id, prompt) = (controller.status().tasks.to_string(), "Fix the build.".to_owned());
        let messages = vec![Message::User(prompt.clone())];
        let run = controller.begin(Task { id, prompt, host, window, ..Task::default() }).unwrap();
        let (requests, rewrites, originals) = Default::default();
        Self { run, messages, requests, rewrites, originals, now: 0.0, turns: 0, last_at: 0.0 }
    }

    pub fn say(&mut self, prompt: &str) {
        self.run.prompt(prompt);
        self.messages.push(Message::User(prompt.into()));
    }

    pub fn prepare(&mut self) {
        let preparation = self.run.prepare(Some(self.now));
        if let Some(rewrite) = preparation.rewrite {
            self.apply(&rewrite);
            self.rewrites.push((self.turns + 1, rewrite));
        }
        self.messages.extend(preparation.append.map(Message::Note));
    }

    fn apply(&mut self, rewrite: &Rewrite) {
        for message in &mut self.messages {
            match message {
                Message::Reply { turn, thinking } => {
                    *thinking &= !rewrite.drop_thinking.contains(turn);
                }
                Message::Result { call, text, .. } => {
                    let elided = rewrite.elided.iter().find(|elided| elided.call == *call);
                    elided.iter().for_each(|elided| text.clone_from(&elided.stub));
                }
                _ => {}
            }
        }
        let Some(summary) = &rewrite.summary else { return };
        let is_kept = |message: &Message| matches!(message, Message::Reply { turn, .. } if *turn > summary.through_turn);
        let kept = self.messages.split_off(self.messages.iter().position(is_kept).unwrap());
        self.messages.retain(|message| matches!(message, Message::User(_)));
        self.messages.push(Message::Note(summary.text.clone()));
        self.messages.extend(kept);
    }

    /// Sends a request, and takes the reply.
    pub fn turn(&mut self) {
        self.now += 5.0;
        self.prepare();
        let last = self.requests.last().filter(|_| self.now - self.last_at <= 300.0);
        let shared =
            last.map(|last| last.iter().zip(&self.messages).take_while(|(a, b)| a == b).count());
        let cache_read = shared.map_or(0, |shared| tokens(&self.messages[..shared]));
        let usage = Usage {
            cache_read,
            cache_write: tokens(&self.messages) - cache_read,
            output: 30,
            ..Usage::default()
        };
        self.run.turn(Turn { usage, at: Some(self.now), id: None, prices: None });
        self.requests.push(self.messages.clone());
        (self.turns, self.last_at) = (self.turns + 1, self.now);
        self.messages.push(Message::Reply { turn: self.turns, thinking: true });
    }

    /// One more call of the current turn.
    pub fn observe(&mut self, call: Call) -> Step {
        let output = match self.run.route(call.tool, call.input) {
            Route::Recall { id } => self.originals[&id].clone(),
            Route::Reply { text } => text,
            _ => call.output.to_owned(),
        };
        let step = self.run.observe(Call { output: &output, ..call });
        self.originals.extend(step.original.clone().map(|id| (id, output)));
        self.messages.push(Message::Result {
            turn: self.turns,
            call: step.call,
            text: step.output.clone(),
        });
        step
    }

    pub fn call(&mut self, tool: &str, input: &Value, output: &str) -> Step {
        self.turn();
        self.observe(Call::new(tool, input, output))
    }

    pub fn shell(&mut self, command: &str, output: &str, code: i64) -> Step {
        self.turn();
        self.observe(Call::new("bash", &json!({ "command": command }), output).exit_code(code))
    }

    pub fn read(&mut self, path: &str, output: &str) -> Step {
        self.call("Read", &json!({ "file_path": path }), output)
    }

    pub fn recall(&mut self, id: &str) -> String {
        self.call("recall_output", &json!({ "id": id }), "").output
    }

    /// Turns that add next to nothing.
    pub fn idle(&mut self, turns: u32) {
        (0..turns).for_each(|_| self.turn());
    }

    pub fn teach(self, controller: &mut Controller) {
        controller.learn(&self.run.finish(Outcome::Success));
    }
}
