//! The agents' own settings that bear on cost. None of them touches the model or its effort.

use std::path::PathBuf;

use anyhow::{Context, Result};
use economizer::CacheLifetime;
use serde_json::{Value, json};

use crate::agents::Agent;
use crate::log::Call;

/// Claude Code compacts this far below its window, to leave room for a reply and the summary.
const CLAUDE_RESERVE: u32 = 33_000;

/// An agent whose settings are known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Tunable {
    /// Claude Code
    #[value(alias = "claude-code")]
    Claude,
    /// Codex
    Codex,
}

/// What an agent's compaction leaves beside the prefix, in tokens. Each sum is a little above the
/// mean of recorded compactions: 11,300 for Claude Code and 7,000 for Codex.
#[derive(Clone, Copy, Debug)]
pub struct Leftover {
    /// The model writes this, so it is billed as output too.
    pub summary: f64,
    /// Files and messages that the agent puts back.
    pub restored: f64,
}

/// Tools that one setting takes out of every request.
#[derive(Debug)]
pub struct Switch {
    /// The tool without which the others are of no use.
    tool: &'static str,
    /// How much shorter a request becomes.
    pub bytes: usize,
}

impl Switch {
    /// A tool's name may have a namespace before it.
    pub fn covers(&self, tool: &str) -> bool {
        tool.rsplit('.').next() == Some(self.tool)
    }

    /// Codex's newer models call their tools from a script.
    pub fn is_used_by(&self, call: &Call) -> bool {
        let script = call.input["input"].as_str().filter(|_| call.tool == "exec");
        self.covers(&call.tool) || script.is_some_and(|script| script.contains(self.tool))
    }
}

impl Tunable {
    pub fn agent(self) -> Agent {
        match self {
            Self::Claude => Agent::Claude,
            Self::Codex => Agent::Codex,
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
        }
    }

    /// The user's own settings, which hold in every repository.
    pub fn file(self) -> Result<PathBuf> {
        let home = self.agent().home().context("there is no home folder; set HOME")?;
        Ok(home.join(match self {
            Self::Claude => "settings.json",
            Self::Codex => "config.toml",
        }))
    }

    /// The compaction sizes to try, rising. Smaller ones set the agent fetching again without end.
    pub fn sizes(self) -> &'static [u32] {
        match self {
            Self::Claude => &[160_000, 200_000, 250_000, 300_000, 400_000, 600_000],
            Self::Codex => &[100_000, 120_000, 160_000, 200_000, 300_000],
        }
    }

    /// The prompt at which the agent compacts, when it is set to `size`.
    pub fn threshold(self, size: u32) -> u32 {
        match self {
            Self::Claude => size.saturating_sub(CLAUDE_RESERVE),
            Self::Codex => size,
        }
    }

    pub fn leftover(self) -> Leftover {
        match self {
            Self::Claude => Leftover { summary: 6000.0, restored: 6000.0 },
            Self::Codex => Leftover { summary: 4000.0, restored: 4000.0 },
        }
    }

    pub fn switch(self) -> Switch {
        match self {
            Self::Claude => Switch { tool: "Workflow", bytes: 6028 },
            Self::Codex => Switch { tool: "spawn_agent", bytes: 7689 },
        }
    }

    /// The largest compaction size worth advising to a user with these settings. It is 0 for one
    /// who has turned compaction off.
    pub fn largest_size(self, settings: &Value) -> u64 {
        let is_on = |name: &str| matches!(settings["env"][name].as_str(), Some("1" | "true"));
        if settings["autoCompactEnabled"] == false
            || ["DISABLE_AUTO_COMPACT", "DISABLE_COMPACT"].into_iter().any(is_on)
        {
            return 0;
        }
        let ours = Setting::CompactAt(0).field(self);
        let sizes = [ours.value_in(settings), &settings["autoCompactWindow"]].into_iter();
        let mut sizes =
            sizes.filter_map(|size| size.as_u64().or_else(|| size.as_str()?.parse().ok()));
        sizes.next().unwrap_or(u64::MAX)
    }
}

/// One change to an agent's settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    /// The context size, in tokens, near which the agent compacts.
    CompactAt(u32),
    /// How long the main agent's prompt stays in the cache. Only Claude Code has this.
    Lifetime(CacheLifetime),
    /// The agent's [`Switch`].
    ToolsOff,
}

/// A value in a settings file. Its fields are also those of the record for `--undo`.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Field {
    /// Absent at the top level.
    pub table: Option<String>,
    pub key: String,
    pub value: Value,
}

impl Setting {
    pub fn field(self, agent: Tunable) -> Field {
        let (table, key, value) = match (self, agent) {
            (Self::CompactAt(size), Tunable::Claude) => {
                (Some("env"), "CLAUDE_CODE_AUTO_COMPACT_WINDOW", json!(size.to_string()))
            }
            (Self::CompactAt(size), Tunable::Codex) => {
                (None, "model_auto_compact_token_limit", json!(size))
            }
            (Self::Lifetime(CacheLifetime::OneHour), _) => (None, "promptCacheTtl", json!("1h")),
            (Self::Lifetime(CacheLifetime::FiveMinutes), _) => {
                (None, "promptCacheTtl", json!("5m"))
            }
            (Self::ToolsOff, Tunable::Claude) => {
                (Some("env"), "CLAUDE_CODE_DISABLE_WORKFLOWS", json!("1"))
            }
            (Self::ToolsOff, Tunable::Codex) => (Some("agents"), "enabled", json!(false)),
        };
        Field { table: table.map(String::from), key: key.into(), value }
    }
}

impl Field {
    pub fn path(&self) -> Vec<&str> {
        self.table.as_deref().into_iter().chain([&*self.key]).collect()
    }

    /// What some settings have in this place, or null.
    pub fn value_in<'a>(&self, settings: &'a Value) -> &'a Value {
        self.path().into_iter().fold(settings, |table, key| &table[key])
    }

    pub fn is_in(&self, settings: &Value) -> bool {
        *self.value_in(settings) == self.value
    }

    /// As the agent's file has it.
    pub fn line(&self, agent: Tunable) -> String {
        let Self { table, key, value } = self;
        match (agent, table) {
            (Tunable::Claude, Some(table)) => format!(r#""{table}": {{ "{key}": {value} }}"#),
            (Tunable::Claude, None) => format!(r#""{key}": {value}"#),
            (Tunable::Codex, _) => format!("{} = {value}", self.path().join(".")),
        }
    }
}
