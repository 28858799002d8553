//! S, as a Python class.

use economizer::{Answered, Config, Host, Learned, Prices, Request, Status, Task};
use economizer_prices::{Overrides, PricedRun};
use pyo3::prelude::*;

use crate::conversation::Conversation;
use crate::errors::refusal;
use crate::input::{Billed, Defined, In, Settings, Text, given, pricing};
use crate::output::Out;
use crate::run::Run;
use crate::shared::{Reduced, Shared, caught, reduce};
use crate::trace::Trace;

/// What is known of one repository and one agent. It begins runs, and learns from their traces.
///
/// `config` is a `Config`, or a mapping of the settings to change, which may name `presets`.
#[pyclass(frozen, weakref, module = "economizer")]
pub struct Controller(pub Shared<economizer::Controller>);

#[pymethods]
impl Controller {
    #[new]
    #[pyo3(signature = (config = None))]
    fn new(py: Python, config: Option<Settings>) -> PyResult<Self> {
        let controller = Self(Shared::new(economizer::Controller::default()));
        config.map(|config| controller.configure(py, config)).transpose()?;
        Ok(controller)
    }

    /// Reads what `save` wrote. Damaged or newer state raises; it is never silently reset.
    #[staticmethod]
    fn load(saved: Text) -> PyResult<Self> {
        Ok(Self(Shared::new(caught(|| economizer::Controller::load(&saved))?.map_err(refusal)?)))
    }

    /// The settings and all that was learned, as versioned JSON.
    fn save(&self, py: Python) -> PyResult<String> {
        self.0.with(py, |controller| controller.save())
    }

    /// The settings.
    #[getter]
    fn config(&self, py: Python) -> PyResult<Out<Config>> {
        self.0.with(py, |controller| Out(controller.config().clone()))
    }

    /// Changes settings for runs that begin from now on, and keeps what was learned.
    fn configure(&self, py: Python, config: Settings) -> PyResult<()> {
        self.0
            .with(py, |controller| controller.configure(config.over(controller.config())?))?
            .map_err(refusal)
    }

    /// Starts a run. It changes nothing here, so any number of runs can be open.
    ///
    /// `tools` holds names, `Tool`s, or definitions as the Anthropic, OpenAI, Gemini and MCP SDKs
    /// take them. `model` is the model's name, which is enough for its prices. Any field of `prices`
    /// overrides the model's own. `Task` describes the other arguments.
    #[pyo3(signature = (
        id, *, prompt = None, tools = None, host = None, model = None, prices = None, root = None, window = None,
        number = None, shared = false, forced = None,
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keyword arguments")]
    fn begin(
        &self,
        py: Python,
        id: Text,
        prompt: Option<Text>,
        tools: Option<Vec<Defined>>,
        host: Option<In<Host>>,
        model: Option<String>,
        prices: Option<In<Overrides>>,
        root: Option<std::path::PathBuf>,
        window: Option<u32>,
        number: Option<u32>,
        shared: bool,
        forced: Option<Vec<String>>,
    ) -> PyResult<Run> {
        let task = Task {
            id: id.into_string(),
            prompt: prompt.map(Text::into_string).unwrap_or_default(),
            tools: tools.into_iter().flatten().flat_map(|defined| defined.0).collect(),
            forced: forced.unwrap_or_default(),
            host: given(host),
            root: root.map(|root| root.to_string_lossy().into_owned()),
            window,
            number,
            shared,
            ..Task::default()
        };
        let pricing = pricing(model, prices);
        let run = self.0.with(py, |controller| PricedRun::begin(controller, task, pricing))?;
        let run = run.map_err(refusal)?;
        Ok(Run(Shared::new(run)))
    }

    /// A conversation that begins, from what is known now, with its first request.
    ///
    /// That request gives the prompt and the tools. `Task` describes the arguments.
    #[pyo3(signature = (
        id, *, host = None, prices = None, root = None, window = None, number = None,
        shared = false, forced = None,
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keyword arguments")]
    fn conversation(
        &self,
        py: Python,
        id: Text,
        host: Option<In<Host>>,
        prices: Option<In<Prices>>,
        root: Option<std::path::PathBuf>,
        window: Option<u32>,
        number: Option<u32>,
        shared: bool,
        forced: Option<Vec<String>>,
    ) -> PyResult<Conversation> {
        let task = Task {
            id: id.into_string(),
            forced: forced.unwrap_or_default(),
            host: given(host),
            prices: given(prices),
            root: root.map(|root| root.to_string_lossy().into_owned()),
            window,
            number,
            shared,
            ..Task::default()
        };
        self.0.with(py, |controller| Conversation(Shared::new(controller.conversation(task))))
    }

    /// Learns from a finished run. Traces may arrive in any order, and more than once.
    fn learn(&self, py: Python, trace: &Trace) -> PyResult<Out<Learned>> {
        self.0.with(py, |controller| Out(controller.learn(&trace.0)))
    }

    /// The open questions for a model: the proposer's, when it is due.
    fn requests(&self, py: Python) -> PyResult<Vec<Out<Request>>> {
        self.0.with(py, |controller| controller.requests().into_iter().map(Out).collect())
    }

    /// Takes a model's reply to a request, and charges its `usage`.
    #[pyo3(signature = (id, text, usage = None))]
    fn answer(
        &self,
        py: Python,
        id: &str,
        text: Text,
        usage: Option<Billed>,
    ) -> PyResult<Out<Answered>> {
        self.0.with(py, |controller| Out(controller.answer(id, &text, usage.map(|usage| usage.0))))
    }

    /// Adds a line of your own to every later prompt, and returns its id.
    fn add_skill(&self, py: Python, text: Text) -> PyResult<String> {
        self.0.with(py, |controller| controller.add_skill(&text))?.map_err(refusal)
    }

    /// Removes a skill for good.
    fn forget_skill(&self, py: Python, id: &str) -> PyResult<()> {
        self.0.with(py, |controller| controller.forget_skill(id))?.map_err(refusal)
    }

    /// Gives a tool back: it is never masked again.
    fn keep_tool(&self, py: Python, name: &str) -> PyResult<()> {
        self.0.with(py, |controller| controller.keep_tool(name))?.map_err(refusal)
    }

    /// What was learned, on what evidence, and what it has saved.
    fn status(&self, py: Python) -> PyResult<Out<Status>> {
        self.0.with(py, |controller| Out(controller.status()))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        reduce::<Self>(py, self.save(py)?)
    }

    fn __repr__(&self, py: Python) -> PyResult<String> {
        let Out(status) = self.status(py)?;
        Ok(format!("<Controller tasks={} skills={}>", status.tasks, status.skills.len()))
    }
}
