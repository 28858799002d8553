//! One conversation between hook calls: its follower, and how far its events and transcript are read.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Result, ensure};
use economizer::internal::Bookmarks;
use economizer::{Call, Decision, Error, Follower, Outcome, Run, Trace, Turn};
use serde::{Deserialize, Serialize};

use super::billing::Billing;
use super::dialect::{self, Dialect};
use super::event::{Event, Finished, Kind, Opening, Reply};
use super::lineage::Lineage;
use super::record::Record;
use super::transcript::Transcript;
use crate::agents::{Agent, Project, originals};
use crate::decision_log;

/// Version 1 wrote no number, and held a run where there is now a follower.
const VERSION: u32 = 2;
/// More calls than any agent runs at once.
const MAX_RECENT_CALLS: usize = 64;
/// After this many calls with no response in the transcript, it is taken to have none.
const PATIENCE_CALLS: u32 = 8;
/// A late transcript is about a tenth of a second behind.
const MAX_WAIT: Duration = Duration::from_secs(1);
const RETRY_AFTER: Duration = Duration::from_millis(10);

pub struct Session {
    agent: Agent,
    follower: Follower,
    /// The finished prompts, a line for each batch, oldest first. Only learning parses them.
    history: String,
    books: Bookkeeping,
}

/// The last line of a session's file. The first is the follower, and its history lies between.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Bookkeeping {
    version: Option<u32>,
    /// The repository's main checkout, which outlives its worktrees.
    root: PathBuf,
    progress: Learning,
    learned: Bookmarks,
    transcript: Option<Transcript>,
    lineage: Lineage,
    billing: Billing,
    /// No call was observed since the run last forgot what the model sees.
    nothing_in_view: bool,
    /// The size of the last prompt, once the transcript has shown one.
    prompt_tokens: Option<u32>,
    calls: u32,
    /// The ids of the calls observed in this batch.
    observed: VecDeque<String>,
    /// Exit codes from the transcript, for calls that have yet to be observed.
    exit_codes: VecDeque<(String, i64)>,
}

/// How the run stands to what was learned from it.
///
/// A prompt learned twice with different content would count as two tasks. So the run is frozen
/// before it is learned, which can then be retried, and it goes on only under a new prompt.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
enum Learning {
    #[default]
    NothingNew,
    Working,
    Frozen(Outcome),
    Learned,
}

impl Session {
    pub fn new(project: &Project, run: Run, event: &Event) -> Self {
        decision_log::add(Some(event.session), || Decision::of_opening(&run));
        let since = matches!(event.kind, Kind::Start(Opening::Continued)).then(|| now().floor());
        let own_transcript = event.transcript.as_deref().filter(|_| !event.sub_agent);
        let books = Bookkeeping {
            version: Some(VERSION),
            root: project.repository.main_root().into(),
            transcript: own_transcript
                .map(|path| Transcript::follow(path, since, dialect::of(project.agent))),
            lineage: Lineage::new(),
            nothing_in_view: true,
            ..Bookkeeping::default()
        };
        Self { agent: project.agent, follower: Follower::new(run), history: String::new(), books }
    }

    /// Gives nothing for a session that a power cut left unreadable, which is then begun again.
    pub fn load(agent: Agent, saved: &[u8]) -> Result<Option<Self>> {
        #[derive(Deserialize)]
        struct Header {
            version: Option<u32>,
        }
        let lines = str::from_utf8(saved).ok().and_then(|saved| saved.rsplit_once('\n'));
        let Some((follower, books)) = lines else { return Ok(None) };
        let (follower, history) = follower.split_once('\n').unwrap_or((follower, ""));
        let Ok(Header { version }) = serde_json::from_str(books) else { return Ok(None) };
        ensure!(version <= Some(VERSION), "a later release is following this conversation");
        let follower = match version {
            None => Run::load(follower).map(Follower::new),
            Some(_) => Follower::load(follower),
        };
        match (follower, serde_json::from_str(books)) {
            (Ok(follower), Ok(books)) => {
                let books = Bookkeeping { version: Some(VERSION), ..books };
                Ok(Some(Self { agent, follower, history: history.into(), books }))
            }
            (Err(newer @ Error::NewerState { .. }), _) => Err(newer.into()),
            _ => Ok(None),
        }
    }

    pub fn save(&mut self) -> Result<String> {
        if let Some(prompts) = self.follower.set_aside_history() {
            self.history.extend([if self.history.is_empty() { "" } else { "\n" }, &prompts]);
        }
        let books = serde_json::to_string(&self.books)?;
        Ok([&self.follower.save(), &self.history, &books].map(String::as_str).join("\n"))
    }

    pub fn project(&self) -> Result<Project> {
        Project::find(self.agent, &self.books.root)
    }

    /// Takes `folder` for the repository, if that was moved or removed.
    pub fn settle_in(&mut self, folder: &Path) {
        if !self.books.root.exists() {
            self.books.root = folder.into();
        }
    }

    /// Notes the model that an event names, if it names one.
    pub fn note_model(&mut self, model: Option<&str>) {
        let known = &mut self.books.billing.model;
        *known = model.map(str::to_owned).or(known.take());
    }

    /// Sends the skills. They are part of the history here, so a compaction can drop them.
    pub fn send_skills(&self, reply: &mut Reply) {
        let prefix = self.follower.run().policy().prefix;
        if !prefix.is_empty() && !reply.context.contains(&prefix) {
            reply.context.push(prefix);
        }
    }

    pub fn compacted(&mut self, reply: &mut Reply) {
        self.catch_up(reply);
        self.forget_view();
        self.send_skills(reply);
    }

    pub fn prompt(&mut self, text: &str, reply: &mut Reply) {
        // What is unread belongs to the last prompt, unless that was learned already.
        self.catch_up(reply);
        self.next_prompt(text);
        self.catch_up(reply);
        if self.agent.harness().host().report_compaction {
            self.books.lineage.expect_prompt(self.books.nothing_in_view);
        }
    }

    fn next_prompt(&mut self, text: &str) {
        self.follower.prompt(text);
        if self.books.progress == Learning::Learned {
            self.books.progress = Learning::NothingNew;
        }
    }

    /// Observes a call, unless that was done already.
    pub fn observe(&mut self, event: &Event, call: &Finished, reply: &mut Reply) -> Result<()> {
        if self.books.observed.iter().any(|id| id == call.id) {
            return Ok(());
        }
        if !call.id.is_empty() {
            remember(&mut self.books.observed, call.id.into());
        }
        self.start_call(reply);
        let recorded = self.books.exit_codes.iter().find(|(id, _)| id == call.id);
        let mut seen = Call {
            exit_code: call.exit_code.or(recorded.map(|&(_, code)| code)),
            is_error: call.is_error,
            attachments: call.attachments.as_deref(),
            at: Some(now()),
            ..Call::new(call.tool, call.input, &call.output)
        };
        // By the end of its batch it is too late to change an output.
        let replaceable = matches!(event.kind, Kind::Call(_));
        seen.verbatim = !(replaceable && self.agent.harness().can_replace(&seen));
        let was_stopped = self.follower.stop().is_some();
        let step = self.follower.observe(seen);
        if let Some(id) = &step.original {
            originals::keep(&self.project()?, id, &call.output)?;
        }
        decision_log::add(Some(call.id), || Decision::of_step(&step, was_stopped));
        if !step.cuts.is_empty() {
            reply.output = Some(step.output);
        }
        reply.context.extend(self.follower.take_note());
        // A person who has taken over a conversation that began headless is only told.
        let withheld = self.follower.stop().filter(|_| !was_stopped && !event.can_stop);
        if let Some(notice) = withheld.map(str::to_owned).or(self.follower.take_notice()) {
            reply.notice = Some(format!("economizer: {notice}"));
        }
        Ok(())
    }

    fn start_call(&mut self, reply: &mut Reply) {
        if self.books.progress == Learning::Learned {
            // Another hook, or a background task, made the agent go on after it had stopped.
            self.next_prompt("");
        }
        self.catch_up(reply);
        if self.books.lineage.give_up() {
            // Nothing shows that this prompt follows the last, rather than a rewind.
            self.forget_view();
        }
        self.books.progress = Learning::Working;
        self.books.nothing_in_view = false;
        self.books.calls = self.books.calls.saturating_add(1);
        let gave_up = self.books.transcript.is_none() || self.books.calls > PATIENCE_CALLS;
        if gave_up && self.books.prompt_tokens.is_none() {
            self.follower.run_mut().turn(Turn::default());
        }
    }

    /// Why the run must end now, if it must.
    pub fn stop(&self, event: &Event) -> Option<String> {
        let reason = self.follower.stop().filter(|_| event.can_stop)?;
        Some(format!("economizer: {reason}"))
    }

    pub fn end_batch(&mut self) {
        self.books.observed.clear();
    }

    /// Gives a transcript that is written late a moment to show the prompt's last response.
    pub fn await_answer(&mut self) {
        // After a quick prompt the file itself is still to come, but its folder is there.
        let folder = self.books.transcript.as_ref().and_then(|transcript| transcript.path.parent());
        let expected = self.dialect().writes_late() && folder.is_some_and(Path::exists);
        let started = Instant::now();
        while expected && !self.catch_up(&mut Reply::default()) && started.elapsed() < MAX_WAIT {
            thread::sleep(RETRY_AFTER);
        }
    }

    pub fn is_behind(&self) -> bool {
        self.books.transcript.as_ref().is_some_and(Transcript::is_behind)
    }

    /// Freezes any work or spending that was not learned yet, and returns whether there was some.
    pub fn freeze(&mut self, mut outcome: Outcome) -> bool {
        let dialect = self.dialect();
        let mut records = Vec::new();
        if let Some(transcript) = &mut self.books.transcript {
            records = transcript.advance(dialect);
            records.extend(transcript.advance_asides(dialect));
        }
        let has_spent = |record: &Record| matches!(record, Record::Response(_) | Record::Aside(_));
        if self.books.progress == Learning::Learned && records.iter().any(has_spent) {
            // A summary, or a sub-agent in the background, came after the prompt had ended.
            self.follower.run_mut().prompt("");
            outcome = Outcome::Unknown;
        }
        self.take(records, &mut Reply::default());
        let working = self.books.progress == Learning::Working;
        if working {
            self.books.progress = Learning::Frozen(outcome);
        }
        working
    }

    /// Hands a frozen run's trace to `learn`, and thaws the run if that worked.
    pub fn thaw(&mut self, learn: impl FnOnce(&Project, &Trace) -> Result<()>) -> Result<()> {
        if let Learning::Frozen(outcome) = self.books.progress {
            let mut whole = self.follower.clone();
            self.history.lines().rev().try_for_each(|prompts| whole.restore_history(prompts))?;
            let trace = self.books.learned.put_in(whole.run().finish(outcome));
            learn(&self.project()?, &trace)?;
            self.books.learned.add(&trace);
            self.books.progress = Learning::Learned;
        }
        Ok(())
    }

    /// Reports what the agent has written down, which can be a turn behind the calls. Returns
    /// whether that includes the response that ends a prompt.
    fn catch_up(&mut self, reply: &mut Reply) -> bool {
        let dialect = self.dialect();
        let thawed = matches!(self.books.progress, Learning::NothingNew | Learning::Working);
        let transcript = self.books.transcript.as_mut().filter(|_| thawed);
        let records = transcript.map(|transcript| transcript.advance(dialect));
        self.take(records.unwrap_or_default(), reply)
    }

    fn take(&mut self, records: Vec<Record>, reply: &mut Reply) -> bool {
        let mut answered = false;
        for record in records {
            match record {
                Record::Response(billed) => {
                    answered = false;
                    self.note_model(billed.model.as_deref());
                    let turn = self.books.billing.price(billed);
                    self.turn(turn);
                }
                Record::Aside(billed) => {
                    self.follower.charge(&self.books.billing.price(billed));
                    self.books.progress = Learning::Working;
                }
                Record::Tier(tier) => self.books.billing.tier = tier,
                Record::Model(model) => self.note_model(Some(&model)),
                Record::CopiesUntil(_) => {}
                Record::Exit { call, code } => remember(&mut self.books.exit_codes, (call, code)),
                Record::Link(link) => {
                    if self.books.lineage.rewinds(link) {
                        self.forget_view();
                    }
                }
                Record::Compacted => {
                    self.forget_view();
                    self.send_skills(reply);
                }
                Record::Cleared => self.forget_view(),
                Record::Answered => answered = true,
            }
        }
        answered
    }

    fn turn(&mut self, turn: Turn) {
        let tokens = turn.usage.prompt();
        // A history that only grows cannot get shorter, whatever its links say.
        if self.books.prompt_tokens.replace(tokens).is_some_and(|before| tokens < before) {
            self.forget_view();
        }
        self.follower.run_mut().turn(turn);
        self.books.progress = Learning::Working;
    }

    /// From here on nothing refers to an earlier output.
    fn forget_view(&mut self) {
        if !std::mem::replace(&mut self.books.nothing_in_view, true) {
            self.follower.run_mut().compacted();
        }
    }

    fn dialect(&self) -> &'static dyn Dialect {
        dialect::of(self.agent)
    }
}

/// In Unix seconds.
fn now() -> f64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64()
}

fn remember<T>(recent: &mut VecDeque<T>, item: T) {
    if recent.len() >= MAX_RECENT_CALLS {
        recent.pop_front();
    }
    recent.push_back(item);
}
