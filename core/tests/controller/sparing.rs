//! Tools that no host masks.

use economizer::{Config, Controller, Host, Outcome, Task, Tool};
use serde_json::json;

use crate::support::{masked, task, work};

fn hosts() -> [Host; 2] {
    [Host::default(), Host::library()]
}

/// A controller after three runs of `task` that called nothing.
fn after_idle_runs(task: &Task, outcome: Outcome) -> Controller {
    let mut controller = Controller::default();
    for number in 0..3 {
        let mut run = controller.begin(Task { id: number.to_string(), ..task.clone() }).unwrap();
        work(&mut run, &[]);
        controller.learn(&run.finish(outcome));
    }
    controller
}

#[test]
fn a_forced_tool_is_loaded_even_if_it_is_idle_or_excluded() {
    for host in hosts() {
        let idle = task("t", &["bash", "browser", "deploy"], &host);
        let mut controller = after_idle_runs(&idle, Outcome::Success);
        let forced = Task { forced: vec!["deploy".into()], ..idle };
        assert_eq!(masked(&controller.begin(forced.clone()).unwrap()), ["browser"]);
        let exclude = json!({ "tools": { "exclude": ["deploy"] } });
        controller.configure(Config::default().with(&exclude).unwrap()).unwrap();
        assert_eq!(masked(&controller.begin(forced).unwrap()), ["browser"]);
    }
}

#[test]
fn a_tool_that_the_prompt_names_is_loaded() {
    for host in hosts() {
        let idle = task("t", &["browser", "mcp__jira__open_ticket", "deploy"], &host);
        let controller = after_idle_runs(&idle, Outcome::Success);
        let prompt = "Look in the Browser, then `open_ticket`. It was deployed.";
        let named = Task { prompt: prompt.into(), ..idle.clone() };
        assert_eq!(masked(&controller.begin(named).unwrap()), ["deploy"]);

        let mut run = controller.begin(idle).unwrap();
        run.prompt(prompt);
        assert_eq!(masked(&run), ["deploy"]);
    }
}

#[test]
fn a_common_word_names_a_tool_only_where_it_would_be_out_of_reach() {
    let masks = hosts().map(|host| {
        let task = Task { prompt: "Use my review agent".into(), ..task("t", &["Agent"], &host) };
        masked(&after_idle_runs(&task, Outcome::Success).begin(task).unwrap()).len()
    });
    assert_eq!(masks, [0, 1]);
}

#[test]
fn a_deferred_tool_is_neither_masked_nor_credited() {
    let definition = json!({ "name": "deploy", "defer_loading": true, "schema_chars": 8000 });
    for host in hosts() {
        let mut task = task("t", &["bash", "tool_search_tool_regex"], &host);
        task.tools.extend(Tool::from_definition(&definition).unwrap());
        let controller = after_idle_runs(&task, Outcome::Success);
        let mut run = controller.begin(task).unwrap();
        work(&mut run, &[]);
        assert!(masked(&run).is_empty() && run.ledger().tools.saved <= 0.0);
        assert!(controller.status().tools.iter().all(|tool| tool.masked.is_none()));
    }
}

#[test]
fn tools_that_ask_the_user_or_end_the_run_are_loaded() {
    let names = [
        "AskUserQuestion",
        "ExitPlanMode",
        "StructuredOutput",
        "ui.request_user_input",
        "request_permissions",
        "give_up",
    ];
    let described = [
        ("ping", "Use this tool to ask the operator for a decision."),
        ("hand_in", "Call this when the task is complete."),
        ("wrap", "Finishes the task."),
        ("browser", "Use this tool to search the web. Ask the user before you buy anything."),
    ];
    for host in hosts() {
        let mut task = task("t", &names, &host);
        task.tools.extend(described.map(|(name, description)| Tool {
            description: Some(description.into()),
            ..Tool::new(name, 8000)
        }));
        let controller = after_idle_runs(&task, Outcome::Success);
        let expected = if host.load_tools { &["browser"][..] } else { &[] };
        assert_eq!(masked(&controller.begin(task).unwrap()), expected);
    }
}

#[test]
fn runs_that_were_cut_short_put_no_tool_out_of_reach() {
    let task = task("t", &["bash", "abgeben"], &Host::default());
    assert!(masked(&after_idle_runs(&task, Outcome::Aborted).begin(task).unwrap()).is_empty());
}

#[test]
fn a_prompt_names_a_tool_by_its_words_or_by_the_server_of_one_out_of_reach() {
    let names =
        ["WebSearch", "mcp__sentry__get_issue", "mcp__github__fork", "mcp__jira__search_all"];
    let masks = hosts().map(|host| {
        let prompt = "See Sentry and GitHub, and do a web search.".into();
        let task = Task { prompt, ..task("t", &names, &host) };
        masked(&after_idle_runs(&task, Outcome::Success).begin(task).unwrap())
    });
    assert_eq!(masks, [&names[3..], &names[1..]]);
}

#[test]
fn a_tool_that_may_ask_the_user_in_other_words_is_never_out_of_reach() {
    let described = [
        ("choose", "Shows the user a menu and returns their pick."),
        ("preguntar", "Pregunta al usuario y espera su respuesta."),
        ("tiwen", "向用户提问"),
        ("report", "Call this last with your verdict."),
        ("fill", "Shows a form and returns the values."),
        ("lift", "Lifts the sandbox. An operator must allow it."),
        ("abstain", "Use when the issue is invalid and no patch should be produced."),
        ("get_signoff", "Gets a go or no-go from the release manager before a risky step."),
        ("browser", "Opens a page in the browser."),
    ];
    let mut task = task("t", &[], &Host::default());
    task.tools.extend(described.map(|(name, description)| Tool {
        description: Some(description.into()),
        ..Tool::new(name, 8000)
    }));
    assert_eq!(masked(&after_idle_runs(&task, Outcome::Success).begin(task).unwrap()), ["browser"]);
}

#[test]
fn no_host_masks_a_tool_that_it_cannot_read_or_whose_set_the_prompt_names() {
    for host in hosts() {
        let mut task = task("t", &["mcp__jira__open_ticket", "mcp__mail__send"], &host);
        let description = Some("Stellt dem Benutzer eine Frage und wartet.".into());
        task.tools.push(Tool { description, ..Tool::new("fragen", 8000) });
        task.prompt = "Use the mcp__jira__* tools.".into();
        let run = after_idle_runs(&task, Outcome::Success).begin(task).unwrap();
        assert_eq!(masked(&run), ["mcp__mail__send"]);
    }
}

#[test]
fn no_host_masks_a_tool_whose_name_hints_at_an_ending_or_stands_inflected_in_the_prompt() {
    let names = ["deploy", "return_result", "yield", "WebFetch", "github-server-list_commits"];
    for host in hosts() {
        let prompt = "Hae sivu WebFetchillä, sitten list_commits.".into();
        let task = Task { prompt, ..task("t", &names, &host) };
        assert_eq!(
            masked(&after_idle_runs(&task, Outcome::Success).begin(task).unwrap()),
            ["deploy"]
        );
    }
}

#[test]
fn a_prompt_names_a_tool_in_the_plural() {
    for host in hosts() {
        let prompt = "Take screenshots of each page, and run the benchmarks.".into();
        let task = Task { prompt, ..task("t", &["take_screenshot", "benchmark", "fetch"], &host) };
        let controller = after_idle_runs(&task, Outcome::Success);
        assert_eq!(masked(&controller.begin(task).unwrap()), ["fetch"]);
    }
}
