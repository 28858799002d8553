//! What release 0.1.0 saved opens whole.
//!
//! The files in `v1` were written by that release, and are never edited. `said.json` holds what it
//! said of each of them.

use economizer::workflow::{Pipeline, PipelineEvent};
use economizer::{Answered, Arrival, Call, Config, Controller, Outcome, Run, Task, Trace};
use serde_json::{Value, json};

use crate::support::turn;

fn frozen(name: &str) -> String {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/controller/v1");
    std::fs::read_to_string(format!("{folder}/{name}.json")).unwrap()
}

fn said(name: &str) -> Value {
    serde_json::from_str::<Value>(&frozen("said")).unwrap()[name].take()
}

/// Each goes through today's format too, which must lose nothing either.
fn controller(name: &str) -> Controller {
    Controller::load(&Controller::load(&frozen(name)).unwrap().save()).unwrap()
}

fn run(name: &str) -> Run {
    Run::load(&Run::load(&frozen(name)).unwrap().save()).unwrap()
}

fn trace(name: &str) -> Trace {
    Trace::load(&Trace::load(&frozen(name)).unwrap().save()).unwrap()
}

/// `now` may have more fields than `then`.
#[track_caller]
fn assert_keeps(now: &Value, then: &Value, path: &str) {
    match then {
        Value::Object(fields) => {
            fields
                .iter()
                .for_each(|(key, it)| assert_keeps(&now[key], it, &format!("{path}/{key}")));
        }
        Value::Array(items) => {
            assert_eq!(now.as_array().map(Vec::len), Some(items.len()), "{path}: {now}");
            for (index, item) in items.iter().enumerate() {
                assert_keeps(&now[index], item, &format!("{path}/{index}"));
            }
        }
        _ => assert_eq!(now, then, "{path}"),
    }
}

/// `facts` has every kind of mined fact. `skills` has the other spellings of a label, a user's, a
/// proposed, a retired and a forgotten skill, an open request, and kept, pinned and masked tools.
#[test]
fn a_controller_knows_what_it_knew() {
    for name in ["facts", "skills"] {
        let controller = controller(name);
        let now = json!({
            "status": controller.status(),
            "prefix": controller.begin(Task::default()).unwrap().policy().prefix,
            "requests": controller.requests().iter().map(|it| it.kind).collect::<Vec<_>>(),
        });
        assert_keeps(&now, &with_refused_lines_retired(said(name)), name);
    }
}

/// Four lines of `facts` hold a value, claim too much, or are about no failure of the environment.
fn with_refused_lines_retired(mut said: Value) -> Value {
    let skills = said["status"]["skills"].as_array_mut().unwrap();
    for skill in skills.iter_mut() {
        skill["text"] = json!(match skill["text"].as_str().unwrap() {
            "`mypy a` needs `source .venv/bin/activate` first." => {
                "`…` needs `source .venv/bin/activate` first."
            }
            "`api.example.com` cannot be reached." => "`…` cannot be reached.",
            same @ ("`git tag` has always come back empty."
            | "`git fetch` cannot reach the network.") => same,
            _ => continue,
        });
        skill["state"] = json!({ "kind": "retired" });
    }
    skills.sort_by_key(|skill| skill["state"]["kind"] == "retired");
    said
}

#[test]
fn harmful_lines_are_retired_and_values_are_dropped() {
    let (option, harmful) = ("--legacy-peer-deps", "--otp=swordfish");
    let saved = frozen("facts").replace(option, harmful).replace("./...", "swordfish");
    let saved = saved.replace(r#""stage":"candidate""#, r#""stage":"active""#);
    assert!(saved.contains(harmful));
    let controller = Controller::load(&saved).unwrap();
    let prefix = controller.begin(Task::default()).unwrap().policy().prefix;
    assert!(prefix.contains("`tsc` is not installed.") && !prefix.contains("npm install"));
    assert!(!controller.save().contains("swordfish"));

    let line = "Use `python -m pytest`, not `pytest`, which has failed here.";
    let saved = frozen("run").replace(line, &format!("{line}\\n- `deploy` needs `-p swordfish`."));
    let saved = saved.replace(r#""label":""#, r#""label":"login swordfish; "#);
    let saved = saved.replace(r#""arguments":""#, r#""arguments":"swordfish "#);
    assert!(saved.matches("swordfish").count() > 2);
    let run = Run::load(&saved).unwrap();
    assert!(run.policy().prefix.ends_with(line) && !run.save().contains("swordfish"));
}

#[test]
fn a_controller_keeps_the_users_choices() {
    let mut controller = controller("skills");
    let changed = json!({
        "guard": { "margin": 1.5 },
        "tools": { "exclude": ["telemetry"] },
        "context": { "summarize_at": null },
    });
    assert_eq!(controller.config(), &Config::default().with(&changed).unwrap());

    let mut run = controller.begin(Task::default()).unwrap();
    run.turn(turn(0, 100));
    let forgotten = json!({ "command": "jq .name a.json" });
    run.observe(Call::new("Bash", &forgotten, "bash: jq: command not found").exit_code(127));
    controller.learn(&run.finish(Outcome::Success));
    assert!(controller.status().skills.iter().all(|skill| !skill.text.contains("jq")));
}

#[test]
fn a_run_stands_where_it_stood() {
    for name in ["second-prompt.run", "elided.run", "summary.run"] {
        let (run, then) = (run(name), said(name));
        assert_keeps(&json!(run.policy()), &then["policy"], name);
        assert_keeps(&json!(run.ledger()), &then["ledger"], name);
        assert_keeps(&json!(run.requests()), &then["requests"], name);
    }
}

#[test]
fn a_second_prompt_is_learned_once_from_its_trace_or_its_run() {
    let then = said("second-prompt.trace");
    let traces = [trace("second-prompt.trace"), run("second-prompt.run").finish(Outcome::Unknown)];
    for [first, second] in [[&traces[0], &traces[1]], [&traces[1], &traces[0]]] {
        let mut controller = controller("skills");
        assert_eq!(controller.learn(&trace("first-prompt.trace")).arrival, Arrival::Duplicate);
        let now = json!({
            "id": first.id(),
            "outcome": first.outcome(),
            "ledger": first.ledger(),
            "arrival": controller.learn(first).arrival,
            "then": controller.status(),
        });
        assert_keeps(&now, &then, "trace");
        assert_eq!(controller.learn(second).arrival, Arrival::Duplicate);
    }
}

#[test]
fn an_elided_output_stays_elided_and_can_be_recalled() {
    let mut run = run("elided.run");
    assert_eq!(run.prepare(None).rewrite, None);
    let route = json!(run.route("recall_output", &json!({ "id": "o3787deccb9" })));
    assert_keeps(&route, &json!({ "kind": "recall", "id": "o3787deccb9" }), "route");
}

#[test]
fn a_pending_summary_is_answered_and_applied_with_the_plan() {
    let mut run = run("summary.run");
    let summary = "I read the modules one by one and found the rounding fault in cart.py. It is not \
        fixed yet.";
    let reply = json!({ "summary": summary }).to_string();
    assert_eq!(run.answer(&run.requests()[0].id, &reply, None), Answered::Applied);
    let rewrite = run.prepare(None).rewrite.unwrap();
    assert_keeps(&json!(rewrite.summary), &said("summary.run")["next"], "summary");
}

#[test]
fn a_pipeline_goes_on_with_its_rounds_and_its_limits() {
    let mut pipeline =
        Pipeline::load(&Pipeline::load(&frozen("pipeline")).unwrap().save()).unwrap();
    let steps = [
        pipeline.step(),
        pipeline.report(PipelineEvent::Finished).unwrap(),
        pipeline.report(PipelineEvent::Rejected { area: None }).unwrap(),
    ];
    assert_keeps(&json!(steps), &said("pipeline"), "pipeline");
}

#[test]
fn a_run_still_refers_to_what_it_showed() {
    let mut controller = controller("controller");
    let status = controller.status();
    assert_eq!((status.tasks, status.guard.budget), (8, Some(7)));
    assert!(status.skills.iter().any(|skill| skill.text.contains("python -m pytest")));
    assert!(status.tools.iter().any(|tool| tool.masked.is_some()));

    let mut run = run("run");
    assert!(run.policy().prefix.contains("python -m pytest"));
    let source = crate::simulation::source(1);
    let step = run.observe(Call::new("read_file", &json!({ "path": "src/m1.py" }), &source));
    assert!(step.output.contains("as shown"), "{}", step.output);
    assert_eq!(controller.learn(&trace("trace")).arrival, Arrival::Duplicate);
    assert_eq!(controller.learn(&run.finish(Outcome::Success)).arrival, Arrival::New);
}
