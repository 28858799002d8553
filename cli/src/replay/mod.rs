//! `economizer replay`: runs the controller over recorded runs, and prices what it would have done.
//!
//! This module plays both the host and the provider. It assumes that the agent would otherwise
//! have acted the same, so every figure is an estimate.

mod events;
mod played;
mod player;
mod provider;
mod recording;
mod removed;
mod sample;
mod stream;
mod totals;

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use economizer::Controller;
use rayon::prelude::*;

pub use events::{Event, Events, Sent};
pub use played::Played;
pub(crate) use played::{Intervention, PlayedTurn};
pub use stream::{Options, Stream};
pub use totals::Totals;

use crate::hosts::Harness;
use crate::input::{Corpus, Repo};
use crate::report::{Report, Tally};
use crate::settings;

/// The arguments of `replay`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Task logs or transcripts, as files or folders [default: a small scripted sample]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    settings: settings::Flags,
    /// Claim only what this host can do [default: a transcript's own harness, else `library`]
    #[arg(long, value_name = "NAME")]
    host: Option<Harness>,
    /// Also allow rewriting history that was already sent
    #[arg(long)]
    rewrite: bool,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    /// Print a JSON line for each decision
    #[arg(long)]
    events: bool,
    /// Also write the report as one page with charts
    #[arg(long, value_name = "FILE", value_parser = page_path)]
    html: Option<PathBuf>,
}

/// `--html *.jsonl` is an easy slip, and must not write over the first log.
fn page_path(text: &str) -> Result<PathBuf> {
    let path = PathBuf::from(text);
    let is_page = path.extension().is_some_and(|ending| ending == "html" || ending == "htm");
    let has_content = path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
    ensure!(is_page || !has_content, "that file exists and is no .html page, so it is left alone");
    Ok(path)
}

/// Runs the command.
///
/// # Errors
///
/// When the settings or a named file cannot be read.
pub fn run(args: &Args) -> Result<()> {
    let options =
        Options { settings: args.settings.settings()?, host: args.host, rewrite: args.rewrite };
    let scripted = args.paths.is_empty();
    let corpus = if scripted {
        Corpus::from_text("the sample", &sample::task_log()?)?
    } else {
        Corpus::open(&args.paths)?
    };
    let mut out = BufWriter::new(std::io::stdout().lock());

    let tally = |repo, events: &mut Events| replay(repo, &options, args.html.is_some(), events);
    let repos: Result<Vec<Tally>> = if args.events {
        let mut events = Events::to(&mut out);
        corpus.repos().iter().map(|repo| tally(repo, &mut events)).collect()
    } else {
        corpus.repos().par_iter().map(|repo| tally(repo, &mut Events::none())).collect()
    };
    corpus.warn();
    let repos = repos?;
    ensure!(repos.iter().any(|repo| repo.totals.tasks > 0), "there are no runs in these paths");

    let report = Report::new(repos, scripted);
    if let Some(path) = &args.html {
        std::fs::write(path, report.html()).with_context(|| path.display().to_string())?;
    }
    if args.json {
        writeln!(out, "{}", report.json())?;
    } else if !args.events {
        report.write_text(&mut out)?;
    }
    Ok(out.flush()?)
}

/// Replays one repository from an empty state.
fn replay(repo: &Repo, options: &Options, for_page: bool, events: &mut Events) -> Result<Tally> {
    let mut stream = Stream::new(Controller::new(options.settings.config.clone())?, options);
    let mut tally = Tally::new(for_page);
    for recorded in repo.conversations() {
        let recorded = recorded?;
        tally.add(&recorded.conversation, &stream.play(&recorded, events)?);
    }
    Ok(tally.finish(repo.name.clone(), &stream.statuses()))
}
