//! Bills one recorded conversation as its provider would have, had the controller acted on it.

use economizer::pricing::{Lever, Meter, tokens};
use economizer::{CutKind, Ledger, Policy, Prices, Step, Task, Tool, Usage};
use serde_json::Value;

use super::removed::{Memory, Removal};
use crate::log;

pub(super) struct Provider<'a> {
    meter: Meter,
    memory: Memory<'a>,
    masked: Vec<&'a Tool>,
    /// The masked tools whose definitions are in the history.
    loaded: Vec<&'a str>,
    /// The lever that changed the prefix since the last task, until the first turn pays for that.
    changed_prefix: Option<Lever>,
    /// The size of the last recorded prompt.
    last_prompt: u32,
}

impl<'a> Provider<'a> {
    pub fn new(
        conversation: &'a log::Conversation,
        task: &'a Task,
        policy: &Policy,
        changed_prefix: Option<Lever>,
    ) -> Self {
        let is_masked = |tool: &&Tool| policy.masked.iter().any(|masked| masked.tool == tool.name);
        let mut provider = Self {
            meter: Meter::new(task.prices),
            memory: Memory::default(),
            masked: task.tools.iter().filter(is_masked).collect(),
            loaded: Vec::new(),
            changed_prefix,
            last_prompt: 0,
        };
        provider.memory.hear(&conversation.prompt);
        let mut prompts = conversation.turns.iter().map(|turn| turn.usage.prompt());
        // A catalogue cannot have been larger than the prompt that held it.
        let first_prompt = prompts.find(|&prompt| prompt > 0).map_or(0.0, f64::from);
        provider.meter.change_prefix(Lever::Tools, -provider.masked_tokens().min(first_prompt));
        provider.meter.change_prefix(Lever::Skills, tokens(policy.prefix.len()));
        for tool in &policy.own_tools {
            provider.meter.change_prefix(tool.lever(), tool.tokens());
        }
        provider
    }

    fn masked_tokens(&self) -> f64 {
        self.masked.iter().map(|tool| tool.tokens()).sum()
    }

    pub fn ledger(&self) -> Ledger {
        self.meter.ledger
    }

    /// Bills what follows at these prices.
    pub fn set_prices(&mut self, prices: Prices) {
        self.meter.set_prices(prices);
    }

    /// Whether the history was compacted before this turn, whether or not the log says so.
    pub fn shows_compaction(&self, turn: &log::Turn) -> bool {
        turn.compacted || Meter::shrank(self.last_prompt.into(), turn.usage.prompt())
    }

    pub fn compacted(&mut self) {
        self.meter.compacted();
        (self.memory, self.loaded) = Default::default();
    }

    /// Notes a message of the user's.
    pub fn hear(&mut self, prompt: &'a str) {
        self.memory.hear(prompt);
        self.meter.hear(prompt.len());
    }

    /// Charges text of the controller's own.
    pub fn append(&mut self, lever: Lever, text: &str) {
        self.meter.change_unsent(lever, self.meter.tokens(text.len()));
    }

    /// Puts `stub` in place of an output that the run got in `run_turn`.
    pub fn elide(&mut self, run_turn: u32, call: u32, stub: &str) {
        let rate = self.meter.rate();
        self.meter.elide(run_turn, self.memory.elide(call, rate) - rate.tokens(stub.len()));
    }

    /// Puts `summary` in place of the run's first turns, which end with `last_call`.
    pub fn fold(&mut self, through_turn: u32, last_call: u32, summary: &str) {
        self.memory.fold(last_call, self.meter.rate());
        self.meter.fold(through_turn, self.meter.tokens(summary.len()));
    }

    /// Bills a turn, and returns its usage with the controller's changes. `usage` is the recorded
    /// one under the advised cache lifetime.
    pub fn request(&mut self, recorded: &Usage, usage: &Usage) -> Usage {
        let prices = *self.meter.prices();
        self.meter.book(Lever::Cache, prices.cost(recorded) - prices.cost(usage));
        self.note_prompt(recorded);

        let billed = self.meter.replay(usage);
        if let Some(lever) = self.changed_prefix.take() {
            let lost = (f64::from(usage.cache_read) - self.masked_tokens()).max(0.0);
            self.meter.book(lever, -lost * (self.meter.miss_price() - prices.cache_read));
        }
        // The meter takes all that missed the cache as one kind, which an untouched turn need not.
        let untouched = (billed.prompt(), billed.cache_read) == (usage.prompt(), usage.cache_read);
        if untouched { *usage } else { billed }
    }

    /// Credits a turn that an abort prevented.
    pub fn spare(&mut self, recorded: &Usage) {
        self.meter.book(Lever::Guard, self.meter.prices().cost(recorded));
        self.note_prompt(recorded);
    }

    fn note_prompt(&mut self, recorded: &Usage) {
        if recorded.prompt() > 0 {
            self.last_prompt = recorded.prompt();
        }
    }

    /// Charges for the removed text that a call needs. Each removal comes with the word that shows it.
    pub fn refetch(&mut self, call: u32, input: &'a Value) -> Vec<(&'a str, Removal<'a>)> {
        let needed = self.memory.needed_by(call, input);
        needed.iter().for_each(|(_, removal)| self.meter.refetch(removal.lever, removal.tokens));
        needed
    }

    /// Charges for a called tool's definition if the model lacks it, and says whether it did.
    pub fn load(&mut self, tool: &'a str) -> bool {
        let masked = self.masked.iter().find(|masked| masked.name == tool);
        let Some(masked) = masked.filter(|_| !self.loaded.contains(&tool)) else { return false };
        self.loaded.push(tool);
        self.meter.refetch(Lever::Tools, masked.tokens());
        true
    }

    /// Notes what the model is sent for a call that printed `original`.
    pub fn show(&mut self, call: u32, original: &'a str, step: Step) {
        self.meter.note_text(original.len());
        if step.cuts.is_empty() {
            return self.memory.show(call, original.into(), original);
        }
        let cut = original.len().saturating_sub(step.output.len());
        self.meter.note_cut(cut);
        let tokens = self.meter.tokens(cut);
        if step.cuts.iter().any(|cut| !matches!(cut.kind, CutKind::Layout | CutKind::Numbers)) {
            self.memory.remove(Removal { call, lever: Lever::Shaping, tokens, original });
        }
        self.memory.show(call, step.output.into(), original);
    }
}
