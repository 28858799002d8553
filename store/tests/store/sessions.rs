//! Conversations that outlive their process, their store and each other.

use std::fmt::Write;
use std::fs;

use economizer::{
    Call, Change, Controller, Decision, Edits, Host, HostRequest, Message, Outcome, ToolCall, Usage,
};
use economizer_store::{Opening, Options, Reply, Session, SessionRequest, Sessions, Store};
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::support::{Server, in_scratch_home, on_every_store, tasks, trace};

const TURN_COST: f64 = 1000.0;

/// What a new process would have.
fn process(store: &Store) -> Sessions {
    Sessions::new(Options { store: Some(store.clone()), ..Options::new("test") }).unwrap()
}

fn test_log() -> String {
    let mut log = String::new();
    (0..200).for_each(|n| writeln!(log, "tests/test_a.py::test_case_{n} PASSED").unwrap());
    log + "200 passed in 1s\n"
}

/// An opening, and a test run for each name.
fn history(runs: &[&str]) -> Vec<Message> {
    let mut history = vec![Message::user("Fix it.")];
    for name in runs {
        let call = ToolCall::new("0", "bash", json!({ "command": format!("pytest -v {name}") }));
        history.push(Message { thinking: true, ..Message::assistant("", vec![call]) });
        history.push(Message::result("0", test_log().replace("test_a", name)));
    }
    history
}

fn request(session: &mut Session, scope: Option<&str>, history: &[Message]) -> Edits {
    let tools = [json!({ "name": "bash" })];
    let request = SessionRequest::new(HostRequest::new(history, &tools));
    session.request(&SessionRequest { scope, ..request }).clone()
}

fn reply() -> Reply {
    Reply { usage: Usage { input: 1000, ..Usage::default() }, ..Reply::default() }
}

fn exchange(session: &mut Session, history: &[Message]) -> Edits {
    let edits = request(session, None, history);
    session.response(&reply());
    edits
}

fn turns_learned(store: &Store) -> f64 {
    store.controller().unwrap().status().ledger.spent / TURN_COST
}

fn shaped(edits: &Edits) -> usize {
    edits.changes.iter().filter(|change| matches!(change, Change::Output { .. })).count()
}

#[test]
fn a_process_for_each_request_sends_and_learns_what_one_for_all_does() {
    let runs = ["a", "b", "c"];
    on_every_store(|store| {
        let alone = Store::in_memory();
        let mut whole = process(&alone).session();
        for turn in 0..=runs.len() {
            let (history, mut session) = (history(&runs[..turn]), process(store).session());
            let edits = exchange(&mut session, &history);
            assert_eq!(edits, exchange(&mut whole, &history));
            assert_eq!((shaped(&edits), edits.changes.len()), (turn, turn));
            if turn == runs.len() {
                session.finish(Outcome::Success);
            }
            assert_eq!(session.take_fault(), None);
        }
        whole.finish(Outcome::Success);
        assert_eq!(store.controller().unwrap().status(), alone.controller().unwrap().status());
    });
}

#[test]
fn a_decision_is_given_once_by_the_process_that_made_it() {
    let store = Store::in_memory();
    exchange(&mut process(&store).session(), &history(&[]));
    let mut session = process(&store).session();
    exchange(&mut session, &history(&["a"]));
    assert!(matches!(session.take_decisions()[..], [Decision::Shaped { call: 1, .. }]));
    request(&mut session, None, &history(&["a"]));
    assert_eq!(session.take_decisions(), []);
}

#[test]
fn another_scope_never_carries_a_conversation_on() {
    on_every_store(|store| {
        store.scoped(Some("acme")).update(|state| state.add_skill("Use tabs.")).unwrap().unwrap();
        let sessions = process(store);
        assert_ne!(request(&mut sessions.session(), Some("acme"), &history(&[])).prefix, "");
        for (scope, is_known) in [(Some("globex"), false), (None, false), (Some("acme"), true)] {
            let edits = request(&mut sessions.session(), scope, &history(&["a"]));
            assert_eq!(edits.prefix.contains("tabs"), is_known);
        }
    });
}

#[test]
fn runs_that_open_alike_are_each_a_task() {
    let store = Store::in_memory();
    let sessions = process(&store);
    let mut handles = [sessions.session(), sessions.session()];
    handles.iter_mut().for_each(|session| _ = request(session, None, &history(&[])));
    handles.iter_mut().for_each(|session| session.response(&reply()));
    drop(handles);
    for name in ["a", "b"] {
        exchange(&mut sessions.session(), &history(&[name]));
    }
    exchange(&mut sessions.session(), &history(&[]));
    assert_eq!(sessions.finish_idle(std::time::Duration::ZERO, Outcome::Unknown), [""; 0]);
    assert_eq!((tasks(&store), turns_learned(&store)), (3, 5.0));
}

#[test]
fn the_loser_of_a_race_branches_off_and_each_turn_is_paid_once() {
    on_every_store(|store| {
        let [mut one, mut other] = [(); 2].map(|()| process(store).session());
        exchange(&mut one, &history(&[]));
        exchange(&mut one, &history(&["a"]));
        let theirs = exchange(&mut other, &history(&["a", "b"]));
        let ours = exchange(&mut one, &history(&["a", "c"]));
        assert_eq!(ours.changes[0], theirs.changes[0]);
        assert_eq!(request(&mut process(store).session(), None, &history(&["a", "b"])), theirs);
        assert_eq!(request(&mut process(store).session(), None, &history(&["a", "c"])), ours);
        for session in [&mut one, &mut other] {
            session.finish(Outcome::Unknown);
            assert_eq!(session.take_fault(), None);
        }
        assert_eq!((tasks(store), turns_learned(store)), (2, 4.0));
    });
}

#[test]
fn a_journal_that_a_kill_cut_short_is_carried_on_and_mended() {
    let folder = tempdir().unwrap();
    let store = Store::at(folder.path().join("state.json"));
    exchange(&mut process(&store).session(), &history(&[]));
    let sent = exchange(&mut process(&store).session(), &history(&["a"]));
    let files = fs::read_dir(folder.path().join("state.json.d/conversations")).unwrap();
    let mut paths = files.map(|file| file.unwrap().path());
    let journal = paths.find(|path| path.extension().is_some_and(|end| end == "journal")).unwrap();
    let text = fs::read_to_string(&journal).unwrap();
    assert!(!text.contains("PASSED") && !text.contains("Fix it"));
    fs::write(&journal, text + "{\"requ").unwrap();
    for runs in [&["a", "b"][..], &["a", "b", "c"]] {
        let mut session = process(&store).session();
        let edits = exchange(&mut session, &history(runs));
        assert_eq!((&edits.changes[0], shaped(&edits)), (&sent.changes[0], runs.len()));
        assert_eq!(session.take_fault(), None);
    }
}

#[test]
fn a_new_prompt_has_the_earlier_ones_learned_and_logged() {
    let (folder, store) = (tempdir().unwrap(), Store::in_memory());
    let log = folder.path().join("log.jsonl");
    let options =
        Options { store: Some(store.clone()), log: Some(log.clone()), ..Options::new("t") };
    let session = || Sessions::new(options.clone()).unwrap().session();
    let mut whole = history(&["a"]);
    whole.extend([Message::assistant("Done.", vec![]), Message::user("Once more.")]);
    exchange(&mut session(), &whole[..1]);
    exchange(&mut session(), &whole[..3]);
    let mut last = session();
    exchange(&mut last, &whole);
    assert_eq!((tasks(&store), turns_learned(&store)), (1, 2.0));
    last.finish(Outcome::Success);
    assert_eq!((tasks(&store), turns_learned(&store)), (1, 3.0));

    let summary = |line: &str| {
        let line: Value = serde_json::from_str(line).unwrap();
        let output = line["turns"][0]["calls"][0]["output"].as_str();
        let was_shaped = output.map(|output| output.len() < test_log().len());
        json!([line["prompt"], line["outcome"], line["ledger"]["spent"], was_shaped])
    };
    assert_eq!(
        fs::read_to_string(log).unwrap().lines().map(summary).collect::<Value>(),
        json!([["Fix it.", "unknown", 2000.0, true], ["Once more.", "success", 1000.0, null]])
    );
}

#[test]
fn with_a_damaged_state_requests_go_out_as_they_came() {
    let folder = tempdir().unwrap();
    let state = folder.path().join("state.json");
    fs::write(&state, "{").unwrap();
    let mut session = process(&Store::at(&state)).session();
    assert_eq!(exchange(&mut session, &history(&[])), Edits::default());
    assert_eq!(exchange(&mut session, &history(&["a"])), Edits::default());
    session.finish(Outcome::Success);
    assert!(session.take_fault().unwrap().contains("damaged state"));
    assert_eq!(fs::read_to_string(state).unwrap(), "{");
}

#[test]
fn a_conversation_outlives_its_server_and_is_learned_once() {
    in_scratch_home(|top| {
        let Some(mut server) = Server::start() else { return };
        let store = server.store(top);
        let mut session = process(&store).session();
        exchange(&mut session, &history(&[]));
        server.kill();
        let sent = exchange(&mut session, &history(&["a"]));
        assert_eq!(shaped(&sent), 1);
        assert!(session.take_fault().is_some());
        let stranger = request(&mut process(&store).session(), None, &history(&["a"]));
        let as_it_came = vec![Change::DropThinking { message: 1 }];
        assert_eq!(stranger, Edits { changes: as_it_came, ..Edits::default() });

        server.restart();
        exchange(&mut session, &history(&["a", "b"]));
        let mut later = process(&store).session();
        assert_eq!(exchange(&mut later, &history(&["a", "b", "c"])).changes[0], sent.changes[0]);
        server.kill();
        later.finish(Outcome::Success);
        server.restart();
        request(&mut process(&store).session(), None, &history(&[]));
        assert_eq!((tasks(&store), turns_learned(&store)), (1, 4.0));
    });
}

#[test]
fn a_host_with_its_own_state_begins_and_learns_itself() {
    let (mut controller, store) = (Controller::default(), Store::in_memory());
    let options = Options { store: Some(store.clone()), own_state: true, ..Options::new("t") };
    let mut session = Sessions::new(options).unwrap().session();
    controller.add_skill("Use tabs.").unwrap();
    for (history, is_new) in [(history(&[]), true), (history(&["a"]), false)] {
        let request = SessionRequest::new(HostRequest::new(&history, &[]));
        let task = session.task(&SessionRequest { scope: Some("acme"), ..request });
        assert_eq!(task.as_ref().map(|task| task.shared), is_new.then_some(true));
        let run = task.map(|task| controller.begin(task).unwrap());
        let edits = session.request_with(&SessionRequest { scope: Some("acme"), ..request }, run);
        assert!(edits.prefix.contains("tabs"));
        session.response(&reply());
    }
    session.finish(Outcome::Success);
    session.take_traces().iter().for_each(|trace| _ = controller.learn(trace));
    assert_eq!((controller.status().tasks, tasks(&store.scoped(Some("acme")))), (1, 0));
}

#[test]
fn an_event_session_recalls_after_a_restore_and_is_never_credited_a_rewrite() {
    on_every_store(|store| {
        let mut session = process(store).event_session(Some("acme"));
        let host = Host { rewrite: true, ..Host::library() };
        let opening = Opening { tools: vec![json!("bash")], host, ..Opening::default() };
        assert!(!session.task(&opening).unwrap().host.rewrite);
        session.begin(opening, None);
        session.turn(&reply());
        let input = json!({ "command": "pytest -v" });
        let sent = session.observe(Call::new("bash", &input, &test_log())).unwrap();
        let id: String = sent
            .split("id=")
            .nth(1)
            .unwrap()
            .chars()
            .take_while(char::is_ascii_alphanumeric)
            .collect();

        let mut restored = process(store).event_session(Some("acme"));
        restored.restore(&session.save().unwrap());
        assert_eq!(restored.route("recall_output", json!({ "id": id })).reply, Some(test_log()));
        restored.finish(Outcome::Success);
        assert_eq!((tasks(&store.scoped(Some("acme"))), restored.take_fault()), (1, None));
    });
}

#[test]
fn an_advisor_is_billed_at_its_own_models_price() {
    let store = Store::in_memory();
    let mut session = process(&store).session();
    request(&mut session, None, &history(&[]));
    let own = json!({ "type": "message", "input_tokens": 100_000 });
    let advisor =
        json!({ "type": "advisor_message", "model": "claude-opus-4-8", "input_tokens": 100_000 });
    let billed = Reply::billed(&json!({ "input_tokens": 100_000, "iterations": [own, advisor] }));
    session.response(&Reply { model: Some("claude-sonnet-4-6".into()), ..billed.unwrap() });
    session.finish(Outcome::Success);
    let spent = store.controller().unwrap().status().ledger.spent_dollars;
    assert!((spent - (0.3 + 0.5)).abs() < 1e-9, "{spent}");
}

#[test]
fn a_conversation_that_goes_on_after_the_controller_has_forgotten_it_counts_once() {
    let store = Store::in_memory();
    let mut whole = history(&["a", "b"]);
    whole.extend([Message::assistant("Done.", vec![]), Message::user("Once more.")]);
    for (round, length) in [1, 3, 5, 7].into_iter().enumerate() {
        let mut session = process(&store).session();
        exchange(&mut session, &whole[..length]);
        session.finish(Outcome::Unknown);
        let others = (0..2000).map(|id| trace(&format!("{round}-{id}")));
        let learn = |controller: &mut Controller| {
            others.clone().for_each(|trace| _ = controller.learn(&trace));
        };
        store.update(learn).unwrap();
    }
    assert_eq!((tasks(&store), turns_learned(&store)), (8001, 4.0));
}
