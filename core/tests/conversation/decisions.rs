//! What a host is told of, and what a held-out conversation is spared.

use economizer::{CacheMiss, Controller, Decision, Edits, HostRequest, Outcome, Task};
use serde_json::json;

use crate::host::{Agent, controller, task};

fn with_a_skill(settings: &serde_json::Value) -> Controller {
    let mut controller = controller(settings);
    controller.add_skill("Use tabs.").unwrap();
    controller
}

fn held_out_task(controller: &Controller) -> Task {
    let is_held_out = |task: &Task| {
        let mut agent = Agent::on(controller.conversation(task.clone()));
        agent.request();
        agent.conversation.decisions() == [Decision::HeldOut]
    };
    (0..99).map(|id| Task { id: id.to_string(), ..task() }).find(is_held_out).unwrap()
}

#[test]
fn each_decision_is_told_once_and_holds_no_text() {
    let mut agent = Agent::new(&with_a_skill(&json!({ "tools": { "exclude": ["browser"] } })));
    let mut told = Vec::new();
    for turn in 0..30 {
        agent.request();
        told.extend_from_slice(agent.conversation.decisions());
        agent.restart();
        agent.request();
        assert_eq!(agent.conversation.decisions(), []);
        match turn {
            _ if agent.edits.stop.is_some() => break,
            0 | 1 => agent.read("cart"),
            _ => agent.fail(),
        }
    }
    let mut kinds: Vec<_> = told.iter().map(|decision| json!(decision)["kind"].clone()).collect();
    kinds.dedup();
    assert_eq!(kinds, ["prefix", "masked", "shaped", "redirect", "stop"]);
    let logged = json!(told).to_string();
    assert!(["tabs", "cart", "make", "checkout"].iter().all(|word| !logged.contains(word)));
}

#[test]
fn markers_and_a_missed_cache_are_told() {
    let mut agent = Agent::new(&Controller::default());
    agent.request_with(|request| HostRequest { lacks_cache_markers: true, ..request });
    assert!(matches!(agent.conversation.decisions(), [Decision::CacheMarkers { .. }]));
    ["cart", "tax", "ship"].into_iter().for_each(|name| agent.read(name));
    agent.edit_history(|history| history[2].text = "[cleared]".into());
    agent.request();
    agent.respond();
    let change = CacheMiss::Message { message: 2 };
    assert_eq!(agent.conversation.decisions(), [Decision::CacheMiss { change }]);
}

#[test]
fn a_held_out_conversation_is_never_edited() {
    let settings = json!({ "holdout": 0.5, "presets": ["plan", "shell-only", "keep-last-10"] });
    let mut controller = with_a_skill(&settings);
    let task = Task { window: Some(4000), ..held_out_task(&controller) };
    let mut agent = Agent::on(controller.conversation(task));
    for turn in 0..30 {
        agent.request_with(|request| HostRequest { lacks_cache_markers: true, ..request });
        assert_eq!(agent.edits, Edits::default());
        assert_eq!(agent.conversation.requests(), []);
        if turn < 10 {
            agent.read("cart");
        } else {
            agent.fail();
        }
        agent.restart();
    }
    controller.learn(&agent.conversation.finish(Outcome::Failure).unwrap());
    let baseline = controller.status().holdout.unwrap().cost.baseline;
    assert_eq!(baseline.conversations, 1);
    assert!((baseline.mean - agent.bill).abs() < 1e-6);
}

#[test]
fn an_edited_conversation_that_was_lost_is_in_neither_arm_and_is_not_refused() {
    let mut controller = with_a_skill(&json!({ "holdout": 0.5 }));
    let mut agent = Agent::new(&with_a_skill(&json!({})));
    agent.read("cart");
    agent.conversation = controller.conversation(held_out_task(&controller));
    agent.read("tax");
    agent.restart();
    agent.read("ship");
    controller.learn(&agent.conversation.finish(Outcome::Success).unwrap());
    let cost = controller.status().holdout.unwrap().cost;
    assert_eq!((cost.baseline.conversations, cost.treated.conversations), (0, 0));
}
