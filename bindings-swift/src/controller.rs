//! The controller, and its settings.

use std::sync::Mutex;

use economizer::{Answered, Config, Learned, Request, Result, Status, Task, Usage};

use crate::conversation::Conversation;
use crate::run::{Run, Trace};
use crate::{lock, parse};

/// What is known of one repository and one agent. It begins runs, and learns from their traces.
#[derive(uniffi::Object)]
pub struct Controller(Mutex<economizer::Controller>);

#[uniffi::export]
impl Controller {
    /// A controller that knows nothing yet.
    #[uniffi::constructor(default(config = None))]
    fn new(config: Option<Config>) -> Result<Self> {
        Ok(Self(economizer::Controller::new(config.unwrap_or_default())?.into()))
    }

    /// Continues from what `save` gave, in any language.
    #[uniffi::constructor]
    fn load(saved: &str) -> Result<Self> {
        Ok(Self(economizer::Controller::load(saved)?.into()))
    }

    /// The settings and all that was learned, as JSON.
    fn save(&self) -> String {
        lock(&self.0).save()
    }

    /// The settings.
    fn config(&self) -> Config {
        lock(&self.0).config().clone()
    }

    /// Changes the settings for later runs, and keeps what was learned.
    fn configure(&self, config: Config) -> Result<()> {
        lock(&self.0).configure(config)
    }

    /// A conversation, whose first request brings the prompt and the tools.
    fn conversation(&self, task: Task) -> Conversation {
        Conversation(lock(&self.0).conversation(task).into())
    }

    /// Starts a run. It changes nothing here, so any number of runs can be open.
    fn begin(&self, task: Task) -> Result<Run> {
        Ok(Run(lock(&self.0).begin(task)?.into()))
    }

    /// Learns from a finished run. Traces may arrive in any order, and more than once.
    fn learn(&self, trace: &Trace) -> Learned {
        lock(&self.0).learn(&trace.0)
    }

    /// The open questions for a model.
    fn requests(&self) -> Vec<Request> {
        lock(&self.0).requests()
    }

    /// Takes a model's reply to a request, and charges its `usage`.
    #[uniffi::method(default(usage = None))]
    fn answer(&self, id: &str, text: &str, usage: Option<Usage>) -> Answered {
        lock(&self.0).answer(id, text, usage)
    }

    /// Adds a line of your own to every later prompt, and returns its id.
    fn add_skill(&self, text: &str) -> Result<String> {
        lock(&self.0).add_skill(text)
    }

    /// Removes a skill for good.
    fn forget_skill(&self, id: &str) -> Result<()> {
        lock(&self.0).forget_skill(id)
    }

    /// Gives a tool back: it is never masked again.
    fn keep_tool(&self, name: &str) -> Result<()> {
        lock(&self.0).keep_tool(name)
    }

    /// What was learned, and why.
    fn status(&self) -> Status {
        lock(&self.0).status()
    }
}

/// The default settings.
#[uniffi::export]
fn default_config() -> Config {
    Config::default()
}

/// `config` with the JSON object `overrides`, whose `presets` are applied first.
#[uniffi::export]
fn config_with(config: &Config, overrides: &str) -> Result<Config> {
    config.with(&parse("overrides", overrides)?)
}
