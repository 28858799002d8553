//! The native half of the Python package. It converts values and errors, and decides nothing.

#![expect(clippy::needless_pass_by_value, reason = "pyo3 hands over converted arguments by value")]

mod controller;
mod conversation;
mod errors;
mod functions;
mod hints;
mod input;
mod output;
mod run;
mod session;
mod shared;
mod store;
mod trace;
mod workflow;

/// The compiled half of `economizer`.
#[pyo3::pymodule(name = "_native", module = "economizer")]
mod native {
    #[pymodule_export]
    use crate::controller::Controller;
    #[pymodule_export]
    use crate::conversation::Conversation;
    #[pymodule_export]
    use crate::functions::{
        config_paper, config_with, edits_apply, host_library, ledger_net, ledger_net_dollars,
        prices_cost, redact, signature, tool_from_definition, usage_from_provider,
    };
    #[pymodule_export]
    use crate::run::Run;
    #[pymodule_export]
    use crate::session::{EventSession, Session, Sessions};
    #[pymodule_export]
    use crate::store::{Originals, Store};
    #[pymodule_export]
    use crate::trace::Trace;
    #[pymodule_export]
    use crate::workflow::{
        Pipeline, check_fingerprint, cut_evidence, design_fingerprint, find_lost_edits,
        inject_design, missing_sections, read_failure_report, read_handoff, route_failure,
        route_task, write_failure_report, write_handoff,
    };
}
