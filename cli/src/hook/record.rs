//! What a line of a transcript says that the events do not, in one shape for all agents.

use economizer::{Turn, Usage};
use serde_json::Value;

use super::lineage::Link;
use crate::input::native::fields::{owned, time};

pub enum Record {
    /// A response in this conversation.
    Response(Turn),
    /// A response that the conversation pays for, but is no part of it: a sub-agent's, or a summary.
    Aside(Turn),
    Exit {
        call: String,
        code: i64,
    },
    Link(Link),
    /// The history was replaced with a summary.
    Compacted,
    /// The model may no longer see some results.
    Cleared,
    /// The response that ends a prompt has been written.
    Answered,
}

impl Record {
    /// Nothing, where the harness wrote the response itself and nobody was billed.
    pub fn response(line: &Value, id: &Value, usage: Usage, is_aside: bool) -> Option<Self> {
        let turn = Turn { usage, at: time(&line["timestamp"]), id: owned(id), ..Turn::default() };
        (usage.prompt() > 0).then_some(if is_aside {
            Self::Aside(turn)
        } else {
            Self::Response(turn)
        })
    }

    /// The response, if this is one of either kind.
    pub fn into_turn(self) -> Option<Turn> {
        match self {
            Self::Response(turn) | Self::Aside(turn) => Some(turn),
            _ => None,
        }
    }
}
