//! The way back to text that was left out.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Cut, CutKind, OwnTool, Route, Task};

pub(super) const TOOL: &str = "recall_output";
/// A page is larger than any output that a harness sends whole, so most originals take one.
const PAGE_BYTES: usize = 96_000;
/// Room on a page for its footer, and for the host's wrapper.
const FOOTER_BYTES: usize = 256;

/// How the agent asks for an original.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Recall {
    Tool,
    Command(String),
}

/// What a call asks for. Page 2 of `abc` has the id `abc:2`.
pub(super) struct Asked<'a> {
    pub id: &'a str,
    page: usize,
    /// The command has more to it, such as a pipe, so its output is not the original itself.
    pub filtered: bool,
}

impl<'a> Asked<'a> {
    fn new(name: &'a str, filtered: bool) -> Self {
        let (id, page) = name.split_once(':').unwrap_or((name, "1"));
        Self { id, page: page.parse().unwrap_or(1).max(1), filtered }
    }
}

impl Recall {
    pub fn of(task: &Task) -> Option<Self> {
        match &task.host.recall_command {
            _ if !task.host.recall => None,
            Some(command) => Some(Self::Command(command.clone())),
            None => task.tools.iter().all(|tool| tool.name != TOOL).then_some(Self::Tool),
        }
    }

    pub fn tool(&self) -> Option<OwnTool> {
        matches!(self, Self::Tool).then(|| OwnTool {
            name: TOOL.into(),
            description: "Get a shortened output in full.".into(),
            parameters: json!({
                "properties": { "id": { "type": "string" } },
                "required": ["id"],
                "type": "object",
            }),
        })
    }

    /// What to tell the agent, so that it can get the original with this id.
    pub fn instruction(&self, id: &str) -> String {
        match self {
            Self::Tool => [TOOL, " id=", id].concat(),
            Self::Command(command) => ["run `", command, " ", id, "`"].concat(),
        }
    }

    /// What a call asks for, if it is a recall.
    pub fn asked<'a>(&self, tool: &str, input: &'a Value) -> Option<Asked<'a>> {
        let Self::Command(command) = self else {
            let name = (tool == TOOL).then(|| input["id"].as_str().unwrap_or_default())?;
            return Some(Asked::new(name.trim(), false));
        };
        let typed = input["command"].as_str().or(input["cmd"].as_str())?;
        let arguments =
            typed.trim().strip_prefix(command.as_str())?.strip_prefix(' ')?.trim_start();
        let rest = arguments.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == ':');
        let name = &arguments[..arguments.len() - rest.len()];
        (!name.is_empty()).then(|| Asked::new(name, !rest.is_empty()))
    }

    /// The id to fetch for a call. A filtered recall is the shell's to run.
    pub fn route(&self, tool: &str, input: &Value) -> Option<Route> {
        let asked = self.asked(tool, input).filter(|asked| !asked.filtered)?;
        Some(Route::Recall { id: asked.id.into() })
    }

    /// One page of an original that would flood the window, or be cut by the host at `limit` bytes,
    /// if it came back at once.
    pub fn page(
        &self,
        text: &str,
        &Asked { id, page, .. }: &Asked,
        limit: usize,
    ) -> Option<(String, Vec<Cut>)> {
        if text.len() <= PAGE_BYTES.min(limit) {
            return None;
        }
        let page_bytes = PAGE_BYTES.min(limit.saturating_sub(FOOTER_BYTES).max(FOOTER_BYTES));
        let pages = text.len().div_ceil(page_bytes);
        let page = page.min(pages);
        let edge = |page: usize| text.floor_char_boundary(page * page_bytes);
        let shown = &text[edge(page - 1)..edge(page)];
        let other = self.instruction(&format!("{id}:{}", page % pages + 1));
        let cut = Cut { kind: CutKind::Page, lines: crate::cost::count(shown.lines().count()) };
        Some((format!("{shown}\n[Page {page} of {pages}; for another: {other}]"), vec![cut]))
    }
}

/// The id of an output with this hash. The first character is a letter, so that no model or shell
/// takes the id for a number.
pub(super) fn id(hash: u64) -> String {
    format!("o{:010x}", hash >> 24)
}
