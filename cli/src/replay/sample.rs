//! The built-in sample: a scripted agent in a made-up repository. It always tries `pytest` before
//! `python -m pytest`, never calls most of its tools, and once gets stuck in a loop.

use std::fmt::Write;

use economizer::{Outcome, Tool, Usage};
use serde_json::{Value, json};

use crate::log::{Call, Conversation, Turn};

const MODULES: [&str; 12] = [
    "cart", "tax", "coupons", "stock", "invoice", "search", "refunds", "shipping", "reviews",
    "accounts", "orders", "export",
];
const TOOLS: [(&str, u32); 7] = [
    ("bash", 2400),
    ("read_file", 900),
    ("edit_file", 1100),
    ("browser", 5200),
    ("notebook", 2600),
    ("create_ticket", 3100),
    ("query_database", 1900),
];
const STUCK_TASK: usize = 8;

/// The sample as a task log.
pub(crate) fn task_log() -> serde_json::Result<String> {
    let lines = MODULES
        .iter()
        .enumerate()
        .map(|(index, module)| serde_json::to_string(&task(index, module)));
    Ok(lines.collect::<Result<Vec<_>, _>>()?.join("\n"))
}

fn task(index: usize, module: &str) -> Conversation {
    let (path, tests) = (format!("shop/{module}.py"), format!("tests/test_{module}.py"));
    let read = call("read_file", json!({ "path": path }), source(module), None);
    let edit =
        json!({ "path": path, "old_string": "amount * 1", "new_string": "round(amount, 2)" });
    let test = format!("python -m pytest -v {tests}");
    let mut calls = vec![
        read.clone(),
        shell(&format!("pytest -v {tests}"), "bash: pytest: command not found".into(), 127),
        shell(&test, test_log(&tests, true), 1),
        call("edit_file", edit, format!("Edited {path}"), None),
    ];
    if index == STUCK_TASK {
        calls.extend(std::iter::repeat_n(shell(&test, test_log(&tests, true), 1), 16));
    } else {
        calls.extend([read, shell(&test, test_log(&tests, false), 0)]);
    }

    // The system prompt and the tools stay cached from one task to the next.
    let mut usage = Usage { cache_read: 6000, cache_write: 300, output: 180, ..Usage::default() };
    let mut turns = Vec::new();
    for (number, call) in (0_u32..).zip(calls.into_iter().map(Some).chain([None])) {
        let at = 1_800_000_000.0 + 200.0 * index as f64 + 8.0 * f64::from(number);
        let result = call.as_ref().map_or(0, |call| call.output.len() / 4);
        turns.push(Turn { at: Some(at), usage, calls: Vec::from_iter(call), ..Turn::default() });
        usage.cache_read += usage.cache_write;
        usage.cache_write = usage.output + u32::try_from(result).unwrap_or(0);
    }
    Conversation {
        id: format!("scripted-{module}"),
        repo: "scripted/shop".into(),
        harness: Some("scripted".into()),
        model: Some("claude-sonnet-4-5".into()),
        outcome: if index == STUCK_TASK { Outcome::Failure } else { Outcome::Success },
        prompt: format!("Totals in {path} are off by a cent. Fix the rounding."),
        tools: TOOLS.map(|(name, size)| Tool::new(name, size)).into(),
        turns,
        ..Conversation::default()
    }
}

fn call(tool: &str, input: Value, output: String, exit_code: Option<i64>) -> Call {
    Call { tool: tool.into(), input, output, exit_code, ..Call::default() }
}

fn shell(command: &str, output: String, exit_code: i64) -> Call {
    call("bash", json!({ "command": command }), output, Some(exit_code))
}

fn source(module: &str) -> String {
    (1..=30).fold(String::new(), |mut text, rule| {
        let _ = writeln!(text, "def {module}_rule_{rule}(amount):\n    return amount * {rule}\n");
        text
    })
}

fn test_log(tests: &str, fails: bool) -> String {
    let mut log = String::from("collected 30 items\n\n");
    for rule in 2..=30 {
        let _ = writeln!(log, "{tests}::test_rule_{rule} PASSED");
    }
    let _ = if fails {
        write!(
            log,
            "E   assert 10.005 == 10.01\nFAILED {tests}::test_rule_1\n1 failed, 29 passed in 0.21s"
        )
    } else {
        write!(log, "{tests}::test_rule_1 PASSED\n\n30 passed in 0.19s")
    };
    log
}
