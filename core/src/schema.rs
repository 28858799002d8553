//! One JSON Schema of every public data type. The Python and TypeScript declarations come from it.

use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use crate::workflow;

/// A JSON Schema whose `$defs` describe every type that crosses a binding, as it is serialised.
pub fn schema() -> Value {
    let mut generator = SchemaSettings::default().for_serialize().into_generator();
    macro_rules! describe {
        ($module:tt: $($name:ident),*) => { $(generator.subschema_for::<$module::$name>();)* };
    }
    describe!(crate: Answered, Config, Error, Learned, Outcome, Policy, Preparation, Request, Route);
    describe!(crate: CacheMiss, Decision, Edits, Message, Status, Step, Task, Turn);
    describe!(workflow: AgentTools, FailureReport, Freshness, Handoff, LostEdit, PipelineConfig);
    describe!(workflow: PipelineEvent, PipelineStep, Routing, SkillTools, TaskScope);
    json!({ "$defs": generator.take_definitions(true) })
}
