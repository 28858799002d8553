//! A session for a host that keeps its own history as sent, and reports events one by one.

use std::sync::Arc;

use economizer::internal::Bookmarks;
use economizer::{
    Answered, Call, Decision, Follower, Host, Outcome, Policy, Request, Route, Run, Task, Tool,
    Trace, Usage,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::decisions::Decisions;
use super::faults::{Faults, contained};
use super::reply::{Reply, Routed};
use super::setup::Setup;
use super::system::now;
use super::task_log::{Entry, LoggedCall, TaskLog};
use crate::Store;

const VERSION: u32 = 1;

/// How a run starts.
#[derive(Clone, Debug, Default)]
pub struct Opening {
    /// The user's message.
    pub prompt: String,
    /// The definition of each tool that the host could run, in any provider's shape.
    pub tools: Vec<Value>,
    /// What the host can do. These sessions never rewrite what was sent, whatever it says.
    pub host: Host,
    /// The model, whose name gives the prices.
    pub model: Option<String>,
}

/// One run, from [`Sessions::event_session`](super::Sessions::event_session).
///
/// ```text
/// begin -> policy -> [ prepare -> the model -> turn -> (route -> the tool -> observe)* ]* -> finish
/// ```
#[derive(Debug)]
pub struct EventSession {
    setup: Arc<Setup>,
    store: Store,
    follower: Option<Follower>,
    kept: Kept,
    traces: Vec<Trace>,
    decisions: Decisions,
    faults: Faults,
}

/// What is saved beside the follower.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct Kept {
    definitions: Vec<Value>,
    model: Option<String>,
    log: TaskLog,
    learned: Bookmarks,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    version: u32,
    follower: String,
    #[serde(flatten)]
    kept: Kept,
}

impl EventSession {
    pub(super) fn new(setup: Arc<Setup>, scope: Option<&str>) -> Self {
        let (follower, kept, traces, decisions, faults) = Default::default();
        Self { store: setup.store.scoped(scope), setup, follower, kept, traces, decisions, faults }
    }

    /// For a host with its own state: the task to begin a run for, to give to [`Self::begin`].
    pub fn task(&mut self, opening: &Opening) -> Option<Task> {
        let tools: Result<Vec<_>, _> = opening.tools.iter().map(Tool::from_definition).collect();
        Some(Task {
            prompt: opening.prompt.clone(),
            tools: self.faults.check(tools)?.concat(),
            host: Host { rewrite: false, ..opening.host.clone() },
            ..self.setup.task(&self.store, opening.model.as_deref())
        })
    }

    /// Starts a run from the store, or follows `run` from where it stands.
    pub fn begin(&mut self, opening: Opening, run: Option<Run>) {
        let begun = contained(|| {
            run.or_else(|| {
                let task = self.task(&opening)?;
                self.setup.begin(&self.store, task, &mut self.faults)
            })
        });
        self.follower = self.faults.check(begun).flatten().map(Follower::new);
        self.decisions.add(&self.run().map(Decision::of_opening).unwrap_or_default());
        self.kept = Kept { definitions: opening.tools, model: opening.model, ..Kept::default() };
        if self.setup.options.log.is_some()
            && let Some(run) = self.run()
        {
            let id = run.finish(Outcome::Unknown).id().into();
            self.log(Entry::begun(id, &self.kept.definitions, &run.policy()));
            self.log(Entry::Prompt(opening.prompt));
        }
    }

    /// The run, unless it could not begin.
    pub fn run(&self) -> Option<&Run> {
        self.follower.as_ref().map(Follower::run)
    }

    /// The prefix and the tools to send, unless the run could not begin.
    pub fn policy(&self) -> Option<Policy> {
        self.run().map(Run::policy)
    }

    /// Carries on with a new message from the user, even after [`Self::finish`].
    pub fn prompt(&mut self, text: &str) {
        self.log(Entry::Prompt(text.into()));
        self.follow(|follower| follower.prompt(text));
    }

    /// What to tell the model after the results of a batch. Call it before each request.
    pub fn prepare(&mut self) -> Option<String> {
        let note = self.follow(|follower| {
            follower.prepare(now());
            follower.take_note()
        })??;
        self.log(Entry::Acted);
        Some(note)
    }

    /// Reports a response of the model.
    pub fn turn(&mut self, reply: &Reply) {
        let turn = self.setup.turn(reply, self.kept.model.as_deref());
        if self.setup.options.log.is_some() {
            self.log(Entry::turn(reply, &turn, self.kept.model.as_deref()));
            let acts = |policy: Policy| {
                !(policy.prefix.is_empty()
                    && policy.masked.is_empty()
                    && policy.own_tools.is_empty())
            };
            if self.policy().is_some_and(acts) {
                self.log(Entry::Acted);
            }
        }
        self.follow(|follower| follower.run_mut().turn(turn));
    }

    /// Says what to run for a call of the model's, or gives its output.
    pub fn route(&mut self, tool: &str, input: Value) -> Routed {
        let answer = match self.follow(|follower| follower.run().route(tool, &input)) {
            None | Some(Route::Direct) => return Routed::new(tool, input),
            Some(Route::Dispatch { tool, input }) => return Routed::new(tool, input),
            Some(Route::Reply { text }) => Ok(text),
            Some(Route::Describe { tools }) => Ok(self.describe(&tools)),
            Some(Route::Recall { id }) => (self.faults.check(self.store.recall(&id)).flatten())
                .ok_or_else(|| {
                    format!("No output is kept under {id}. Repeat the call that made it.")
                }),
        };
        let is_error = answer.is_err();
        let (Ok(reply) | Err(reply)) = answer;
        Routed { reply: Some(reply), is_error, ..Routed::new(tool, input) }
    }

    /// Reports a finished call, and gives the text to send in place of its output, if that differs.
    pub fn observe(&mut self, call: Call) -> Option<String> {
        let was_stopped = self.stop().is_some();
        let step = self.follow(|follower| follower.observe(call));
        let is_recoverable = |id: &String| self.keep(id, call.output);
        let is_recoverable =
            step.as_ref().and_then(|step| step.original.as_ref()).is_none_or(is_recoverable);
        if let Some(step) = &step {
            let mut decided = Decision::of_step(step, was_stopped);
            decided.retain(|it| is_recoverable || !matches!(it, Decision::Shaped { .. }));
            self.decisions.add(&decided);
        }
        let sent =
            step.map(|step| step.output).filter(|sent| is_recoverable && sent != call.output);
        if self.setup.options.log.is_some() {
            self.log(Entry::Call(LoggedCall {
                tool: call.tool.into(),
                input: call.input.clone(),
                output: sent.as_deref().unwrap_or(call.output).into(),
                exit_code: call.exit_code,
                is_error: call.is_error,
            }));
        }
        if sent.is_some() {
            self.log(Entry::Acted);
        }
        sent
    }

    /// Keeps an original for recall, and returns whether that worked. [`Self::observe`] does this
    /// itself, so it is only for originals that the host had kept.
    pub fn keep(&mut self, id: &str, original: &str) -> bool {
        self.faults.check(self.store.keep(id, original)).is_some()
    }

    /// Reports that the host has dropped or changed some of what was sent.
    pub fn compacted(&mut self) {
        self.log(Entry::Compacted);
        self.follow(|follower| follower.run_mut().compacted());
    }

    /// Why the run must stop, from the moment that it must until the next prompt.
    pub fn stop(&self) -> Option<&str> {
        self.follower.as_ref()?.stop()
    }

    /// What to tell the person, where the host cannot stop. It is given once.
    pub fn take_notice(&mut self) -> Option<String> {
        self.follower.as_mut()?.take_notice()
    }

    /// The run's open questions for a model.
    pub fn requests(&self) -> Vec<Request> {
        self.run().map(Run::requests).unwrap_or_default()
    }

    /// Takes a model's reply to a question.
    pub fn answer(&mut self, id: &str, text: &str, usage: Option<Usage>) -> Answered {
        let opening = self.run().map(Decision::of_opening).unwrap_or_default();
        let answered = self.follow(|follower| follower.run_mut().answer(id, text, usage));
        let mut changed = self.run().map(Decision::of_opening).unwrap_or_default();
        changed.retain(|decision| !opening.contains(decision));
        self.decisions.add(&changed);
        answered.unwrap_or(Answered::Stale)
    }

    /// Ends the run: learns from it, and writes it to the task log.
    pub fn finish(&mut self, outcome: Outcome) -> Option<Trace> {
        let trace = self.follow(|follower| follower.run().finish(outcome))?;
        let learned = contained(|| {
            self.setup.learn(&self.store, &trace, &mut self.kept.learned, &mut self.traces)
        });
        self.faults.check(learned).and_then(|learned| self.faults.check(learned));
        let written = self.kept.log.write(&self.setup, trace.outcome(), &trace.ledger());
        if let Some(entry) = self.faults.check(written).flatten() {
            self.log(entry);
        }
        Some(trace)
    }

    /// The run so far as versioned JSON, for a host that checkpoints. Originals stay in the store.
    pub fn save(&self) -> Option<String> {
        let follower = self.follower.as_ref()?.save();
        serde_json::to_string(&Saved { version: VERSION, follower, kept: self.kept.clone() }).ok()
    }

    /// Carries on from what [`Self::save`] gave, in place of [`Self::begin`].
    pub fn restore(&mut self, saved: &str) {
        let read = || {
            let Saved { version, follower, kept } = serde_json::from_str(saved)
                .map_err(|error| economizer::Error::DamagedState { problem: error.to_string() })?;
            if version > VERSION {
                return Err(economizer::Error::NewerState { found: version, supported: VERSION });
            }
            Ok((Some(Follower::load(&follower)?), kept))
        };
        (self.follower, self.kept) = self.faults.check(read()).unwrap_or_default();
    }

    /// For a host with its own state: the traces to learn, after each finish.
    pub fn take_traces(&mut self) -> Vec<Trace> {
        std::mem::take(&mut self.traces)
    }

    /// What was decided since this was last called, up to the last 1,024 decisions.
    pub fn take_decisions(&mut self) -> Vec<Decision> {
        self.decisions.take()
    }

    /// The first fault of the controller or the store, for the host to log. It is given once.
    pub fn take_fault(&mut self) -> Option<String> {
        self.faults.take()
    }

    fn follow<T>(&mut self, work: impl FnOnce(&mut Follower) -> T) -> Option<T> {
        let follower = self.follower.as_mut()?;
        self.faults.check(contained(|| work(follower)))
    }

    fn log(&mut self, entry: Entry) {
        if self.setup.options.log.is_some() {
            self.kept.log.add(entry);
        }
    }

    fn describe(&self, names: &[String]) -> String {
        let defines = |name: &String, definition: &Value| {
            Tool::from_definition(definition).into_iter().flatten().any(|tool| tool.name == *name)
        };
        let find = |name| self.kept.definitions.iter().find(|definition| defines(name, definition));
        names.iter().filter_map(find).cloned().collect::<Value>().to_string()
    }
}
