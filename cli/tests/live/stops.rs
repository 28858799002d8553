//! When a run is stopped, and how its caller hears of it.

use std::os::unix::process::ExitStatusExt;

use serde_json::{Value, json};

use crate::machine::{Conversation, Machine};

const CALLS: usize = 14;

fn headless() -> Machine {
    let mut machine = Machine::new();
    machine.env.push(("CLAUDE_CODE_SESSION_ATTENDED", "0".into()));
    machine
}

fn fail_again(task: &Conversation) -> Value {
    let error = "<tool_use_error>No match</tool_use_error>";
    let call = json!({ "tool_name": "Edit", "tool_response": error });
    task.send("PostToolBatch", json!({ "tool_calls": [call] }))
}

fn is_stopped(task: &Conversation) -> bool {
    (0..CALLS).any(|_| fail_again(task)["continue"] == false)
}

#[test]
fn only_a_headless_loop_is_stopped_even_with_no_transcript() {
    for (machine, stops) in [(headless(), true), (Machine::new(), false)] {
        let task = machine.conversation("claude", 1);
        let answers: Vec<_> = (0..CALLS).map(|_| fail_again(&task)).collect();
        let count = |field| answers.iter().filter(|answer| !answer[field].is_null()).count();
        assert_eq!(count("hookSpecificOutput"), 1);
        assert_eq!((count("continue") > 0, count("systemMessage")), (stops, usize::from(!stops)));
        task.tell("UserPromptSubmit");
        assert_eq!(fail_again(&task), Value::Null, "a new prompt starts afresh");
    }
}

#[test]
fn a_stop_terminates_the_agent_of_that_conversation_only_and_gives_the_reason_at_the_end() {
    let mut machine = headless();
    let mut agent = machine.command("cat").spawn().unwrap();
    machine.env.push(("CLAUDE_PID", agent.id().to_string()));
    machine.env.push(("CLAUDE_CODE_SESSION_ID", "ours".into()));
    assert!(is_stopped(&machine.conversation("claude", "another")));
    assert_eq!(agent.try_wait().unwrap(), None);

    let task = machine.conversation("claude", "ours");
    assert!(is_stopped(&task));
    assert_eq!(agent.wait().unwrap().signal(), Some(15));
    let end = task.start("SessionEnd", json!({})).wait_with_output().unwrap();
    assert_eq!(end.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&end.stderr).starts_with("economizer: The run was stopped"));
    assert_eq!(machine.status()["guard"]["aborts"], 1);
}

#[test]
fn results_that_differ_only_in_their_images_are_no_loop() {
    for (pictures, stops) in [(1, true), (CALLS * 2, false)] {
        let machine = headless();
        let task = machine.conversation("claude", 1);
        let scroll = |number: usize| {
            let image =
                json!({ "type": "image", "source": { "data": (number % pictures).to_string() } });
            let call = json!({ "tool_name": "mcp__screen__scroll", "tool_response": [image] });
            task.send("PostToolBatch", json!({ "tool_calls": [call] }))
        };
        assert_eq!((0..CALLS * 2).any(|number| scroll(number)["continue"] == false), stops);
    }
}
