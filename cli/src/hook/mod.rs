//! `economizer hook` and `recall`: live control of the agent CLIs, one process per event.
//!
//! A `dialect` turns the agent's JSON into an `Event`, and a `Reply` back into JSON. In between,
//! `serve` loads the conversation's `Session`, applies the event and saves it. What conversations
//! share is their `Project`.

mod dialect;
mod event;
mod project;
mod serve;
mod session;
mod transcript;

use std::io::{self, Read, Write};
use std::panic;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use clap::ValueEnum;
use economizer_store::{Originals, StateFile};
use serde_json::Value;

use self::event::{Kind, Reply};
use crate::input::json;

pub use dialect::Agent;
pub(crate) use project::Project;

/// Far above any output that these agents hand to a hook.
const MAX_EVENT_BYTES: u64 = 64 << 20;

/// The arguments of `hook`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The agent that is calling
    agent: Agent,
    /// The event's name, where the agent leaves it out of the JSON
    event: Option<String>,
}

/// Serves one event from standard input.
///
/// It cannot fail, because to these agents a failing hook means "block this". After an error the
/// agent carries on as if there were no hook.
pub fn run(args: &Args) {
    // A panic has printed its own message by the time it is caught.
    if let Ok(Err(error)) = panic::catch_unwind(|| answer(args)) {
        _ = writeln!(io::stderr(), "economizer: {error:#}");
    }
}

fn answer(args: &Args) -> Result<()> {
    let payload = read_payload()?;
    let name = args.event.as_deref().or(payload["hook_event_name"].as_str());
    let name = name.context("the event has no name")?;
    let dialect = args.agent.dialect();
    let Some(event) = dialect.read(name, &payload) else { return Ok(()) };
    ensure!(!event.session.is_empty(), "the event names no session");
    let reply = match serve::serve(args.agent, &event) {
        Ok(reply) => reply,
        // The person hears of a lasting fault once a prompt, rather than on every call.
        Err(error) if matches!(event.kind, Kind::Start(_) | Kind::Stop) => {
            Reply { notice: Some(format!("economizer is off: {error:#}")), ..Reply::default() }
        }
        Err(error) => return Err(error),
    };
    if reply != Reply::default() {
        writeln!(io::stdout(), "{}", dialect.write(name, &payload, reply))?;
    }
    Ok(())
}

fn read_payload() -> Result<Value> {
    let mut bytes = Vec::new();
    io::stdin().take(MAX_EVENT_BYTES).read_to_end(&mut bytes)?;
    // The agent would report a closed pipe as a failed hook.
    let excess = io::copy(&mut io::stdin(), &mut io::sink())?;
    ensure!(excess == 0, "the event is past the limit of {MAX_EVENT_BYTES} bytes");
    json::parse(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes))
        .context("the event is not JSON")
}

/// Prints the whole of an output that a hook shortened.
///
/// # Errors
///
/// When nothing is kept under `id`.
pub fn recall(id: &str) -> Result<()> {
    // The hook that sees this output takes the page that follows a colon.
    let name = id.split(':').next().unwrap_or(id);
    let text = originals()?.recall(name)?.ok_or_else(|| {
        anyhow!(
            "no output has the id {id:?}; they are kept for a week, so repeat the call that made it"
        )
    })?;
    Ok(io::stdout().write_all(text.as_bytes())?)
}

/// Takes a tool out of the mask at once, if `state` is that of an agent's hooks in this repository.
pub(crate) fn unmask(state: &StateFile, tool: &str) -> Result<()> {
    let projects =
        Agent::value_variants().iter().flat_map(|&agent| Project::find(agent, Path::new(".")));
    for project in projects.filter(|project| project.state == *state) {
        project.unmask(tool)?;
    }
    Ok(())
}

/// One folder serves all repositories, because the agent may recall from any directory.
fn originals() -> Result<Originals> {
    Ok(Originals::in_folder(economizer_store::state_folder()?.join("originals")))
}
