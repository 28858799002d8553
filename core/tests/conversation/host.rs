//! A host, and a provider that refuses what real ones refuse.

use std::collections::BTreeMap;
use std::fmt::Write;

use economizer::{
    Config, Controller, Conversation, Edits, Host, HostRequest, Message, Speaker, Task, ToolCall,
    Turn, Usage,
};
use serde_json::{Value, json};

pub fn tools() -> Vec<Value> {
    let browser = json!({ "name": "browser", "description": "Opens a web page. ".repeat(400) });
    vec![json!({ "name": "bash" }), json!({ "name": "read_file" }), browser]
}

pub fn task() -> Task {
    Task { id: "task".into(), host: Host::library(), ..Task::default() }
}

pub fn controller(settings: &Value) -> Controller {
    Controller::new(Config::default().with(settings).unwrap()).unwrap()
}

/// Source code that is the same for the same `name`.
pub fn source(name: &str, lines: usize) -> String {
    (0..lines).fold(String::new(), |mut text, line| {
        _ = writeln!(text, "def {name}_handler_{line}(request): return route(request, '{name}')");
        text
    })
}

/// What a provider is sent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sent {
    pub head: String,
    pub messages: Vec<Message>,
}

impl Sent {
    pub fn extends(&self, earlier: &Self) -> bool {
        self.head == earlier.head && self.messages.starts_with(&earlier.messages)
    }

    pub fn text(&self) -> String {
        self.messages.iter().map(|message| &*message.text).collect::<Vec<_>>().join("\n")
    }

    /// Four bytes a token.
    pub fn tokens(&self) -> u32 {
        let inputs = self.messages.iter().flat_map(|message| &message.calls);
        let inputs: usize = inputs.map(|call| call.input.to_string().len()).sum();
        let texts: usize = self.messages.iter().map(|message| message.text.len()).sum();
        u32::try_from((self.head.len() + texts + inputs) / 4).unwrap()
    }
}

#[derive(Clone)]
pub struct Agent {
    pub conversation: Conversation,
    pub history: Vec<Message>,
    pub now: f64,
    pub sent: Sent,
    pub edits: Edits,
    /// The provider's bill, in uncached input tokens.
    pub bill: f64,
    /// Whether replies have bound thinking.
    pub thinks: bool,
    pub bills_writes: bool,
    /// The request that each reply with thinking answered, by the reply's text.
    signatures: BTreeMap<String, Sent>,
    cached: Sent,
    replies: u32,
}

impl Agent {
    pub fn new(controller: &Controller) -> Self {
        Self::on(controller.conversation(task()))
    }

    pub fn on(conversation: Conversation) -> Self {
        Self {
            conversation,
            history: vec![Message::user("Fix the checkout.")],
            now: 0.0,
            sent: Sent::default(),
            edits: Edits::default(),
            bill: 0.0,
            thinks: true,
            bills_writes: true,
            signatures: BTreeMap::new(),
            cached: Sent::default(),
            replies: 0,
        }
    }

    pub fn request(&mut self) -> Sent {
        self.request_with(|request| request)
    }

    pub fn request_with(&mut self, change: impl Fn(HostRequest) -> HostRequest) -> Sent {
        let tools = tools();
        let request =
            HostRequest { now: Some(self.now), ..HostRequest::new(&self.history, &tools) };
        self.edits = self.conversation.request(&change(request)).unwrap().clone();
        let Edits { prefix, masked, own_tools, .. } = &self.edits;
        let head = json!([prefix, masked, own_tools]).to_string();
        self.sent = Sent { head, messages: self.edits.apply(&self.history) };
        self.check();
        self.sent.clone()
    }

    fn check(&self) {
        let mut open: Vec<&str> = Vec::new();
        for (at, message) in self.sent.messages.iter().enumerate() {
            if message.role == Speaker::Tool {
                assert_eq!(message.call_id.as_deref(), open.pop(), "a result without its call");
            } else {
                assert!(open.is_empty(), "a call without its result");
                open = message.calls.iter().rev().map(|call| &*call.id).collect();
            }
            if message.thinking {
                let signed = &self.signatures[&message.text];
                let is_valid =
                    signed.head == self.sent.head && signed.messages == self.sent.messages[..at];
                assert!(is_valid, "the thinking of {:?} is bound to other text", message.text);
            }
        }
    }

    pub fn respond(&mut self) {
        let prompt = self.sent.tokens();
        let cache_read = if self.sent.extends(&self.cached) { self.cached.tokens() } else { 0 };
        let mut usage = Usage { cache_read, output: 20, ..Usage::default() };
        *(if self.bills_writes { &mut usage.cache_write } else { &mut usage.input }) =
            prompt - cache_read;
        self.bill += task().prices.cost(&usage);
        self.cached = self.sent.clone();
        self.conversation.response(Turn { usage, at: Some(self.now), ..Turn::default() });
    }

    /// Adds the reply to the last request, and its results.
    pub fn reply(&mut self, calls: &[(&str, Value, Message)]) {
        self.replies += 1;
        let text = format!("Reply {}.", self.replies);
        if self.thinks {
            self.signatures.insert(text.clone(), self.sent.clone());
        }
        // As on a server that numbers the calls of every response from zero.
        let id = |number: usize| format!("call_{number}");
        let made = calls.iter().enumerate();
        let made = made.map(|(at, (tool, input, _))| ToolCall::new(id(at), *tool, input.clone()));
        self.history
            .push(Message { thinking: self.thinks, ..Message::assistant(text, made.collect()) });
        for (at, (_, _, result)) in calls.iter().enumerate() {
            self.history.push(Message { call_id: Some(id(at)), ..result.clone() });
        }
    }

    /// A whole turn with one call.
    pub fn call(&mut self, tool: &str, input: Value, output: &str) {
        self.turn(&[(tool, input, Message::result("", output))]);
    }

    pub fn turn(&mut self, calls: &[(&str, Value, Message)]) {
        self.request();
        self.respond();
        self.reply(calls);
    }

    pub fn read(&mut self, name: &str) {
        self.call("read_file", json!({ "path": format!("{name}.py") }), &source(name, 40));
    }

    pub fn fail(&mut self) {
        let result = Message { exit_code: Some(2), ..Message::result("", "make: *** No targets.") };
        self.turn(&[("bash", json!({ "command": "make" }), result)]);
    }

    /// The model ends its work, and the user speaks again.
    pub fn prompt(&mut self, text: &str) {
        self.turn(&[]);
        self.history.push(Message::user(text));
    }

    pub fn restart(&mut self) {
        self.conversation = Conversation::load(&self.conversation.save()).unwrap();
    }

    pub fn last_result(&mut self) -> String {
        self.request().messages.pop().unwrap().text
    }

    /// The host changes its history, and takes out the thinking that this invalidates.
    pub fn edit_history(&mut self, change: impl FnOnce(&mut Vec<Message>)) {
        change(&mut self.history);
        self.history.iter_mut().for_each(|message| message.thinking = false);
    }
}
