//! The rules restated as naively as possible, over whole lists of calls, and compared with the guard
//! on random runs. The real run is saved and loaded along the way.

use std::collections::BTreeSet;

use economizer::{Action, Controller, GuardConfig, Outcome, Run};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::agent::{Agent, controller, learn, with_budget, word};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Move {
    Edit { file: usize },
    Fail { cause: usize },
    Probe { script: usize },
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Said {
    Continue,
    Redirect,
    Abort,
}

fn any_move() -> impl Strategy<Value = Move> {
    prop_oneof![
        (0..3_usize).prop_map(|file| Move::Edit { file }),
        (0..12_usize).prop_map(|cause| Move::Fail { cause }),
        (0..4_usize).prop_map(|script| Move::Probe { script }),
    ]
}

/// Short phrases, each repeated, since uniform noise holds no loops.
fn any_run() -> impl Strategy<Value = Vec<Move>> {
    let rounds = prop_oneof![4 => 1..5_usize, 1 => 5..26_usize];
    let phrase = (vec(any_move(), 1..5), rounds).prop_map(|(moves, rounds)| moves.repeat(rounds));
    vec(phrase, 1..8).prop_map(|phrases| phrases.concat())
}

/// With `verdicts`, a judge gives them in turn, at once.
fn play(controller: &Controller, moves: &[Move], verdicts: &[bool], reload: usize) -> Vec<Said> {
    let mut agent = Agent::on(controller);
    let mut verdicts = verdicts.iter().cycle();
    for (index, step) in moves.iter().enumerate() {
        match *step {
            Move::Edit { file } => agent.edit(&word(file)),
            Move::Fail { cause } => {
                let output = format!("ModuleNotFoundError: No module named {}", word(cause));
                agent.shell(&format!("python {}.py", word(cause)), &output, 1);
            }
            Move::Probe { script } => agent.shell(&format!("./{}", word(script)), "fine", 0),
        }
        if index % reload == 0 {
            agent.run = Run::load(&agent.run.save()).unwrap();
        }
        if agent.request().is_some()
            && let Some(&stuck) = verdicts.next()
        {
            agent.verdict(stuck, 0.9);
        }
    }
    let said = |action: &Action| match action {
        Action::Continue => Said::Continue,
        Action::Redirect { .. } => Said::Redirect,
        Action::Abort { .. } | Action::Notify { .. } => Said::Abort,
    };
    agent.actions.iter().map(said).collect()
}

fn is_failure(step: Move) -> bool {
    matches!(step, Move::Fail { .. })
}

/// The failures, and how many of them are repeats.
fn failures(calls: &[Move]) -> (usize, usize) {
    let all: Vec<Move> = calls.iter().copied().filter(|&step| is_failure(step)).collect();
    (all.len(), all.len() - BTreeSet::from_iter(&all).len())
}

fn strict(calls: &[Move]) -> bool {
    let edits = [0, 1, 2].map(|file| calls.iter().filter(|&&c| c == Move::Edit { file }).count());
    let (failures, repeats) = failures(calls);
    calls.len() >= 20
        && (edits.iter().any(|&n| n >= 4) || edits.iter().all(|&n| n > 0))
        && failures >= 6
        && repeats as f64 / failures as f64 >= 0.2
}

fn paper(moves: &[Move], budget: usize, verdicts: &[bool]) -> Vec<Said> {
    let mut said = Vec::new();
    let mut verdicts = verdicts.iter().cycle();
    let (mut asked_at, mut interval, mut verdict, mut has_judge) = (0, 5, false, false);
    for turn in 1..=moves.len() {
        let redirected = said.iter().position(|&said| said == Said::Redirect);
        let calls = &moves[redirected.map_or(0, |index| index + 1)..turn];
        let backstop = strict(calls) && turn * 2 > budget * if has_judge { 5 } else { 2 };
        if said.contains(&Said::Abort) || verdict || backstop {
            said.push(if redirected.is_some() { Said::Abort } else { Said::Redirect });
            (asked_at, interval, verdict) = (turn, 5, false);
            continue;
        }
        said.push(Said::Continue);
        let (failures, repeats) = failures(calls);
        let gate = turn > budget || calls.len() >= 18 && (repeats > 0 || failures >= 8);
        if gate
            && turn - asked_at >= interval
            && let Some(&stuck) = verdicts.next()
        {
            (asked_at, interval, verdict, has_judge) = (turn, 20.min(interval + 5), stuck, true);
        }
    }
    said
}

/// The default profile with no budget. Every edit is new, and any other move has one result.
fn progress(moves: &[Move]) -> Vec<Said> {
    let is_edit = |index: usize| matches!(moves[index], Move::Edit { .. });
    let is_news = |index: usize| is_edit(index) || !moves[..index].contains(&moves[index]);
    let checks_edit = |index: usize| {
        let mut since_edit = (0..index).rev().take_while(|&earlier| !is_edit(earlier));
        !is_failure(moves[index]) && since_edit.all(|earlier| moves[earlier] != moves[index])
    };
    let last_edit = |index: usize| (0..index).rfind(|&i| is_edit(i)).map(|i| moves[i]);
    let is_bystander = |index: usize| {
        let is_old = (0..index).take_while(|&i| !is_edit(i)).any(|i| moves[i] == moves[index]);
        is_old
            && (0..index).rfind(|&i| is_failure(moves[i])).and_then(last_edit) != last_edit(index)
    };
    let mut said: Vec<Said> = Vec::new();
    for now in 0..moves.len() {
        let back = || (0..=now).rev();
        let stale = back().take_while(|&index| !is_news(index)).count();
        let dry = back().take(stale).filter(|&index| !checks_edit(index)).count();
        let redirects: Vec<usize> = (0..now).filter(|&i| said[i] == Said::Redirect).collect();
        let warned = redirects.last().is_some_and(|&index| index + stale >= now);

        let cycles = (1..=8.min(now)).any(|period| {
            let echoes = |&i: &usize| i >= period && !is_edit(i) && moves[i] == moves[i - period];
            let calls = back().take_while(echoes).count() + period;
            calls >= 5 && calls / period >= 3
        });

        let failed = |&index: &usize| is_failure(moves[index]);
        let returns: Vec<usize> = (back().filter(failed))
            .take_while(|&index| {
                !is_news(index) && !is_bystander(index) && Some(&index) > redirects.last()
            })
            .collect();
        let after_edit =
            |&&index: &&usize| (0..index).rev().take_while(|i| !failed(i)).any(is_edit);
        let fixes = returns.iter().filter(after_edit).count();
        let recent = returns.iter().filter(|&&index| now - index < 12).count();
        let bar = redirects.len() + 1;

        // A probe is an unknown script that succeeds, so a round that holds one proves nothing.
        let ignored = (1..=8).any(|period| {
            let last = &moves[(now + 1).saturating_sub(8 * period)..=now];
            last.len() == 8 * period
                && last.iter().all(|&step| is_failure(step))
                && last[period..] == last[..7 * period]
        });
        let stuck = cycles || dry >= 6 || fixes >= 3 * bar && recent >= 3 || recent >= 5 * bar;
        said.push(match () {
            () if said.contains(&Said::Abort) || warned && ignored => Said::Abort,
            () if stuck && !warned => Said::Redirect,
            () => Said::Continue,
        });
    }
    said
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 96,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_budget_matches(lengths in vec(1..60_u32, 5..30)) {
        let mut controller = controller(GuardConfig::paper());
        for &turns in &lengths {
            learn(&mut controller, turns, Outcome::Success);
        }
        let mut sorted = lengths;
        sorted.sort_unstable();
        // In whole tenths, so that no rounding is shared with the real thing.
        let rank = 9 * (sorted.len() - 1);
        let weight = u32::try_from(rank % 10).unwrap();
        let p90 = sorted[rank / 10] * (10 - weight) + sorted[rank / 10 + 1] * weight;
        prop_assert_eq!(controller.status().guard.budget, Some(p90 * 5 / 40));
    }

    #[test]
    fn the_papers_ladder_matches(
        moves in any_run(),
        budget in 1..40_u32,
        verdicts in vec(proptest::bool::weighted(0.2), 0..5),
        reload in 3..40_usize,
    ) {
        let said = play(&with_budget(GuardConfig::paper(), budget), &moves, &verdicts, reload);
        prop_assert_eq!(said, paper(&moves, budget as usize, &verdicts));
    }

    #[test]
    fn the_progress_rules_match(moves in any_run(), reload in 3..40_usize) {
        prop_assert_eq!(play(&Controller::default(), &moves, &[], reload), progress(&moves));
    }
}
