//! Plays one recorded conversation to a run, as its host.

use std::io;

use economizer::pricing::Lever;
use economizer::{
    Action, CacheLifetime, Call, Elided, Outcome, Policy, Rewrite, Run, Summary, Task, Turn,
};
use economizer_prices::Quote;

use super::events::{Event, Events, Place, Sent};
use super::played::{Played, PlayedTurn, SeenCall};
use super::provider::Provider;
use super::recording::RecordedCache;
use super::removed::Removal;
use super::totals::Totals;
use crate::hosts::Harness;
use crate::log;

/// Where a played call stands in the recording, and in the run, which has no turns past an abort.
#[derive(Clone, Copy, Debug)]
struct PlayedCall {
    turn: u32,
    call: u32,
    run_turn: u32,
}

pub(super) struct Player<'a, 'e> {
    task: &'a Task,
    harness: Harness,
    run: Run,
    provider: Provider<'a>,
    cache: &'a mut RecordedCache,
    /// The advised cache lifetime, where the host asks for it.
    lifetime: Option<CacheLifetime>,
    events: &'a mut Events<'e>,
    totals: Totals,
    /// Whether the guard has done each of these in any prompt.
    redirected: bool,
    aborted: bool,
    /// The current prompt was aborted, so the rest of its turns never happen.
    stopped: bool,
    /// The recorded calls so far, whether played or not.
    calls: u32,
    played_calls: Vec<PlayedCall>,
    run_turns: u32,
    /// Every recorded turn, for the report.
    turns: Vec<PlayedTurn>,
    /// A copy of the run that reads the calls past an abort, which the report describes too.
    bystander: Option<Run>,
}

impl<'a, 'e> Player<'a, 'e> {
    /// Applies the run's policy. `changed_prefix` is the lever that made it differ from the last.
    pub fn start(
        conversation: &'a log::Conversation,
        task: &'a Task,
        harness: Harness,
        run: Run,
        changed_prefix: Option<Lever>,
        cache: &'a mut RecordedCache,
        events: &'a mut Events<'e>,
    ) -> io::Result<Self> {
        let policy = run.policy();
        cache.restart();
        let mut player = Self {
            task,
            harness,
            run,
            provider: Provider::new(conversation, task, &policy, changed_prefix),
            cache,
            lifetime: policy.cache.lifetime.filter(|_| task.host.set_cache_lifetime),
            events,
            totals: Totals { tasks: 1, ..Totals::default() },
            redirected: false,
            aborted: false,
            stopped: false,
            calls: 0,
            played_calls: Vec::new(),
            run_turns: 0,
            turns: Vec::new(),
            bystander: None,
        };
        player.announce(&policy, changed_prefix.is_some())?;
        Ok(player)
    }

    fn place(&self, turn: Option<u32>, call: Option<u32>) -> Place<'a> {
        Place { task: &self.task.id, turn, call }
    }

    fn announce(&mut self, policy: &Policy, changed: bool) -> io::Result<()> {
        let Policy { prefix, own_tools, masked, .. } = policy;
        let place = self.place(None, None);
        if changed || !prefix.is_empty() || !own_tools.is_empty() {
            self.events.emit(place, &Event::Prefix { text: prefix, own_tools, changed })?;
        }
        if !masked.is_empty() {
            let tools = masked.iter().map(|masked| masked.tool.as_str()).collect();
            self.events.emit(place, &Event::Masked { tools, reasons: masked })?;
        }
        let Some(lifetime) = self.lifetime else { return Ok(()) };
        self.events.emit(place, &Event::CacheLifetime { lifetime })
    }

    pub fn play(&mut self, number: u32, turn: &'a log::Turn, quote: Quote) -> io::Result<()> {
        let (recorded, prices) = (turn.billed(), quote.prices);
        self.totals.bill(&turn.usage, &recorded, quote);
        self.provider.set_prices(prices);
        let before = self.provider.ledger();
        let compacted = self.provider.shows_compaction(turn);
        if compacted {
            self.run.compacted();
            self.provider.compacted();
            self.cache.restart();
        }
        if let Some(prompt) = &turn.prompt {
            self.stopped = false;
            self.run.prompt(prompt);
            self.provider.hear(prompt);
        }

        let usage = self.cache.under(self.lifetime, recorded, turn.at);
        if self.stopped {
            self.provider.spare(&recorded);
        } else {
            self.prepare(number, turn.at)?;
            let usage = self.provider.request(&recorded, &usage);
            self.run.turn(Turn { usage, at: turn.at, id: None, prices: Some(prices) });
            self.run_turns += 1;
        }
        let mut calls = Vec::with_capacity(turn.calls.len());
        for call in &turn.calls {
            self.calls += 1;
            calls.push(if self.stopped { self.skip(call) } else { self.call(number, call)? });
        }
        let (baseline, saved) =
            (prices.cost(&recorded), self.provider.ledger().net() - before.net());
        self.turns.push(PlayedTurn { usage: recorded, prices, baseline, saved, compacted, calls });
        Ok(())
    }

    fn prepare(&mut self, turn: u32, now: Option<f64>) -> io::Result<()> {
        let preparation = self.run.prepare(now);
        if let Some(rewrite) = &preparation.rewrite {
            self.rewrite(turn, rewrite)?;
        }
        let Some(text) = &preparation.append else { return Ok(()) };
        self.append(self.place(Some(turn), None), text)
    }

    fn append(&mut self, place: Place, text: &str) -> io::Result<()> {
        self.provider.append(Lever::Shaping, text);
        self.events.emit(place, &Event::Appended { text })
    }

    fn rewrite(&mut self, before_turn: u32, rewrite: &Rewrite) -> io::Result<()> {
        for Elided { call, stub } in &rewrite.elided {
            let Some(&played) = self.played_calls.get(*call as usize - 1) else { continue };
            self.provider.elide(played.run_turn, played.call, stub);
            let place = self.place(Some(played.turn), Some(played.call));
            self.events.emit(place, &Event::Elided { stub, before_turn })?;
        }
        let Some(Summary { through_turn, text }) = &rewrite.summary else { return Ok(()) };
        let folded = self.played_calls.partition_point(|played| played.run_turn <= *through_turn);
        let last = self.played_calls[..folded].last();
        self.provider.fold(*through_turn, last.map_or(0, |played| played.call), text);
        let event = Event::Summarized { text, through_turn: *through_turn };
        self.events.emit(self.place(Some(before_turn), None), &event)
    }

    fn skip(&mut self, recorded: &log::Call) -> SeenCall {
        let bystander = self.bystander.get_or_insert_with(|| self.run.clone());
        SeenCall { intervention: None, ..SeenCall::from(&bystander.observe(recorded.as_call())) }
    }

    fn call(&mut self, turn: u32, recorded: &'a log::Call) -> io::Result<SeenCall> {
        let (call, tool) = (self.calls, &*recorded.tool);
        let place = self.place(Some(turn), Some(call));
        for (word, removal) in self.provider.refetch(call, &recorded.input) {
            let Removal { call: source_call, lever, tokens, .. } = removal;
            self.totals.refetches += 1;
            self.events.emit(place, &Event::Refetch { word, lever, tokens, source_call })?;
        }
        self.load(place, tool)?;

        let verbatim = !self.harness.can_replace(&recorded.as_call());
        let step = self.run.observe(Call { tool, verbatim, ..recorded.as_call() });
        self.played_calls.push(PlayedCall { turn, call, run_turn: self.run_turns });
        if let Some(text) = step.overwrite.as_ref().and_then(|overwrite| overwrite.message.as_ref())
        {
            self.append(place, text)?;
        }
        self.obey(place, &step.action)?;
        if !step.cuts.is_empty() {
            let output = Sent { call: recorded.as_call(), text: &step.output };
            self.events.emit(place, &Event::Shaped { output, cuts: &step.cuts })?;
        }
        let seen = SeenCall::from(&step);
        self.provider.show(call, &recorded.output, step);
        Ok(seen)
    }

    fn load(&mut self, place: Place, tool: &'a str) -> io::Result<()> {
        if !self.provider.load(tool) {
            Ok(())
        } else if self.task.host.load_tools {
            self.totals.tool_loads += 1;
            self.events.emit(place, &Event::ToolLoaded { tool })
        } else {
            self.totals.tool_misses += 1;
            self.events.emit(place, &Event::ToolMissed { tool })
        }
    }

    fn obey(&mut self, place: Place, action: &Action) -> io::Result<()> {
        let event = match action {
            Action::Continue => return Ok(()),
            Action::Redirect { message, reason } => {
                self.redirected = true;
                self.provider.append(Lever::Guard, message);
                Event::Redirect { message, reason }
            }
            Action::Abort { message, reason } => {
                (self.aborted, self.stopped) = (true, true);
                Event::Abort { message, reason }
            }
            Action::Notify { message, reason } => Event::Notify { message, reason },
        };
        self.events.emit(place, &event)
    }

    pub fn finish(self, outcome: Outcome) -> Played {
        let solved = outcome == Outcome::Success;
        let totals = Totals {
            ledger: self.provider.ledger(),
            successes: solved.into(),
            successes_lost: (solved && self.aborted).into(),
            successes_redirected: (solved && self.redirected).into(),
            failures_cut: (outcome == Outcome::Failure && self.aborted).into(),
            unknown_cut: (outcome == Outcome::Unknown && self.aborted).into(),
            ..self.totals
        };
        Played { totals, trace: self.run.finish(outcome), harness: self.harness, turns: self.turns }
    }
}
