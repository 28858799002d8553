//! Chooses a task's route and track from what the host knows. Doubt means heavy.

use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

use super::config::roles_of;
use super::{AgentRole, Boundary, Duty, PathRule, PipelineConfig, PipelinePhase, PipelineRoute};
use crate::{Error, Result};

const MAX_FILES: usize = 10_000;
const MAX_PATH_BYTES: usize = 4096;

/// What the host knows of a task before it starts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
#[serde(default, deny_unknown_fields)]
pub struct TaskScope {
    /// The files to change, relative to the repository. Empty when they are unknown.
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub files: Vec<String>,
    /// The boundaries that it changes: empty for none, and absent when that is unknown.
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub touches: Option<Vec<Boundary>>,
    /// The route, where the host knows better than the paths.
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub route: Option<PipelineRoute>,
}

/// How much of the pipeline a task gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Enum))]
#[serde(rename_all = "snake_case")]
pub enum Track {
    /// The ticket, one implementer, one review and the release.
    Fast,
    /// Every role of the route.
    Heavy,
}

/// What to run for a task, and why.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
pub struct Routing {
    /// The part of the system that it concerns.
    pub route: PipelineRoute,
    /// How much of the route runs.
    pub track: Track,
    /// The phases that run, each with only the roles that work.
    pub phases: Vec<PipelinePhase>,
    /// Why it takes this track.
    pub reason: String,
}

/// Chooses the route, the track and the roles for a task.
///
/// # Errors
///
/// [`Error::InvalidConfig`] for a limit out of range, two roles of one name or a route with no
/// role, and [`Error::LimitExceeded`] past 10,000 files or 4,096 bytes in a path.
pub fn route_task(scope: &TaskScope, config: &PipelineConfig) -> Result<Routing> {
    config.validate()?;
    Error::limit("the number of target files", scope.files.len(), MAX_FILES)?;
    let longest = scope.files.iter().map(String::len).max().unwrap_or(0);
    Error::limit("a target file's path, in bytes,", longest, MAX_PATH_BYTES)?;
    let rules: Vec<Matcher> = config.paths.iter().map(Matcher::new).collect();
    let mut files: Vec<Target> = scope.files.iter().map(|path| Target::new(path, &rules)).collect();
    files.sort_by(|a, b| a.path.cmp(&b.path));
    files.dedup_by(|a, b| a.path == b.path);

    let is_staffed = |route: &_| config.roles().any(|(_, role)| role.routes.contains(route));
    let inferred = || Some(common_route(&files)).filter(is_staffed);
    let route = scope.route.or_else(inferred).unwrap_or(PipelineRoute::Full);
    if !is_staffed(&route) {
        let problem = format!("none works on the route `{route:?}`").to_lowercase();
        return Err(Error::config("phases.roles", problem));
    }
    let reason = why_heavy(scope, &files, config.fast_files);
    Ok(match (reason, fast_phases(config, route, &files)) {
        (Some(reason), _) => Routing::heavy(config, route, reason),
        (None, None) => Routing::heavy(config, route, "its route has no fast implementer".into()),
        (None, Some(phases)) => {
            let reason = "few files, all known, and no change to a contract, schema, public \
                          interface or dependency";
            Routing { route, track: Track::Fast, phases, reason: reason.into() }
        }
    })
}

impl Routing {
    pub(super) fn heavy(config: &PipelineConfig, route: PipelineRoute, reason: String) -> Self {
        let phases = select(&config.phases, |role| role.routes.contains(&route));
        Self { route, track: Track::Heavy, phases, reason }
    }
}

fn why_heavy(scope: &TaskScope, files: &[Target], fast_files: u32) -> Option<String> {
    let named = |boundary| match boundary {
        Boundary::Contract => "a contract",
        Boundary::Schema => "a schema",
        Boundary::PublicInterface => "a public interface",
        Boundary::Dependency => "a dependency",
    };
    Some(if let Some(&[boundary, ..]) = scope.touches.as_deref() {
        format!("it changes {}", named(boundary))
    } else if let Some((path, boundary)) = files.iter().find_map(|f| Some((&f.path, f.touches?))) {
        format!("{path} is evidence of a change to {}", named(boundary))
    } else if files.is_empty() || !files.iter().all(Target::is_one_file) {
        "its target files are not all known".into()
    } else if files.len() > fast_files as usize {
        format!("it has {} target files, and the fast track takes {fast_files}", files.len())
    } else if scope.touches.is_none() {
        "nobody knows whether it changes a contract, schema, public interface or dependency".into()
    } else {
        return None;
    })
}

/// Prose that comes with a change does not widen its route.
fn common_route(files: &[Target]) -> PipelineRoute {
    let mut code = code_routes(files);
    match code.next() {
        None if !files.is_empty() => PipelineRoute::Docs,
        Some(Some(first)) if code.all(|route| route == Some(first)) => first,
        _ => PipelineRoute::Full,
    }
}

fn code_routes(files: &[Target]) -> impl Iterator<Item = Option<PipelineRoute>> {
    files.iter().map(|file| file.route).filter(|&route| route != Some(PipelineRoute::Docs))
}

/// Keeps one implementer: the first who knows the first recognised file, or else the first.
fn fast_phases(
    config: &PipelineConfig,
    route: PipelineRoute,
    files: &[Target],
) -> Option<Vec<PipelinePhase>> {
    let phases = select(&config.phases, |role| role.fast && role.routes.contains(&route));
    let home = code_routes(files).flatten().next().unwrap_or(route);
    let implementers = roles_of(&phases).filter(|(_, role)| role.duty == Duty::Implement);
    let (_, one) =
        implementers.min_by_key(|(phase, role)| (*phase, !role.routes.contains(&home)))?;
    Some(select(&phases, |role| role.duty != Duty::Implement || role.name == one.name))
}

fn select(phases: &[PipelinePhase], works: impl Fn(&AgentRole) -> bool) -> Vec<PipelinePhase> {
    let mut phases = phases.to_vec();
    phases.retain_mut(|phase| {
        phase.roles.retain(&works);
        !phase.roles.is_empty()
    });
    phases
}

/// One target file, and what the path rules say of it.
struct Target {
    path: String,
    route: Option<PipelineRoute>,
    touches: Option<Boundary>,
}

impl Target {
    fn new(path: &str, rules: &[Matcher]) -> Self {
        let path = path.trim().replace('\\', "/").trim_start_matches("./").to_owned();
        let rooted = format!("/{}", path.to_lowercase());
        let matching = || rules.iter().filter(|rule| rule.matches(&rooted));
        let route = matching().find_map(|matcher| matcher.rule.route);
        let touches = matching().find_map(|matcher| matcher.rule.touches);
        Self { path, route, touches }
    }

    /// A folder or a pattern stands for any number of files.
    fn is_one_file(&self) -> bool {
        !matches!(self.path.rsplit('/').next(), Some("" | "." | ".."))
            && !self.path.contains(['*', '?'])
    }
}

struct Matcher<'a> {
    rule: &'a PathRule,
    patterns: Vec<WildMatch>,
}

impl<'a> Matcher<'a> {
    fn new(rule: &'a PathRule) -> Self {
        let compile = |pattern: &String| {
            let any_depth = if pattern.starts_with('/') { "" } else { "*/" };
            let contents = if pattern.ends_with('/') { "*" } else { "" };
            WildMatch::new(&format!("{any_depth}{}{contents}", pattern.to_lowercase()))
        };
        Self { rule, patterns: rule.patterns.iter().map(compile).collect() }
    }

    fn matches(&self, path: &str) -> bool {
        self.patterns.iter().any(|pattern| pattern.matches(path))
    }
}
