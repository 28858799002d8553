use economizer::{Answered, Call, Controller, Host, RewriteReason, Turn, Usage};
use serde_json::json;

use crate::harness::{Harness, Message, controller, lines, rewriting, tokens};

const SUMMARY: &str =
    "I read the modules one by one and found the rounding fault in cart.py. It is not fixed yet.";

/// Reads files of about 5,300 tokens each.
fn read_files(harness: &mut Harness, seeds: std::ops::Range<u32>) {
    seeds.for_each(|seed| drop(harness.read(&format!("f{seed}.py"), &lines(seed, 480))));
}

/// 200,000 warm tokens after 50 turns. About 30,000 of them, from the first turn, were never used.
fn late_in_a_run(controller: &Controller, host: Host, window: Option<u32>) -> Harness {
    let mut harness = Harness::begin(controller, host, window);
    harness.turn();
    for seed in 0..6 {
        let input = json!({ "file_path": format!("f{seed}.py") });
        harness.observe(Call::new("Read", &input, &lines(seed, 480)));
    }
    harness.idle(1);
    harness.say(&"Some long instructions. ".repeat(28_000));
    harness.idle(48);
    harness
}

/// A controller whose runs go like that, pause, and end ten requests later.
fn experienced() -> Controller {
    let mut controller = Controller::default();
    for _ in 0..4 {
        let mut harness = late_in_a_run(&controller, Host::library(), None);
        harness.now += 4000.0;
        harness.idle(10);
        harness.teach(&mut controller);
    }
    controller
}

#[test]
fn a_warm_cache_is_not_rewritten_for_little_unless_the_window_forces_it() {
    let controller = experienced();
    assert!(late_in_a_run(&controller, rewriting(), None).rewrites.is_empty());
    let forced = late_in_a_run(&controller, rewriting(), Some(220_000));
    assert!(matches!(forced.rewrites[0].1.reason, RewriteReason::Overflow { fill } if fill > 0.85));
}

#[test]
fn a_pending_elision_happens_on_the_first_cold_request() {
    let mut harness = late_in_a_run(&experienced(), rewriting(), None);
    harness.now += 4000.0;
    harness.idle(3);
    let [(turn, rewrite)] = &harness.rewrites[..] else { unreachable!("{:?}", harness.rewrites) };
    assert!(matches!(rewrite.reason, RewriteReason::Pays { cold_cache: true, .. }));
    assert_eq!((*turn, rewrite.elided.len()), (51, 6));
    assert_eq!(rewrite.drop_thinking, (2..=50).collect::<Vec<_>>());
    assert!(harness.run.ledger().elision.net() > 30_000.0);

    let id = rewrite.elided[0].stub.rsplit_once("id=").unwrap().1.trim_end_matches(']').to_owned();
    assert_eq!(harness.recall(&id), lines(0, 480));
}

#[test]
fn a_cache_counts_as_cold_a_minute_after_its_lifetime() {
    let harness = late_in_a_run(&experienced(), rewriting(), None);
    let elides =
        |pause: f64| harness.run.clone().prepare(Some(harness.now + pause)).rewrite.is_some();
    assert!(!elides(360.0) && elides(361.0));
}

#[test]
fn nothing_is_elided_without_the_hosts_leave_or_where_old_outputs_are_needed() {
    let mut needy = Controller::default();
    for _ in 0..4 {
        let mut harness = late_in_a_run(&needy, Host::library(), None);
        harness.now += 4000.0;
        harness.idle(1);
        (0..6).for_each(|seed| drop(harness.shell(&format!("echo value_{seed}_100"), "", 0)));
        harness.teach(&mut needy);
    }
    for (controller, host) in [(experienced(), Host::library()), (needy, rewriting())] {
        let mut harness = late_in_a_run(&controller, host, None);
        harness.now += 4000.0;
        harness.idle(1);
        assert!(harness.rewrites.is_empty());
    }
}

#[test]
fn each_tier_acts_at_its_mark() {
    let first = |tier: &str| {
        let controller = controller(&json!({ "presets": [tier] }));
        let mut harness = Harness::begin(&controller, rewriting(), Some(100_000));
        read_files(&mut harness, 0..17);
        let asked = !harness.run.requests().is_empty();
        let rewrite = harness.rewrites.first();
        (
            rewrite
                .map(|(turn, rewrite)| (*turn, rewrite.elided[0].stub.contains("recall_output"))),
            asked,
        )
    };
    assert_eq!(first("t0"), (None, false));
    assert_eq!(first("t1"), (Some((17, false)), false));
    assert_eq!(first("t2"), (Some((17, true)), false));
    assert_eq!(first("t3"), (None, true));
    assert_eq!(first("t4"), (Some((13, true)), false));
}

fn until_a_summary_is_asked(harness: &mut Harness) -> String {
    loop {
        harness.prepare();
        if let Some(request) = harness.run.requests().pop() {
            return request.id;
        }
        let seed = harness.turns;
        harness.read(&format!("f{seed}.py"), &lines(seed, 200));
    }
}

#[test]
fn an_empty_or_failed_summary_is_refused_and_the_history_kept() {
    let error = format!("API Error: 529 overloaded. {SUMMARY}");
    for reply in [
        String::new(),
        json!({ "summary": "" }).to_string(),
        json!({ "summary": error }).to_string(),
        error,
    ] {
        let mut harness =
            Harness::begin(&controller(&json!({ "presets": ["t3"] })), rewriting(), Some(60_000));
        let id = until_a_summary_is_asked(&mut harness);
        assert!(matches!(harness.run.answer(&id, &reply, None), Answered::Refused { .. }));
        harness.idle(1);
        assert!(harness.rewrites.is_empty());
    }
}

#[test]
fn the_users_words_and_the_plan_survive_two_summaries() {
    let mut harness =
        Harness::begin(&controller(&json!({ "presets": ["t3"] })), rewriting(), Some(60_000));
    harness.idle(2);
    let constraint = "Now task B. Never touch the migrations folder.";
    harness.say(constraint);
    let todos = json!({ "todos": [
        { "content": "Task A", "status": "completed" }, { "content": "Task B", "status": "in_progress" },
    ] });
    harness.call("TodoWrite", &todos, "ok");
    for _ in 0..2 {
        let id = until_a_summary_is_asked(&mut harness);
        assert_eq!(
            harness.run.answer(&id, &json!({ "summary": SUMMARY }).to_string(), None),
            Answered::Applied
        );
        harness.idle(1);
    }
    assert_eq!(harness.rewrites.len(), 2);
    let [
        Message::User(task),
        Message::User(second),
        Message::Note(summary),
        Message::Reply { thinking: false, .. },
        ..,
    ] = &harness.messages[..]
    else {
        unreachable!("{:?}", &harness.messages[..4])
    };
    assert_eq!((task.as_str(), second.as_str()), ("Fix the build.", constraint));
    assert!(
        summary.contains(SUMMARY)
            && summary.ends_with("- [completed] Task A\n- [in_progress] Task B")
    );
}

#[test]
fn the_window_holds_when_nobody_answers() {
    for tier in ["default", "t3", "t4"] {
        let mut harness =
            Harness::begin(&controller(&json!({ "presets": [tier] })), rewriting(), Some(12_000));
        for seed in 0..400 {
            harness.read(&format!("f{seed}.py"), &lines(seed, if seed % 5 == 0 { 100 } else { 8 }));
        }
        assert!(harness.requests.iter().all(|request| tokens(request) <= 12_000), "{tier}");
        assert!(harness.rewrites.iter().any(|(_, rewrite)| rewrite.summary.is_some()));
    }
}

fn tier(name: &str, host: Host, window: u32) -> Harness {
    Harness::begin(&controller(&json!({ "presets": [name] })), host, Some(window))
}

fn fits(harness: &Harness, window: u32) -> bool {
    harness.requests.iter().all(|request| tokens(request) <= window)
}

/// Fills the window, and reads the first file again just before that.
fn refer_back_at_the_brink(name: &str) -> Harness {
    let mut harness = tier(name, rewriting(), 100_000);
    read_files(&mut harness, 0..14);
    assert!(harness.read("f0.py", &lines(0, 480)).output.contains("as shown"));
    while harness.rewrites.is_empty() {
        let seed = harness.turns;
        read_files(&mut harness, seed..seed + 1);
    }
    harness
}

#[test]
fn overflow_leaves_no_recent_reference_dangling_in_silence() {
    let elided = &refer_back_at_the_brink("default").rewrites[0].1.elided;
    assert_eq!(elided[0].call, 2);
    let summary = refer_back_at_the_brink("t3").rewrites.remove(0).1.summary.unwrap();
    assert!(summary.text.contains("Some outputs below refer to lines that were dropped"));
}

#[test]
fn the_window_holds_when_the_last_turns_alone_would_fill_it() {
    let mut harness = tier("default", rewriting(), 30_000);
    harness.turn();
    for seed in 0..8 {
        let input = json!({ "file_path": format!("f{seed}.py") });
        harness.observe(Call::new("Read", &input, &lines(seed, 480)));
    }
    harness.idle(2);
    assert!(fits(&harness, 30_000));
    assert_eq!(harness.rewrites[0].1.elided.len(), 3, "no more than it takes");
}

#[test]
fn a_summary_does_not_count_the_users_messages_as_gone() {
    let mut harness = tier("t3", rewriting(), 100_000);
    harness.idle(2);
    harness.say(&"Some long instructions. ".repeat(8000));
    read_files(&mut harness, 0..10);
    let turn = harness.rewrites[0].0 as usize;
    let [before, after] = [turn - 2, turn - 1].map(|at| tokens(&harness.requests[at]));
    let (removed, turns) = (f64::from(before + 5400 - after), f64::from(harness.turns));
    let most = removed * 0.1 * (turns + 1.0 - turn as f64);
    let saved = harness.run.ledger().elision.saved;
    assert!(saved <= 1.05 * most, "{saved} against {most}");
}

#[test]
fn eliding_an_output_that_the_host_cut_frees_only_what_was_sent() {
    let mut harness = tier("keep-last-10", rewriting(), 100_000);
    harness.shell("cat a.py", &lines(1, 1000), 0);
    if let Some(Message::Result { text, .. }) = harness.messages.last_mut() {
        text.truncate(4000);
    }
    harness.idle(11);
    assert_eq!(harness.rewrites.len(), 1);
    assert!(harness.run.ledger().elision.saved <= 110.0);
}

#[test]
fn a_secret_in_a_summary_is_not_saved() {
    let mut harness = tier("t3", rewriting(), 60_000);
    let id = until_a_summary_is_asked(&mut harness);
    let reply = json!({ "summary": format!("{SUMMARY} Deploy with API_TOKEN=hunter2hunter2.") });
    harness.run.answer(&id, &reply.to_string(), None);
    assert!(!harness.run.save().contains("hunter2"));
}

#[test]
fn a_rewrite_that_frees_more_than_expected_is_no_compaction() {
    let mut harness = tier("t3", rewriting(), 60_000);
    let id = until_a_summary_is_asked(&mut harness);
    harness.run.answer(&id, &json!({ "summary": SUMMARY }).to_string(), None);
    harness.prepare();
    // The dropped thinking was a large part of the prompt.
    let usage = Usage { input: 5000, ..Usage::default() };
    harness.run.turn(Turn { usage, ..Turn::default() });
    harness.turns += 1;
    read_files(&mut harness, 100..112);
    let (_, fallback) = harness.rewrites.last().unwrap();
    assert!(
        harness.rewrites.len() > 1 && fallback.summary.as_ref().unwrap().text.contains(SUMMARY)
    );
}

#[test]
fn a_to_do_list_with_other_statuses_replaces_the_earlier_one() {
    let mut harness = tier("t3", rewriting(), 30_000);
    for status in ["pending", "cancelled"] {
        let todos = json!({ "todos": [{ "content": "Drop the table", "status": status }] });
        harness.call("TodoWrite", &todos, "ok");
    }
    read_files(&mut harness, 0..7);
    let summary = harness.rewrites.remove(0).1.summary.unwrap();
    assert!(summary.text.ends_with("- [cancelled] Drop the table"), "{}", summary.text);
}
