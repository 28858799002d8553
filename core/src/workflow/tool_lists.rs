//! Edit, not rewrite: finds the tool lists that leave an agent no way to edit.

use serde::{Deserialize, Serialize};

use crate::Role;
use crate::sense::role_of;

/// An agent's tool list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
#[serde(deny_unknown_fields)]
pub struct AgentTools {
    /// The agent's name.
    pub name: String,
    /// Its tools. Without a list it has them all.
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub tools: Option<Vec<String>>,
    /// The names of the skills that it uses. Without a list it may use any.
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub skills: Option<Vec<String>>,
}

/// The tool list that holds while a skill runs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
#[serde(deny_unknown_fields)]
pub struct SkillTools {
    /// The skill's name.
    pub name: String,
    /// The tools that it allows. Without a list it takes none away.
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub tools: Option<Vec<String>>,
}

/// A skill that takes the edit tool from an agent that has it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
pub struct LostEdit {
    /// The agent's name.
    pub agent: String,
    /// The skill's name.
    pub skill: String,
    /// The agent can still write whole files, so every change becomes a rewrite. Otherwise the
    /// skill may be read-only on purpose.
    pub can_write: bool,
}

/// Every pair of an agent that can edit and one of its skills under which it cannot.
pub fn find_lost_edits(agents: &[AgentTools], skills: &[SkillTools]) -> Vec<LostEdit> {
    let mut lost = Vec::new();
    for agent in agents.iter().filter(|agent| allows(agent.tools.as_deref(), Role::Edit)) {
        let uses = |skill: &&SkillTools| {
            let named = |names: &Vec<String>| names.iter().any(|n| n.trim() == skill.name.trim());
            agent.skills.as_ref().is_none_or(named)
        };
        for skill in skills.iter().filter(uses) {
            let allowed = |role| [&agent.tools, &skill.tools].map(|t| allows(t.as_deref(), role));
            if allowed(Role::Edit) != [true, true] {
                let can_write = allowed(Role::Write) == [true, true];
                let (agent, skill) = (agent.name.clone(), skill.name.clone());
                lost.push(LostEdit { agent, skill, can_write });
            }
        }
    }
    lost
}

/// An entry may be a whole front-matter value, such as `Read, Edit(src/**), Bash(git add:*)`.
fn allows(tools: Option<&[String]>, role: Role) -> bool {
    let Some(tools) = tools else { return true };
    let outside_brackets = tools.iter().flat_map(|entry| entry.split(['(', ')']).step_by(2));
    let mut names = outside_brackets
        .flat_map(|part| part.split(|c: char| c.is_whitespace() || ",[]\"'".contains(c)));
    // A notebook's editor cannot change other files.
    names.any(|name| {
        name == "*" || role_of(name) == role && !name.to_lowercase().starts_with("notebook")
    })
}
