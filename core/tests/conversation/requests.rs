//! What the edits hold, in a history that only grows.

use economizer::{
    CacheLifetime, CacheMarkers, Change, Controller, Conversation, Host, HostRequest, Message,
    Outcome, Route, Task, Unsaved,
};
use serde_json::json;

use crate::host::{Agent, controller, source, task};

fn with_browser_masked() -> Controller {
    let mut controller = Controller::default();
    for number in 0..4 {
        let mut agent = Agent::new(&controller);
        agent.history = vec![Message::user(format!("Task {number}"))];
        agent.read("cart");
        agent.prompt("Thanks.");
        controller.learn(&agent.conversation.finish(Outcome::Success).unwrap());
    }
    controller
}

#[test]
fn a_redirect_ends_the_last_result_and_a_stop_lasts_until_the_next_prompt() {
    let mut agent = Agent::new(&Controller::default());
    while agent.edits.stop.is_none() {
        agent.fail();
        agent.request();
    }
    let is_redirected = |message: &&Message| message.text.starts_with("make: *** No targets.\n\n");
    assert!(agent.sent.messages.iter().any(|message| is_redirected(&message)));
    assert_eq!(agent.sent.messages.len(), agent.history.len());
    assert_eq!(agent.conversation.finish(Outcome::Success).unwrap().outcome(), Outcome::Aborted);

    agent.history.push(Message::user("Try cmake."));
    agent.request();
    assert_eq!(agent.edits.stop, None);
}

#[test]
fn a_masked_tool_is_described_and_its_call_is_shown_as_the_model_made_it() {
    let mut agent = Agent::new(&with_browser_masked());
    agent.call("economizer", json!({ "tool": "more_tools", "input": { "name": "browser" } }), "");
    assert!(agent.last_result().contains("Opens a web page."));
    assert_eq!(agent.edits.masked, ["browser"]);
    assert_eq!(agent.sent.messages[1].calls[0].tool, "more_tools");

    let asked = json!({ "name": "browser", "arguments": { "url": "/cart" } });
    let Route::Dispatch { tool, input } = agent.conversation.route("more_tools", &asked) else {
        panic!("it is not dispatched");
    };
    agent.call(&tool, input, "<html>");
    let call = agent.request().messages[3].calls[0].clone();
    assert_eq!((&*call.tool, call.input), ("more_tools", asked));
}

#[test]
fn a_later_prompt_or_the_system_prompt_gets_back_a_tool_that_the_model_cannot_load() {
    let task = Task { host: Host::default(), ..task() };
    let mut controller = Controller::default();
    for number in 0..3 {
        let mut agent = Agent::on(controller.conversation(task.clone()));
        agent.history = vec![Message::user(format!("Task {number}"))];
        agent.read("cart");
        controller.learn(&agent.conversation.finish(Outcome::Success).unwrap());
    }
    let mut instructed = Agent::on(controller.conversation(task.clone()));
    instructed.request_with(|request| HostRequest { system: "End by calling browser.", ..request });
    assert!(instructed.edits.masked.is_empty());

    let mut instructed_late = Agent::on(controller.conversation(task.clone()));
    instructed_late.read("cart");
    assert_eq!(instructed_late.edits.masked, ["browser"]);
    instructed_late.request_with(|request| HostRequest { system: "Use the browser.", ..request });
    assert!(instructed_late.edits.masked.is_empty());

    let mut agent = Agent::on(controller.conversation(task));
    agent.read("cart");
    assert_eq!(agent.edits.masked, ["browser"]);
    agent.prompt("Now check it in the browser.");
    agent.restart();
    agent.request();
    assert!(agent.edits.masked.is_empty());
}

#[test]
fn a_forced_tool_is_loaded_and_stays() {
    let mut agent = Agent::new(&with_browser_masked());
    agent.read("cart");
    let forced = vec!["browser".to_owned()].leak();
    agent.request_with(|request| HostRequest { forced, ..request });
    assert!(agent.edits.masked.is_empty());
    agent.respond();
    agent.reply(&[("browser", json!({}), Message::result("", "<html>"))]);
    let earlier = agent.sent.clone();
    agent.restart();
    assert!(agent.request().extends(&earlier));
}

#[test]
fn an_original_comes_back_from_the_history_itself() {
    let mut agent = Agent::new(&Controller::default());
    let log = source("noise", 20_000);
    agent.call("bash", json!({ "command": "./job" }), &log);
    assert!(agent.last_result().len() < log.len() / 4);
    let id = agent.conversation.steps()[0].original.clone().unwrap();
    agent.restart();
    agent.call("recall_output", json!({ "id": id }), "");
    assert!(agent.last_result().contains(&log[..50_000]));
    agent.call("recall_output", json!({ "id": "o0123456789" }), "");
    assert_eq!(agent.last_result(), "No output is kept under o0123456789.");
}

#[test]
fn nothing_refers_to_a_history_that_the_provider_may_clear() {
    let mut agent = Agent::new(&Controller::default());
    for _ in 0..2 {
        agent.request_with(|request| HostRequest { provider_keeps_history: true, ..request });
        agent.respond();
        agent.reply(&[(
            "read_file",
            json!({ "path": "a.py" }),
            Message::result("", source("a", 40)),
        )]);
    }
    assert_eq!(agent.last_result(), source("a", 40));
}

#[test]
fn a_request_without_tools_is_given_none() {
    let history = [Message::user("Write a title.")];
    let mut conversation = Controller::default().conversation(crate::host::task());
    assert_eq!(conversation.request(&HostRequest::new(&history, &[])).unwrap().own_tools, []);
}

#[test]
fn markers_go_only_into_a_request_that_lacks_them() {
    let mut agent = Agent::new(&Controller::default());
    agent.read("cart");
    agent.read("tax");
    agent.request();
    assert_eq!(agent.edits.cache, None);
    agent.request_with(|request| HostRequest { lacks_cache_markers: true, ..request });
    let markers = CacheMarkers { messages: vec![2, 4], lifetime: CacheLifetime::FiveMinutes };
    assert_eq!(agent.edits.cache, Some(markers));
}

#[test]
fn an_old_output_is_elided_with_the_thinking_that_is_bound_to_it() {
    let mut agent = Agent::new(&controller(&json!({ "presets": ["keep-last-10"] })));
    (0..13).for_each(|number| agent.read(&format!("file{number}")));
    assert!(agent.request().messages[2].text.contains("removed to save space"));
    assert!(agent.edits.changes.contains(&Change::DropThinking { message: 3 }));
}

#[test]
fn a_saved_conversation_holds_no_text_and_opens_with_its_ledger() {
    let mut agent = Agent::new(&Controller::default());
    agent.read("cart");
    agent.prompt("The password is hunter2.");
    agent.turn(&[]);
    let saved = agent.conversation.save();
    assert!(!saved.contains("cart_handler") && !saved.contains("hunter2"));
    assert_eq!(Conversation::load(&saved).unwrap().ledger(), agent.conversation.ledger());
}

#[test]
fn a_journal_that_a_kill_cut_short_is_written_whole_again() {
    let mut agent = Agent::new(&Controller::default());
    agent.read("cart");
    agent.read("tax");
    let Unsaved::Whole(saved) = agent.conversation.unsaved() else { panic!("nothing was stored") };
    let earlier = agent.sent.clone();
    agent.conversation = Conversation::load(&saved[..saved.len() - 9]).unwrap();
    assert!(agent.request().extends(&earlier));
    assert!(matches!(agent.conversation.unsaved(), Unsaved::Whole(_)));
    assert_eq!(Conversation::load(&saved[..40]).unwrap_err().code(), "damaged_state");
}
