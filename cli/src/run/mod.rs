//! `economizer run`: one command behind a proxy of its own.
//!
//! Each agent's module finds where its requests would have gone, and changes the `Launch` so that
//! they go there through us. Where that cannot be done safely, the command runs with no proxy.

mod claude;
mod codex;
mod copilot;
mod gemini;
mod launch;
mod process;
mod sdks;

use std::collections::HashSet;
use std::env;
use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::net::{Ipv4Addr, TcpListener};
use std::process::ExitCode;
use std::sync::mpsc;

use anyhow::Result;
use economizer_store::{Gateway, GatewayOptions, Options};

use self::launch::{Launch, PROXIED, variable};
use self::process::Ending;
use crate::agents::Agent;
use crate::proxy::{self, Server, SharedArgs, presence, say};

/// Messages wait for the command's end, since it may be drawing on the terminal.
const MOST_MESSAGES: usize = 20;

/// The arguments of `run`.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    shared: SharedArgs,
    /// The agent or program, and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

/// Runs the command, and gives its exit code.
///
/// # Errors
///
/// When a flag or a setting is wrong.
pub fn run(args: &Args) -> Result<ExitCode> {
    type Redirect = fn(&mut Launch) -> Result<()>;
    let (agent, redirect): (_, Redirect) = match launch::program_name(&args.command).as_str() {
        "claude" => ("claude", claude::redirect),
        "codex" => ("codex", codex::redirect),
        "copilot" => ("copilot", copilot::redirect),
        "gemini" => ("gemini", gemini::redirect),
        _ => (proxy::UNNAMED_AGENT, sdks::redirect),
    };
    let attended =
        io::stdin().is_terminal() || io::stdout().is_terminal() || io::stderr().is_terminal();
    let gateway = Gateway::new(
        Options { single_user: true, ..args.shared.options(agent)? },
        GatewayOptions { unattended: !attended, scope_by_key: false },
    )?;
    let (log, messages) = mpsc::sync_channel(MOST_MESSAGES);
    let start = || -> Result<_> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let mut launch = Launch::new(&args.command, listener.local_addr()?);
        redirect(&mut launch)?;
        let log = move |message: &str| _ = log.try_send(message.to_owned());
        Ok((Server::start(listener, launch.routes(), gateway.clone(), log)?, launch))
    };
    let (server, launch) = match start() {
        Ok(started) => started,
        Err(why) => {
            say(&format!("running with no proxy: {why:#}"));
            return Ok(process::replace_with(process::command(&args.command)));
        }
    };

    let ending = process::run(launch.command());
    server.stop();
    drop(launch);
    if ending.has_run() {
        // An agent that retries a refused request brings the same message again.
        let mut said = HashSet::new();
        messages.try_iter().filter(|it| said.insert(it.clone())).for_each(|it| say(&it));
        say(&proxy::summary(&gateway.totals()));
    }
    // A program may swallow the refusal, and a stop must never look like success.
    let hides_a_stop = gateway.has_stopped() && matches!(ending, Ending::Exited(0));
    Ok(if hides_a_stop { ExitCode::FAILURE } else { ending.pass_on() })
}

/// For a hook: whether the agent that started it sends its requests through a proxy of ours.
pub(crate) fn is_proxied(agent: Agent) -> bool {
    let base_url = || match agent {
        // It gives hooks the variables of its settings too.
        Agent::Claude => variable(claude::BASE_URL),
        Agent::Copilot => presence::has_ever_run().then(copilot::base_url_of_parent).flatten(),
        Agent::Codex => presence::has_ever_run().then(codex::configured_base_url).flatten(),
    };
    env::var(PROXIED).is_ok_and(|names| names.split(',').any(|name| name.trim() == agent.name()))
        || base_url().is_some_and(|url| presence::is_ours(&url))
}
