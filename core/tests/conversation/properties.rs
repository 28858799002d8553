//! What holds for any conversation.

use economizer::{Conversation, HostRequest, Message, Outcome, Speaker, Unsaved};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use crate::host::{Agent, Sent, controller, source};

const FILES: [&str; 3] = ["cart", "tax", "stock"];

#[derive(Clone, Copy, Debug)]
enum Move {
    Read(usize),
    ReadTwo(usize, usize),
    Fail,
    Prompt,
    Pause,
}

impl Move {
    fn make(self, agent: &mut Agent) {
        let read = |file: usize| {
            let input = json!({ "path": format!("{}.py", FILES[file]) });
            ("read_file", input, Message::result("", source(FILES[file], 40)))
        };
        match self {
            Self::Read(file) => agent.turn(&[read(file)]),
            Self::ReadTwo(first, second) => agent.turn(&[read(first), read(second)]),
            Self::Fail => agent.fail(),
            Self::Prompt => agent.prompt("Go on."),
            Self::Pause => {
                agent.prompt("Back again.");
                agent.now += 1000.0;
            }
        }
    }
}

fn moves() -> impl Strategy<Value = Vec<Move>> {
    let file = || 0..FILES.len();
    let one = prop_oneof![
        3 => file().prop_map(Move::Read),
        1 => (file(), file()).prop_map(|(first, second)| Move::ReadTwo(first, second)),
        4 => Just(Move::Fail),
        1 => Just(Move::Prompt),
        1 => Just(Move::Pause),
    ];
    prop::collection::vec(one, 1..20)
}

fn agent(with_plan: bool) -> Agent {
    Agent::new(&controller(&json!({ "context": { "plan": with_plan } })))
}

/// Each request of a conversation, with `between` done before each of a turn's two calls.
fn requests(
    mut agent: Agent,
    moves: &[Move],
    mut between: impl FnMut(&mut Agent),
) -> (Vec<Sent>, String) {
    let mut sent = Vec::new();
    for next in moves {
        between(&mut agent);
        sent.push(agent.request());
        between(&mut agent);
        next.make(&mut agent);
    }
    agent.turn(&[]);
    (sent, agent.conversation.finish(Outcome::Unknown).unwrap().save())
}

/// Every line of every file that the history holds is somewhere in the request.
fn assert_nothing_dangles(agent: &Agent) {
    let text = agent.sent.text();
    let results = agent.history.iter().filter(|message| message.role == Speaker::Tool);
    for line in results.flat_map(|result| result.text.lines()) {
        assert!(text.contains(line), "{line} is out of reach");
    }
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(13), failure_persistence: None, ..Config::default() })]

    #[test]
    fn each_request_extends_the_last(moves in moves(), plan: bool) {
        let (sent, _) = requests(agent(plan), &moves, |_| {});
        prop_assert!(sent.windows(2).all(|pair| pair[1].extends(&pair[0])));
    }

    #[test]
    fn a_retry_changes_nothing(moves in moves(), plan: bool) {
        let retried = requests(agent(plan), &moves, |agent| {
            agent.request_with(|request| HostRequest { unchanged: request.history.len() / 2, ..request });
        });
        prop_assert_eq!(retried, requests(agent(plan), &moves, |_| {}));
    }

    #[test]
    fn a_restart_at_any_point_changes_nothing(moves in moves(), plan: bool) {
        let restarted = requests(agent(plan), &moves, Agent::restart);
        prop_assert_eq!(restarted, requests(agent(plan), &moves, |_| {}));
    }

    #[test]
    fn a_process_for_each_request_sends_the_same_from_a_store(moves in moves(), plan: bool) {
        let mut stored = String::new();
        let through_store = requests(agent(plan), &moves, |agent| {
            match agent.conversation.unsaved() {
                Unsaved::Append(lines) => stored += &lines,
                Unsaved::Whole(all) => stored = all,
            }
            if !stored.is_empty() {
                agent.conversation = Conversation::load(&stored).unwrap();
            }
        });
        prop_assert_eq!(through_store, requests(agent(plan), &moves, |_| {}));
    }

    #[test]
    fn a_rewind_sends_what_was_sent_then(first in moves(), abandoned in moves(), other in moves(), restarts: bool) {
        let mut agent = agent(false);
        first.iter().for_each(|next| next.make(&mut agent));
        let (then, length) = (agent.request(), agent.history.len());
        abandoned.iter().for_each(|next| next.make(&mut agent));
        agent.turn(&[]);
        if restarts {
            agent.restart();
        }
        agent.history.truncate(length);
        prop_assert_eq!(&agent.request(), &then);
        for next in other {
            next.make(&mut agent);
            prop_assert!(agent.request().extends(&then));
            assert_nothing_dangles(&agent);
        }
        agent.respond();
        prop_assert!((agent.conversation.ledger().spent - agent.bill).abs() < 1e-6);
    }

    #[test]
    fn a_fork_leaves_its_origin_alone(first in moves(), left in moves(), right in moves()) {
        let mut origin = agent(false);
        first.iter().for_each(|next| next.make(&mut origin));
        let then = origin.request();
        let undisturbed = requests(origin.clone(), &left, |_| {});
        let (forked, _) = requests(origin.clone(), &right, Agent::restart);
        prop_assert!(forked.iter().all(|sent| sent.extends(&then)));
        prop_assert_eq!(requests(origin, &left, |_| {}), undisturbed);
    }

    #[test]
    fn no_reference_points_outside_its_request(moves in moves(), changes in prop::collection::vec((any::<prop::sample::Index>(), 0..4), 20)) {
        let mut agent = agent(false);
        for (next, (place, change)) in moves.into_iter().zip(changes) {
            next.make(&mut agent);
            let at = place.index(agent.history.len());
            match (change, agent.history[at].role) {
                (0, Speaker::Tool) => agent.edit_history(|history| history[at].text = "[cleared]".into()),
                (1, Speaker::Assistant) => agent.edit_history(|history| drop(history.drain(1..at))),
                (2, _) => agent.restart(),
                _ => {}
            }
            agent.request();
            assert_nothing_dangles(&agent);
        }
        agent.respond();
        prop_assert!((agent.conversation.ledger().spent - agent.bill).abs() < 1e-6);
    }
}
