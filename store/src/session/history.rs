//! A session for a host that sees each whole request.

use std::ops::Range;
use std::sync::Arc;

use economizer::{
    Answered, CacheLifetime, Change, Conversation, Decision, Edits, HostRequest, Message, Outcome,
    Request, Route, Run, Task, Trace, Usage,
};
use serde_json::Value;

use super::caller::{Caller, best_first};
use super::decisions::Decisions;
use super::faults::{Faults, contained};
use super::news::{is_a_prompt, logged, news};
use super::open::{Idle, Open};
use super::record::{Note, Saving};
use super::reply::{Reply, Routed};
use super::setup::Setup;
use super::system::now;
use super::task_log::Entry;
use crate::Store;

/// Stands in the host's history as the result of a call to one of the controller's own tools.
const PLACEHOLDER: &str = "[economizer gives the model this result.]";
/// Each lost race means that another process made progress, so a second is already rare.
const MAX_ATTEMPTS: usize = 3;

/// A request, and whose it is.
#[derive(Clone, Copy, Debug, Default)]
pub struct SessionRequest<'a> {
    /// What the host is about to send. Without a time, it is now.
    pub request: HostRequest<'a>,
    /// The tenant, user or repository that it belongs to.
    pub scope: Option<&'a str>,
    /// The model that it asks for, whose name gives the prices.
    pub model: Option<&'a str>,
}

impl<'a> SessionRequest<'a> {
    /// A request with no scope, to an unknown model.
    pub fn new(request: HostRequest<'a>) -> Self {
        Self { request, ..Self::default() }
    }
}

/// A handle on one conversation at a time, from [`Sessions::session`](super::Sessions::session).
///
/// Its first request finds the conversation by its history, in any process, or begins one. Until
/// [`Self::finish`], it takes every later request for the same conversation, however the host has
/// changed the history. So give each sub-agent and each branch a handle of its own.
#[derive(Debug)]
pub struct Session {
    setup: Arc<Setup>,
    idle: Arc<Idle>,
    caller: Caller,
    open: Option<Open>,
    /// Whether `open` has had a request from this handle since it was last finished.
    is_running: bool,
    /// The store could not say whether the history is known, so a new run must change nothing.
    is_blind: bool,
    /// Set where the request's own keys did not lead to the one before it. The next may fare no better.
    loose_key: Option<String>,
    edits: Edits,
    /// The first message whose form may differ between the last request and the one before.
    changed_from: usize,
    /// What the last response added to the ledger's saving.
    saving: Saving,
    traces: Vec<Trace>,
    decisions: Decisions,
    faults: Faults,
}

impl Session {
    pub(super) fn new(setup: Arc<Setup>, idle: Arc<Idle>) -> Self {
        let (open, is_running, is_blind, edits, traces, decisions, faults) = Default::default();
        Self {
            setup,
            idle,
            caller: Caller::default(),
            saving: Saving::default(),
            open,
            is_running,
            is_blind,
            loose_key: None,
            edits,
            changed_from: 0,
            traces,
            decisions,
            faults,
        }
    }

    pub(crate) fn for_caller(mut self, caller: Caller) -> Self {
        self.caller = caller;
        self
    }

    pub(super) fn holding(mut self, open: Open) -> Self {
        (self.open, self.is_running) = (Some(open), true);
        self
    }

    /// For a host with its own state: the task to begin a run for, if `request` starts a
    /// conversation. Give that run to [`Self::request_with`].
    pub fn task(&mut self, request: &SessionRequest) -> Option<Task> {
        let store = self.setup.store.scoped(request.scope);
        if !self.is_following(&store) {
            let found = contained(|| {
                self.find(&store, &self.caller.keys(&request.request), &request.request);
            });
            self.faults.check(found);
        }
        if self.open.is_some() || self.is_blind {
            return None;
        }
        self.new_task(&store, request)
    }

    /// Says how to change a request, and saves the conversation so that any process can carry on.
    pub fn request(&mut self, request: &SessionRequest) -> &Edits {
        self.request_with(request, None)
    }

    /// Does what [`Self::request`] does. A conversation that starts here is that of `run`.
    pub fn request_with(&mut self, request: &SessionRequest, run: Option<Run>) -> &Edits {
        let edited = contained(|| self.edit(request, run));
        let edits = self.faults.check(edited).flatten().unwrap_or_else(|| {
            self.open = None;
            unedited(request.request.history)
        });
        let (old, new) = (&self.edits.changes, &edits.changes);
        let same = old.iter().zip(new).take_while(|(old, new)| old == new).count();
        let differing = [old.get(same), new.get(same)].into_iter().flatten();
        self.changed_from =
            differing.map(|change| span(change).start).fold(request.request.unchanged, usize::min);
        self.edits = edits;
        &self.edits
    }

    /// For a host that keeps each message as it last sent it: the first one to make anew, and the
    /// last request's edits less the changes before it. It follows [`HostRequest::unchanged`].
    pub fn new_edits(&self) -> (usize, Edits) {
        let Edits { prefix, masked, own_tools, changes, cache, stop, notice } = &self.edits;
        let first = changes.partition_point(|change| span(change).end <= self.changed_from);
        let edits = Edits {
            prefix: prefix.clone(),
            masked: masked.clone(),
            own_tools: own_tools.clone(),
            changes: changes[first..].to_vec(),
            cache: cache.clone(),
            stop: stop.clone(),
            notice: notice.clone(),
        };
        (self.changed_from, edits)
    }

    /// Says how to change a side request, such as a token count, and advances nothing.
    pub fn preview(&mut self, request: &SessionRequest) -> Edits {
        self.preview_if_known(request).unwrap_or_else(|| unedited(request.request.history))
    }

    pub(crate) fn preview_if_known(&mut self, request: &SessionRequest) -> Option<Edits> {
        let store = self.setup.store.scoped(request.scope);
        let host = HostRequest {
            unchanged: 0,
            is_side: true,
            now: request.request.now.or_else(now),
            ..request.request
        };
        let previewed = contained(|| {
            // Many conversations open alike, so an opening alone is none of them.
            let keys = Some(self.caller.keys(&host)).filter(|keys| keys.len() > 1)?;
            let keys = best_first(&keys, &self.caller.loose_keys(&host));
            let found = self.faults.check(Open::find(&store, &keys, &host))??;
            let mut conversation = found.conversation;
            self.faults.check(conversation.request(&host).cloned())
        });
        self.faults.check(previewed).flatten()
    }

    /// Reports the response to the last request.
    pub fn response(&mut self, reply: &Reply) {
        let saving = self.change(|setup, open| {
            let turn = setup.turn(reply, open.model.as_deref());
            if setup.options.log.is_some() {
                open.notes.add(Note::Log(Entry::turn(reply, &turn, open.model.as_deref())));
            }
            if !open.notes.unlearned {
                open.notes.add(Note::Unlearned(true));
            }
            open.conversation.response(turn);
            if setup.options.host.through_echo { open.count_saving() } else { Saving::default() }
        });
        self.saving = saving.unwrap_or_default();
    }

    pub(crate) fn take_saving(&mut self) -> Saving {
        std::mem::take(&mut self.saving)
    }

    /// Says what to run for a call of the model's. Where it gives a reply, run nothing and put that
    /// in the history: the next request replaces it.
    pub fn route(&self, tool: &str, input: Value) -> Routed {
        let route = |open: &Open| contained(|| open.conversation.route(tool, &input)).ok();
        match self.open.as_ref().and_then(route) {
            None | Some(Route::Direct) => Routed::new(tool, input),
            Some(Route::Dispatch { tool, input }) => Routed::new(tool, input),
            Some(_) => Routed { reply: Some(PLACEHOLDER.into()), ..Routed::new(tool, input) },
        }
    }

    /// The conversation's open questions for a model. Answer them, then repeat the request.
    pub fn requests(&self) -> Vec<Request> {
        let all = self.conversation().map(Conversation::requests).unwrap_or_default();
        // Whoever answers is given only the prompt, and would have to make a summary up.
        all.into_iter().filter(|request| request.after_turn.is_none()).collect()
    }

    /// Takes a model's reply to a question.
    pub fn answer(&mut self, id: &str, text: &str, usage: Option<Usage>) -> Answered {
        let answered = self.change(|_, open| open.conversation.answer(id, text, usage));
        answered.unwrap_or(Answered::Stale)
    }

    /// The conversation of the last request, for its ledger and its steps.
    pub fn conversation(&self) -> Option<&Conversation> {
        self.open.as_ref().map(|open| &open.conversation)
    }

    /// Ends the run: learns from it, and writes it to the task log. There is no trace if nothing
    /// was requested since the last call. A later request may still carry the conversation on.
    pub fn finish(&mut self, outcome: Outcome) -> Option<Trace> {
        let finished = contained(|| {
            let open = self.open.as_mut().filter(|_| self.is_running)?;
            let trace = self.faults.check(open.conversation.finish(outcome))?;
            // A process that has taken the conversation further has all of this in its account.
            if self.faults.check(open.save()) != Some(false) {
                self.learn(&trace);
            }
            Some(trace)
        });
        self.is_running = false;
        self.faults.check(finished).flatten()
    }

    /// For a host with its own state: the traces to learn, after each request and each finish.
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

    fn new_task(&mut self, store: &Store, request: &SessionRequest) -> Option<Task> {
        let mut task = self.setup.task(store, request.model);
        task.forced = request.request.forced.to_vec();
        task.host.stop &= !self.caller.is_attended;
        // The lever is credited against five minutes, so only where it decides that for the host.
        let HostRequest { lacks_cache_markers, marked_lifetime, .. } = request.request;
        task.host.set_cache_lifetime &=
            lacks_cache_markers || marked_lifetime == Some(CacheLifetime::FiveMinutes);
        self.faults.check(request.request.task(task))
    }

    fn is_following(&self, store: &Store) -> bool {
        self.is_running && self.open.as_ref().is_some_and(|open| open.store.scope == store.scope)
    }

    fn find(&mut self, store: &Store, keys: &[String], request: &HostRequest) {
        // What the host says is unchanged is so since its own last request, not another handle's.
        let request = &HostRequest { unchanged: 0, ..*request };
        self.let_go();
        self.open = self.idle.take(store, keys, request);
        (self.is_blind, self.loose_key) = (false, None);
        // Many runs can open alike at once, and each is a task of its own.
        if self.open.is_some() || keys.len() == 1 {
            return;
        }
        let loose = self.caller.loose_keys(request);
        self.open = loose.get(1).and_then(|before| self.idle.take_loosely(store, before));
        if self.open.is_none() {
            let found = self.faults.check(Open::find(store, &best_first(keys, &loose), request));
            (self.is_blind, self.open) = (found.is_none(), found.flatten());
        }
        if !self.open.as_ref().is_some_and(|open| open.ends_at(keys)) {
            self.loose_key = loose.into_iter().next();
        }
    }

    fn edit(&mut self, request: &SessionRequest, mut run: Option<Run>) -> Option<Edits> {
        let store = self.setup.store.scoped(request.scope);
        let mut host = HostRequest { now: request.request.now.or_else(now), ..request.request };
        for _ in 0..MAX_ATTEMPTS {
            if !self.is_following(&store) {
                host.unchanged = 0;
                // The host has just been told by `task` that there is none.
                if run.is_none() {
                    self.find(&store, &self.caller.keys(&host), &host);
                }
            }
            if self.open.is_none() {
                let task = self.new_task(&store, request)?;
                let run = match run.take() {
                    Some(run) => run,
                    None if self.is_blind => self.setup.watch(task, &mut self.faults)?,
                    None => self.setup.begin(&store, task, &mut self.faults)?,
                };
                self.open = Some(Open::begin(store.clone(), run));
            }
            self.is_running = true;
            let open = self.open.as_mut()?;
            let is_continued = open.conversation.is_continued_by(&host);
            let edits = self.faults.check(open.conversation.request(&host))?.clone();
            (open.model, open.has_seen_history) = (request.model.map(str::to_owned), true);

            let key = self.caller.name(open.conversation.key(host.system));
            let is_new = open.notes.key != key;
            if self.setup.options.log.is_some() {
                let entries = logged(open, &host, &edits, is_new, is_continued);
                entries.into_iter().for_each(|entry| open.notes.add(Note::Log(entry)));
            }
            if is_new {
                open.notes.add(Note::Request(key));
            }
            // With the store away, the conversation goes on from memory and is saved later.
            if self.faults.check(open.save()) == Some(false) {
                self.open = None;
                continue;
            }
            if is_new {
                self.faults.check(open.file_loosely(self.loose_key.take()));
            }
            self.decisions.add(open.conversation.decisions());
            if is_new && open.notes.unlearned && is_a_prompt(news(host.history)) {
                let earlier_prompts =
                    self.faults.check(open.conversation.finish(Outcome::Unknown))?;
                self.learn(&earlier_prompts);
            }
            return Some(edits);
        }
        self.faults.check(Err("other processes kept changing the conversation"))
    }

    fn learn(&mut self, trace: &Trace) {
        let Some(open) = &mut self.open else { return };
        let mut bookmarks = open.notes.learned.clone();
        let learned = self.setup.learn(&open.store, trace, &mut bookmarks, &mut self.traces);
        open.notes.add(Note::Unlearned(self.faults.check(learned).is_none()));
        open.notes.add(Note::Learned(Box::new(bookmarks)));
        let written = open.notes.log.write(&self.setup, trace.outcome(), &trace.ledger());
        if let Some(entry) = self.faults.check(written).flatten() {
            open.notes.add(Note::Log(entry));
        }
        self.faults.check(open.save());
    }

    /// Changes the conversation and saves it. If another process has taken it further, the next
    /// request finds that out and looks again.
    fn change<T>(&mut self, work: impl FnOnce(&Setup, &mut Open) -> T) -> Option<T> {
        let mut open = self.open.take()?;
        let (result, saved) =
            self.faults.check(contained(|| (work(&self.setup, &mut open), open.save())))?;
        self.faults.check(saved);
        self.decisions.add(open.conversation.decisions());
        self.open = Some(open);
        self.is_running = true;
        Some(result)
    }

    /// Leaves the conversation for the next handle. One that this pushes out of memory is learned,
    /// since its host may never come back to finish it.
    fn let_go(&mut self) {
        self.is_running = false;
        let has_history = |open: &Open| open.has_seen_history;
        let pushed_out = self.open.take().filter(has_history).and_then(|open| self.idle.put(open));
        if let Some(open) = pushed_out.filter(|open| open.notes.unlearned) {
            (self.open, self.is_running) = (Some(open), !self.setup.options.own_state);
            self.finish(Outcome::Unknown);
            self.open = None;
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.let_go();
    }
}

/// The edits for a request that goes out as it came. Earlier ones may have been edited, and the
/// provider would then refuse the thinking that was bound to them.
fn unedited(history: &[Message]) -> Edits {
    let thinking = (0..).zip(history).filter(|(_, message)| message.thinking);
    let changes = thinking.map(|(message, _)| Change::DropThinking { message }).collect();
    Edits { changes, ..Edits::default() }
}

/// The messages that a change is about.
fn span(change: &Change) -> Range<usize> {
    match *change {
        Change::Output { message, .. }
        | Change::Call { message, .. }
        | Change::Load { message, .. }
        | Change::DropThinking { message } => message as usize..message as usize + 1,
        Change::Remove { start, end } => start as usize..end as usize,
    }
}
