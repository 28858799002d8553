//! One conversation. It wires the levers together, and holds no rules.

mod inside_conversation;
mod stored;

use std::sync::Arc;

use serde_json::Value;

pub(crate) use self::stored::embedded;
use crate::arrivals::Bookmarks;
use crate::context::{Context, ContextTally, Experience, Shaped, writes_marker};
use crate::cost::{Lever, Meter, PrefixCache, PrefixUse, tokens};
use crate::guard::{Budget, Guard};
use crate::model::{Answer, Receipts};
use crate::overwrite::{Overwrite, OverwriteWatch};
use crate::sense::{Observation, Sense};
use crate::skills::{Notes, Skills};
use crate::tools::{Toolbox, Usefulness};
use crate::trace::Arm;
use crate::trace::{Checkpoint, Checkpoints, PromptPart};
use crate::{
    Action, Answered, Call, Config, Error, Ledger, Mode, Outcome, Policy, Preparation, Request,
    RequestKind, Result, Route, Step, Task, Trace, Turn, Usage, hash,
};

/// For each text of a task that the run keeps as it is.
const MAX_KEPT_BYTES: usize = 4096;

/// One conversation, with any number of user prompts. It borrows nothing from its controller, and
/// holds hashes and ids rather than tool output.
///
/// ```text
/// begin -> policy -> [ prepare -> the model -> turn -> (route -> the tool -> observe)* ]* -> finish
/// ```
#[derive(Clone, Debug)]
pub struct Run {
    config: Arc<Config>,
    id: String,
    arm: Option<Arm>,
    /// It began in the middle of a history, whose earlier requests another run may have edited.
    joined_late: bool,
    skills: String,
    budget: Option<u32>,
    prefix_cache: PrefixCache,
    /// Set at the first turn.
    prefix: Option<PrefixUse>,
    sense: Sense,
    notes: Notes,
    tools: Toolbox,
    guard: Guard,
    context: Context,
    overwrites: OverwriteWatch,
    meter: Meter,
    receipts: Receipts,
    calls: u32,
    digest: u64,
    /// The current prompt's.
    checkpoints: Checkpoints,
    /// Whether the current prompt has had a turn or a call.
    answered: bool,
    earlier_prompts: Vec<PromptPart>,
}

/// What a controller knows when a run begins.
#[derive(Clone, Copy)]
pub(crate) struct Known<'a> {
    pub config: &'a Arc<Config>,
    pub tasks: u32,
    pub skills: &'a Skills,
    pub tools: &'a Usefulness,
    pub budget: &'a Budget,
    pub context: &'a Experience,
    pub prefix: PrefixCache,
}

impl Run {
    pub(crate) fn new(known: Known, task: Task) -> Result<Self> {
        for (what, text) in [
            ("the task's id, in bytes,", Some(&task.id)),
            ("the task's root, in bytes,", task.root.as_ref()),
            ("the recall command, in bytes,", task.host.recall_command.as_ref()),
        ] {
            Error::limit(what, text.map_or(0, String::len), MAX_KEPT_BYTES)?;
        }
        task.prices.validate()?;
        let arm = Arm::draw(known.config, &task);
        let (config, prefix_cache) = if arm.is_some_and(|arm| arm.is_held_out) {
            (Arc::new(known.config.observing()), PrefixCache::default())
        } else {
            (Arc::clone(known.config), known.prefix)
        };
        let number = task.number.unwrap_or(known.tasks.saturating_add(1));
        let budget = known.budget.turns(&config.guard);
        let mut meter = Meter::new(task.prices);
        Ok(Self {
            skills: known.skills.prefix(&config.skills, task.shared),
            budget,
            arm,
            joined_late: false,
            prefix_cache,
            prefix: None,
            sense: Sense::new(task.root.as_deref()),
            notes: Notes::new(task.shared),
            tools: Toolbox::new(&config.tools, known.tools, &task, number)?,
            guard: Guard::new(&config.guard, known.budget, task.host.stop),
            context: Context::new(&config.context, known.context, &task, &mut meter),
            overwrites: OverwriteWatch::default(),
            meter,
            receipts: Receipts::default(),
            calls: 0,
            digest: hash::chain(hash::of(&task.id), &task.prompt),
            checkpoints: Checkpoints::default(),
            answered: false,
            earlier_prompts: Vec::new(),
            id: task.id,
            config,
        })
    }

    /// (ΔP, U, B), and why. Only the relevance judge's answer can change it, before the first turn.
    pub fn policy(&self) -> Policy {
        Policy {
            prefix: self.prefix_text(),
            tools: self.tools.loaded().map(str::to_owned).collect(),
            own_tools: self.context.own_tools().chain(self.tools.loader()).collect(),
            masked: self.tools.masked(),
            audit: self.tools.audit,
            budget: self.budget,
            cache: self.context.cache_advice(&self.config.context),
        }
    }

    fn prefix_text(&self) -> String {
        let parts = [Some(self.skills.clone()), self.tools.notice()].into_iter().flatten();
        parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
    }

    /// Whether the holdout leaves this run untouched.
    pub fn is_held_out(&self) -> bool {
        self.arm.is_some_and(|arm| arm.is_held_out)
    }

    /// Reports a later message of the user's. The guard counts afresh from here.
    pub fn prompt(&mut self, text: &str) {
        if std::mem::take(&mut self.answered) {
            let tally = self.context.take_tally();
            self.earlier_prompts.push(self.part(tally));
            self.notes.clear();
            self.meter.ledger = Ledger::default();
            self.checkpoints.0.clear();
            self.guard.prompt();
            self.tools.prompt();
        }
        if self.prefix.is_none() {
            self.tools.unmask_named(text);
        }
        self.digest = hash::chain(self.digest, text);
        self.context.prompt(text, &mut self.meter);
    }

    /// Says what to change before the next request. `now` is in Unix seconds.
    ///
    /// Only a host that rewrites history or uses the plan needs this. If it opens a request for a
    /// summary, answer that and call it again.
    pub fn prepare(&mut self, now: Option<f64>) -> Preparation {
        let now = now.filter(|now| now.is_finite());
        let preparation = self.context.prepare(&self.config.context, now, &mut self.meter);
        if preparation.rewrite.is_some() {
            self.guard.compacted();
        }
        preparation
    }

    /// Reports a model response, before its calls are observed.
    ///
    /// ```
    /// # use economizer::{Controller, Task, Turn, Usage};
    /// let mut run = Controller::default().begin(Task::default())?;
    /// let usage = Usage { input: 100, cache_read: 9000, ..Usage::default() };
    /// run.turn(Turn { usage, ..Turn::default() });
    /// assert_eq!(run.ledger().spent, 1000.0); // A cached token costs a tenth.
    /// # Ok::<(), economizer::Error>(())
    /// ```
    pub fn turn(&mut self, turn: Turn) {
        if self.amends(&turn) {
            return;
        }
        if self.meter.shows_compaction(&turn.usage) {
            self.compacted();
        }
        self.count_turn(turn);
    }

    /// Takes a response's prices, and says whether it was reported before.
    fn amends(&mut self, turn: &Turn) -> bool {
        turn.prices.into_iter().for_each(|prices| self.meter.set_prices(prices));
        let spent = self.meter.ledger.spent;
        let is_known = self.meter.amends(turn);
        self.note_payment(spent);
        is_known
    }

    fn count_turn(&mut self, mut turn: Turn) {
        turn.at = turn.at.filter(|at| at.is_finite());
        self.advance(turn.at.unwrap_or(0.0).to_le_bytes());
        self.answered = true;
        if self.prefix.is_none() {
            self.meter.change_prefix(Lever::Skills, tokens(self.skills.len()));
            self.tools.start(&mut self.meter);
            self.context.start(&mut self.meter);
        }
        self.context.turn(&self.config.context, &turn, &mut self.meter);
        self.tools.turn(&self.meter);
        self.guard.turn(&turn);
        if self.prefix.is_none() {
            let (skills, tools) = (hash::of(&self.skills), self.tools.masked_hash());
            self.prefix = Some(self.prefix_cache.first_turn(
                self.tools.catalogue_hash(),
                (skills, tools),
                &turn.usage,
                &mut self.meter,
            ));
        }
    }

    /// Counts a response in what the run has spent, and in nothing else.
    pub(crate) fn charge(&mut self, turn: &Turn) {
        self.meter.charge(turn);
        self.digest = hash::chain(self.digest, self.meter.ledger.spent.to_le_bytes());
        self.answered = true;
    }

    /// Says how to get the output of a call. A host whose policy has no own tools can skip this.
    ///
    /// ```
    /// # use economizer::{Controller, Host, Route, Task};
    /// # use serde_json::json;
    /// let run = Controller::default().begin(Task { host: Host::library(), ..Task::default() })?;
    /// assert_eq!(run.route("bash", &json!({ "command": "ls" })), Route::Direct);
    /// assert_eq!(run.route("recall_output", &json!({ "id": "c7" })), Route::Recall { id: "c7".into() });
    /// # Ok::<(), economizer::Error>(())
    /// ```
    pub fn route(&self, tool: &str, input: &Value) -> Route {
        let own = self.context.route(tool, input);
        own.or_else(|| self.tools.route(tool, input)).unwrap_or(Route::Direct)
    }

    /// Reports a finished call, and says what to send and whether to carry on.
    ///
    /// ```
    /// # use economizer::{Action, Call, Controller, Task};
    /// let mut run = Controller::default().begin(Task::default())?;
    /// let input = serde_json::json!({ "command": "pytest" });
    /// let step = run.observe(Call::new("bash", &input, "bash: pytest: command not found").exit_code(127));
    /// assert_eq!(step.action, Action::Continue);
    /// assert!(step.failure.is_some());
    /// # Ok::<(), economizer::Error>(())
    /// ```
    pub fn observe(&mut self, call: Call) -> Step {
        self.observe_and(call, |_, _| {})
    }

    /// `look` is shown how the call was read, and the earliest call that its output refers to.
    pub(crate) fn observe_and(
        &mut self,
        call: Call,
        look: impl FnOnce(&Observation, Option<u32>),
    ) -> Step {
        let config = Arc::clone(&self.config);
        self.calls = self.calls.saturating_add(1);
        self.answered = true;
        let seen = self.sense.read(call, self.tools.role(call.tool), config.guard.signature);
        let content = hash::of(call.output);
        let facts = [
            seen.identity,
            content,
            call.exit_code.unwrap_or(-1).cast_unsigned(),
            call.is_error.into(),
        ];
        self.advance(facts.map(u64::to_le_bytes).as_flattened());

        self.notes.observe(&config.skills, &seen);
        let is_loader = !self.context.owns(call.tool)
            && self.tools.observe(call.tool, call.input, &mut self.meter);
        let sent = if is_loader {
            self.meter.note_text(call.output.len());
            Shaped::default()
        } else {
            self.context.observe(&config.context, &seen, self.calls, content, &mut self.meter)
        };
        look(&seen, sent.refers_to);
        let action = self.guard.observe(&config.guard, &seen);
        if sent.abridged {
            self.guard.abridged(&seen);
        }
        if let Action::Redirect { message, .. } = &action {
            self.meter.change_unsent(Lever::Guard, self.meter.tokens(message.len()));
        }
        let mut overwrite = self.overwrites.observe(&seen);
        if config.context.shaping == Mode::On && writes_marker(&seen) {
            overwrite = Some(Overwrite::of_marker(&seen));
        }
        if let Some(overwrite) = &mut overwrite {
            overwrite.message.take_if(|_| config.context.shaping != Mode::On);
            self.meter.change_unsent(
                Lever::Shaping,
                self.meter.tokens(overwrite.message.as_ref().map_or(0, String::len)),
            );
        }
        Step {
            call: self.calls,
            action,
            output: sent.text.unwrap_or_else(|| call.output.to_owned()),
            cuts: sent.cuts,
            original: sent.original,
            activity: seen.activity,
            failure: seen.failure,
            overwrite,
        }
    }

    /// Reports that the host compacted the history itself.
    pub fn compacted(&mut self) {
        self.context.compacted(self.meter.turns());
        self.guard.compacted();
        self.meter.compacted();
    }

    /// The open questions for a model: relevance, whether the run is stuck, a redirect, a summary.
    pub fn requests(&self) -> Vec<Request> {
        let open =
            [self.tools.request(), self.guard.request(&self.config.guard), self.context.request()];
        open.into_iter().flatten().collect()
    }

    /// Takes a model's reply to a request, and charges its `usage` to this task.
    pub fn answer(&mut self, id: &str, text: &str, usage: Option<Usage>) -> Answered {
        let asked = self.requests().into_iter().find(|request| request.id == id);
        let (prices, spent) = (*self.meter.prices(), self.meter.ledger.spent);
        self.receipts.charge(
            &Answer { id, text, usage },
            asked.as_ref(),
            &prices,
            &mut self.meter.ledger,
        );
        self.note_payment(spent);
        match asked.map(|request| request.kind) {
            Some(RequestKind::Relevance) => self.tools.answer(text).into(),
            Some(RequestKind::Stuck | RequestKind::Redirect) => {
                self.guard.answer(&self.config.guard, text).into()
            }
            Some(RequestKind::Summary) => self.context.answer(text).into(),
            Some(RequestKind::Proposer) | None => Answered::Stale,
        }
    }

    /// What the run has cost so far, and what each lever saved.
    pub fn ledger(&self) -> Ledger {
        self.earlier_prompts.iter().map(|part| &part.ledger).chain([&self.meter.ledger]).sum()
    }

    /// The record to learn from. The run can go on afterwards, with or without a new prompt, and
    /// a later trace then adds only what is new.
    ///
    /// ```
    /// # use economizer::{Controller, Outcome, Task, Trace};
    /// let trace = Controller::default().begin(Task::default())?.finish(Outcome::Success);
    /// // A trace can travel to whichever process holds the controller.
    /// assert_eq!(Trace::load(&trace.save())?.outcome(), Outcome::Success);
    /// # Ok::<(), economizer::Error>(())
    /// ```
    pub fn finish(&self, outcome: Outcome) -> Trace {
        let mut parts = self.earlier_prompts.clone();
        if self.answered || parts.is_empty() {
            parts.push(self.part(self.context.tally().clone()));
        }
        let stopped = parts.last().is_some_and(|part| part.guard_record.aborted);
        Trace {
            id: self.id.clone(),
            outcome: if stopped { Outcome::Aborted } else { outcome },
            arm: self.arm.filter(|_| !self.joined_late),
            prices: *self.meter.prices(),
            skills: self.skills.clone(),
            prefix: self.prefix,
            tools: self.tools.finish(&self.meter),
            parts,
            bookmarks: Bookmarks::default(),
        }
    }

    /// Adds an event to the digest, before it is paid for.
    fn advance(&mut self, event: impl AsRef<[u8]>) {
        self.checkpoints.0.push(Checkpoint { digest: self.digest, spent: self.meter.ledger.spent });
        self.digest = hash::chain(self.digest, event);
    }

    /// Makes an event of any spend since it stood at `spent`, so that a later trace is no duplicate.
    fn note_payment(&mut self, spent: f64) {
        if self.meter.ledger.spent.total_cmp(&spent).is_ne() {
            self.checkpoints.0.push(Checkpoint { digest: self.digest, spent });
            self.digest = hash::chain(self.digest, "paid");
        }
    }

    fn part(&self, tally: ContextTally) -> PromptPart {
        let (notes, guard_record) = (self.notes.clone(), self.guard.prompt_record());
        let checkpoints = self.checkpoints.clone();
        PromptPart {
            digest: self.digest,
            checkpoints,
            notes,
            guard_record,
            tally,
            ledger: self.meter.ledger,
        }
    }
}
