//! The report for programs.

use economizer::pricing::Lever;
use serde_json::{Map, Value, json};

use super::findings::ESTIMATE;
use super::{Report, Tally};
use crate::show;

impl Report {
    pub fn json(&self) -> Value {
        let repo = |repo: &Tally| {
            let mut figures = Self::figures(repo);
            figures["repo"] = json!(repo.repo);
            figures["skills"] = json!(repo.skills);
            figures
        };
        let mut all = Self::figures(&self.all);
        all["repos"] = self.repos.iter().map(repo).collect();
        all["hosts"] = json!(self.hosts());
        all["advice"] = json!(self.advice());
        all["scripted"] = json!(self.scripted);
        all["note"] = json!(ESTIMATE);
        all
    }

    fn figures(Tally { totals, bill, anatomy, .. }: &Tally) -> Value {
        let lever = |lever| (show::name(lever), json!(totals.lever_pct(lever)));
        let parts = bill.0.iter().map(|(part, &cost)| (part.key(), json!(totals.percent(cost))));
        let dollars = json!({
            "recorded": totals.recorded_dollars,
            "baseline": totals.baseline_dollars,
            "cost": totals.cost_dollars(),
        });
        let (unused_tools, unused_cost) = anatomy.unused_tools();
        json!({
            "tasks": totals.tasks,
            "baseline": totals.baseline,
            "cost": totals.cost(),
            "dollars": (totals.priced > 0.0).then_some(dollars),
            "saved_pct": totals.saved_pct(),
            "successes": totals.successes,
            "successes_lost": totals.successes_lost,
            "successes_redirected": totals.successes_redirected,
            "failures_cut": totals.failures_cut,
            "unknown_cut": totals.unknown_cut,
            "refetches": totals.refetches,
            "tool_loads": totals.tool_loads,
            "tool_misses": totals.tool_misses,
            "avoidable_calls": totals.avoidable_calls,
            "levers": Map::from_iter(Lever::ALL.map(lever)),
            "bill": parts.collect::<Map<_, _>>(),
            "anatomy": {
                "calls": anatomy.calls,
                "repeated_calls": anatomy.repeated_calls,
                "tools": anatomy.tools.len(),
                "unused_tools": unused_tools,
                "unused_tools_pct": totals.percent(unused_cost),
                "graded": anatomy.graded,
                "failures": anatomy.failures,
                "failures_pct": totals.percent(anatomy.failure_cost),
                "after_repeat_pct": totals.percent(anatomy.after_repeat),
                "idle_misses_pct": totals.percent(anatomy.idle_misses),
                "overwrites": anatomy.overwrites,
                "overwrites_pct": totals.percent(anatomy.overwrite_cost),
            },
        })
    }
}
