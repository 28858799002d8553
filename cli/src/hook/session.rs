//! One conversation between hook calls: its run, and what the hooks must remember beside it.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use economizer::{Action, Call, Outcome, Run, Trace, Turn};
use serde::{Deserialize, Serialize};

use super::Agent;
use super::event::{Event, Finished, Reply};
use super::transcript::{Record, Transcript};

/// More calls than any agent runs at once.
const MAX_RECENT_CALLS: usize = 64;
/// After this many calls with no response in the transcript, it is taken to have none.
const PATIENCE_CALLS: u32 = 8;
/// A late transcript is about a tenth of a second behind.
const MAX_WAIT: Duration = Duration::from_secs(1);
const RETRY_AFTER: Duration = Duration::from_millis(10);

pub struct Session {
    agent: Agent,
    run: Run,
    memory: Memory,
}

#[derive(Default, Serialize, Deserialize)]
struct Memory {
    root: PathBuf,
    /// The tools that the agent's settings left out when it last began or was resumed.
    masked: Vec<String>,
    progress: Progress,
    transcript: Option<Transcript>,
    /// The size of the last prompt, once the transcript has shown one.
    prompt_tokens: Option<u32>,
    calls: u32,
    /// The ids of the calls observed in this batch.
    observed: VecDeque<String>,
    /// Exit codes from the transcript, for calls that have yet to be observed.
    exit_codes: VecDeque<(String, i64)>,
    /// Why the guard gave up on this prompt.
    verdict: Option<String>,
}

/// How the run stands to what was learned from it.
///
/// A prompt learned twice with different content would count as two tasks. So the run is frozen
/// before it is learned, which can then be retried, and it goes on only under a new prompt.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
enum Progress {
    #[default]
    NothingNew,
    Working,
    Frozen(Outcome),
    Learned,
}

impl Session {
    pub fn new(agent: Agent, run: Run, event: &Event, root: &Path, masked: Vec<String>) -> Self {
        let own_transcript = event.transcript.as_deref().filter(|_| !event.sub_agent);
        let transcript = own_transcript.map(Transcript::follow);
        let memory = Memory { root: root.into(), masked, transcript, ..Memory::default() };
        Self { agent, run, memory }
    }

    pub fn load(agent: Agent, saved: &[u8]) -> Result<Self> {
        let (run, memory) = str::from_utf8(saved)?.rsplit_once('\n').context("it is cut short")?;
        Ok(Self { agent, run: Run::load(run)?, memory: serde_json::from_str(memory)? })
    }

    pub fn save(&self) -> Result<String> {
        // The run is large, and going first spares it a copy.
        Ok(self.run.save() + "\n" + &serde_json::to_string(&self.memory)?)
    }

    pub fn root(&self) -> &Path {
        &self.memory.root
    }

    pub fn masked(&self) -> &[String] {
        &self.memory.masked
    }

    pub fn set_masked(&mut self, tools: Vec<String>) {
        self.memory.masked = tools;
    }

    pub fn transcript(&self) -> Option<&Path> {
        self.memory.transcript.as_ref().map(|transcript| &*transcript.path)
    }

    /// Whether `tool` is one that the controller may mask.
    pub fn lists(&self, tool: &str) -> bool {
        self.masked().iter().chain(&self.run.policy().tools).any(|listed| listed == tool)
    }

    /// Sends the skills. They are part of the history here, so a compaction can drop them.
    pub fn brief(&self, reply: &mut Reply) {
        let prefix = self.run.policy().prefix;
        if !prefix.is_empty() && !reply.context.contains(&prefix) {
            reply.context.push(prefix);
        }
    }

    pub fn compacted(&mut self, reply: &mut Reply) {
        self.catch_up(reply);
        self.run.compacted();
        self.brief(reply);
    }

    pub fn prompt(&mut self, text: &str, reply: &mut Reply) {
        self.catch_up(reply);
        self.run.prompt(text);
        self.memory.verdict = None;
        if self.memory.progress == Progress::Learned {
            self.memory.progress = Progress::NothingNew;
        }
    }

    /// Observes a call, unless that was done already. `replaceable` is whether it is not too late.
    pub fn observe(&mut self, call: &Finished, replaceable: bool, reply: &mut Reply) -> Result<()> {
        if self.memory.observed.iter().any(|id| id == call.id) {
            return Ok(());
        }
        if !call.id.is_empty() {
            remember(&mut self.memory.observed, call.id.into());
        }
        self.start_call(reply);
        let harness = self.agent.harness();
        let recorded = self.memory.exit_codes.iter().find(|(id, _)| id == call.id);
        let mut seen = Call {
            exit_code: call.exit_code.or(recorded.map(|&(_, code)| code)),
            is_error: call.is_error,
            ..Call::new(harness.switch(call.tool), call.input, &call.output)
        };
        seen.verbatim = !(replaceable && harness.can_replace(&seen));
        let step = self.run.observe(seen);
        if let Some(id) = &step.original {
            super::originals()?.keep(id, &call.output)?;
        }
        if !step.cuts.is_empty() {
            reply.output = Some(step.output);
        }
        reply.context.extend(step.overwrite.and_then(|overwrite| overwrite.message));
        match step.action {
            Action::Continue => {}
            Action::Redirect { message, .. } => reply.context.push(message),
            Action::Notify { message, .. } => reply.notice = Some(format!("economizer: {message}")),
            Action::Abort { message, .. } => {
                let verdict = format!("economizer: {message}");
                let is_news = self.memory.verdict.replace(verdict.clone()).is_none();
                // A person has taken over a conversation that began headless.
                if is_news && !self.agent.dialect().headless() {
                    reply.notice = Some(verdict);
                }
            }
        }
        Ok(())
    }

    fn start_call(&mut self, reply: &mut Reply) {
        if self.memory.progress == Progress::Learned {
            // Another hook, or a background task, made the agent go on after it had stopped.
            self.prompt("", reply);
        }
        self.catch_up(reply);
        self.memory.progress = Progress::Working;
        self.memory.calls = self.memory.calls.saturating_add(1);
        let gave_up = self.memory.transcript.is_none() || self.memory.calls > PATIENCE_CALLS;
        if gave_up && self.memory.prompt_tokens.is_none() {
            self.run.turn(Turn::default());
        }
    }

    /// Why the run must end now, if it must.
    pub fn stop(&self) -> Option<String> {
        self.memory.verdict.clone().filter(|_| self.agent.dialect().headless())
    }

    pub fn end_batch(&mut self) {
        self.memory.observed.clear();
    }

    /// Gives a transcript that is written late a moment to show the prompt's last response.
    pub fn await_answer(&mut self) {
        // After a quick prompt the file itself is still to come, but its folder is there.
        let has_folder = self.transcript().and_then(Path::parent).is_some_and(Path::exists);
        let expected = self.agent.dialect().writes_late() && has_folder;
        let started = Instant::now();
        while expected && !self.catch_up(&mut Reply::default()) && started.elapsed() < MAX_WAIT {
            thread::sleep(RETRY_AFTER);
        }
    }

    /// Freezes any work that was not learned yet, and returns whether there was some.
    pub fn freeze(&mut self, outcome: Outcome) -> bool {
        self.catch_up(&mut Reply::default());
        let working = self.memory.progress == Progress::Working;
        if working {
            self.memory.progress = Progress::Frozen(outcome);
        }
        working
    }

    /// Hands a frozen run's trace to `learn`, and thaws the run if that worked.
    pub fn thaw(&mut self, learn: impl FnOnce(&Path, &Trace) -> Result<()>) -> Result<()> {
        if let Progress::Frozen(outcome) = self.memory.progress {
            learn(&self.memory.root, &self.run.finish(outcome))?;
            self.memory.progress = Progress::Learned;
        }
        Ok(())
    }

    /// Reports the responses that the agent has written down. It can be a turn behind the calls.
    /// Returns whether the last of them ends a prompt.
    fn catch_up(&mut self, reply: &mut Reply) -> bool {
        let thawed = matches!(self.memory.progress, Progress::NothingNew | Progress::Working);
        let Some(transcript) = self.memory.transcript.as_mut().filter(|_| thawed) else {
            return false;
        };
        let records = transcript.advance(self.agent.dialect());
        let answered = matches!(records.last(), Some(Record::Answered));
        for record in records {
            match record {
                Record::Response(turn) => self.turn(turn),
                Record::Exit { call, code } => remember(&mut self.memory.exit_codes, (call, code)),
                Record::Compacted => {
                    self.run.compacted();
                    self.brief(reply);
                }
                Record::Answered => {}
            }
        }
        answered
    }

    fn turn(&mut self, turn: Turn) {
        let tokens = turn.usage.prompt();
        if tokens == 0 {
            return;
        }
        // No event tells of a rewind or of old results being cleared, but the prompt gets shorter.
        if self.memory.prompt_tokens.replace(tokens).is_some_and(|before| tokens < before) {
            self.run.compacted();
        }
        self.run.turn(turn);
        self.memory.progress = Progress::Working;
    }
}

fn remember<T>(recent: &mut VecDeque<T>, item: T) {
    if recent.len() >= MAX_RECENT_CALLS {
        recent.pop_front();
    }
    recent.push_back(item);
}
