use economizer::{Call, Config, Controller, Error, Host, Outcome, Task, Tool};
use serde_json::{Value, json};

use crate::support::{learn_task, trace, turn};

#[test]
fn state_cut_at_any_byte_is_damaged() {
    let mut controller = Controller::default();
    learn_task(&mut controller, &["bash", "browser"], &Host::library(), &["bash"]);
    let saved = controller.save();
    for end in 0..saved.len() {
        assert_eq!(Controller::load(&saved[..end]).unwrap_err().code(), "damaged_state");
    }
    let as_an_editor_saves_it = format!("\u{feff}{saved}\r\n");
    assert_eq!(Controller::load(&as_an_editor_saves_it).unwrap().save(), saved);
}

#[test]
fn newer_foreign_and_hollow_state_is_refused() {
    let controller = Controller::default();
    let newer = r#"{"version": 3, "kind": "controller", "state": "anything"}"#;
    assert_eq!(Controller::load(newer).unwrap_err(), Error::NewerState { found: 3, supported: 2 });
    let error = Controller::load(&trace(&controller, "t", &[]).save()).unwrap_err();
    assert_eq!(error.to_string(), "damaged state: this is a saved trace, not a controller");
    let with = |settings| controller.save().replace(r#""settings":{}"#, settings);
    for damaged in [
        "{}",
        "null",
        r#"{"version": 0, "kind": "controller", "state": {}}"#,
        r#"{"version": 1, "kind": "controller", "state": {}}"#,
        r#"{"version": 1, "kind": "controller", "state": 5}"#,
        r#"{"version": 2, "kind": "controller", "state": {}}"#,
        &with(r#""settings":{"tools":{"audit_every":0}}"#),
        &with(r#""settings":{"tools":"off"}"#),
    ] {
        assert_eq!(Controller::load(damaged).unwrap_err().code(), "damaged_state");
    }
}

fn parsed(saved: &str) -> Value {
    serde_json::from_str(saved).unwrap()
}

#[test]
fn only_changed_settings_are_saved() {
    let changes = json!({ "guard": { "margin": 3.0 }, "context": { "summarize_at": null } });
    let mut controller = Controller::new(Config::default().with(&changes).unwrap()).unwrap();
    let run = controller.begin(Task::default()).unwrap();
    for saved in [controller.save(), run.save()] {
        assert_eq!(parsed(&saved)["state"]["settings"], changes);
    }
    controller = Controller::load(&controller.save()).unwrap();
    assert_eq!(controller.config(), &Config::default().with(&changes).unwrap());
    controller.configure(Config::default()).unwrap();
    assert_eq!(parsed(&controller.save())["state"]["settings"], json!({}));
}

#[test]
fn a_lever_or_a_setting_of_another_release_is_kept_and_one_that_it_lacks_starts_empty() {
    let mut controller = Controller::default();
    learn_task(&mut controller, &["bash", "browser"], &Host::library(), &["bash"]);
    let mut saved = parsed(&controller.save());
    let settings = json!({ "routing": { "mode": "on" }, "guard": { "patience": 4 } });
    saved["state"]["settings"] = settings.clone();
    saved["state"]["routing"] = json!({ "tasks": 9 });
    saved["state"]["budget"]["pauses"] = 2.into();
    saved["state"].as_object_mut().unwrap().remove("tools");

    let mut controller = Controller::load(&saved.to_string()).unwrap();
    let status = controller.status();
    assert_eq!((status.tasks, status.guard.samples, status.tools.len()), (1, 1, 0));
    assert_eq!(controller.config(), &Config::default());
    controller.configure(Config::default()).unwrap();
    let again = parsed(&controller.save());
    assert_eq!(again["state"]["settings"], settings);
    assert_eq!(again["state"]["routing"], json!({ "tasks": 9 }));
}

#[test]
fn no_tool_output_is_saved() {
    let mut run =
        Controller::default().begin(Task { host: Host::library(), ..Task::default() }).unwrap();
    run.turn(turn(0, 100));
    let output = "confidential_customer_record\n".repeat(2000);
    run.observe(Call::new("bash", &json!({ "command": "./report" }), &output));
    for saved in [run.save(), run.finish(Outcome::Success).save()] {
        assert!(!saved.contains("confidential"));
    }
}

#[test]
fn a_huge_and_changing_catalogue_stays_within_the_bound() {
    let mut controller = Controller::default();
    for round in 0..3 {
        let tools = (0..2000)
            .map(|n| Tool::new(format!("mcp__server_{round}__{n:\"<200}"), u32::MAX))
            .collect();
        let mut run =
            controller.begin(Task { id: round.to_string(), tools, ..Task::default() }).unwrap();
        run.turn(turn(0, 100));
        controller.learn(&run.finish(Outcome::Success));
    }
    // The rest of the 128 KiB is for skills and the record of arrivals.
    assert!(controller.save().len() < 34 * 1024, "{}", controller.save().len());
}
