//! The default profile past B: length alone stops nothing, and a stall does only on
//! request, or where such runs are known not to recover.

use economizer::{Controller, GuardConfig, Outcome, Stuck};

use crate::agent::{Agent, with_budget, word};

/// An agent with B = 100 that has spent `turns` turns, and whose user asked for stops past B.
fn agent_at(turns: u32) -> Agent {
    let config = GuardConfig { stop_over_budget: true, ..GuardConfig::default() };
    let mut agent = Agent::on(&with_budget(config, 100));
    agent.idle(turns);
    agent
}

/// Plays a call for each letter: a digit fails with that cause, `.` brings news, `_` brings none,
/// `w` waits, and `n` fails in a new way.
fn play(mut agent: Agent, script: &str) -> Agent {
    for step in script.chars() {
        let call = agent.actions.len();
        match step {
            '.' => agent.explore(1),
            '_' => agent.shell(&format!("head -n {call} notes.txt"), "the same", 0),
            'w' => agent.shell("sleep 60", "", 0),
            'n' => {
                let output = format!("KeyError: {}", word(call));
                agent.shell("python other.py", &output, 1);
            }
            _ => agent.fail(step.to_digit(10).unwrap() as usize),
        }
    }
    agent
}

fn over_budget(turns: u32) -> Stuck {
    Stuck::OverBudget { turns, budget: 100 }
}

#[test]
fn a_long_run_that_gets_somewhere_is_left_alone() {
    let mut agent = agent_at(0);
    for cause in 0..200 {
        agent.explore(2);
        agent.edit("app.py");
        agent.fail(cause);
        agent.fail(cause);
    }
    agent.assert_left_alone();
}

/// Plays a run that stays stalled far past B, learns it, and says whether it was stopped.
fn overrun(controller: &mut Controller, outcome: Outcome) -> bool {
    let mut agent = Agent::on(controller);
    agent.idle(controller.status().guard.budget.unwrap() * 2);
    let agent = play(agent, "0.0.0.0.n.0.0.0.0.0");
    assert_eq!(agent.redirects().len(), 1);
    controller.learn(&agent.run.finish(outcome));
    *controller = Controller::load(&controller.save()).unwrap();
    agent.abort().is_some()
}

#[test]
fn by_default_a_stall_is_stopped_only_after_twenty_such_runs_failed() {
    let mut controller = with_budget(GuardConfig::default(), 10);
    let mut stops = |runs: usize, outcome| -> String {
        (0..runs).map(|_| if overrun(&mut controller, outcome) { 'x' } else { '.' }).collect()
    };
    assert_eq!(stops(25, Outcome::Unknown), ".".repeat(25));
    assert_eq!(stops(20, Outcome::Failure), ".".repeat(20));
    // Every fifth is left to finish, and one that is solved ends the stops.
    assert_eq!(stops(5, Outcome::Failure), "xxxx.");
    assert_eq!(stops(8, Outcome::Success), "xxxx....");
}

#[test]
fn a_run_far_past_the_budget_that_reads_new_ranges_and_runs_new_tests_is_left_alone() {
    let mut agent = agent_at(900);
    for round in 0..60 {
        agent.page(1 + round * 40, 50);
        agent.shell(&format!("pytest -k {}", word(round)), "1 passed", 0);
    }
    agent.assert_left_alone();
}

#[test]
fn a_stall_takes_five_relapses_or_twelve_setbacks_in_the_last_24() {
    for (script, stalls) in [
        ("0.0.0.0.n.0", false),
        ("0.0.0.0.n.0.0", true),
        ("00.n..............0.0.0.0", true),
        ("00.n...............0.0.0.0", false),
        ("0n0n0n0n00", false),
        ("0n0n0n0n000", true),
        ("_.___.___.___.__", false),
        ("_.___.___.___.___", true),
    ] {
        let agent = play(agent_at(100), script);
        let last = u32::try_from(script.len()).unwrap();
        let expected = Vec::from_iter(stalls.then_some((script.len(), over_budget(100 + last))));
        assert_eq!(agent.redirects(), expected, "{script}");
    }
}

#[test]
fn a_stall_counts_only_past_the_budget() {
    let script = "0.0.0.0.n.0.0";
    play(agent_at(87), script).assert_left_alone();
    assert_eq!(play(agent_at(88), script).redirects(), [(13, over_budget(101))]);
}

#[test]
fn a_stall_that_outlasts_its_redirect_is_aborted_a_quarter_past_the_budget() {
    let script = "0.0.0.0.n.0.0.0.0.0";
    assert_eq!(play(agent_at(106), script).abort(), None);
    assert_eq!(play(agent_at(107), script).abort(), Some((19, over_budget(126))));
}

#[test]
fn however_late_the_redirect_the_agent_gets_three_more_setbacks() {
    let agent = play(agent_at(900), "0.0.0.0.n.0.0.0.0...");
    assert_eq!((agent.redirects().len(), agent.abort()), (1, None));
    assert_eq!(play(agent, "0").abort(), Some((21, over_budget(921))));
}

#[test]
fn setbacks_in_the_redirects_own_turn_do_not_count_against_it() {
    let agent = play(Agent { batching: true, ..agent_at(900) }, "0.0.0.0.n.0.0.0.0.0");
    let agent = play(Agent { batching: false, ..agent }, ".0");
    assert_eq!((agent.redirects().len(), agent.abort()), (1, None));
}

#[test]
fn a_redirect_within_the_budget_is_no_last_warning() {
    let mut agent = play(agent_at(95), "00000");
    agent.idle(100);
    let agent = play(agent, ".0");
    assert_eq!(agent.redirects().last(), Some(&(7, over_budget(202))));
}

#[test]
fn a_run_that_recovers_after_its_redirect_is_left_to_finish() {
    let agent = play(agent_at(900), &format!("0.0.0.0.n.0.0{}0.0.0", ".".repeat(24)));
    assert_eq!((agent.redirects().len(), agent.abort()), (1, None));
}

#[test]
fn news_beside_a_known_failure_is_a_relapse_only_for_a_check() {
    for (command, aborted) in [("pytest", true), ("job status", false)] {
        let mut agent = agent_at(900);
        for call in 0..30 {
            agent.shell(command, &format!("built {}\nKeyError: user", word(call)), 1);
        }
        assert_eq!(agent.abort().is_some(), aborted, "{command}");
    }
}

#[test]
fn an_edit_that_is_made_again_is_no_setback() {
    let mut agent = agent_at(900);
    for _ in 0..10 {
        agent.explore(1);
        for line in ["one", "two", "three"] {
            agent.shell(&format!("echo {line} >> fix.py"), "", 0);
        }
    }
    agent.assert_left_alone();
}

#[test]
fn waiting_is_no_stall() {
    for script in ["w_", "w0"] {
        assert_eq!(play(agent_at(900), &script.repeat(50)).abort(), None);
    }
}

#[test]
fn quiet_checks_after_each_edit_are_no_setback() {
    for checks in [&["tsc --noEmit"][..], &["./build.sh", "git add -A"]] {
        let mut agent = agent_at(900);
        for file in (0..30).map(word) {
            agent.edit(&file);
            checks.iter().for_each(|check| agent.shell(check, "", 0));
        }
        agent.assert_left_alone();
    }
}

#[test]
fn an_edit_excuses_neither_a_second_check_nor_reading_the_same_lines() {
    let check_thrice = |agent: &mut Agent| (0..3).for_each(|_| agent.shell("tsc", "", 0));
    let read_again = |agent: &mut Agent| agent.page(1, 10);
    for repeat in [check_thrice, read_again] {
        let mut agent = agent_at(900);
        for file in (0..30).map(word) {
            agent.edit(&file);
            repeat(&mut agent);
        }
        assert!(agent.abort().is_some());
    }
}
