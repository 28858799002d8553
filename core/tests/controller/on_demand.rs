//! Masking by expected value, on a host that can load a tool mid-run.

use economizer::{Call, Controller, Host, MaskReason, Outcome, Route, Run};
use serde_json::json;

use crate::support::{assert_close, learn_task, masked, task, turn, work};

const TOOLS: [&str; 3] = ["bash", "browser", "todo"];

fn next(controller: &mut Controller, calls: &[&str]) -> Vec<String> {
    learn_task(controller, &TOOLS, &Host::library(), calls)
}

/// A run after tasks that always called `todo` and never `browser`.
fn trained() -> (Controller, Run) {
    let mut controller = Controller::default();
    (0..6).for_each(|_| drop(next(&mut controller, &["todo"])));
    let mut task = task("t", &TOOLS, &Host::library());
    task.tools[1].description = Some("Opens a web page".into());
    let run = controller.begin(task).unwrap();
    (controller, run)
}

/// What masking `browser` is expected to save.
fn saving(controller: &Controller) -> f64 {
    match controller.status().tools[0].masked {
        Some(MaskReason::OnDemand { saving }) => saving,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_tool_is_masked_when_its_schema_costs_more_than_its_misses() {
    let policy = trained().1.policy();
    assert_eq!(policy.tools, ["bash", "todo"]);
    assert!(matches!(policy.masked[0].reason, MaskReason::OnDemand { saving } if saving > 3000.0));
    assert!(policy.own_tools.last().unwrap().description.contains("browser"));
}

#[test]
fn a_new_tool_list_must_repay_the_cache_that_it_loses() {
    // Masking saves about 4,000 a task here, and the change costs 11,500.
    let mut controller = Controller::default();
    let counts: Vec<_> = (0..5).map(|_| next(&mut controller, &["todo"]).len()).collect();
    assert_eq!(counts, [0, 0, 0, 1, 1]);
}

#[test]
fn a_masked_tool_is_found_described_and_dispatched() {
    let run = trained().1;
    let route = |input| run.route("more_tools", &input);
    let describe = Route::Describe { tools: vec!["browser".into()] };
    assert_eq!(route(json!({ "name": "browser" })), describe);
    assert_eq!(route(json!({ "name": "Web page" })), describe);
    let dispatch = Route::Dispatch { tool: "browser".into(), input: json!({ "url": "x" }) };
    assert_eq!(route(json!({ "name": "browser", "arguments": { "url": "x" } })), dispatch);
    assert_eq!(route(json!({ "name": "browser", "arguments": "{\"url\": \"x\"}" })), dispatch);
    let truthful = Route::Reply { text: "No such tool. These can be loaded: browser.".into() };
    assert_eq!(route(json!({ "name": "printer" })), truthful);
    assert_eq!(route(json!(null)), truthful);
}

#[test]
fn a_miss_counts_once_and_changes_nothing_that_was_sent() {
    for first_call in ["more_tools", "browser"] {
        let (mut controller, mut run) = trained();
        let policy = run.policy();
        run.turn(turn(10_000, 100));
        let before = run.ledger().tools.cost;
        assert_eq!(run.route("browser", &json!({})), Route::Direct);
        run.observe(Call::new(first_call, &json!({ "name": "browser" }), "{}"));
        let after = run.ledger().tools.cost;
        assert!(after > before + 1000.0);
        run.observe(Call::new("browser", &json!({}), "a page"));
        assert_eq!((run.ledger().tools.cost, run.policy()), (after, policy));
        controller.learn(&run.finish(Outcome::Success));
        assert_eq!(controller.status().tools[0].idle_tasks, 0);
    }
}

#[test]
fn a_definition_that_is_loaded_again_is_charged_again() {
    let (mut controller, mut run) = trained();
    run.turn(turn(10_000, 100));
    let load = |run: &mut Run| {
        let before = run.ledger().tools.cost;
        run.observe(Call::new("more_tools", &json!({ "name": "browser" }), "{}"));
        run.ledger().tools.cost - before
    };
    let first = load(&mut run);
    let mut loaded_once = controller.clone();
    loaded_once.learn(&run.finish(Outcome::Success));
    assert_close(load(&mut run), first);
    controller.learn(&run.finish(Outcome::Success));
    assert!(saving(&controller) < saving(&loaded_once));
}

#[test]
fn a_tool_that_comes_into_use_returns_and_fades_again() {
    let (mut controller, _) = trained();
    assert!((0..60).any(|_| next(&mut controller, &["browser", "todo"]).is_empty()
        && controller.status().tasks != 40));
    assert!((0..60).any(|_| next(&mut controller, &["todo"]) == ["browser"]));
}

#[test]
fn re_audits_back_off() {
    let controller = Controller::default();
    let audits = |&number: &u32| {
        let task =
            economizer::Task { number: Some(number), ..task(number, &TOOLS, &Host::library()) };
        controller.begin(task).unwrap().policy().audit
    };
    assert_eq!((1..=400).filter(audits).collect::<Vec<_>>(), [40, 160, 320]);
}

#[test]
fn a_host_that_cannot_load_gets_the_published_rules_and_no_loader() {
    let (controller, _) = trained();
    let mut run = controller.begin(task("t", &TOOLS, &Host::default())).unwrap();
    assert_eq!(run.policy().masked[0].reason, MaskReason::Idle { tasks: 6 });
    assert!(run.policy().own_tools.is_empty());
    work(&mut run, &[]);
    assert_eq!(masked(&run), ["browser"]);
}

#[test]
fn a_secret_in_a_masked_tools_description_is_not_saved() {
    let mut task = task("t", &TOOLS, &Host::library());
    task.tools[1].description = Some("Queries postgres://app:hunter2hunter2@db/shop".into());
    assert!(!trained().0.begin(task).unwrap().save().contains("hunter2"));
}

#[test]
fn a_loaded_definition_counts_toward_the_window() {
    let mut task = task("t", &TOOLS, &Host { rewrite: true, ..Host::library() });
    task.window = Some(30_000);
    let mut run = trained().0.begin(task).unwrap();
    run.turn(turn(0, 10_000));
    run.observe(Call::new("bash", &json!({ "command": "cat a" }), &"a".repeat(20_000)));
    run.turn(turn(10_000, 5000));
    run.observe(Call::new("more_tools", &json!({ "name": "browser" }), &"b".repeat(64_000)));
    assert!(run.prepare(None).rewrite.is_some());
}
