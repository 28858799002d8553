use economizer::{Call, Controller, Error, Host, Outcome, Task, Tool};
use serde_json::json;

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
    let newer = r#"{"version": 2, "kind": "controller", "state": "anything"}"#;
    assert_eq!(Controller::load(newer).unwrap_err(), Error::NewerState { found: 2, supported: 1 });
    let error = Controller::load(&trace(&controller, "t", &[]).save()).unwrap_err();
    assert_eq!(error.to_string(), "damaged state: this is a saved trace, not a controller");
    let out_of_range = controller.save().replace("\"audit_every\":5", "\"audit_every\":0");
    for damaged in
        ["{}", "null", r#"{"version": 1, "kind": "controller", "state": {}}"#, &out_of_range]
    {
        assert_eq!(Controller::load(damaged).unwrap_err().code(), "damaged_state");
    }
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
