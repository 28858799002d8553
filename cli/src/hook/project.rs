//! What one agent's conversations in one repository share: the state, the catalogue and the mask.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use economizer::{Controller, Host, Run, Task, Tool, Trace};
use economizer_store::{LockedFile, Repository, StateFile};
use serde::{Deserialize, Serialize};

use super::Agent;
use super::event::Event;
use crate::input;
use crate::install::{Mask, program};
use crate::journal::Journal;
use crate::settings::Settings;

/// The longest that OpenAI keeps a cache.
const CODEX_CACHE_LIFETIME: Duration = Duration::from_hours(24);

/// What the conversations that have ended show of the agent's tools.
#[derive(Default, Serialize, Deserialize)]
struct Catalogue {
    /// Those that could be masked. No event lists them, so they come from transcripts.
    tools: Vec<Tool>,
    /// Those that the last conversation went without.
    last_mask: Vec<String>,
    /// Until then a conversation may be resumed that a new mask would cost its cache.
    no_new_mask_until: Option<SystemTime>,
}

impl Catalogue {
    /// One that is unreadable is simply gathered again.
    fn read(file: &LockedFile) -> Result<Option<Self>> {
        Ok(file.read()?.and_then(|saved| serde_json::from_slice(&saved).ok()))
    }
}

/// One agent in one repository.
pub struct Project {
    pub agent: Agent,
    pub repository: Repository,
    /// For the hooks' own files, beside the state.
    pub folder: PathBuf,
    pub state: StateFile,
}

impl Project {
    /// The project that `folder` is part of.
    pub fn find(agent: Agent, folder: &Path) -> Result<Self> {
        let repository = Repository::find(folder)?;
        let state = repository.state_file(agent.name())?;
        Ok(Self { agent, repository, folder: state.path().with_extension(""), state })
    }

    /// Takes a tool out of the agent's mask.
    pub fn unmask(&self, tool: &str) -> Result<()> {
        let _alone = self.lock()?;
        let mask = Mask::of(self)?;
        let mut tools = mask.tools()?;
        tools.retain(|masked| masked != tool);
        mask.set(&tools)
    }

    /// The tools that the agent's settings leave out now.
    pub(super) fn masked(&self) -> Vec<String> {
        Mask::of(self).and_then(|mask| mask.tools()).unwrap_or_default()
    }

    /// Lifts what was masked since conversation `key` last ran, and returns whether there was any.
    /// A fork does not name its origin, which is taken to be the last conversation.
    pub(super) fn lift_newer_mask(&self, key: &str, own_mask: Option<&[String]>) -> Result<bool> {
        let file = self.lock()?;
        // The change would reach a running conversation too, and cost that one its cache.
        if self.open_conversations().iter().any(|open| open != key) {
            return Ok(false);
        }
        let last_mask = Catalogue::read(&file)?.unwrap_or_default().last_mask;
        let is_old = |tool: &String| own_mask.unwrap_or(&last_mask).contains(tool);
        let mask = Mask::of(self)?;
        let (old, new): (Vec<_>, Vec<_>) = mask.tools()?.into_iter().partition(is_old);
        mask.set(&old)?;
        Ok(!new.is_empty())
    }

    /// Holding this is the right to change the catalogue or the agent's settings.
    pub fn lock(&self) -> Result<LockedFile> {
        Ok(LockedFile::open(&self.folder.join("catalogue"))?)
    }

    pub(super) fn root(&self) -> &Path {
        self.repository.root()
    }

    /// Begins a run, and says which tools the agent's settings really leave out of it.
    pub(super) fn begin(&self, event: &Event) -> Result<(Run, Vec<String>)> {
        let settings = Settings::of_user()?;
        let controller = self.controller(&settings)?;
        let file = self.lock()?;
        let masked = self.masked();
        let mut task = Task {
            id: event.session.into(),
            tools: Catalogue::read(&file)?
                .map_or_else(|| self.agent.usual_tools(), |known| known.tools),
            host: self.host(event.sub_agent),
            prices: settings.prices(event.model),
            root: self.root().to_str().map(str::to_owned),
            window: settings.window,
            ..Task::default()
        };
        // The mask lags the policy while other conversations are open. A tool that is missing gives
        // no evidence, and one that is still sent saves nothing.
        let wanted = mask_of(&controller, task.clone())?;
        task.tools.retain(|tool| wanted.contains(&tool.name) || !masked.contains(&tool.name));
        for tool in &mut task.tools {
            if wanted.contains(&tool.name) && !masked.contains(&tool.name) {
                tool.schema_chars = None;
            }
        }
        Ok((controller.begin(task)?, masked))
    }

    fn host(&self, sub_agent: bool) -> Host {
        let able = self.agent.harness().host();
        Host {
            stop: able.stop && !sub_agent && self.agent.dialect().headless(),
            report_compaction: able.report_compaction && !sub_agent,
            recall_command: able.recall.then(program::recall_command),
            ..able
        }
    }

    pub(super) fn learn(&self, trace: &Trace) -> Result<()> {
        let config = Settings::of_user()?.config;
        self.state.update(|controller| {
            controller.configure(config)?;
            let journal = Journal::beside(&self.state, controller);
            controller.learn(trace);
            let harness = self.agent.harness();
            // Only `economizer learn` needs the journal, and it reports one that it cannot use.
            _ = journal.and_then(|journal| journal.note_followed(controller, harness, trace));
            Ok(())
        })?
    }

    fn controller(&self, settings: &Settings) -> Result<Controller> {
        let mut controller = self.state.load()?.unwrap_or_default();
        controller.configure(settings.config.clone())?;
        Ok(controller)
    }

    /// Takes the tools from a finished conversation. Those that were masked in it stay listed.
    pub(super) fn read_catalogue(&self, transcript: Option<&Path>) -> Result<()> {
        let recorded = transcript.and_then(|path| input::read_file(path).ok()?.into_iter().next());
        let Some(conversation) = recorded else { return Ok(()) };
        let file = self.lock()?;
        let masked = Mask::of(self)?.tools()?;
        let mut catalogue = Catalogue::read(&file)?.unwrap_or_default();
        // Codex's older models record no tools. Resumed, they take up a new mask before any hook runs.
        if self.agent == Agent::Codex && conversation.tools.is_empty() && masked.is_empty() {
            catalogue.no_new_mask_until = Some(SystemTime::now() + CODEX_CACHE_LIFETIME);
        }
        let sent = self.agent.harness().maskable(conversation.tools);
        catalogue.tools.retain(|known| {
            masked.contains(&known.name) && sent.iter().all(|tool| tool.name != known.name)
        });
        catalogue.tools.extend(sent);
        catalogue.tools.sort_by(|a, b| a.name.cmp(&b.name));
        catalogue.last_mask = masked;
        Ok(file.replace(&serde_json::to_vec(&catalogue)?)?)
    }

    /// Never masks `tool` from now on. A tool that is never masked anyway is no error.
    pub(super) fn keep(&self, tool: &str) -> Result<()> {
        Ok(self.state.update(|controller| _ = controller.keep_tool(tool))?)
    }

    /// An agent reads its settings before any hook runs, so the mask is set ahead, and only while
    /// no conversation is open that it could change under.
    pub(super) fn mask_for_next_task(&self) -> Result<()> {
        let file = self.lock()?;
        if !self.open_conversations().is_empty() {
            return Ok(());
        }
        let Catalogue { mut tools, no_new_mask_until, .. } =
            Catalogue::read(&file)?.unwrap_or_default();
        if no_new_mask_until.is_some_and(|end| SystemTime::now() < end) {
            tools.clear();
        }
        let task = Task { tools, host: self.host(false), ..Task::default() };
        Mask::of(self)?.set(&mask_of(&self.controller(&Settings::of_user()?)?, task)?)
    }

    /// The keys of the conversations that have not ended.
    pub(super) fn open_conversations(&self) -> Vec<String> {
        let marks = fs::read_dir(self.folder.join("open")).into_iter().flatten().flatten();
        marks.filter_map(|mark| mark.file_name().into_string().ok()).collect()
    }

    pub(super) fn mark_open(&self, key: &str) -> Result<()> {
        let _alone = self.lock()?;
        let folder = self.folder.join("open");
        let marked = fs::create_dir_all(&folder).and_then(|()| fs::write(folder.join(key), ""));
        marked.with_context(|| folder.display().to_string())
    }

    /// A mark that stays is cleared an hour later.
    pub(super) fn mark_closed(&self, key: &str) {
        _ = fs::remove_file(self.folder.join("open").join(key));
    }
}

fn mask_of(controller: &Controller, task: Task) -> Result<Vec<String>> {
    Ok(controller.begin(task)?.policy().masked.into_iter().map(|masked| masked.tool).collect())
}
