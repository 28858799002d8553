//! Hands a recording to the engine that a live host would use, so that replay can claim no more.

use economizer::{
    Call, Conversation, Edits, Follower, HostRequest, Message, Rewrite, Run, Speaker, Step,
    ToolCall, Turn,
};

use crate::hosts::Harness;
use crate::log;

/// What a harness puts in place of the history that it compacts. Recordings do not keep it.
const SUMMARY: &str = "(summary)";

pub(super) enum Driver {
    /// As hooks do.
    Events(Box<Follower>),
    /// As an adapter or the proxy does.
    Histories(Histories),
}

pub(super) struct Histories {
    conversation: Conversation,
    history: Vec<Message>,
    /// The messages that the conversation has seen.
    seen: usize,
}

/// What comes before a request: the results of the last turn, and perhaps the user's words.
#[derive(Clone, Copy, Default)]
pub(super) struct News<'a> {
    pub last_turn: Option<&'a log::Turn>,
    pub prompt: Option<&'a str>,
    pub now: Option<f64>,
}

/// What the controller made of that.
#[derive(Default)]
pub(super) struct Decisions {
    /// One for each of the last turn's calls.
    pub steps: Vec<Step>,
    pub note: Option<String>,
    pub rewrite: Option<Rewrite>,
    /// After a fold or a summary, what stands for the turns that it replaced.
    pub remains: Option<Remains>,
}

/// What is sent in place of folded turns.
#[derive(Default)]
pub(super) struct Remains {
    pub through_turn: u32,
    /// Every result there, which is the record.
    pub record: String,
    /// The model's own messages that stay, each with its turn.
    pub replies: Vec<(u32, Message)>,
    /// The bytes of all later results. One that referred to a folded one is now sent whole.
    pub later_bytes: usize,
    /// What the model said in the later turns.
    pub later_words: String,
}

impl Driver {
    pub fn new(run: Run, prompt: &str, sees_history: bool) -> Self {
        if !sees_history {
            return Self::Events(Box::new(Follower::new(run)));
        }
        let history = vec![Message::user(prompt)];
        Self::Histories(Histories { conversation: Conversation::of(run), history, seen: 0 })
    }

    pub fn run(&self) -> Option<&Run> {
        match self {
            Self::Events(follower) => Some(follower.run()),
            Self::Histories(histories) => histories.conversation.run(),
        }
    }

    pub fn request(&mut self, news: News, harness: Harness) -> economizer::Result<Decisions> {
        let calls = news.last_turn.map_or(&[][..], |turn| &turn.calls);
        match self {
            Self::Events(follower) => {
                let observe = |call: &log::Call| {
                    let verbatim = !harness.can_replace(&call.as_call());
                    follower.observe(Call { verbatim, at: news.now, ..call.as_call() })
                };
                let steps = calls.iter().map(observe).collect();
                let mut notes = Vec::from_iter(follower.take_note());
                news.prompt.into_iter().for_each(|prompt| follower.prompt(prompt));
                follower.prepare(news.now);
                notes.extend(follower.take_note());
                let note = (!notes.is_empty()).then(|| notes.join("\n\n"));
                Ok(Decisions { steps, note, ..Decisions::default() })
            }
            Self::Histories(histories) => histories.request(news, harness),
        }
    }

    pub fn response(&mut self, turn: Turn) {
        match self {
            Self::Events(follower) => follower.run_mut().turn(turn),
            Self::Histories(histories) => histories.conversation.response(turn),
        }
    }

    pub fn compacted(&mut self) {
        match self {
            Self::Events(follower) => follower.run_mut().compacted(),
            Self::Histories(histories) => {
                // No two summaries are the same.
                let summary = format!("{SUMMARY} {}", histories.conversation.ledger().spent);
                (histories.history, histories.seen) = (vec![Message::user(summary)], 0);
            }
        }
    }
}

impl Histories {
    fn request(&mut self, news: News, harness: Harness) -> economizer::Result<Decisions> {
        news.last_turn.into_iter().for_each(|turn| self.add(turn, harness));
        self.history.extend(news.prompt.map(Message::user));
        let unchanged = std::mem::replace(&mut self.seen, self.history.len());
        let request =
            HostRequest { now: news.now, unchanged, ..HostRequest::new(&self.history, &[]) };
        self.conversation.request(&request)?;

        let is_new = news.last_turn.is_some();
        let rewrite = self.conversation.rewrite().filter(|_| is_new).cloned();
        let through = rewrite.as_ref().and_then(|rewrite| {
            rewrite.summary.as_ref().map(|summary| summary.through_turn).max(rewrite.folded_through)
        });
        let remains = match through {
            Some(through) => {
                Some(remains(self.conversation.request(&request)?, &self.history, through))
            }
            None => None,
        };
        let steps = if is_new { self.conversation.steps().to_vec() } else { Vec::new() };
        let note = self.conversation.note().filter(|_| is_new).map(str::to_owned);
        Ok(Decisions { steps, note, rewrite, remains })
    }

    fn add(&mut self, turn: &log::Turn, harness: Harness) {
        let calls = (0..).zip(&turn.calls);
        let made = calls.clone().map(|(id, call): (u32, _)| {
            ToolCall::new(id.to_string(), &call.tool, call.input.clone())
        });
        self.history.push(Message::assistant(&turn.text, made.collect()));
        self.history.extend(calls.map(|(id, call)| Message {
            exit_code: call.exit_code,
            is_error: call.is_error,
            attachments: call.as_call().attachments.map(str::to_owned),
            verbatim: !harness.can_replace(&call.as_call()),
            ..Message::result(id.to_string(), &call.output)
        }));
        // Two replies with nothing between them would be read as one.
        if turn.calls.is_empty() {
            self.history.push(Message { role: Speaker::System, ..Message::default() });
        }
    }
}

fn remains(edits: &Edits, history: &[Message], through_turn: u32) -> Remains {
    // Each message is tagged with its turn, which then survives the edits.
    let mut turn = 0;
    let tag = |message: &Message| {
        turn += i64::from(message.role == Speaker::Assistant);
        Message { exit_code: Some(turn), ..message.clone() }
    };
    let tagged: Vec<Message> = history.iter().map(tag).collect();
    let mut remains = Remains { through_turn, ..Remains::default() };
    for message in edits.apply(&tagged) {
        let turn = message.exit_code.and_then(|turn| u32::try_from(turn).ok()).unwrap_or_default();
        match (message.role, turn <= through_turn) {
            (Speaker::Tool, true) => remains.record.extend([&message.text, "\n"]),
            (Speaker::Assistant, true) => remains.replies.push((turn, message)),
            (Speaker::Assistant, false) => remains.later_words.extend([&message.text, "\n"]),
            (Speaker::Tool, false) => remains.later_bytes += message.text.len(),
            _ => {}
        }
    }
    remains
}
