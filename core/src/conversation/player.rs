//! Plays the rounds of a history to a run, and notes the form in which each message is sent.
//!
//! A live request and a rebuild from the journal both come through here, so they cannot disagree.

use super::calls::{self, Pair};
use super::journal::{Event, Sending};
use super::outline::Round;
use super::view::{Form, View};
use super::{Follower, HostRequest, Message, Speaker};
use crate::tools::through_loader;
use crate::{Answered, Call, Rewrite, Route, Step, Turn, Usage};

#[derive(Clone, Debug)]
pub(super) struct Player {
    pub follower: Follower,
    pub view: View,
    /// Every observed call, in the run's order.
    pairs: Vec<Pair>,
    /// The steps of the last round's calls.
    pub steps: Vec<Step>,
    /// Rewrites that are not yet in the view.
    rewrites: Vec<Rewrite>,
    forced: Vec<String>,
    /// The time of the last round's request.
    now: Option<f64>,
    /// Whether that request awaits its response.
    awaiting: bool,
}

impl Player {
    pub fn new(follower: Follower) -> Self {
        let mut view = View::default();
        view.set_policy(follower.run().policy(), &[]);
        let (pairs, steps, rewrites, forced) = Default::default();
        Self { follower, view, pairs, steps, rewrites, forced, now: None, awaiting: false }
    }

    /// Plays a round, and returns the note that the run would end it with.
    pub fn play(
        &mut self,
        round: &Round,
        sending: &Sending,
        request: &HostRequest,
    ) -> Option<String> {
        self.close_turn();
        let history = request.history;
        self.view.add_round(round, sending.made_under.or(self.digest_if_passive()));
        self.restore_calls(round, history);
        self.steps.clear();
        let mut pairs = calls::pairs(round, history).into_iter().peekable();
        for at in round.news.clone() {
            if let Some(pair) = pairs.next_if(|pair| pair.result == at) {
                self.observe(pair, sending, request);
            } else if history[at].role == Speaker::User && !round.reply.is_empty() {
                self.follower.prompt(&history[at].text);
            }
        }
        (self.now, self.awaiting) = (sending.now, true);
        self.prepare();
        self.view.edits.notice = self.follower.take_notice();
        place_for_note(round, history).and_then(|_| self.follower.take_note())
    }

    /// Counts the turn of a response that was never reported.
    pub fn close_turn(&mut self) {
        if self.awaiting {
            self.respond(Turn::default());
        }
    }

    /// Ends a round with a note. A message of its own would cost many models their reasoning.
    pub fn add_note(&mut self, round: &Round, note: Option<String>, history: &[Message]) {
        if let Some(result) = place_for_note(round, history) {
            self.view.form_mut(result).note = note;
        }
    }

    /// Applies what the journal says happened, other than a change of account.
    pub fn repeat(&mut self, event: &Event) {
        match event {
            Event::Forced(tool) => self.force(tool),
            Event::Answer { id, text, usage } => drop(self.answer(id, text, *usage)),
            Event::Response(turn) => self.respond(turn.clone()),
            Event::Sent(_) | Event::Account(_) => {}
        }
    }

    pub fn force(&mut self, tool: &str) {
        self.forced.push(tool.into());
        self.view.set_policy(self.follower.run().policy(), &self.forced);
    }

    pub fn answer(&mut self, id: &str, text: &str, usage: Option<Usage>) -> Answered {
        let answered = self.follower.run_mut().answer(id, text, usage);
        if self.awaiting {
            self.view.set_policy(self.follower.run().policy(), &self.forced);
            self.prepare();
        }
        answered
    }

    /// A request that was sent twice is one turn, and both responses are paid for.
    pub fn respond(&mut self, turn: Turn) {
        let run = self.follower.run_mut();
        if std::mem::take(&mut self.awaiting) {
            run.turn_of_known_history(turn);
        } else {
            run.pay_again(&turn);
        }
    }

    /// Brings the edits up to date.
    pub fn list(&mut self, rounds: &[Round], history: &[Message]) {
        self.apply_rewrites(rounds, history);
        self.view.list(rounds, history);
    }

    pub fn apply_rewrites(&mut self, rounds: &[Round], history: &[Message]) {
        for Rewrite { elided, summary, .. } in std::mem::take(&mut self.rewrites) {
            for elided in elided {
                if let Some(pair) = self.pairs.get((elided.call as usize).wrapping_sub(1)) {
                    self.view.form_mut(pair.result).output = Some(elided.stub);
                }
            }
            if let Some(summary) = summary {
                self.summarize(&rounds[..=summary.through_turn as usize], history, summary.text);
            }
        }
    }

    /// Replaces the turns of `rounds` with one result that holds their summary.
    fn summarize(&mut self, rounds: &[Round], history: &[Message], summary: String) {
        let mut with_calls = rounds.iter().filter_map(|round| {
            let last_result = calls::pairs(round, history).last()?.result;
            Some(round.reply.start..last_result + 1)
        });
        let Some(last) = with_calls.next_back() else { return };
        with_calls.for_each(|turn| self.view.remove(turn));
        for at in last.clone().filter(|&at| history[at].role == Speaker::Tool) {
            let output = if at + 1 == last.end { &summary } else { "[See the summary below.]" };
            *self.view.form_mut(at) = Form { output: Some(output.into()), ..Form::default() };
        }
    }

    /// A run that never changes anything cannot have invalidated thinking that it did not witness.
    fn digest_if_passive(&self) -> Option<u64> {
        self.follower.run().is_passive().then(|| self.view.digest())
    }

    fn prepare(&mut self) {
        self.rewrites.extend(self.follower.prepare(self.now));
    }

    /// The history holds the calls that the host ran, so that its approvals see real names. The
    /// model is shown the calls that it could have made with the tools that it has.
    fn restore_calls(&mut self, round: &Round, history: &[Message]) {
        for at in round.reply.clone() {
            for (index, call) in history[at].calls.iter().enumerate() {
                let is_loaded_on_demand = self.follower.run().loads_on_demand(&call.tool)
                    && !self.forced.contains(&call.tool);
                let made = match calls::behind_stand_in(call) {
                    Some((tool, input)) => Some((tool, input.clone())),
                    None => is_loaded_on_demand.then(|| through_loader(&call.tool, &call.input)),
                };
                if let Some((tool, input)) = made {
                    self.view.form_mut(at).calls.push((index, tool.into(), input));
                }
            }
        }
    }

    fn observe(&mut self, pair: Pair, sending: &Sending, request: &HostRequest) {
        let (call, result) = (pair.call(request.history), &request.history[pair.result]);
        let (tool, input) = calls::behind_stand_in(call).unwrap_or((&call.tool, &call.input));
        let route = self.follower.run().route(tool, input);
        let answer = calls::answer(&route, request, pair.reply);
        let (tool, input) = match &route {
            Route::Dispatch { tool, input } => (tool.as_str(), input),
            _ => (tool, input),
        };
        let step = self.follower.observe(match &answer {
            Some(Ok(text)) => Call::new(tool, input, text),
            Some(Err(text)) => Call { is_error: true, ..Call::new(tool, input, text) },
            None => Call {
                exit_code: result.exit_code,
                is_error: result.is_error,
                verbatim: result.verbatim || sending.whole,
                attachments: result.attachments.as_deref(),
                at: sending.now,
                ..Call::new(tool, input, &result.text)
            },
        });
        if step.output != result.text {
            self.view.form_mut(pair.result).output = Some(step.output.clone());
        }
        self.pairs.push(pair);
        self.steps.push(step);
    }
}

fn place_for_note(round: &Round, history: &[Message]) -> Option<usize> {
    round.news.clone().rfind(|&at| history[at].role == Speaker::Tool && !history[at].verbatim)
}
