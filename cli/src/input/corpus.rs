//! Recorded runs from many files, grouped by repository.
//!
//! Opening notes only where each conversation's line lies. A line is parsed when its turn comes, so
//! memory holds one conversation for each thread, however the files mix repositories. Compressed lines
//! and converted transcripts wait in a spool, and so are inflated or converted once.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::file::{Content, identify, read_database, unbilled};
use super::find::{Source, find};
use super::lines::Lines;
use super::progress::Progress;
use super::projects::{self, Place};
use super::repeats::{self, Fingerprint};
use super::spool::{Spool, read_at};
use super::task_log;
use super::usual::UsualFolder;
use crate::hosts::Harness;
use crate::log::Conversation;
use crate::show::{counted, harmless};

/// Every conversation under some paths.
pub struct Corpus {
    repos: Vec<Repo>,
    found_in: Vec<PathBuf>,
    shared: Arc<Shared>,
}

/// The conversations of one repository.
pub struct Repo {
    /// The repository's name; empty where the log gives none.
    pub name: String,
    entries: Vec<Entry>,
    shared: Arc<Shared>,
}

/// A conversation, and what kind of file held it.
#[derive(Clone, Debug)]
pub struct Recorded {
    /// The conversation.
    pub conversation: Conversation,
    /// Whether it came from a harness's own transcript.
    pub native: bool,
}

/// A conversation in a transcript, not yet read.
#[derive(Clone, Copy)]
pub(crate) struct Listed<'a> {
    repo: &'a Repo,
    entry: &'a Entry,
    pub opening: Opening,
}

/// How a conversation in a transcript began.
#[derive(Clone, Copy)]
pub(crate) struct Opening {
    harness: Option<Harness>,
    at: Option<f64>,
    /// The tokens of its first prompt.
    pub prompt: u32,
}

struct Shared {
    spool: Spool,
    progress: Progress,
    skipped: Mutex<Vec<String>>,
    /// The runs read from task logs in which no turn has a prompt's token counts.
    unbilled: AtomicU32,
}

/// Where one conversation's line lies.
struct Entry {
    /// As its own file names it.
    repo: String,
    source: Arc<Source>,
    origin: Origin,
    spooled: bool,
    offset: u64,
    len: usize,
}

enum Origin {
    TaskLog {
        line: u64,
    },
    Native {
        times: Vec<Option<f64>>,
        fingerprint: Fingerprint,
        place: Place,
        opening: Opening,
        shared_turns: usize,
    },
}

impl Corpus {
    /// Finds the conversations in files and folders.
    ///
    /// # Errors
    ///
    /// When a path that was given cannot be read, or none holds a conversation.
    pub fn open(paths: &[PathBuf]) -> Result<Self> {
        let mut skipped = Vec::new();
        let sources = find(paths, &mut skipped)?;
        Self::read(sources, skipped)
    }

    /// Finds the conversations in the agents' own folders.
    ///
    /// # Errors
    ///
    /// When none of them holds a conversation.
    pub fn usual(folders: &[UsualFolder]) -> Result<Self> {
        let (mut sources, mut skipped, mut found_in) = (Vec::new(), Vec::new(), Vec::new());
        for folder in folders {
            let files = folder.transcripts(&mut skipped);
            found_in.extend(files.first().map(|_| folder.path.clone()));
            sources.extend(files.into_iter().map(|path| Source { path, named: false }));
        }
        let places = folders.iter().map(|folder| format!("\n  {}", folder.path.display()));
        ensure!(
            !sources.is_empty(),
            "no transcripts were found. Name their folder, if it is none of these:{}",
            places.chain(skipped.iter().map(|cause| format!("\n{cause}"))).collect::<String>()
        );
        Ok(Self { found_in, ..Self::read(sources, skipped)? })
    }

    fn read(sources: Vec<Source>, mut skipped: Vec<String>) -> Result<Self> {
        let sources: Vec<_> = sources.into_iter().map(Arc::new).collect();
        let (spool, progress) = (Spool::new(), Progress::new("files", sources.len()));
        let indexed: Vec<_> = (sources.par_iter())
            .map(|source| Lines::open(&source.path).and_then(|lines| index(source, lines, &spool)))
            .inspect(|_| progress.step())
            .collect();
        let mut entries = Vec::new();
        for (source, indexed) in sources.iter().zip(indexed) {
            let (found, gaps) = source.excuse(indexed, &mut skipped)?.unwrap_or_default();
            entries.extend(found);
            skipped.extend(gaps);
        }
        let causes = skipped.iter().fold(String::new(), |all, cause| all + "\n  " + cause);
        ensure!(!entries.is_empty(), "no recorded runs were found{causes}");
        Ok(Self::group(entries, spool, skipped))
    }

    /// Reads a task log that is in memory. `name` stands for its path in messages.
    ///
    /// # Errors
    ///
    /// When it is not a task log.
    pub fn from_text(name: &str, task_log: &str) -> Result<Self> {
        let source = Arc::new(Source { path: name.into(), named: true });
        let spool = Spool::new();
        let entries = index(&source, Lines::new(task_log.as_bytes()), &spool);
        Ok(Self::group(entries.with_context(|| name.to_owned())?.0, spool, Vec::new()))
    }

    fn group(entries: Vec<Entry>, spool: Spool, skipped: Vec<String>) -> Self {
        let entries = arrange(entries);
        let progress = Progress::new("runs", entries.len());
        let shared =
            Arc::new(Shared { spool, progress, skipped: skipped.into(), unbilled: 0.into() });
        let places: Vec<_> = entries.iter().filter_map(Entry::place).collect();
        let mut projects = projects::names(&places).into_iter();
        let mut by_name = BTreeMap::<_, Vec<_>>::new();
        for entry in entries {
            let project = entry.place().and_then(|_| projects.next());
            by_name.entry(project.unwrap_or_else(|| entry.repo.clone())).or_default().push(entry);
        }
        let repo = |(name, entries)| Repo { name, entries, shared: Arc::clone(&shared) };
        Self { repos: by_name.into_iter().map(repo).collect(), found_in: Vec::new(), shared }
    }

    /// Those of the agents' usual folders that held transcripts.
    pub fn found_in(&self) -> &[PathBuf] {
        &self.found_in
    }

    /// The repositories, by name.
    pub fn repos(&self) -> &[Repo] {
        &self.repos
    }

    /// The conversations in one harness's transcripts, the oldest first.
    pub(crate) fn by_time(&self, harness: Harness) -> Vec<Listed<'_>> {
        let mut all = Vec::new();
        for repo in &self.repos {
            for entry in &repo.entries {
                if let Origin::Native { opening, .. } = entry.origin
                    && opening.harness == Some(harness)
                {
                    all.push(Listed { repo, entry, opening });
                }
            }
        }
        let start = |listed: &Listed| listed.opening.at.unwrap_or(0.0);
        all.sort_by(|a, b| start(a).total_cmp(&start(b)));
        all
    }

    /// The files and lines that were left out, each as its path and the cause. Ask after reading
    /// the conversations, since a bad line may only show then.
    pub fn skipped(&self) -> Vec<String> {
        let mut all = self.shared.skipped.lock().unwrap_or_else(PoisonError::into_inner).clone();
        all.sort();
        if let runs @ 1.. = self.shared.unbilled.load(Ordering::Relaxed) {
            all.push(format!(
                "the prompts' cost in {}, where no `usage` has `input`, `cache_read` or `cache_write`",
                counted(runs, "run", "runs")
            ));
        }
        all
    }

    /// Prints [`Self::skipped`] on standard error.
    pub fn warn(&self) {
        self.warn_of_first(usize::MAX);
    }

    /// Does what [`Self::warn`] does, and only counts those after the first `most`.
    pub fn warn_of_first(&self, most: usize) {
        let skipped = self.skipped();
        skipped.iter().take(most).for_each(|cause| eprintln!("skipped {}", harmless(cause)));
        if skipped.len() > most {
            eprintln!("skipped {} more, which --json lists", skipped.len() - most);
        }
    }
}

impl Repo {
    /// Whether it has this name, or one of its transcripts gave it this one.
    pub fn is_called(&self, name: &str) -> bool {
        self.name == name || self.entries.iter().any(|entry| entry.repo == name)
    }

    /// Reads the conversations in order, one at a time.
    pub fn conversations(&self) -> impl Iterator<Item = Result<Recorded>> + '_ {
        self.entries.iter().filter_map(|entry| self.excuse(entry, self.read(entry)).transpose())
    }

    /// Gives each conversation to `each`, in order. One that the controller refuses is left out
    /// like a bad line.
    ///
    /// # Errors
    ///
    /// Those of a file that the user named, and any of `each` that is not the controller's.
    pub fn for_each(&self, mut each: impl FnMut(Recorded) -> Result<()>) -> Result<()> {
        for entry in &self.entries {
            let Some(recorded) = self.excuse(entry, self.read(entry))? else { continue };
            match each(recorded) {
                Err(error) if error.is::<economizer::Error>() => {
                    self.excuse::<()>(entry, Err(error.context("the replay of a run")))?;
                }
                other => other?,
            }
        }
        Ok(())
    }

    fn read(&self, entry: &Entry) -> Result<Recorded> {
        let recorded = entry.read(&self.shared.spool);
        self.shared.progress.step();
        let mut recorded = recorded?;
        let turns = &recorded.conversation.turns;
        if recorded.native {
            recorded.conversation.repo.clone_from(&self.name);
        } else if turns.iter().map(|turn| turn.usage.prompt()).max() == Some(0) {
            self.shared.unbilled.fetch_add(1, Ordering::Relaxed);
        }
        Ok(recorded)
    }

    fn excuse<T>(&self, entry: &Entry, result: Result<T>) -> Result<Option<T>> {
        let mut skipped = self.shared.skipped.lock().unwrap_or_else(PoisonError::into_inner);
        entry.source.excuse(result, &mut skipped)
    }
}

impl Listed<'_> {
    /// The conversation, unless it is damaged and was left out.
    pub fn read(&self) -> Result<Option<Conversation>> {
        let recorded = self.repo.excuse(self.entry, self.entry.read(&self.repo.shared.spool))?;
        Ok(recorded.map(|recorded| recorded.conversation))
    }
}

impl Opening {
    fn of(conversation: &Conversation) -> Self {
        let mut prompts = conversation.turns.iter().map(|turn| turn.usage.prompt());
        Self {
            harness: conversation.harness.as_deref().map(Harness::named),
            at: conversation.turns.iter().find_map(|turn| turn.at),
            prompt: prompts.find(|&prompt| prompt > 0).unwrap_or(0),
        }
    }
}

impl Entry {
    fn fingerprint(&self) -> Option<&Fingerprint> {
        match &self.origin {
            Origin::TaskLog { .. } => None,
            Origin::Native { fingerprint, .. } => Some(fingerprint),
        }
    }

    fn place(&self) -> Option<&Place> {
        match &self.origin {
            Origin::TaskLog { .. } => None,
            Origin::Native { place, .. } => Some(place),
        }
    }

    fn read(&self, spool: &Spool) -> Result<Recorded> {
        let line = if self.spooled {
            spool.read(self.offset, self.len)?
        } else {
            read_at(File::open(&self.source.path)?, self.offset, self.len)?
        };
        Ok(match &self.origin {
            Origin::TaskLog { line: number } => {
                Recorded { conversation: task_log::parse(&line, *number)?, native: false }
            }
            Origin::Native { shared_turns, .. } => {
                let mut conversation = serde_json::from_slice(&line)?;
                if *shared_turns > 0 {
                    repeats::drop_turns(&mut conversation, *shared_turns);
                }
                Recorded { conversation, native: true }
            }
        })
    }
}

/// Notes where a file's conversations lie, and what of the file was left out.
fn index(
    source: &Arc<Source>,
    mut lines: Lines,
    spool: &Spool,
) -> Result<(Vec<Entry>, Vec<String>)> {
    let mut entries = Vec::new();
    let mut add = |repo, origin, spooled, offset, len| {
        entries.push(Entry { repo, source: Arc::clone(source), origin, spooled, offset, len });
    };
    let mut gaps = Vec::new();
    let mut add_native = |conversations: Vec<Conversation>, damage: Option<String>| {
        let more = damage.into_iter().chain(unbilled(&conversations));
        gaps.extend(more.map(|gap| format!("{}: {gap}", source.path.display())));
        for conversation in conversations {
            let line = serde_json::to_vec(&conversation)?;
            let origin = Origin::Native {
                times: conversation.turns.iter().map(|turn| turn.at).collect(),
                fingerprint: Fingerprint::of(&conversation, line.len()),
                place: Place::of(&conversation),
                opening: Opening::of(&conversation),
                shared_turns: 0,
            };
            add(conversation.repo, origin, true, spool.push(&line)?, line.len());
        }
        Ok(())
    };
    match identify(&mut lines, &source.path)? {
        Content::Native(conversations, damage) => add_native(conversations, damage)?,
        Content::Database => read_database(&source.path, |session| add_native(session, None))?,
        Content::TaskLog => index_task_log(lines, spool, add)?,
    }
    Ok((entries, gaps))
}

fn index_task_log(
    mut lines: Lines,
    spool: &Spool,
    mut add: impl FnMut(String, Origin, bool, u64, usize),
) -> Result<()> {
    loop {
        let line = lines.current();
        let repo = match task_log::repo(line) {
            Some(repo) => repo,
            None => task_log::parse(line, lines.number)?.repo,
        };
        let origin = Origin::TaskLog { line: lines.number };
        if lines.seekable {
            add(repo, origin, false, lines.offset, lines.len());
        } else {
            add(repo, origin, true, spool.push(line)?, line.len());
        }
        if !lines.advance()? {
            return Ok(());
        }
    }
}

/// Task logs come first, in the order given. Transcripts follow by time, without their repeats.
fn arrange(entries: Vec<Entry>) -> Vec<Entry> {
    let fingerprints: Vec<_> = entries.iter().filter_map(Entry::fingerprint).collect();
    let mut shared = repeats::shared_turns(&fingerprints).into_iter();
    let timed = |mut entry: Entry| {
        let Origin::Native { times, shared_turns, .. } = &mut entry.origin else {
            return Some((f64::NEG_INFINITY, entry));
        };
        *shared_turns = shared.next().flatten()?;
        let start = times.iter().skip(*shared_turns).find_map(|at| *at);
        Some((start.unwrap_or(f64::INFINITY), entry))
    };
    let mut entries: Vec<_> = entries.into_iter().filter_map(timed).collect();
    entries.sort_by(|(a, _), (b, _)| a.total_cmp(b));
    entries.into_iter().map(|(_, entry)| entry).collect()
}
