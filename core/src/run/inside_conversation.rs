//! What a [`Conversation`](crate::Conversation) needs of its run, beyond the calls of any host.
//!
//! A run has two halves. Its picture of the history can be rebuilt from that history. Its account
//! (the ledger, the guard and all that is to be learned) cannot, and must count each event once.

use serde_json::Value;

use super::Run;
use crate::context::{Asked, DueFold, Warmth};
use crate::cost::Lever;
use crate::{CacheLifetime, Deferral, Ledger, Mode, Turn, Usage, echo, hash};

impl Run {
    /// As [`Run::turn`], where compaction is read off the history and not guessed from its size.
    pub(crate) fn turn_of_known_history(&mut self, turn: Turn) {
        let is_paid = self.amends(&turn);
        let unbilled = Turn { at: turn.at, ..Turn::default() };
        self.count_turn(if is_paid { unbilled } else { turn });
    }

    /// Pays for another response to a request that has had its turn.
    pub(crate) fn pay_again(&mut self, turn: &Turn) {
        if !self.amends(turn) {
            let spent = self.meter.ledger.spent;
            self.meter.charge(turn);
            self.note_payment(spent);
        }
    }

    /// Charges a request whose history we could not send as before, for all that missed the cache.
    pub(crate) fn charge_lost_cache(&mut self, usage: &Usage) {
        let missed = f64::from(usage.prompt() - usage.cache_read.min(usage.prompt()));
        let premium = self.meter.miss_price() - self.meter.prices().cache_read;
        self.meter.book(Lever::Cache, -missed * premium.max(0.0));
    }

    pub(crate) fn ledger_of_prompt(&self) -> &Ledger {
        &self.meter.ledger
    }

    /// Whether the next request is made only because of a recall or a load.
    pub(crate) fn awaits_own_request(&self) -> bool {
        self.meter.awaits_own_request()
    }

    /// Credits a request that would have had no cache at all, with whatever the levers have not
    /// been given for it since the ledger's balance stood at `before`.
    pub(crate) fn credit_markers(&mut self, usage: &Usage, before: f64) {
        let gain = self.meter.uncached_price(usage) - self.meter.prices().cost(usage);
        self.meter.book(Lever::Cache, before + gain - self.meter.ledger.net());
    }

    /// Whether a request read clearly less from the cache than the last one had left there.
    pub(crate) fn misses_cache(&self, usage: &Usage) -> bool {
        /// Providers cache in blocks, so a hit falls a little short of the last prompt.
        const FULL_HIT: f64 = 0.9;
        usage.prompt() > 0 && f64::from(usage.cache_read) < FULL_HIT * self.meter.size()
    }

    /// Keeps this run's picture of the history, and carries on the account of `earlier`.
    pub(crate) fn take_account(&mut self, earlier: Self) {
        self.context.take_account(earlier.context);
        self.meter.take_account(earlier.meter);
        self.notes = earlier.notes;
        self.tools = earlier.tools;
        self.guard = earlier.guard;
        self.overwrites = earlier.overwrites;
        self.receipts = earlier.receipts;
        self.digest = earlier.digest;
        self.checkpoints = earlier.checkpoints;
        self.answered = earlier.answered;
        self.earlier_prompts = earlier.earlier_prompts;
    }

    /// Makes the run small, for saving as an account.
    pub(crate) fn keep_only_account(&mut self) {
        self.context.forget_outputs();
    }

    /// The agent may have lost earlier output, so seeing it again is news.
    pub(crate) fn lose_sight(&mut self) {
        self.guard.compacted();
    }

    /// Makes this a task of its own, apart from the one that it began as.
    pub(crate) fn branch(&mut self, history: u64) {
        self.digest = hash::chain(self.digest, history.to_le_bytes());
    }

    pub(crate) fn fold_whole_turns(&mut self) {
        self.context.fold_whole_turns();
    }

    pub(crate) fn may_fold(&self) -> bool {
        self.context.rewrites()
    }

    /// Notes a reply of `bytes`, of which a fold would keep the `words`.
    pub(crate) fn note_reply(&mut self, bytes: usize, words: usize) {
        let tokens = self.meter.tokens(bytes);
        self.meter.prompt.raise_reply(tokens);
        self.note_kept(words);
    }

    /// Notes `bytes` of the current turn that a fold would keep.
    pub(crate) fn note_kept(&mut self, bytes: usize) {
        self.context.note_kept(bytes, &self.meter);
    }

    pub(crate) fn warmth(&self, now: Option<f64>) -> Warmth {
        self.context.warmth(now, &self.meter)
    }

    pub(crate) fn fold_due(&self, warmth: Warmth) -> Option<DueFold> {
        self.context.fold_due(&self.config.context, warmth, &self.meter)
    }

    /// Takes note that the turns up to `through` gave way to `record` and `other_bytes` more.
    pub(crate) fn folded(
        &mut self,
        through: u32,
        record: &str,
        other_bytes: usize,
        warmth: Warmth,
    ) {
        self.context.folded(through, record, other_bytes, warmth, &mut self.meter);
        self.lose_sight();
    }

    pub(crate) fn way_back(&self, id: &str) -> Option<String> {
        self.context.way_back(id)
    }

    pub(crate) fn root(&self) -> Option<&str> {
        self.sense.root()
    }

    pub(crate) fn refers_back(&self) -> bool {
        self.context.refers_back()
    }

    pub(crate) fn loads_on_demand(&self, tool: &str) -> bool {
        self.tools.loads_on_demand(tool)
    }

    pub(crate) fn deferral(&self) -> Option<Deferral> {
        self.tools.deferral()
    }

    /// Whether it counts on a shell for the way back, and these tools no longer have one.
    pub(crate) fn has_lost_shell(&self, definitions: &[Value]) -> bool {
        self.context.recalls_by_echo() && !definitions.is_empty() && !echo::has_shell(definitions)
    }

    /// The masked tools that a message names, if the model has no way to load them.
    pub(crate) fn named_out_of_reach(&self, message: &str) -> Vec<String> {
        self.tools.named_out_of_reach(message)
    }

    /// Whether an `echo` in this tool's input may be meant for the controller.
    pub(crate) fn hears_echo(&self, tool: &str) -> bool {
        self.tools.hears_echo(tool)
    }

    /// Charges the loading of the masked tool that `word` names, if any, and gives its name.
    pub(crate) fn load_tool(&mut self, word: &str, in_place: bool) -> Option<String> {
        self.tools.load(word, in_place, &mut self.meter)
    }

    /// Charges a recall that stood among other commands, and gives the part of `original` to send.
    pub(crate) fn recall_beside(&mut self, asked: &Asked, original: String) -> String {
        self.context.recall_beside(&self.config.context, asked, original, &mut self.meter)
    }

    /// The lifetime for cache markers, where the settings allow adding any.
    pub(crate) fn lifetime_to_mark(&self) -> Option<CacheLifetime> {
        (self.config.context.cache == Mode::On).then(|| self.advised_lifetime().unwrap_or_default())
    }

    /// The lifetime that the evidence favours, if it is clear.
    pub(crate) fn advised_lifetime(&self) -> Option<CacheLifetime> {
        self.context.cache_advice(&self.config.context).lifetime
    }

    /// Takes the run out of the holdout's count, since its history may have been edited before.
    pub(crate) fn join_late(&mut self) {
        self.joined_late = self.arm.is_some();
    }

    /// Whether the settings rule out every change to a request, earlier ones included.
    pub(crate) fn is_passive(&self) -> bool {
        self.config.is_passive() && !self.joined_late
    }
}
