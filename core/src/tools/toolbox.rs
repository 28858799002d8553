//! One run's catalogue: what is masked, what gets loaded after all, and what was called.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::entry::Entry;
use super::mentions::Mentions;
use super::needed::Wording;
use super::used::{FirstCall, Listed, ToolUse};
use super::{MaskReason, Masked, ToolsConfig, Usefulness, loader, relevance};
use crate::cost::{Lever, Meter, tokens};
use crate::lines::clip;
use crate::model::Refusal;
use crate::own_tool::LOADER;
use crate::sense::{redact, role_of};
use crate::stored::is_default;
use crate::{Deferral, Error, Host, Mode, OwnTool, Request, Result, Role, Route, Task, Tool, hash};

/// Far above any real catalogue. With the longest name, it bounds a saved run.
const MAX_TOOLS: usize = 4096;
/// Tools that were called without being listed. A model can make up names without end.
const MAX_UNLISTED: usize = 256;
const MAX_NAME_BYTES: usize = 256;
/// The start of a description says what a tool is for, which is all that a search or a judge needs.
const MAX_DESCRIPTION_BYTES: usize = 200;
/// An agent that already searches for its tools has those of this size deferred before anything
/// is known of them. Twenty turns of such a schema cost what loading it in every third task does.
const LARGE_TOOL_TOKENS: f64 = 500.0;

/// The tools' part of a run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Toolbox {
    entries: Vec<Entry>,
    /// Tools that were called without being listed.
    unlisted: Vec<Listed>,
    carry: Vec<f64>,
    pub audit: bool,
    on_demand: bool,
    /// As the host declares them.
    #[serde(default, skip_serializing_if = "is_default")]
    through_echo: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    deferral: Option<Deferral>,
    question: Option<relevance::Question>,
}

impl Toolbox {
    pub fn new(config: &ToolsConfig, known: &Usefulness, task: &Task, number: u32) -> Result<Self> {
        Error::limit("the number of tools", task.tools.len(), MAX_TOOLS)?;
        let name_taken = task.tools.iter().any(|tool| tool.name == LOADER);
        let on_demand = config.on_demand && task.host.load_tools && !name_taken;
        let acts = config.mode == Mode::On;
        let audit = acts && config.audits(number, on_demand);
        let Host { through_echo, deferral, .. } = task.host;
        // An agent that was not built on the controller must keep every tool within reach.
        let masks = acts && !audit && (on_demand || !through_echo);
        let roles: Vec<Role> = task.tools.iter().map(Tool::known_role).collect();
        let shell_only = config.shell_only && roles.contains(&Role::Shell);
        // The published rules know no loader, and no doubts. An agent with a tool search of its
        // own is used to loading any tool that it needs.
        let heeds_doubts = config.on_demand && !(on_demand && deferral == Some(Deferral::Search));

        let mut entries = Vec::with_capacity(task.tools.len());
        let mut doubtful = Vec::new();
        let mentions = LazyCell::new(|| Mentions::new(&task.prompt));
        let forced: BTreeSet<&String> = task.forced.iter().collect();
        for (tool, role) in task.tools.iter().zip(roles) {
            Error::limit("a tool's name, in bytes,", tool.name.len(), MAX_NAME_BYTES)?;
            let key = hash::key(&tool.name);
            let is_forced = forced.contains(&tool.name);
            let wording = Wording::new(&tool.name, tool.description.as_deref());
            let is_needed =
                is_forced || role == Role::Other && (tool.deferred || wording.steers_the_run());
            let excluded = config.exclude.contains(&tool.name) && !is_forced
                || shell_only && role != Role::Shell && !is_needed;
            let is_doubtful =
                || wording.is_unreadable() || heeds_doubts && wording.may_steer_the_run(on_demand);
            let spared = is_needed || role == Role::Other && is_doubtful();
            let maskable = masks && role == Role::Other && !spared;
            let maskable = maskable && !mentions.name(&tool.name, on_demand);
            let masked = match (acts && excluded, maskable) {
                (true, _) => Some(MaskReason::Excluded),
                (_, true) if deferral == Some(Deferral::Search) && known.is_new(key) => {
                    (tool.tokens() >= LARGE_TOOL_TOKENS)
                        .then_some(MaskReason::OnDemand { saving: 0.0 })
                }
                (_, true) => known.mask(config, key, on_demand),
                _ => None,
            };
            let judged = maskable && config.judge && masked.is_none() && known.never_called(key);
            if judged {
                doubtful.push(entries.len());
            }
            let description = tool.description.as_deref().filter(|_| judged || masked.is_some());
            // Twice the length, so that a secret is not cut in two before it is recognised.
            let description = description.map(|text| redact(clip(text, 2 * MAX_DESCRIPTION_BYTES)));
            entries.push(Entry {
                name: tool.name.clone(),
                description: clip(&description.unwrap_or_default(), MAX_DESCRIPTION_BYTES).into(),
                role,
                tokens: tool.tokens(),
                spared,
                masked,
                first_call: None,
            });
        }
        let question = relevance::Question::new(&task.prompt, doubtful);
        let (unlisted, carry) = (Vec::new(), vec![0.0]);
        Ok(Self { entries, unlisted, carry, audit, on_demand, through_echo, deferral, question })
    }

    pub fn loaded(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().filter(|entry| entry.masked.is_none()).map(|entry| entry.name.as_str())
    }

    pub fn masked(&self) -> Vec<Masked> {
        let masked =
            |entry: &Entry| Some(Masked { reason: entry.masked?, tool: entry.name.clone() });
        self.entries.iter().filter_map(masked).collect()
    }

    /// The same for two runs that were offered the same tools.
    pub fn catalogue_hash(&self) -> u32 {
        let in_prompt = self.entries.iter().filter(|entry| entry.tokens > 0.0);
        hash::short(in_prompt.fold(1, |sum, entry| hash::chain(sum, &entry.name)))
    }

    /// The same for two runs that mask the same tools.
    pub fn masked_hash(&self) -> u64 {
        let masked = self.entries.iter().filter(|entry| entry.masked.is_some());
        masked.fold(0, |sum, entry| hash::chain(sum, &entry.name))
    }

    pub fn loader(&self) -> Option<OwnTool> {
        self.offers_loader().then(|| loader::definition(&self.entries))
    }

    /// What the prompt says in place of a loader.
    pub fn notice(&self) -> Option<String> {
        let is_needed = self.through_echo && self.has_loadable();
        is_needed.then(|| loader::notice(&self.entries, self.deferral))
    }

    fn offers_loader(&self) -> bool {
        !self.through_echo && self.has_loadable()
    }

    fn has_loadable(&self) -> bool {
        self.on_demand && self.entries.iter().any(Entry::loadable)
    }

    pub fn deferral(&self) -> Option<Deferral> {
        self.deferral
    }

    pub fn hears_echo(&self, tool: &str) -> bool {
        self.through_echo && self.role(tool) == Some(Role::Shell)
    }

    /// Loads the masked tool that `word` names. Unless that is `in_place`, the list changes.
    pub fn load(&mut self, word: &str, in_place: bool, meter: &mut Meter) -> Option<String> {
        let loadable = || self.entries.iter().filter(|entry| entry.loadable());
        let named = loadable().find(|entry| entry.name == word);
        let named = named.or_else(|| loadable().find(|it| it.name.eq_ignore_ascii_case(word)))?;
        let (tool, is_first) = (named.name.clone(), named.first_call.is_none());
        self.note_load(&tool, meter);
        if is_first && !in_place {
            meter.book(Lever::Tools, -relisting_price(meter));
        }
        Some(tool)
    }

    /// What a miss costs beyond its request, where the provider cannot load a tool in place.
    fn extra_miss_price(&self, meter: &Meter) -> f64 {
        if self.through_echo && self.deferral.is_none() { relisting_price(meter) } else { 0.0 }
    }

    /// Whether the model calls this tool through the loader.
    pub fn loads_on_demand(&self, tool: &str) -> bool {
        self.on_demand
            && !self.through_echo
            && self.entries.iter().any(|entry| entry.name == tool && entry.loadable())
    }

    pub fn role(&self, tool: &str) -> Option<Role> {
        self.entries.iter().find(|entry| entry.name == tool).map(|entry| entry.role)
    }

    pub fn request(&self) -> Option<Request> {
        self.question.as_ref().map(|question| question.request(&self.entries))
    }

    pub fn answer(&mut self, reply: &str) -> Result<(), Refusal> {
        self.question.take().map_or(Ok(()), |question| question.answer(reply, &mut self.entries))
    }

    /// Gives back the tools that a message names. Only for one that precedes the first turn.
    pub fn unmask_named(&mut self, message: &str) {
        let mentions = LazyCell::new(|| Mentions::new(message));
        for entry in &mut self.entries {
            if entry.loadable() && mentions.name(&entry.name, self.on_demand) {
                entry.masked = None;
            }
        }
    }

    /// The masked tools that a message names, if the model has no way to load them.
    pub fn named_out_of_reach(&self, message: &str) -> Vec<String> {
        let mentions = LazyCell::new(|| Mentions::new(message));
        let masked = self.entries.iter().filter(|entry| !self.on_demand && entry.loadable());
        masked.filter(|it| mentions.name(&it.name, false)).map(|it| it.name.clone()).collect()
    }

    /// Fixes the tool list, at the first turn.
    pub fn start(&mut self, meter: &mut Meter) {
        self.question = None;
        let masked = self.entries.iter().filter(|entry| entry.masked.is_some());
        meter.change_prefix(Lever::Tools, -masked.map(|entry| entry.tokens).sum::<f64>());
        meter.change_prefix(Lever::Tools, self.loader().map_or(0.0, |loader| loader.tokens()));
        meter.change_prefix(Lever::Tools, tokens(self.notice().map_or(0, |notice| notice.len())));
    }

    pub fn prompt(&mut self) {
        self.carry.push(self.carry.last().copied().unwrap_or(0.0));
    }

    pub fn turn(&mut self, meter: &Meter) {
        if let Some(carry) = self.carry.last_mut() {
            *carry += meter.resent_price();
        }
    }

    /// The route of a call to the loader or to an excluded tool.
    pub fn route(&self, tool: &str, input: &Value) -> Option<Route> {
        if tool == LOADER && self.offers_loader() {
            return Some(loader::route(&self.entries, input));
        }
        let entry = self.entries.iter().find(|entry| entry.name == tool)?;
        // Through the wire the client has already run the call, so its result stands.
        (entry.masked == Some(MaskReason::Excluded) && !self.through_echo).then(|| Route::Reply {
            text: format!("{tool} is turned off here. Carry on without it."),
        })
    }

    /// Notes a call, and returns whether it was to the loader.
    pub fn observe(&mut self, tool: &str, input: &Value, meter: &mut Meter) -> bool {
        if tool != LOADER || !self.offers_loader() {
            self.note_use(tool, meter);
            return false;
        }
        match loader::route(&self.entries, input) {
            Route::Describe { tools } => tools.iter().for_each(|tool| self.note_load(tool, meter)),
            Route::Dispatch { tool, .. } => self.note_use(&tool, meter),
            _ => meter.charge_own_request(Lever::Tools, 0.0),
        }
        true
    }

    /// A definition can be asked for again, as after a compaction, and costs a request each time.
    fn note_load(&mut self, tool: &str, meter: &mut Meter) {
        match self.entries.iter_mut().find(|entry| entry.name == tool && entry.loadable()) {
            Some(Entry { first_call: Some(call), tokens, .. }) => {
                call.miss_price += meter.refetch_price(*tokens);
                meter.charge_own_request(Lever::Tools, *tokens);
            }
            _ => self.note_use(tool, meter),
        }
    }

    fn note_use(&mut self, tool: &str, meter: &mut Meter) {
        let extra = self.extra_miss_price(meter);
        let call = |tokens: f64| FirstCall {
            prompt: self.carry.len().saturating_sub(1),
            carry: self.carry.last().copied().unwrap_or(0.0),
            miss_price: meter.refetch_price(tokens) + extra,
        };
        match self.entries.iter().position(|entry| entry.name == tool) {
            Some(at) if self.entries[at].first_call.is_none() => {
                let entry = &mut self.entries[at];
                entry.first_call = Some(call(entry.tokens));
                if entry.loadable() {
                    meter.charge_own_request(Lever::Tools, entry.tokens);
                }
            }
            None if self.is_newly_unlisted(tool) => {
                let first_call = Some(call(0.0));
                self.unlisted.push(Listed {
                    key: hash::key(tool),
                    name: tool.into(),
                    tokens: 0.0,
                    spared: false,
                    on_demand: false,
                    first_call,
                });
            }
            _ => {}
        }
    }

    fn is_newly_unlisted(&self, tool: &str) -> bool {
        role_of(tool) == Role::Other
            && tool.len() <= MAX_NAME_BYTES
            && self.unlisted.len() < MAX_UNLISTED
            && self.unlisted.iter().all(|listed| listed.name != tool)
    }

    pub fn finish(&self, meter: &Meter) -> ToolUse {
        let listed =
            self.entries.iter().filter(|entry| entry.role == Role::Other).map(|entry| Listed {
                key: hash::key(&entry.name),
                name: entry.name.clone(),
                tokens: entry.tokens,
                spared: entry.spared,
                on_demand: self.deferral == Some(Deferral::Search) && entry.loadable(),
                first_call: entry.first_call,
            });
        ToolUse {
            tools: listed.chain(self.unlisted.iter().cloned()).collect(),
            carry: self.carry.clone(),
            miss_price: meter.request_price() + self.extra_miss_price(meter),
            audit: self.audit,
            on_demand: self.on_demand,
        }
    }
}

/// What it costs to write the whole prompt to the cache again, as a changed tool list does.
fn relisting_price(meter: &Meter) -> f64 {
    meter.size() * (meter.miss_price() - meter.usual_price()).max(0.0)
}
