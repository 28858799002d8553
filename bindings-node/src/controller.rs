use economizer_prices::PricedRun;
use napi_derive::napi;

use crate::conversation::Conversation;
use crate::run::{Run, Trace};
use crate::wire::{self, Result, encode, parse, refusal};

#[napi]
pub struct Controller(pub(crate) economizer::Controller);

#[napi]
impl Controller {
    #[napi(constructor, catch_unwind)]
    pub fn new(config: String) -> Result<Self> {
        let mut controller = Self(economizer::Controller::default());
        controller.configure(config)?;
        Ok(controller)
    }

    #[napi(factory, catch_unwind)]
    pub fn load(saved: String) -> Result<Self> {
        economizer::Controller::load(&saved).map(Self).map_err(refusal)
    }

    #[napi(catch_unwind)]
    pub fn save(&self) -> String {
        self.0.save()
    }

    #[napi(catch_unwind)]
    pub fn config(&self) -> Result<String> {
        encode(self.0.config())
    }

    #[napi(catch_unwind)]
    pub fn configure(&mut self, config: String) -> Result<()> {
        let config = self.0.config().with(&parse("config", &config)?).map_err(refusal)?;
        self.0.configure(config).map_err(refusal)
    }

    #[napi(catch_unwind)]
    pub fn begin(&self, task: String, tools: String, pricing: String) -> Result<Run> {
        let (task, pricing) = (wire::task(&task, &tools)?, wire::decode("task", &pricing)?);
        PricedRun::begin(&self.0, task, pricing).map(Run).map_err(refusal)
    }

    #[napi(catch_unwind)]
    pub fn conversation(&self, task: String) -> Result<Conversation> {
        Ok(self.0.conversation(wire::decode("task", &task)?).into())
    }

    #[napi(catch_unwind)]
    pub fn learn(&mut self, trace: &Trace) -> Result<String> {
        encode(&self.0.learn(&trace.0))
    }

    #[napi(catch_unwind)]
    pub fn requests(&self) -> Result<String> {
        encode(&self.0.requests())
    }

    #[napi(catch_unwind)]
    pub fn answer(&mut self, id: String, text: String, usage: String) -> Result<String> {
        encode(&self.0.answer(&id, &text, wire::usage(&usage)?))
    }

    #[napi(catch_unwind)]
    pub fn add_skill(&mut self, text: String) -> Result<String> {
        self.0.add_skill(&text).map_err(refusal)
    }

    #[napi(catch_unwind)]
    pub fn forget_skill(&mut self, id: String) -> Result<()> {
        self.0.forget_skill(&id).map_err(refusal)
    }

    #[napi(catch_unwind)]
    pub fn keep_tool(&mut self, name: String) -> Result<()> {
        self.0.keep_tool(&name).map_err(refusal)
    }

    #[napi(catch_unwind)]
    pub fn status(&self) -> Result<String> {
        encode(&self.0.status())
    }
}
