//! `economizer report` and `economizer replay`, which differ in what they read and how much they say.

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use economizer::Controller;
use rayon::prelude::*;

use super::Report;
use super::period::Period;
use super::spend::By;
use super::tally::Tally;
use crate::hosts::Harness;
use crate::input::{Corpus, Repo, UsualFolder};
use crate::replay::{self, Events, Options, Stream};
use crate::settings::{self, Settings};
use crate::tune;

/// More warnings than this would push the report off the screen.
const MOST_WARNINGS: usize = 3;

/// The arguments of `report`.
#[derive(Debug, clap::Args)]
pub struct ReportArgs {
    /// Transcripts or task logs, as files or folders [default: the agents' usual folders]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print one table in full
    #[arg(long, value_name = "WHAT")]
    by: Option<By>,
    #[command(flatten)]
    shared: Shared,
}

/// The arguments of `replay`.
#[derive(Debug, clap::Args)]
pub struct ReplayArgs {
    /// Task logs or transcripts, as files or folders [default: a small scripted sample]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print a JSON line for each decision
    #[arg(long)]
    events: bool,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Debug, clap::Args)]
struct Shared {
    #[command(flatten)]
    period: Period,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    /// Also write the report as one page with charts
    #[arg(long, value_name = "FILE", value_parser = page_path)]
    html: Option<PathBuf>,
    /// Claim only what this host can do [default: a transcript's own harness, else `library`]
    #[arg(long, value_name = "NAME")]
    host: Option<Harness>,
    /// Let even a host of hooks rewrite history that was already sent
    #[arg(long)]
    rewrite: bool,
    /// Charge each re-fetch this many more times, to see how much the result rests on them
    #[arg(long, value_name = "N", default_value_t = 0)]
    extra_refetches: u8,
    #[command(flatten)]
    settings: settings::Flags,
}

/// `--html *.jsonl` is an easy slip, and must not write over the first log.
fn page_path(text: &str) -> Result<PathBuf> {
    let path = PathBuf::from(text);
    let is_page = path.extension().is_some_and(|ending| ending == "html" || ending == "htm");
    let has_content = path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
    ensure!(is_page || !has_content, "that file exists and is no .html page, so it is left alone");
    Ok(path)
}

/// Runs `report`.
///
/// # Errors
///
/// When the settings or a named file cannot be read, or there are no transcripts.
pub fn report(args: &ReportArgs) -> Result<()> {
    let ReportArgs { paths, by, shared } = args;
    let table_only = by.is_some() && !shared.json && shared.html.is_none();
    let job = Job { replays: !table_only, ..Job::new(shared, Settings::of_user()?)? };
    let corpus =
        if paths.is_empty() { Corpus::usual(&UsualFolder::all())? } else { Corpus::open(paths)? };
    let repos = job.tally_all(&corpus);
    corpus.warn_of_first(MOST_WARNINGS);

    let report = Report::new(repos?, &corpus, false);
    let mut out = BufWriter::new(std::io::stdout().lock());
    job.write_page(&report)?;
    match by {
        _ if shared.json => writeln!(out, "{}", report.json())?,
        _ if report.repos.is_empty() => writeln!(out, "There are no runs in this period.")?,
        Some(by) => report.write_table(*by, &mut out)?,
        // Other people's transcripts say nothing of this user's settings.
        None if !paths.is_empty() => report.write_summary(Vec::new(), &mut out)?,
        None => {
            let tuning = tune::in_brief(&corpus, &job.options.settings.prices)?;
            report.write_summary(tuning, &mut out)?;
        }
    }
    Ok(out.flush()?)
}

/// Runs `replay`.
///
/// # Errors
///
/// When the settings or a named file cannot be read.
pub fn replay(args: &ReplayArgs) -> Result<()> {
    let job = Job::new(&args.shared, Settings::default())?;
    let scripted = args.paths.is_empty();
    let corpus = if scripted {
        Corpus::from_text("the sample", &replay::sample()?)?
    } else {
        Corpus::open(&args.paths)?
    };
    let mut out = BufWriter::new(std::io::stdout().lock());
    let repos = if args.events {
        let mut events = Events::to(&mut out);
        corpus.repos().iter().map(|repo| job.tally(repo, &mut events)).collect()
    } else {
        job.tally_all(&corpus)
    };
    corpus.warn();

    let report = Report::new(repos?, &corpus, scripted);
    ensure!(!report.repos.is_empty(), "there are no runs in these paths");
    job.write_page(&report)?;
    if args.shared.json {
        writeln!(out, "{}", report.json())?;
    } else if !args.events {
        report.write_text(&mut out)?;
    }
    Ok(out.flush()?)
}

/// What to find out about each repository.
struct Job<'a> {
    args: &'a Shared,
    options: Options,
    /// Whether more is wanted than the recorded spending.
    replays: bool,
}

impl<'a> Job<'a> {
    fn new(args: &'a Shared, settings: Settings) -> Result<Self> {
        args.period.check()?;
        let settings = args.settings.on(settings)?;
        let Shared { host, rewrite, extra_refetches, .. } = *args;
        let options = Options { settings, host, rewrite, extra_refetches };
        Ok(Self { args, options, replays: true })
    }

    fn tally_all(&self, corpus: &Corpus) -> Result<Vec<Tally>> {
        corpus.repos().par_iter().map(|repo| self.tally(repo, &mut Events::none())).collect()
    }

    /// Replays one repository from an empty state.
    fn tally(&self, repo: &Repo, events: &mut Events) -> Result<Tally> {
        let Settings { config, prices, .. } = &self.options.settings;
        let mut stream = Stream::new(Controller::new(config.clone())?, &self.options);
        let mut tally = Tally::new(self.args.html.is_some());
        repo.for_each(|mut recorded| {
            let opening = recorded.conversation.turns.first().map_or(0, |turn| turn.usage.prompt());
            if !self.args.period.crop(&mut recorded.conversation) {
                return Ok(());
            }
            let run = &recorded.conversation;
            tally.spend.add(run, prices);
            match self.replays.then(|| stream.play(&recorded, events)).transpose() {
                Ok(Some(played)) => tally.add(run, &played, opening),
                unplayed => {
                    tally.add_unplayed(run, prices);
                    unplayed?;
                }
            }
            Ok(())
        })?;
        Ok(tally.finish(repo.name.clone(), &stream.statuses()))
    }

    fn write_page(&self, report: &Report) -> Result<()> {
        let Some(path) = &self.args.html else { return Ok(()) };
        std::fs::write(path, report.html()).with_context(|| path.display().to_string())
    }
}
