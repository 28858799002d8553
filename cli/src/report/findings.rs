//! The report's rows and sentences, which the text and the page share.

use clap::ValueEnum;
use economizer::pricing::Lever;

use super::bill::Part;
use super::{Report, Tally};
use crate::show::{self, Table, counted, percent, share};

pub const ESTIMATE: &str =
    "An estimate: replay assumes that the agent would otherwise have acted the same.";
const SCRIPTED: &str = "The sample is scripted: it shows the wiring, not a real saving.";

impl Report {
    /// An amount in percent of the whole bill.
    pub(super) fn of_bill(&self, amount: f64) -> String {
        percent(self.all.totals.percent(amount))
    }

    pub(super) fn scope(&self) -> String {
        let repos = u32::try_from(self.repos.len()).unwrap_or(u32::MAX);
        let runs = counted(self.all.totals.tasks, "run", "runs");
        format!("{runs} in {}", counted(repos, "repository", "repositories"))
    }

    /// The names of the hosts whose abilities were counted on.
    pub(super) fn hosts(&self) -> Vec<String> {
        let names = self.all.hosts.keys().filter_map(ValueEnum::to_possible_value);
        names.map(|name| name.get_name().to_owned()).collect()
    }

    /// The parts of the bill, the largest first.
    pub(super) fn bill(&self) -> Vec<(Part, f64)> {
        let mut parts: Vec<_> = self.all.bill.0.iter().map(|(&part, &cost)| (part, cost)).collect();
        parts.retain(|&(_, cost)| self.all.totals.percent(cost) >= 0.05);
        parts.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        parts
    }

    /// Each kind of waste, as a percentage and the words that follow it.
    pub(super) fn waste(&self) -> Vec<(String, String)> {
        let (anatomy, runs) = (&self.all.anatomy, self.all.totals.tasks);
        let unknown = |what: &str| ("-".to_owned(), what.to_owned());
        let repeats = share(anatomy.repeated_calls.into(), anatomy.calls.into());
        let (unused, unused_cost) = anatomy.unused_tools();
        let never_called =
            format!("{} of {} tools, never called", unused.len(), anatomy.tools.len());
        let tools = if anatomy.tools.is_empty() {
            unknown("unused tools are unknown: these runs list none, so masking gets no credit")
        } else if unused_cost == 0.0 && !unused.is_empty() {
            unknown(&format!("{never_called}, have schemas of unknown size"))
        } else {
            (self.of_bill(unused_cost), format!("of the bill was the schemas of {never_called}"))
        };
        let failures = if anatomy.graded == 0 {
            unknown("the cost of failures is unknown: these runs have no outcomes")
        } else {
            let words = format!(
                "of the bill was {} of {runs} runs that failed or were stopped",
                anatomy.failures
            );
            (self.of_bill(anatomy.failure_cost), words)
        };
        let overwrites = counted(anatomy.overwrites, "whole-file write", "whole-file writes");
        vec![
            (
                percent(repeats),
                "of calls repeated one from an earlier run in the repository".into(),
            ),
            tools,
            failures,
            (
                self.of_bill(anatomy.after_repeat),
                "of the bill came after a failure first repeated".into(),
            ),
            (
                self.of_bill(anatomy.overwrite_cost),
                format!("of the bill was {overwrites} in place of edits"),
            ),
        ]
    }

    /// The saving of each lever in each repository, under a header.
    pub(super) fn savings(&self) -> Table {
        let header = ["repository", "runs", "bill", "saved", "in all"].map(String::from);
        let row = |name: String, Tally { totals, .. }: &Tally| {
            let amounts = [totals.baseline, totals.ledger.net()].map(|each| self.unit.amount(each));
            let levers = Lever::ALL.map(|lever| totals.lever_pct(lever));
            let shares = [totals.saved_pct()].into_iter().chain(levers).map(percent);
            [name, totals.tasks.to_string()].into_iter().chain(amounts).chain(shares).collect()
        };
        let mut rows = vec![header.into_iter().chain(Lever::ALL.map(show::name)).collect()];
        rows.extend(self.repos.iter().map(|repo| row(show::repo(&repo.repo), repo)));
        if self.repos.len() > 1 {
            rows.push(row("all".into(), &self.all));
        }
        Table(rows)
    }

    /// What the saving would have cost in solved tasks and extra requests, and what it leaves out.
    pub(super) fn effects(&self) -> Vec<String> {
        let totals = &self.all.totals;
        let mut lines = Vec::new();
        if totals.successes > 0 {
            let solved = counted(totals.successes, "solved task", "solved tasks");
            let (lost, redirected) = (totals.successes_lost, totals.successes_redirected);
            lines.push(format!("Of {solved}, {lost} lost and {redirected} redirected."));
        }
        let counts = [
            ("Failures cut short", totals.failures_cut),
            ("Ungraded runs cut short", totals.unknown_cut),
            ("Re-fetches of removed text, all charged", totals.refetches),
            ("Masked tools loaded again, all charged", totals.tool_loads),
            ("Calls to a masked tool that the host cannot load", totals.tool_misses),
            ("Calls that a skill might have spared, not counted as saved", totals.avoidable_calls),
        ];
        let occurred = counts.into_iter().filter(|&(_, count)| count > 0);
        lines.extend(occurred.map(|(what, count)| format!("{what}: {count}.")));
        for (gap, &responses) in &totals.gaps {
            let (gap, responses) = (gap.to_string(), counted(responses, "response", "responses"));
            lines.push(format!("In {responses}, {}.", show::excerpt(&gap, 200)));
        }
        lines.push(format!("Counts only on what the host can do: {}.", self.hosts().join(", ")));
        lines
    }

    /// How far the saving can be trusted.
    pub(super) fn caveats(&self) -> impl Iterator<Item = &'static str> {
        [ESTIMATE].into_iter().chain(self.scripted.then_some(SCRIPTED))
    }
}
