//! `economizer status`, `forget` and `keep`: see what was learned, and overrule it.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use economizer::pricing::Lever;
use economizer::{CacheLifetime, ContextStatus, Controller, MaskReason, Status, ToolStatus};
use economizer_store::{Repository, StateFile};

use crate::agents::Project;
use crate::install::mask;
use crate::show;

/// Which state a command is about.
#[derive(Debug, clap::Args)]
pub struct Which {
    /// The state file [default: this repository's, for its one agent]
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// The agent, where this repository has states for several
    #[arg(long, value_name = "NAME", conflicts_with = "state")]
    agent: Option<String>,
}

/// The arguments of `status`.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    which: Which,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Which {
    fn open(&self) -> Result<(StateFile, Controller)> {
        let file = match (&self.state, &self.agent) {
            (Some(path), _) => StateFile::new(path),
            (None, Some(agent)) => StateFile::for_repository(".", agent)?,
            (None, None) => only_state()?,
        };
        let controller = file
            .load()?
            .with_context(|| format!("there is no state at {}", file.path().display()))?;
        Ok((file, controller))
    }
}

fn only_state() -> Result<StateFile> {
    let folder = Repository::find(".")?.state_folder()?;
    let paths = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|end| end == "json")).collect();
    paths.sort();
    match &paths[..] {
        [] => {
            bail!("this repository has no state; run `economizer install AGENT`, or give --state")
        }
        [path] => Ok(StateFile::new(path)),
        _ => {
            let agents: Vec<_> =
                paths.iter().filter_map(|path| path.file_stem()?.to_str()).collect();
            bail!("choose an agent with --agent: {}", agents.join(", "))
        }
    }
}

/// Removes a skill for good.
///
/// # Errors
///
/// When there is no such state or skill.
pub fn forget(which: &Which, id: &str) -> Result<()> {
    which.open()?.0.update(|controller| controller.forget_skill(id))??;
    Ok(writeln!(io::stdout(), "Forgot {id}.")?)
}

/// Gives a tool back for good.
///
/// # Errors
///
/// When there is no such state or tool.
pub fn keep(which: &Which, tool: &str) -> Result<()> {
    let (file, _) = which.open()?;
    let kept = file.update(|controller| controller.keep_tool(tool))?;
    // Hooks keep every tool, whether or not their state knows its name.
    match Project::with_state(&file) {
        Some(project) => _ = mask::lift(&project)?,
        None => kept?,
    }
    Ok(writeln!(io::stdout(), "{tool} stays loaded from the next conversation on.")?)
}

/// Runs `status`.
///
/// # Errors
///
/// When there is no such state, or it is damaged.
pub fn run(args: &Args) -> Result<()> {
    let status = args.which.open()?.1.status();
    let mut out = io::stdout().lock();
    if args.json {
        return Ok(writeln!(out, "{}", serde_json::to_string(&status)?)?);
    }
    if status.tasks == 0 && status.skills.is_empty() {
        return Ok(writeln!(out, "Nothing is learned yet: the agent has not finished a task.")?);
    }
    writeln!(out, "Learned from {}.", tasks(status.tasks))?;
    write_skills(&status, &mut out)?;
    write_tools(&status.tools, &mut out)?;
    write_guard(&status, &mut out)?;
    write_context(&status.context, &mut out)?;
    Ok(write_ledger(&status, &mut out)?)
}

fn tasks(count: u32) -> String {
    show::counted(count, "task", "tasks")
}

fn write_skills(status: &Status, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "\nSkills{}", if status.skills.is_empty() { ": none yet" } else { "" })?;
    for skill in &status.skills {
        let evidence = skill.evidence;
        writeln!(out, "  {}  {}", skill.id, skill.text)?;
        writeln!(
            out,
            "      {}; of {} in scope, {} confirmed it, {} needed it and {} opposed it",
            skill.state,
            tasks(evidence.in_scope),
            evidence.confirmed,
            evidence.needed,
            evidence.opposed
        )?;
    }
    Ok(())
}

fn write_tools(tools: &[ToolStatus], out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "\nTools{}", if tools.is_empty() { ": none that could be masked" } else { "" })?;
    for tool in tools {
        let state = match tool.masked {
            Some(MaskReason::OnDemand { saving }) => {
                format!("loaded on demand, to save about {saving} a task")
            }
            Some(_) => "masked".into(),
            None if tool.kept => "kept by you".into(),
            None if tool.pinned => "pinned by a re-audit".into(),
            None => "loaded".into(),
        };
        let name = tool.name.as_deref().unwrap_or("(unnamed)").escape_debug().to_string();
        writeln!(out, "  {name:24} {state}; not called for {}", tasks(tool.idle_tasks))?;
    }
    Ok(())
}

fn write_guard(status: &Status, out: &mut impl Write) -> io::Result<()> {
    let guard = &status.guard;
    match guard.budget {
        Some(turns) => write!(out, "\nBudget: {turns} turns, from {} successes.", guard.samples)?,
        None => write!(out, "\nBudget: none until {} more successes.", guard.samples_needed)?,
    }
    writeln!(out, " {} redirects and {} aborts so far.", guard.redirects, guard.aborts)
}

fn write_context(context: &ContextStatus, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "\nWhat leaving text out would have gained lately")?;
    for output in &context.outputs {
        let kind = show::name(output.activity);
        writeln!(out, "  {kind:8} routine lines {:>9}   bulk {:>9}", output.routine, output.bulk)?;
    }
    let (warm, cold) = (context.warm_elision, context.cold_elision);
    writeln!(out, "  elision  on a warm cache {warm:>7}   cold {cold:>9}")?;
    let lifetime = match context.cache.lifetime {
        Some(CacheLifetime::OneHour) => "one hour is cheaper",
        Some(CacheLifetime::FiveMinutes) => "five minutes is cheaper",
        None => "no advice",
    };
    writeln!(
        out,
        "\nCache: {lifetime}. One hour would have gained {} lately.",
        context.cache.one_hour_gain
    )
}

fn write_ledger(status: &Status, out: &mut impl Write) -> io::Result<()> {
    let ledger = &status.ledger;
    writeln!(out, "\nSpent {:.0}, and saved an estimated {:.0}", ledger.spent, ledger.net())?;
    for lever in Lever::ALL {
        let name = show::name(lever);
        writeln!(
            out,
            "  {name:8} saved {:>11.0}   cost {:>11.0}",
            ledger[lever].saved, ledger[lever].cost
        )?;
    }
    writeln!(out, "\nAmounts are in uncached input tokens.")
}
