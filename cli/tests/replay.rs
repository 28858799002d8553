//! `replay`, through the built command.

#![cfg(test)]

mod command;

use std::fmt::Write;

use command::{assert_close, json, run, text};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

fn lines(seed: u32, count: u32) -> String {
    (0..count).fold(String::new(), |mut text, line| {
        let _ = writeln!(text, "result_{seed}_{line:05} is ready and waiting");
        text
    })
}

fn shell(command: &str, output: &str, exit_code: i32) -> Value {
    json!({ "tool": "bash", "input": { "command": command }, "output": output, "exit_code": exit_code })
}

/// A warm conversation with one call a turn, whose prompt grows by what each call printed.
fn conversation(id: impl std::fmt::Display, outcome: &str, calls: &[Value]) -> Value {
    let (mut read, mut write) = (10_000, 100);
    let turns: Vec<_> = (calls.iter().map(std::slice::from_ref).chain([&[][..]; 2]))
        .map(|calls| {
            let usage = json!({ "cache_read": read, "cache_write": write, "output": 100 });
            read += write;
            write =
                100 + calls.first().map_or(0, |call| call["output"].as_str().unwrap().len() / 4);
            json!({ "usage": usage, "calls": calls })
        })
        .collect();
    let tools = json!([{ "name": "bash", "schema_chars": 400 }, { "name": "browser", "schema_chars": 8000 }]);
    json!({ "id": id.to_string(), "repo": "r", "model": "claude", "outcome": outcome, "tools": tools, "turns": turns })
}

fn events(log: &[Value], flags: &[&str]) -> Vec<Value> {
    let out = text("replay", &[log], &[flags, &["--events"]].concat());
    out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn named<'a>(events: &'a [Value], name: &str) -> Vec<&'a Value> {
    events.iter().filter(|event| event["event"] == name).collect()
}

fn replay(log: &[Value], flags: &[&str]) -> Value {
    serde_json::from_str(&text("replay", &[log], &[flags, &["--json"]].concat())).unwrap()
}

/// One lever's net saving in tokens.
fn saved(result: &Value, lever: &str) -> Value {
    json!(result["levers"][lever].as_f64().unwrap() * result["baseline"].as_f64().unwrap() / 100.0)
}

#[test]
fn the_sample_learns_a_skill_masks_tools_and_catches_a_loop() {
    assert!(text("replay", &[], &[]).contains("scripted"));
    let out = text("replay", &[], &["--events"]);
    for event in ["skill_activated", "masked", "shaped", "redirect", "abort"] {
        assert!(out.contains(&format!("\"event\":\"{event}\"")), "no {event}");
    }
    let result = json("replay", &[]);
    let levers =
        result["levers"].as_object().unwrap().values().map(|share| share.as_f64().unwrap());
    assert_close(&result["saved_pct"], levers.sum());
}

#[test]
fn the_baseline_raises_under_recorded_output_and_prices_it_by_model() {
    let turn = json!({ "text": "x".repeat(400), "usage": { "input": 1000, "output": 1 } });
    for (model, price) in [("claude-x", 5.0), ("other", 6.0)] {
        let log = [json!({ "id": "t", "model": model, "turns": [turn] })];
        assert_close(&replay(&log, &[])["baseline"], 1000.0 + 100.0 * price);
    }
}

#[test]
fn masking_is_credited_on_every_turn_and_charged_for_the_changed_list() {
    let log: Vec<_> =
        (0..4).map(|id| conversation(id, "success", &[shell("ls", "a", 0)])).collect();
    let result = replay(&log, &["--profile", "paper"]);
    let first_turn = (10_000.0 * 0.1 + 100.0 * 1.25) / 10_100.0;
    assert_close(&saved(&result, "tools"), 2000.0 * (first_turn + 0.1 + 0.1) - 8000.0 * 1.15);
    assert_eq!(
        named(&events(&log, &["--profile", "paper"]), "masked")[0]["tools"],
        json!(["browser"])
    );
}

#[test]
fn a_tool_is_masked_only_where_a_call_can_load_it() {
    let mut log: Vec<_> = (0..3).map(|id| conversation(id, "success", &[])).collect();
    log.push(conversation(
        3,
        "success",
        &[json!({ "tool": "browser", "input": {}, "output": "ok" })],
    ));
    let counts = |host| {
        let result = replay(&log, &["--profile", "paper", "--host", host]);
        (result["tool_loads"].clone(), result["tool_misses"].clone())
    };
    assert_eq!(counts("library"), (json!(1), json!(0)));
    for hooked in ["claude-code", "codex", "copilot"] {
        assert_eq!(counts(hooked), (json!(0), json!(0)));
        assert!(
            named(&events(&log, &["--profile", "paper", "--host", hooked]), "masked").is_empty()
        );
    }
}

#[test]
fn no_event_holds_a_secret() {
    let token = ["ghp", "Zx81Qw72Er63Ty54Ui45Op36As27Df18Gh09"].join("_");
    let dump = format!("signed in with swordfish\nusing {token}\n{}", lines(1, 3000));
    let mut calls = vec![shell("./dump swordfish", &dump, 0), shell("echo result_1_01500", "", 0)];
    calls.extend(vec![shell("./login swordfish", "error: no", 1); 6]);
    let events = events(&[conversation("t", "success", &calls)], &[]);
    for name in ["shaped", "refetch", "redirect"] {
        assert!(!named(&events, name).is_empty(), "{name}");
    }
    let text = json!(events).to_string();
    assert!(text.contains("[redacted] in with [redacted]"));
    for secret in [&token, "swordfish", "result_1_01500"] {
        assert!(!text.contains(secret), "{secret}");
    }
}

#[test]
fn a_word_seen_only_in_removed_text_is_a_refetch() {
    let refetches = |word: &str| {
        let calls = [shell("./dump", &lines(1, 3000), 0), shell(&format!("echo {word}"), "", 0)];
        let events = events(&[conversation("t", "success", &calls)], &[]);
        named(&events, "refetch")
            .into_iter()
            .map(|event| (event["turn"].clone(), event["source_call"].clone()))
            .collect::<Vec<_>>()
    };
    assert_eq!(refetches("result_1_01500"), [(json!(2), json!(1))]);
    assert_eq!(refetches("result_1_02999"), [], "that line was sent");
    assert_eq!(refetches("result_1_015"), [], "that is another word");
}

#[test]
fn text_that_was_fetched_again_is_not_elided_with_the_output_that_lacked_it() {
    let mut calls = vec![shell("./dump", &lines(1, 3000), 0), shell("echo result_1_01500", "", 0)];
    calls.extend((0..40).map(|n| shell(&format!("echo {n}"), "", 0)));
    let log = [conversation("t", "success", &calls)];
    let result = replay(&log, &["--profile", "keep-last-10", "--rewrite"]);
    assert!(saved(&result, "elision").as_f64().unwrap() < 0.0);
}

#[test]
fn a_loaded_tool_has_to_be_loaded_again_after_a_compaction() {
    let mut log: Vec<_> = (0..3).map(|id| conversation(id, "success", &[])).collect();
    let browse = |page: u32| json!({ "tool": "browser", "input": { "page": page }, "output": "" });
    log.push(conversation(3, "success", &[browse(1), browse(2), browse(3)]));
    log[3]["turns"][2]["compacted"] = json!(true);
    assert_eq!(replay(&log, &["--profile", "paper"])["tool_loads"], 2);
}

#[test]
fn no_more_is_credited_than_the_prompt_really_grew() {
    let mut task = conversation("t", "success", &[shell("./dump", &lines(1, 100_000), 0)]);
    task["turns"][1]["usage"]["cache_write"] = json!(8000);
    task["turns"][2]["usage"]["cache_read"] = json!(18_100);
    let log = [task];
    let sent = named(&events(&log, &[]), "shaped")[0]["output"].as_str().unwrap().chars().count();
    let most = (8000.0 - sent as f64 / 4.0) * (1.25 + 0.1);
    let found = saved(&replay(&log, &[]), "shaping").as_f64().unwrap();
    assert!((most - 20.0..most).contains(&found), "{found} against {most}");
}

#[test]
fn an_abort_saves_the_rest_of_its_prompt_only_in_a_failed_run() {
    let mut task =
        conversation("t", "failure", &vec![shell("make", "no rule to make target", 2); 20]);
    task["turns"][21]["prompt"] = json!("Try something else.");
    let mut log = [task];
    let turn = named(&events(&log, &[]), "abort")[0]["turn"].as_u64().unwrap();
    let price = |turn: &Value| {
        let count = |field: &str| turn["usage"][field].as_f64().unwrap();
        0.1 * count("cache_read") + 1.25 * count("cache_write") + 5.0 * count("output")
    };
    let rest: f64 = log[0]["turns"].as_array().unwrap()[usize::try_from(turn).unwrap()..21]
        .iter()
        .map(price)
        .sum();
    let result = replay(&log, &[]);
    assert!((rest - 300.0..rest).contains(&saved(&result, "guard").as_f64().unwrap()));

    log[0]["outcome"] = json!("unknown");
    assert!(saved(&replay(&log, &[]), "guard").as_f64().unwrap() <= 0.0);
    log[0]["outcome"] = json!("success");
    let result = replay(&log, &[]);
    assert!(saved(&result, "guard").as_f64().unwrap() <= 0.0);
    assert_eq!(
        (&result["successes_lost"], &result["successes_redirected"]),
        (&json!(1), &json!(1))
    );
    assert_eq!(replay(&log, &["--host", "codex"])["successes_lost"], 0, "it cannot stop a run");
}

#[test]
fn recorded_calls_with_different_images_are_no_loop() {
    let scroll = |image: u32| json!({ "tool": "browser", "input": {}, "output": "Scrolled.", "attachments": image.to_string() });
    for (step, redirected) in [(1, 0), (0, 1)] {
        let calls: Vec<Value> = (0..30).map(|page| scroll(page * step)).collect();
        let result = replay(&[conversation("t", "success", &calls)], &[]);
        assert_eq!(result["successes_redirected"], redirected);
    }
}

#[test]
fn a_longer_lifetime_is_credited_only_for_misses_that_followed_a_pause() {
    let task = |id: u32, pause: f64| {
        let start = f64::from(id) * 1e5;
        let turns = json!([
            { "at": start, "usage": { "cache_write": 10_000 } },
            { "at": start + pause, "usage": { "cache_write": 10_000 } },
        ]);
        json!({ "id": id.to_string(), "model": "claude", "turns": turns })
    };
    for (pause, gain) in [(900.0, 11_500.0 - 7500.0), (10.0, -15_000.0)] {
        let log: Vec<_> = (0..10).map(|id| task(id, 900.0)).chain([task(10, pause)]).collect();
        assert_close(&saved(&replay(&log, &[]), "cache"), gain);
    }
}

/// Eleven conversations that each have one pause of seven minutes.
fn with_short_pauses(harness: &str) -> Vec<Value> {
    let task = |id: u32| {
        let start = f64::from(id) * 1e5;
        let turns = json!([
            { "at": start, "usage": { "cache_write": 10_000 } },
            { "at": start + 420.0, "usage": { "cache_write": 10_000 } },
        ]);
        json!({ "id": id.to_string(), "model": "claude", "harness": harness, "turns": turns })
    };
    (0..11).map(task).collect()
}

#[test]
fn keep_alives_are_priced_where_they_are_asked_for() {
    let (log, allowed) = (with_short_pauses("own"), ["--set", "context.keep_alive=true"]);
    let gain = |flags: &[&str]| saved(&replay(&log, flags), "cache").as_f64().unwrap();
    // One keep-alive spares the write, and one more is wasted at the end.
    assert!((gain(&allowed) - (11_500.0 - 2.0 * 1000.0)).abs() < 50.0, "{}", gain(&allowed));
    assert!((gain(&[]) - 4000.0).abs() < 50.0);
}

#[test]
fn an_adapter_is_not_credited_with_a_lifetime_that_it_does_not_set() {
    assert_close(&saved(&replay(&with_short_pauses("langchain"), &[]), "cache"), 0.0);
}

#[test]
fn a_log_made_with_the_controller_on_is_reported_and_not_saved_on_again() {
    let mut log = [conversation(
        1,
        "success",
        &[shell("cat a", &lines(1, 99), 0), shell("cat a", &lines(1, 99), 0)],
    )];
    let recorded = replay(&log, &["--profile", "off"])["baseline"].as_f64().unwrap();
    let mut ledger = economizer::Ledger::default();
    ledger.tools.saved = 700.0;
    log[0]["ledger"] = json!(ledger);
    let result = replay(&log, &[]);
    assert_close(&result["cost"], recorded);
    assert_close(&saved(&result, "tools"), 700.0);
    assert_close(&saved(&result, "shaping"), 0.0);
}

#[test]
fn a_fold_is_credited_to_a_host_that_sees_the_history_and_charged_its_refetches() {
    let output = |seed: u32| {
        format!("first\nonly_in_output_{seed} {}\nthe\nlast\nlines", "so on ".repeat(3000))
    };
    let mut calls: Vec<_> =
        (0..60).map(|seed| shell(&format!("./job {seed}"), &output(seed), 0)).collect();
    let needless = [conversation(1, "unknown", &calls)];
    calls[59] = shell("./job only_in_output_1", &output(59), 0);
    let needy = [conversation(1, "unknown", &calls)];

    let proxy = ["--host", "proxy"];
    let gain =
        |log: &[Value], flags: &[&str]| replay(log, flags)["levers"]["elision"].as_f64().unwrap();
    assert!(gain(&needless, &proxy) > gain(&needy, &proxy) && gain(&needy, &proxy) > 5.0);
    assert!(gain(&needy, &["--host", "proxy", "--extra-refetches", "2"]) < gain(&needy, &proxy));
    assert_close(&json!(gain(&needless, &["--host", "claude-code"])), 0.0);
    let events = events(&needy, &proxy);
    assert!(named(&events, "folded")[0]["text"].as_str().unwrap().contains("echo recall c1"));
    assert_eq!(named(&events, "refetch")[0]["source_call"], 2);
}

#[test]
fn usage_under_a_providers_own_names_is_not_taken_as_free_in_silence() {
    let log = [json!({ "id": "a", "turns": [{ "usage": { "input_tokens": 5000 } }] })];
    let warning = String::from_utf8(run("replay", &[&log], &[]).stderr).unwrap();
    assert!(warning.contains("in 1 run, where no `usage` has `input`"), "{warning}");
}

#[test]
fn a_bad_setting_is_named() {
    let error = |flags: &[&str]| String::from_utf8(run("replay", &[], flags).stderr).unwrap();
    assert!(error(&["--set", "tools.idle_tasks=0"]).contains("`tools.idle_tasks`: 0 is outside"));
    assert!(error(&["--set", "prices.cache_read=-1"]).contains("prices.cache_read"));
    assert!(error(&["--profile", "fast"]).contains("`fast` is none of"));
}

fn stream() -> impl Strategy<Value = Vec<Value>> {
    let call = (0..3_u32, prop::sample::select(vec![0, 40, 900]), 0..2_i32).prop_map(
        |(seed, count, code)| {
            shell(&format!("./job result_{seed}_00400"), &lines(seed, count), code)
        },
    );
    let task =
        (prop::sample::select(vec!["success", "failure"]), prop::collection::vec(call, 0..14));
    prop::collection::vec(task, 2..8).prop_map(|tasks| {
        tasks
            .iter()
            .enumerate()
            .map(|(id, (outcome, calls))| conversation(id, outcome, calls))
            .collect()
    })
}

proptest! {
    #![proptest_config(Config { cases: 10, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn with_no_lever_acting_the_cost_is_the_baseline(log in stream()) {
        for profile in ["off", "observe"] {
            let result = replay(&log, &["--profile", profile, "--rewrite"]);
            prop_assert_eq!(&result["cost"], &result["baseline"]);
        }
    }

    #[test]
    fn no_decision_depends_on_the_future(log in stream(), task: prop::sample::Index, turns: prop::sample::Index) {
        let mut past = log[..=task.index(log.len())].to_vec();
        let last = past.last_mut().unwrap();
        last["outcome"] = json!("unknown");
        let played = last["turns"].as_array_mut().unwrap();
        played.truncate(turns.index(played.len()) + 1);

        let decisions = |log: &[Value]| {
            let is_decision = |event: &Value| event["event"] != "priced" && event.get("id").is_none();
            events(log, &["--rewrite"]).into_iter().filter(is_decision).collect::<Vec<_>>()
        };
        prop_assert!(decisions(&log).starts_with(&decisions(&past)));
    }
}
