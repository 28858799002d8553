//! The guard's words. They are made of templates, counts and what the agent typed, never of output.

use super::Stuck;
use super::history::RecentCalls;

/// The most commands or files that one sentence names.
const MAX_NAMED: usize = 4;
/// The guard sees neither what a call changes out of sight nor what the user asked for. Repeats
/// within one command cannot be taken for a loop, so an agent that follows this is not stopped.
const MAY_BE_MEANT: &str = " Ids and counters were not compared: if each run does more of the \
    work, or you were asked to repeat it, run all the repeats in one command, such as a shell loop.";

/// For the agent.
pub(super) fn redirect(reason: Stuck, history: &RecentCalls) -> String {
    let advice = match reason {
        Stuck::Cycle { failing: false, .. } => {
            "If you are waiting for something, wait longer between checks, with `sleep` or a \
             command that blocks until it is done. Otherwise take a different step."
        }
        Stuck::NoNews { .. } => "Act on what you already have, or look somewhere new.",
        Stuck::SameFailure { .. } | Stuck::OverBudget { .. } => {
            "If that is expected, or is not yours to fix, carry on. Otherwise say what these \
             attempts have ruled out, then test a materially different hypothesis."
        }
        Stuck::Cycle { .. } => {
            "If you are waiting for something, use `sleep`. Otherwise say what these attempts \
             have ruled out, then test a materially different hypothesis."
        }
        Stuck::Judged { .. } => {
            "More of the same is unlikely to help. Say what these attempts have ruled out, then \
             test a materially different hypothesis."
        }
    };
    let edited = list(history.all().rev().filter_map(|call| call.edited.as_deref()));
    let tried = edited.map(|files| format!(" You have tried editing {files}."));
    let doubt = if matches!(reason, Stuck::Cycle { .. }) { MAY_BE_MEANT } else { "" };
    format!("{}{}{doubt} {advice}", finding(reason, history), tried.unwrap_or_default())
}

/// For the person, when the run is stopped.
pub(super) fn abort(reason: Stuck, history: &RecentCalls) -> String {
    format!("The run was stopped: it stayed stuck after a redirect. {}", finding(reason, history))
}

/// For the person, when only they can stop it.
pub(super) fn notice(reason: Stuck, history: &RecentCalls) -> String {
    format!("The agent seems stuck, and you may want to step in. {}", finding(reason, history))
}

fn finding(reason: Stuck, history: &RecentCalls) -> String {
    let last = |count: u32| {
        list(history.last(count as usize).map(|call| call.label.as_str())).unwrap_or_default()
    };
    let failing = || {
        let latest = history.all().rev().find_map(|call| call.signature);
        let failed =
            history.all().rev().filter(|call| latest.is_some() && call.signature == latest);
        list(failed.map(|call| call.label.as_str())).unwrap_or_else(|| last(3))
    };
    match reason {
        Stuck::Cycle { period, rounds, failing } => {
            let result = if failing { "failure" } else { "result" };
            let calls = if period == 1 { "The call" } else { "The sequence" };
            format!("{calls} {} ran {rounds} times in a row with the same {result}.", last(period))
        }
        Stuck::NoNews { calls } => {
            format!("The last {calls} calls showed nothing new: {}.", last(calls))
        }
        Stuck::SameFailure { repeats, fixes: 0 } => {
            format!("A known failure came back {repeats} times, from {}.", failing())
        }
        Stuck::SameFailure { fixes, .. } => {
            format!("A known failure came back after {fixes} edits, from {}.", failing())
        }
        Stuck::OverBudget { turns, budget } => format!(
            "This task has taken {turns} turns, where solved ones seldom pass {budget}, and it is \
             not advancing with {}.",
            failing()
        ),
        Stuck::Judged { .. } => format!("The latest calls are not advancing: {}.", failing()),
    }
}

/// The first few distinct names, as code spans that their text cannot break out of.
fn list<'a>(names: impl Iterator<Item = &'a str>) -> Option<String> {
    let mut spans = Vec::new();
    for span in names.map(|name| format!("`{}`", name.replace('`', "'"))) {
        if spans.contains(&span) {
            continue;
        }
        if spans.len() == MAX_NAMED {
            return Some(spans.join(", ") + " and more");
        }
        spans.push(span);
    }
    (!spans.is_empty()).then(|| spans.join(", "))
}
