//! The boundaries of the published strict rule and backstop.

use economizer::{GuardConfig, Stuck};

use crate::agent::{Agent, NOTHING, with_budget};

const THRASHING: Script = Script { calls: 20, files: &["a"; 4], causes: &[0, 1, 2, 3, 0, 1] };

struct Script {
    calls: usize,
    files: &'static [&'static str],
    causes: &'static [usize],
}

impl Script {
    fn play(&self, agent: &mut Agent) {
        agent.explore(self.calls - self.files.len() - self.causes.len());
        self.files.iter().for_each(|file| agent.edit(file));
        self.causes.iter().for_each(|&cause| agent.fail(cause));
    }
}

fn agent(budget: u32) -> Agent {
    Agent::on(&with_budget(GuardConfig::paper(), budget))
}

#[test]
fn the_strict_rule_needs_each_of_its_parts() {
    for (number, (script, holds)) in (1..).zip([
        (THRASHING, true),
        (Script { calls: 19, ..THRASHING }, false),
        (Script { files: &["a", "a", "a", "b", "b", "b"], ..THRASHING }, false),
        (Script { files: &["a", "b", "c"], ..THRASHING }, true),
        (Script { files: &["a", "b", "b", "b", "b"], ..THRASHING }, true),
        (Script { causes: &[0, 0, 0, 0, 0], ..THRASHING }, false),
        (Script { causes: &[0, 1, 2, 3, 4, 0], ..THRASHING }, false),
        (Script { causes: &[0, 1, 2, 3, 4, 5, 6, 7, 0, 0], ..THRASHING }, true),
        (Script { causes: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 0, 0], ..THRASHING }, false),
    ]) {
        let mut agent = agent(10);
        script.play(&mut agent);
        assert_eq!(agent.redirects().len(), usize::from(holds), "script {number}");
    }
}

#[test]
fn with_no_judge_the_strict_rule_acts_past_the_budget() {
    let mut agent = agent(20);
    THRASHING.play(&mut agent);
    assert_eq!(agent.redirects(), NOTHING);
    agent.explore(1);
    assert_eq!(agent.redirects(), [(21, Stuck::OverBudget { turns: 21, budget: 20 })]);

    // The counts start afresh, so the abort takes as much evidence again.
    THRASHING.play(&mut agent);
    assert_eq!(agent.abort(), Some((41, Stuck::OverBudget { turns: 41, budget: 20 })));
}

#[test]
fn no_judge_can_veto_the_backstop() {
    let mut agent = agent(20);
    THRASHING.play(&mut agent);
    while agent.abort().is_none() {
        if agent.request().is_some() {
            agent.verdict(false, 1.0);
        }
        agent.edit("a");
        agent.fail(0);
    }
    assert_eq!(agent.redirects(), [(51, Stuck::OverBudget { turns: 51, budget: 20 })]);
    assert_eq!(agent.abort().unwrap().0, 71);
}

#[test]
fn the_strict_rule_stands_in_only_once_a_question_has_lapsed() {
    let mut agent = agent(20);
    agent.explore(21);
    agent.verdict(true, 1.0);
    agent.explore(1);
    THRASHING.play(&mut agent);
    agent.explore(5);
    // Redirected at call 22, asked at 27, and unanswered for 20 calls.
    assert_eq!(agent.abort(), Some((47, Stuck::OverBudget { turns: 47, budget: 20 })));
}

#[test]
fn without_a_budget_or_a_judge_nothing_acts() {
    let mut agent = Agent::on(&crate::agent::controller(GuardConfig::paper()));
    for _ in 0..5 {
        THRASHING.play(&mut agent);
    }
    agent.assert_left_alone();
}
