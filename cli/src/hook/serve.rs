//! Applies one event to its conversation.
//!
//! Each change is saved before the agent hears of it. A kill in between leaves an output whole that
//! the run takes as shortened, never the reverse.

use std::path::PathBuf;
use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, Result};
use economizer::Outcome;
use economizer_store::{LockedFile, remove_stale, state_folder};
use xxhash_rust::xxh3::xxh3_128;

use super::event::{Event, Kind, Opening, Reply};
use super::session::Session;
use super::{Agent, Project};
use crate::install::program;

/// A conversation resumed later than this is a new task.
const SESSION_LIFETIME: Duration = Duration::from_hours(7 * 24);
/// Anthropic's longest cache lifetime. A conversation quiet for this long counts as closed. Codex's
/// cache can last longer, but Codex takes up no new mask while it runs.
const CACHE_LIFETIME: Duration = Duration::from_hours(1);
/// Claude Code notices a changed settings file after about a second and a half.
const SETTINGS_RELOAD: Duration = Duration::from_secs(3);

pub fn serve(agent: Agent, event: &Event) -> Result<Reply> {
    let key =
        format!("{:032x}", xxh3_128(format!("{} {}", agent.name(), event.session).as_bytes()));
    let is_work = matches!(event.kind, Kind::Call(_) | Kind::Batch(_));
    let begins = is_work || matches!(event.kind, Kind::Start(_)) && !event.sub_agent;
    let mut reply = Reply::default();
    if !folder(&key)?.exists() {
        if !begins {
            return Ok(reply);
        }
        // This refuses an unsafe state folder, before anything is put there.
        Project::find(agent, event.folder)?;
    }
    let slot = Slot::lock(agent, key)?;
    let saved = slot.load()?;
    if matches!(event.kind, Kind::Start(Opening::Warm)) && !event.sub_agent {
        keep_warm(&slot, saved.as_ref(), event)?;
    }
    let mut session = match saved {
        Some(session) => session,
        None if begins => begin(&slot, event, &mut reply)?,
        None => return Ok(reply),
    };
    slot.apply(&mut session, event, &mut reply)?;
    drop(slot);
    if matches!(event.kind, Kind::End) && !event.sub_agent {
        tidy(&Project::find(agent, session.root())?)?;
    }
    Ok(reply)
}

/// Gives a resumed or forked conversation the tools that its cache holds.
fn keep_warm(slot: &Slot, session: Option<&Session>, event: &Event) -> Result<()> {
    let project = Project::find(slot.agent, session.map_or(event.folder, Session::root))?;
    project.mark_open(&slot.key)?;
    if project.lift_newer_mask(&slot.key, session.map(Session::masked))? {
        thread::sleep(SETTINGS_RELOAD);
    }
    Ok(())
}

fn begin(slot: &Slot, event: &Event, reply: &mut Reply) -> Result<Session> {
    let project = Project::find(slot.agent, event.folder)?;
    if !event.sub_agent {
        project.mark_open(&slot.key)?;
    }
    let (run, masked) = project.begin(event)?;
    if !masked.is_empty() && !event.sub_agent {
        let tools = masked.join(", ");
        reply.notice = Some(format!(
            "economizer left out unused tools: {tools}. `economizer keep NAME` gives one back."
        ));
    }
    let session = Session::new(slot.agent, run, event, project.root(), masked);
    session.brief(reply);
    Ok(session)
}

/// Closes conversations whose agent was killed, sets the mask for the next one, and clears away
/// what has expired.
fn tidy(project: &Project) -> Result<()> {
    for key in project.open_conversations() {
        let changed = fs::metadata(folder(&key)?).and_then(|folder| folder.modified());
        if changed.is_ok_and(|at| at.elapsed().unwrap_or_default() < CACHE_LIFETIME) {
            continue;
        }
        let slot = Slot::lock(project.agent, key)?;
        if let Some(mut session) = slot.load()? {
            slot.learn(&mut session, Outcome::Aborted)?;
            slot.save(&session)?;
        }
        project.mark_closed(&slot.key);
    }
    remove_stale(&sessions_folder()?, SESSION_LIFETIME, |_| true);
    super::originals()?.expire();
    project.mask_for_next_task()
}

/// Sessions are found by id alone, because the agent's folder changes as it works.
fn sessions_folder() -> Result<PathBuf> {
    Ok(state_folder()?.join("sessions"))
}

fn folder(key: &str) -> Result<PathBuf> {
    Ok(sessions_folder()?.join(key))
}

/// One session's file. Holding it keeps the hooks of parallel calls waiting.
struct Slot {
    agent: Agent,
    key: String,
    file: LockedFile,
}

impl Slot {
    fn lock(agent: Agent, key: String) -> Result<Self> {
        Ok(Self { file: LockedFile::open(&folder(&key)?.join("session"))?, agent, key })
    }

    /// A session that a power cut or an upgrade left unreadable is begun again.
    fn load(&self) -> Result<Option<Session>> {
        Ok(self.file.read()?.and_then(|saved| Session::load(self.agent, &saved).ok()))
    }

    fn save(&self, session: &Session) -> Result<()> {
        Ok(self.file.replace(session.save()?.as_bytes())?)
    }

    fn apply(&self, session: &mut Session, event: &Event, reply: &mut Reply) -> Result<()> {
        self.thaw(session)?;
        match &event.kind {
            Kind::Call(call) => session.observe(call, true, reply)?,
            Kind::Batch(calls) => {
                for call in calls {
                    session.observe(call, false, reply)?;
                    // Its run is not learned, yet a mask would hide the tool from it too.
                    if event.sub_agent && session.lists(call.tool) {
                        self.project(session)?.keep(call.tool)?;
                    }
                }
                session.end_batch();
                reply.stop = session.stop();
            }
            Kind::Permission(command) => {
                reply.stop = session.stop();
                reply.allow = program::is_recall(command);
                return Ok(());
            }
            // A sub-agent has other tools and shorter runs than the agent that the state is for.
            _ if event.sub_agent => return Ok(()),
            Kind::Start(Opening::Compacted) => session.compacted(reply),
            Kind::Start(_) => {
                let project = self.project(session)?;
                project.mark_open(&self.key)?;
                session.set_masked(project.masked());
            }
            Kind::Prompt(text) => {
                self.project(session)?.mark_open(&self.key)?;
                session.prompt(text, reply);
            }
            Kind::Stop => {
                session.await_answer();
                self.learn(session, Outcome::Unknown)?;
            }
            Kind::End => {
                self.learn(session, Outcome::Aborted)?;
                let project = self.project(session)?;
                project.mark_closed(&self.key);
                project.read_catalogue(session.transcript())?;
            }
        }
        self.save(session)
    }

    fn learn(&self, session: &mut Session, outcome: Outcome) -> Result<()> {
        if session.freeze(outcome) {
            self.save(session)?;
        }
        self.thaw(session)
    }

    fn thaw(&self, session: &mut Session) -> Result<()> {
        session
            .thaw(|root, trace| Project::find(self.agent, root)?.learn(trace))
            .context("the last prompt is waiting to be learned")
    }

    fn project(&self, session: &Session) -> Result<Project> {
        Project::find(self.agent, session.root())
    }
}
