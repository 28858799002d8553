//! A naive model of the published rules, and what must hold of any stream.

use std::collections::BTreeSet;

use economizer::{SkillState, SkillsConfig};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::agent::{Act, Stream, edit, fails, missing, works};
use crate::proposer::reply;

/// A task, as the four detectors of one skill see it.
#[derive(Clone, Debug)]
#[expect(clippy::struct_excessive_bools, reason = "one for each detector")]
struct Seen {
    scope: bool,
    confirm: bool,
    contradict: bool,
    need: bool,
    /// One bit for each of five files.
    files: u8,
}

impl Seen {
    fn acts(&self) -> Vec<Act> {
        let flags = [self.scope, self.confirm, self.contradict, self.need];
        let detectors = ["scope", "make check", "contradict", "need"].into_iter().zip(flags);
        let commands = detectors.filter(|(_, fires)| *fires).map(|(name, _)| works(name));
        let files = (0..5).filter(|bit| self.files >> bit & 1 == 1);
        commands.chain(files.map(|bit| edit(&format!("dir{bit}/mod.rs")))).collect()
    }

    fn confirms(&self) -> bool {
        self.scope && self.confirm && !self.contradict
    }
}

fn support(tasks: &[Seen], lambda: f64) -> f64 {
    let term = |(j, task): (usize, &Seen)| {
        let weight: f64 = (j..tasks.len()).map(|_| 0.8).product();
        weight * (f64::from(task.confirms()) - lambda * f64::from(task.scope && task.contradict))
    };
    tasks.iter().enumerate().map(term).sum()
}

fn is_injected(tasks: &[Seen]) -> bool {
    let sets: Vec<u8> =
        tasks.iter().filter(|task| task.confirms()).map(|task| task.files).collect();
    let apart = |a: usize, b: usize| sets[a] & sets[b] == 0;
    let three = (0..sets.len())
        .any(|a| (0..a).any(|b| (0..b).any(|c| apart(a, b) && apart(a, c) && apart(b, c))));
    let in_scope = tasks.iter().filter(|task| task.scope).count();
    let needed = tasks.iter().filter(|task| task.scope && task.need).count();
    three && in_scope >= 4 && needed * 5 >= in_scope * 2
}

fn seen() -> impl Strategy<Value = Seen> {
    let odds = prop::bool::weighted;
    (odds(0.8), odds(0.7), odds(0.06), odds(0.45), 0..32_u8).prop_map(
        |(scope, confirm, contradict, need, files)| Seen {
            scope,
            confirm,
            contradict,
            need,
            files,
        },
    )
}

fn act() -> impl Strategy<Value = Act> {
    let commands = ["rg x", "pytest a", "uv run pytest a", "CI=1 pytest a", "pip install a"];
    prop_oneof![
        5 => select(vec!["rg x", "pytest a", "jq ."]).prop_map(missing),
        2 => select(commands.to_vec()).prop_map(works),
        1 => select(commands.to_vec()).prop_map(|command| fails(command, "AssertionError")),
        1 => "[a-f]".prop_map(|path| edit(&path)),
        1 => ("\\PC{0,20}", "\\PC{0,20}").prop_map(|(command, output)| fails(&command, &output)),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 96,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_lifecycle_is_that_of_the_naive_model(
        later in prop::collection::vec(seen(), 1..30),
        lambda in select(vec![1.0, 5.0]),
    ) {
        let first = |confirm| Seen { scope: confirm, confirm, contradict: false, need: false, files: 31 };
        let mut tasks = [true, false, true, false].map(first).to_vec();
        let mut stream =
            Stream::with(SkillsConfig { contradiction_weight: lambda, ..SkillsConfig::paper() });
        for task in &tasks {
            stream.task(&task.acts());
        }
        stream.answer(&reply(&[json!({
            "text": "Use `make check`.",
            "scope": "^scope", "confirm": "^make check", "contradict": "^contradict", "need": "^need",
        })]));

        for task in later {
            stream.task(&task.acts());
            tasks.push(task);
            if support(&tasks, lambda) < 0.0 {
                prop_assert!(stream.skills().iter().all(|skill| skill.state == SkillState::Retired));
                break;
            }
            prop_assert!((stream.only().evidence.support - support(&tasks, lambda)).abs() < 1e-9);
            prop_assert_eq!(!stream.prefix().is_empty(), is_injected(&tasks));
        }
    }

    #[test]
    fn an_id_never_returns_and_saving_changes_nothing(
        tasks in prop::collection::vec(prop::collection::vec(act(), 0..4), 1..40),
    ) {
        let (mut stream, mut reloaded) = (Stream::default(), Stream::default());
        let (mut live, mut gone) = (BTreeSet::new(), BTreeSet::new());
        for acts in tasks {
            stream.task(&acts);
            reloaded.task(&acts);
            reloaded.reload();
            prop_assert_eq!(stream.controller.save(), reloaded.controller.save());
            prop_assert!(stream.lines().len() <= 4 && stream.prefix().len() <= 600);

            let skills = stream.skills().into_iter().filter(|it| it.state != SkillState::Retired);
            let now: BTreeSet<String> = skills.map(|skill| skill.id).collect();
            prop_assert!(now.is_disjoint(&gone));
            gone.extend(live.difference(&now).cloned());
            live = now;
        }
    }
}
