//! Takes each request from where the journal stands to its edits.

use super::fold::Fold;
use super::journal::{Event, Exchange, Journal, Sending};
use super::miss;
use super::outline::{self, Head, Round};
use super::player::Player;
use super::{CacheMarkers, Edits, Follower, HostRequest, Speaker};
use crate::cost::count;
use crate::{
    Action, Answered, CacheMiss, Decision, Deferral, Result, RewriteReason, Run, Turn, Usage, hash,
    redact,
};

/// How much of the conversation the player has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Knowledge {
    /// It has played every round in the journal.
    Whole,
    /// It was loaded with its account, and has yet to see the history.
    Account,
    /// It has only the run as it began.
    Seed,
}

#[derive(Clone, Debug)]
pub(super) struct Engine {
    pub journal: Journal,
    pub player: Player,
    knowledge: Knowledge,
    /// The rounds of the last request.
    pub rounds: Vec<Round>,
    /// What the host changed for the last request, if the cache was still warm.
    change: Option<CacheMiss>,
    /// Those of the last request, response or answer.
    pub decisions: Vec<Decision>,
    /// The hash of a system prompt, and of masked tools of which it names none.
    searched_system: Option<u64>,
}

impl Engine {
    pub fn new(mut run: Run) -> Self {
        run.fold_whole_turns();
        let follower = Follower::new(run.clone());
        Self::with(Journal::new(run), follower, Knowledge::Whole)
    }

    pub fn load(saved: &str) -> Result<Self> {
        let journal = Journal::load(saved)?;
        let (follower, knowledge) = match journal.exchanges().last().map(|last| last.events.last())
        {
            Some(Some(Event::Account(saved))) => (Follower::load(saved.get())?, Knowledge::Account),
            _ => (Follower::new(journal.seed.clone()), Knowledge::Seed),
        };
        Ok(Self::with(journal, follower, knowledge))
    }

    fn with(journal: Journal, follower: Follower, knowledge: Knowledge) -> Self {
        let player = Player::new(follower);
        let (rounds, change, decisions, searched_system) = Default::default();
        Self { journal, player, knowledge, rounds, change, decisions, searched_system }
    }

    /// The journal, with the account at its end.
    pub fn save(&self) -> String {
        let mut journal = self.journal.clone();
        if self.knowledge != Knowledge::Seed {
            journal.close_with(Event::account(&self.player.follower));
        }
        journal.save()
    }

    pub fn is_continued_by(&self, request: &HostRequest) -> bool {
        let settled = outline::settled(&self.rounds, request.history, request.unchanged);
        let rest = outline::rounds_after(&self.rounds[..settled], request.history);
        self.journal.is_continued_by(settled, &rest)
    }

    pub fn request(&mut self, request: &HostRequest) -> Result<&Edits> {
        let settled = outline::settled(&self.rounds, request.history, request.unchanged);
        self.rounds.truncate(settled);
        self.rounds.extend(outline::rounds_after(&self.rounds, request.history));

        self.decisions.clear();
        let is_first = self.journal.exchanges().is_empty();
        if is_first {
            // Such thinking is bound to edits that we may have made, and no longer know of.
            if request.history.iter().any(|message| message.thinking) {
                self.journal.seed.join_late();
            }
            self.decisions = Decision::of_opening(self.player.follower.run());
        }
        let is_continued = self.journal.is_continued_by(settled, &self.rounds[settled..]);
        let head = Head::of(request);
        let compared = if is_continued { &[][..] } else { &self.rounds };
        let change = miss::first_change(self.journal.exchanges(), head, compared);
        if !is_continued {
            self.realign(request);
        } else if self.knowledge != Knowledge::Whole {
            self.player = self.replay(request, true)?;
        }
        self.knowledge = Knowledge::Whole;
        if self.journal.exchanges().len() < self.rounds.len() {
            self.advance(request, head, is_continued);
            self.note_decisions(request);
            self.change = change.filter(|_| self.player.is_warm());
        }
        if !is_continued {
            self.journal.record(Event::account(&self.player.follower));
        }
        Ok(self.edits(request))
    }

    /// Rebuilds all that was sent. `with_accounts` is for a history that is just as it was.
    fn replay(&self, request: &HostRequest, with_accounts: bool) -> Result<Player> {
        let mut player = Player::new(Follower::new(self.journal.seed.clone()));
        for (number, Exchange { request: sending, events }) in
            self.journal.exchanges().iter().enumerate()
        {
            let (round, so_far) = (&self.rounds[number], &self.rounds[..=number]);
            player.play(so_far, sending, request);
            sending.fold.into_iter().for_each(|fold| player.fold(fold, so_far, request.history));
            player.end_round(round, request.history);
            player.add_note(round, sending.note.clone(), request.history);
            for event in events {
                match event {
                    Event::Account(saved) if with_accounts => {
                        player.follower.take_account(Follower::load(saved.get())?);
                    }
                    event => player.repeat(event),
                }
            }
        }
        Ok(player)
    }

    /// Follows a history that was compacted, cleared, rewound or forked, or that we have lost track
    /// of. What is sent is worked out anew from what is there, so no reference is left dangling.
    /// The account carries on, so that nothing is counted twice; without one, a new one begins.
    fn realign(&mut self, request: &HostRequest) {
        self.journal.realign(&self.rounds);
        let Ok(mut player) = self.replay(request, false) else { return };
        if self.journal.exchanges().len() < self.rounds.len() {
            player.close_turn();
        }
        std::mem::swap(&mut player, &mut self.player);
        let mut account = player.follower;
        if self.knowledge == Knowledge::Seed {
            account = Follower::new(self.journal.seed.clone());
            account
                .run_mut()
                .branch(self.rounds.iter().fold(0, |hash, round| round.hashes.chain(hash)));
        } else if self.journal.exchanges().is_empty() {
            // The opening is new, and a player does not take its messages for later prompts.
            account.prompt("");
        }
        account.run_mut().lose_sight();
        self.player.follower.take_account(account);
    }

    /// Plays the round that is new. `is_continued` says that the host changed nothing before it.
    fn advance(&mut self, request: &HostRequest, head: Head, is_continued: bool) {
        let Some((round, earlier)) = self.rounds.split_last() else { return };
        let made_under = self.journal.exchanges().last().and_then(Exchange::sent);
        self.player.list(earlier, request.history);
        let lost_cache = match made_under {
            Some(digest) => is_continued && digest != self.player.view.digest(),
            None => !earlier.is_empty() && !self.player.follower.run().is_passive(),
        };

        let now = request.now.filter(|now| now.is_finite());
        let has_lost_shell = self.player.follower.run().has_lost_shell(request.tools);
        let whole = has_lost_shell
            || request.provider_keeps_history && self.player.follower.run().refers_back();
        let marked =
            request.lacks_cache_markers && self.player.follower.run().lifetime_to_mark().is_some();
        let mut sending = Sending {
            round: round.hashes,
            now,
            made_under,
            whole,
            head,
            lost_cache,
            marked,
            note: None,
            fold: None,
        };
        self.player.play(&self.rounds, &sending, request);
        // Only the window can justify a fold with no way back.
        let may_be_made = |fold: &Fold| {
            !request.is_side
                && (!has_lost_shell || matches!(fold.reason, RewriteReason::Overflow { .. }))
        };
        sending.fold = self.player.fold_due(&self.rounds, lost_cache).filter(may_be_made);
        if let Some(fold) = sending.fold {
            self.player.fold(fold, &self.rounds, request.history);
        }
        sending.note = self.player.end_round(round, request.history);
        self.player.add_note(round, sending.note.clone(), request.history);
        self.journal.open(sending);
    }

    /// Notes what was decided for the round that was just played.
    fn note_decisions(&mut self, request: &HostRequest) {
        let mut is_stopped = false;
        for step in &self.player.steps {
            self.decisions.extend(Decision::of_step(step, is_stopped));
            is_stopped |= matches!(step.action, Action::Abort { .. });
        }
        self.decisions.extend(self.player.rewrite.as_ref().map(Decision::from));
        let markers = self.cache_markers(request);
        self.decisions.extend(markers.map(|it| Decision::CacheMarkers { lifetime: it.lifetime }));
    }

    fn edits(&mut self, request: &HostRequest) -> &Edits {
        let named = [self.named_in_news(request), self.named_in_system(request.system)].concat();
        let masked = &self.player.view.edits.masked;
        let is_out_of_reach = !masked.is_empty() && !self.can_load_tools(request);
        let needed = masked.iter().filter(|tool| {
            is_out_of_reach || request.forced.contains(tool) || named.contains(tool)
        });
        for tool in needed.cloned().collect::<Vec<_>>() {
            self.player.force(&tool);
            self.journal.record(Event::Forced(tool));
        }
        self.player.list(&self.rounds, request.history);
        let digest = self.player.view.digest();
        if self.journal.exchanges().last().and_then(Exchange::sent) != Some(digest) {
            self.journal.record(Event::Sent(digest));
        }
        let cache = self.cache_markers(request);
        let Player { follower, view, .. } = &mut self.player;
        view.edits.cache = cache;
        view.edits.stop = follower.stop().map(str::to_owned);
        &view.edits
    }

    /// The masked tools that the latest messages name, and that the model cannot load itself.
    fn named_in_news(&self, request: &HostRequest) -> Vec<String> {
        let news = self.rounds.last().map_or(0..0, |round| round.news.clone());
        let prompts = request.history[news]
            .iter()
            .filter(|it| matches!(it.role, Speaker::User | Speaker::System));
        prompts.flat_map(|it| self.player.follower.run().named_out_of_reach(&it.text)).collect()
    }

    /// The same for the system prompt, which is long and seldom changes.
    fn named_in_system(&mut self, system: &str) -> Vec<String> {
        let masked = &self.player.view.edits.masked;
        let search = masked.iter().fold(hash::of(system), hash::chain);
        if self.searched_system == Some(search) {
            return Vec::new();
        }
        let mut named = self.player.follower.run().named_out_of_reach(system);
        named.retain(|tool| masked.contains(tool));
        self.searched_system = named.is_empty().then_some(search);
        named
    }

    /// After a change of model or of mode, the way in which tools were to be loaded may be gone.
    fn can_load_tools(&self, request: &HostRequest) -> bool {
        let run = self.player.follower.run();
        match run.deferral() {
            Some(way) if request.deferral != Some(way) => false,
            Some(Deferral::Search) => true,
            _ => !run.has_lost_shell(request.tools),
        }
    }

    /// The provider looks back only twenty blocks from a marker, so the end of the last request is
    /// marked as well as the end of this one.
    fn cache_markers(&self, request: &HostRequest) -> Option<CacheMarkers> {
        let run = self.player.follower.run();
        if !request.lacks_cache_markers {
            let own = request.marked_lifetime?;
            let lifetime = run.advised_lifetime().filter(|&advised| advised != own)?;
            return Some(CacheMarkers { messages: Vec::new(), lifetime });
        }
        let lifetime = run.lifetime_to_mark()?;
        let can_mark = |&at: &usize| {
            request.history[at].role != Speaker::System && !self.player.view.is_removed(at)
        };
        let last_two = &self.rounds[self.rounds.len().saturating_sub(2)..];
        let ends = last_two.iter().filter_map(|round| round.news.clone().rfind(can_mark));
        Some(CacheMarkers { messages: ends.map(count).collect(), lifetime })
    }

    pub fn response(&mut self, turn: Turn) {
        self.journal.record(Event::Response(turn.clone()));
        let missed = self.player.follower.run().misses_cache(&turn.usage);
        let change = self.change.take().filter(|_| missed);
        self.decisions = change.map(|change| Decision::CacheMiss { change }).into_iter().collect();
        self.player.respond(turn);
    }

    pub fn answer(&mut self, id: &str, text: &str, usage: Option<Usage>) -> Answered {
        // The journal keeps the reply, and a model may have copied a secret into it.
        let text = redact(text).into_owned();
        let opening = Decision::of_opening(self.player.follower.run());
        let rewrite = self.player.rewrite.clone();
        let answered = self.player.answer(id, &text, usage);
        self.decisions = Decision::of_opening(self.player.follower.run());
        self.decisions.retain(|decision| !opening.contains(decision));
        if self.player.rewrite != rewrite {
            self.decisions.extend(self.player.rewrite.as_ref().map(Decision::from));
        }
        self.journal.record(Event::Answer { id: id.into(), text, usage });
        answered
    }
}
