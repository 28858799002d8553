//! The decisions of a replay, as JSON lines: enough for someone else to recompute the bill.

use std::io::{self, Write};

use economizer::internal::Redactor;
use economizer::pricing::Lever;
use economizer::{CacheLifetime, Call, Cut, Masked, OwnTool, RewriteReason, SkillChange, Stuck};
use serde::{Serialize, Serializer};
use serde_json::json;
use xxhash_rust::xxh3::xxh3_64;

/// One decision.
#[derive(Debug, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
#[expect(missing_docs, reason = "docs/results/replay.md is the reference for the fields")]
pub enum Event<'a> {
    Prefix {
        text: &'a str,
        own_tools: &'a [OwnTool],
        changed: bool,
    },
    Masked {
        tools: Vec<&'a str>,
        reasons: &'a [Masked],
    },
    CacheLifetime {
        lifetime: CacheLifetime,
    },
    ToolLoaded {
        tool: &'a str,
    },
    ToolMissed {
        tool: &'a str,
    },
    Shaped {
        #[serde(flatten)]
        output: Sent<'a>,
        cuts: &'a [Cut],
    },
    Elided {
        #[serde(serialize_with = "redacted")]
        stub: &'a str,
        before_turn: u32,
    },
    Summarized {
        #[serde(serialize_with = "redacted")]
        text: &'a str,
        through_turn: u32,
    },
    Folded {
        #[serde(flatten)]
        record: Record<'a>,
        through_turn: u32,
        reason: RewriteReason,
    },
    Appended {
        #[serde(serialize_with = "redacted")]
        text: &'a str,
    },
    Refetch {
        #[serde(serialize_with = "hashed")]
        word: &'a str,
        lever: Lever,
        tokens: f64,
        source_call: u32,
    },
    Redirect {
        message: &'a str,
        reason: &'a Stuck,
    },
    Abort {
        message: &'a str,
        reason: &'a Stuck,
    },
    Notify {
        message: &'a str,
        reason: &'a Stuck,
    },
    SkillActivated {
        id: &'a str,
        text: &'a str,
    },
    SkillWithdrawn {
        id: &'a str,
        text: &'a str,
    },
    SkillRetired {
        id: &'a str,
        text: &'a str,
    },
    Priced {
        baseline: f64,
        cost: f64,
    },
}

/// The text that was sent as a call's result. It is written without secrets, beside its length.
#[derive(Debug)]
pub struct Sent<'a> {
    /// The call as it was recorded.
    pub call: Call<'a>,
    /// What the model was sent.
    pub text: &'a str,
    /// It has followed the run so far.
    pub redactor: &'a Redactor,
}

impl Serialize for Sent<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let output = self.redactor.redact(self.call, self.text);
        json!({ "output": output, "chars": self.text.chars().count() }).serialize(to)
    }
}

/// The text that was sent in place of `turns`. It is written without secrets, beside its length.
#[derive(Debug)]
pub struct Record<'a> {
    /// The turns as they were recorded.
    pub turns: Vec<&'a crate::log::Turn>,
    /// What the model was sent.
    pub text: &'a str,
    /// It has followed the run so far.
    pub redactor: &'a Redactor,
}

impl Serialize for Record<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let calls: Vec<_> = self.turns.iter().flat_map(|turn| &turn.calls).collect();
        // A call's own lines run from its id to the next id, or to the model's next words.
        let mut owner = None;
        let mut owner_of = |line: &str| {
            let id = line.strip_prefix('c').and_then(|rest| rest.split([' ', '-']).next());
            match id.and_then(|id| id.parse::<usize>().ok()) {
                Some(number) => owner = calls.get(number.wrapping_sub(1)),
                None if line.starts_with("You: ") => owner = None,
                None => {}
            }
            owner
        };
        let redact = |line| match owner_of(line) {
            Some(call) => self.redactor.redact(call.as_call(), line),
            None => self.redactor.redact_speech(line),
        };
        let text = economizer::redact(self.text);
        let text: String = text.split_inclusive('\n').map(redact).collect();
        json!({ "text": text, "chars": self.text.chars().count() }).serialize(to)
    }
}

fn redacted<S: Serializer>(text: &str, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(&economizer::redact(text))
}

/// Four hex digits tell a replay's words apart, and are too few to give a password away.
fn hashed<S: Serializer>(word: &str, to: S) -> Result<S::Ok, S::Error> {
    to.collect_str(&format_args!("{:04x}", xxh3_64(word.as_bytes()) & 0xffff))
}

impl<'a> From<&'a SkillChange> for Event<'a> {
    fn from(change: &'a SkillChange) -> Self {
        match change {
            SkillChange::Activated { id, text } => Self::SkillActivated { id, text },
            SkillChange::Withdrawn { id, text } => Self::SkillWithdrawn { id, text },
            SkillChange::Retired { id, text } => Self::SkillRetired { id, text },
        }
    }
}

/// Where in a replay an event happened. Turns and calls count from 1 within the task.
#[derive(Clone, Copy, Debug, Serialize)]
pub(super) struct Place<'a> {
    pub task: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<u32>,
}

/// Where events go.
pub struct Events<'a>(Option<&'a mut dyn Write>);

impl<'a> Events<'a> {
    /// Writes each event as a line.
    pub fn to(out: &'a mut dyn Write) -> Self {
        Self(Some(out))
    }

    /// Drops them.
    pub fn none() -> Self {
        Self(None)
    }

    pub(super) fn are_wanted(&self) -> bool {
        self.0.is_some()
    }

    pub(super) fn emit(&mut self, place: Place, event: &Event) -> io::Result<()> {
        #[derive(Serialize)]
        struct Line<'a> {
            #[serde(flatten)]
            place: Place<'a>,
            #[serde(flatten)]
            event: &'a Event<'a>,
        }
        let Some(out) = &mut self.0 else { return Ok(()) };
        serde_json::to_writer(&mut **out, &Line { place, event })?;
        writeln!(out)
    }
}
