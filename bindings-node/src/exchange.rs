//! Requests and edits cross as what is new since the last ones, so a long history costs no more
//! to hand over than a short one. `js/exchange.ts` is the other half.

use economizer::{Change, Edits, HostRequest, Message};
use serde::Deserialize;
use serde_json::Value;

use crate::wire::{Result, decode, encode};

/// A request without its messages and tools.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Head {
    system: String,
    forced: Vec<String>,
    now: Option<f64>,
    provider_keeps_history: bool,
    fixed_tools: bool,
    lacks_cache_markers: bool,
    unchanged: usize,
}

/// The last request, and the changes that JavaScript was given for it.
#[derive(Default)]
pub struct Exchange {
    head: Head,
    history: Vec<Message>,
    tools: Vec<Value>,
    changes: Vec<Change>,
}

impl Exchange {
    /// Takes the next request: the messages after the unchanged ones, and tools if they differ.
    pub fn update(&mut self, head: &str, added: &str, tools: Option<&str>) -> Result<()> {
        self.head = decode("request", head)?;
        self.history.truncate(self.head.unchanged);
        self.history.extend(decode::<Vec<Message>>("history", added)?);
        if let Some(tools) = tools {
            self.tools = decode("tools", tools)?;
        }
        Ok(())
    }

    pub fn request(&self) -> HostRequest<'_> {
        HostRequest {
            system: &self.head.system,
            forced: &self.head.forced,
            now: self.head.now,
            provider_keeps_history: self.head.provider_keeps_history,
            fixed_tools: self.head.fixed_tools,
            lacks_cache_markers: self.head.lacks_cache_markers,
            unchanged: self.head.unchanged,
            ..HostRequest::new(&self.history, &self.tools)
        }
    }

    /// How many of the last changes still hold, and `edits` with only the changes after those.
    pub fn reply(&mut self, edits: &Edits) -> Result<String> {
        let pairs = self.changes.iter().zip(&edits.changes);
        let kept = pairs.take_while(|(last, next)| last == next).count();
        let mut news = edits.clone();
        news.changes.drain(..kept);
        self.changes.splice(kept.., news.changes.iter().cloned());
        encode(&(kept, news))
    }
}
