//! Codex's hooks.

use std::borrow::Cow;

use serde_json::Value;

use super::{Dialect, shared_answer, shared_event, shared_kind};
use crate::hook::event::{Event, Finished, Kind, Reply};
use crate::hook::record::Record;
use crate::input::native::codex::usage;
use crate::input::native::fields::{owned, string};

pub struct Codex;

impl Dialect for Codex {
    fn read<'a>(&self, name: &str, payload: &'a Value) -> Option<Event<'a>> {
        let kind = match name {
            "PostToolUse" => Kind::Call(finished(payload)),
            _ => shared_kind(name, payload)?,
        };
        Some(shared_event(payload, kind))
    }

    fn write(&self, name: &str, _payload: &Value, reply: Reply) -> String {
        shared_answer(name, &reply, None)
    }

    /// No hook can stop Codex, so the difference does not matter.
    fn headless(&self) -> bool {
        false
    }

    fn marks(&self) -> &'static [&'static str] {
        &["\"token_usage_record\"", "\"CommandExecution\"", "\"thread_settings_applied\""]
    }

    fn records(&self, line: &Value) -> Vec<Record> {
        let (payload, item) = (&line["payload"], &line["payload"]["item"]);
        Vec::from_iter(if line["type"] == "token_usage_record" {
            Record::response(line, &payload["response_id"], usage(&payload["usage"]), false)
        } else if payload["type"] == "thread_settings_applied" {
            Some(Record::Tier(owned(&payload["thread_settings"]["service_tier"])))
        } else {
            let exit = owned(&item["id"]).zip(item["exit_code"].as_i64());
            exit.map(|(call, code)| Record::Exit { call, code })
        })
    }
}

fn finished(call: &Value) -> Finished<'_> {
    let response = &call["tool_response"];
    Finished {
        id: string(&call["tool_use_id"]),
        tool: string(&call["tool_name"]),
        input: &call["tool_input"],
        output: response.as_str().map_or_else(|| response.to_string().into(), Cow::from),
        // A result that is not plain text is all in `output`.
        attachments: None,
        // Only the transcript has it.
        exit_code: None,
        is_error: false,
    }
}
