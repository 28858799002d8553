//! The type hints of the core's data types, from which pyo3 writes the stubs.

#[allow(clippy::wildcard_imports, reason = "the list below names them")]
use economizer::{workflow::*, *};
use pyo3::inspect::PyStaticExpr;
use pyo3::{type_hint_identifier, type_hint_subscript, type_hint_union};

/// A type that has a class or an alias of the same name in `economizer.types`.
pub trait Hinted {
    const NAME: &str;
    const OUTPUT: PyStaticExpr = type_hint_identifier!("economizer.types", Self::NAME);
    const INPUT: PyStaticExpr;
}

const FIELDS: PyStaticExpr = type_hint_subscript!(
    type_hint_identifier!("collections.abc", "Mapping"),
    type_hint_identifier!("builtins", "str"),
    type_hint_identifier!("builtins", "object")
);

macro_rules! hinted {
    (records: $($record:ident),*; strings: $($string:ident),*) => {
        $(impl Hinted for $record {
            const NAME: &str = stringify!($record);
            const INPUT: PyStaticExpr = type_hint_union!(Self::OUTPUT, FIELDS);
        })*
        $(impl Hinted for $string {
            const NAME: &str = stringify!($string);
            const INPUT: PyStaticExpr = Self::OUTPUT;
        })*
    };
}

hinted! {
    records: AgentRole, AgentTools, Answered, Config, Decision, Edits, Failure, FailureReport, Freshness, Handoff,
        Host, Learned, Ledger, LostEdit, Message, PipelineConfig, PipelineEvent, PipelineStep, Policy,
        Preparation, Prices, Request, Route, Routing, SkillTools, Status, Step, Task, TaskScope, Tool,
        Usage;
    strings: FailureArea, Outcome
}

/// Some of the fields of `Prices`.
impl Hinted for economizer_prices::Overrides {
    const NAME: &str = Prices::NAME;
    const INPUT: PyStaticExpr = Prices::INPUT;
}
