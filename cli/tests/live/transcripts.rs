//! What the hooks read from a transcript: what the model still sees, and what was spent.

use serde_json::{Value, json};

use crate::machine::{Conversation, Machine, listing, replaced, shell};

fn write(task: &Conversation, id: &str, parent: &str, mut line: Value) {
    (line["uuid"], line["parentUuid"]) = (id.into(), parent.into());
    task.record(format!("{line}\n"));
}

fn said(content: impl Into<Value>) -> Value {
    json!({ "type": "user", "message": { "content": content.into() } })
}

fn response(id: &str, input: u32) -> Value {
    json!({ "type": "assistant", "message": { "id": id, "usage": { "input_tokens": input } } })
}

/// Shows a file under one prompt and again under the next, and says whether that was a reference.
/// The prompt never gets smaller.
fn refers_after(next_prompt: impl Fn(&Conversation)) -> bool {
    let machine = Machine::new();
    let task = machine.conversation("claude", 1);
    task.tell("SessionStart");
    task.tell("UserPromptSubmit");
    write(&task, "first", "start", said("Look at it."));
    write(&task, "call", "first", response("1", 10_000));
    task.send("PostToolUse", shell(1, "cat a.rs", &listing()));
    write(&task, "result", "call", said(json!([{ "type": "tool_result" }])));
    write(&task, "answer", "result", response("2", 11_000));
    task.tell("Stop");
    write(&task, "timing", "answer", json!({ "type": "system" }));
    task.tell("UserPromptSubmit");
    next_prompt(&task);
    replaced(&task.send("PostToolUse", shell(2, "head -n 99 a.rs", &listing()))).is_some()
}

#[test]
fn a_later_prompt_refers_back_only_if_its_links_show_that_it_can() {
    let follows = |task: &Conversation| write(task, "second", "timing", said("Again."));
    assert!(refers_after(follows));
    assert!(!refers_after(|_| ()), "the transcript is behind");
    assert!(!refers_after(|task| {
        write(task, "reminder", "start", json!({ "type": "attachment" }));
        write(task, "second", "reminder", said("Try it another way."));
        write(task, "next", "second", response("3", 12_000));
    }));

    let mut edited = response("3", 12_000);
    edited["message"]["context_management"]["applied_edits"] =
        json!([{ "type": "clear_tool_uses_20250919" }]);
    for clearing in [json!({ "type": "system", "subtype": "microcompact_boundary" }), edited] {
        assert!(!refers_after(|task| {
            follows(task);
            write(task, "cleared", "second", clearing.clone());
        }));
    }
}

#[test]
fn a_first_prompt_that_is_written_late_is_no_rewind() {
    let machine = Machine::new();
    let task = machine.conversation("claude", 1);
    task.tell("SessionStart");
    task.tell("UserPromptSubmit");
    task.send("PostToolUse", shell(1, "cat a.rs", &listing()));
    write(&task, "first", "start", said("Look at it."));
    assert!(replaced(&task.send("PostToolUse", shell(2, "head -n 99 a.rs", &listing()))).is_some());
}

#[test]
fn sub_agents_and_summaries_are_part_of_what_was_spent() {
    let machine = Machine::new();
    let task = machine.conversation("claude", "main");
    let aside = |name: &str, lines: &[Value]| {
        let text: Vec<_> = lines.iter().map(|line| line.to_string() + "\n").collect();
        machine.write(&format!("../main/subagents/{name}"), &text.concat());
    };
    task.tell("SessionStart");
    task.respond(1, 1000);
    aside("agent-a.jsonl", &[response("a", 200), response("a", 200), response("b", 30)]);
    task.tell("Stop");
    assert_eq!(machine.status()["ledger"]["spent"], 1230.0);

    let summary =
        json!({ "uuid": "s", "attachment": { "came": { "usage": { "input_tokens": 4 } } } });
    aside("model-calls/calls.jsonl.record", &[summary]);
    task.send("SessionStart", json!({ "source": "compact" }));
    task.tell("SessionEnd");
    task.finish();
    let status = machine.status();
    assert_eq!((&status["tasks"], &status["ledger"]["spent"]), (&json!(1), &json!(1234.0)));
}

#[test]
fn old_times_leave_out_only_what_a_fork_copied() {
    for (source, spent) in [("startup", 1020.0), ("fork", 20.0)] {
        let machine = Machine::new();
        let task = machine.conversation("claude", 1);
        task.send("SessionStart", json!({ "source": source }));
        let (mut old, mut copied) = (response("old", 1000), response("copied", 300));
        old["timestamp"] = "2020-01-01T00:00:00Z".into();
        (copied["sessionId"], copied["requestSessionId"]) = ("1".into(), "origin".into());
        task.record(format!("{old}\n{copied}\n"));
        task.respond(1, 20);
        task.finish();
        assert_eq!(machine.status()["ledger"]["spent"], spent, "{source}");
    }
}

#[test]
fn a_backlog_that_there_is_no_time_for_is_counted_later() {
    let machine = Machine::new();
    let task = machine.conversation("claude", "long");
    task.tell("SessionStart");
    let result = said(json!([{ "type": "tool_result", "content": "x".repeat(1 << 20) }]));
    for number in 0..12 {
        task.respond(number, 1000);
        task.record(format!("{result}\n"));
    }
    task.tell("SessionEnd");
    machine.wait_days(1);
    let next = machine.conversation("claude", "next");
    next.tell("SessionStart");
    next.finish();
    assert_eq!(machine.status()["ledger"]["spent"], 12_000.0);
}

#[test]
fn a_conversations_end_does_not_read_its_transcript_again() {
    let machine = Machine::new();
    let task = machine.conversation("claude", 1);
    // A sparse file, which would take hours to read.
    task.record("");
    let file = std::fs::File::options().write(true).open(task.transcript()).unwrap();
    file.set_len(1 << 40).unwrap();
    task.tell("SessionStart");
    task.respond(1, 1000);
    task.finish();
    assert_eq!(machine.status()["ledger"]["spent"], 1000.0);
}
