//! Puts the readings of a call's arguments and of its output together.

use serde::{Deserialize, Serialize};

use super::activity::Activity;
use super::failure::cause::Cause;
use super::failure::detection::{self, shown};
use super::failure::obstacle::{self, Obstacle};
use super::failure::paper;
use super::files::operands::Touch;
use super::files::touched::{Scripts, Touched};
use super::files::workspace::Workspace;
use super::observation::{Failure, Observation, SignatureRule};
use super::output::noise::message_hash;
use super::output::wrapper::{self, ToolResult};
use super::privacy::echoes::without_echoes;
use super::privacy::outline::{MAX_OUTLINES, Outline};
use super::privacy::path_word::kept_folder;
use super::privacy::{evidence, label};
use super::shell::command::Command;
use super::shell::parser;
use super::shell::programs;
use super::text::starts_with_any;
use super::tool::input::{Input, MAX_READ_BYTES};
use super::tool::role;
use crate::lines::{self, Line};
use crate::{Call, Role, hash};

/// The most bytes in a failure's readable line.
const MAX_CAUSE_BYTES: usize = 200;

/// Whether a shell command failed, and why.
///
/// The same cause gives the same signature whatever the folder, line numbers, times, ids and
/// colours. Without an exit code, or where a pipe hides it, the output decides.
///
/// ```
/// use economizer::signature;
///
/// let here = signature("cc a.c", "a.c:3:9: error: 'count' undeclared", Some(1));
/// let there = signature("cc /src/a.c | tail", "/src/a.c:7:2: error: 'count' undeclared", Some(0));
/// assert_eq!(here.unwrap().signature, there.unwrap().signature);
/// assert_eq!(signature("grep -r error src", "", Some(1)), None);
/// ```
pub fn signature(command: &str, output: &str, exit_code: Option<i64>) -> Option<Failure> {
    let lines = ToolResult::new(output, true);
    let code = exit_code.or(lines.exit_code);
    let commands = parser::parse(lines::clip(command, MAX_READ_BYTES));
    let cause = shell_cause(&commands, output, lines.body(), code)?;
    Some(named(&cause, &commands, &outlines(&commands, &Workspace::default())))
}

/// One short line that names a call and is safe to store or to show. It keeps programs,
/// subcommands, option names and paths in the checkout at `root`, where they are well known or the
/// call shows them to be real, and leaves out all else.
///
/// ```
/// use economizer::Call;
/// use economizer::internal::call_label;
///
/// let input = serde_json::json!({ "command": "cd /shop/web && ./deploy.sh -p hunter2" });
/// let label = call_label(Call::new("bash", &input, ""), Some("/shop"));
/// assert_eq!(label, "cd web && ./deploy.sh -p …");
/// ```
pub fn call_label(call: Call, root: Option<&str>) -> String {
    Sense::new(root).read(call, None, SignatureRule::Cause).label
}

/// What a run remembers in order to read its next call.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Sense {
    workspace: Workspace,
    scripts: Scripts,
    /// The harness has marked a failed command with its code, so one without a mark succeeded.
    marks_failures: bool,
}

impl Sense {
    pub fn new(root: Option<&str>) -> Self {
        Self { workspace: Workspace::new(root), ..Self::default() }
    }

    /// The checkout's folder, as the host gave it.
    pub fn root(&self) -> Option<&str> {
        self.workspace.root()
    }

    /// `role` is the one that the host declared for the tool, if any.
    pub fn read<'a>(
        &mut self,
        call: Call<'a>,
        role: Option<Role>,
        signature: SignatureRule,
    ) -> Observation<'a> {
        let role = role.unwrap_or_else(|| role::role_of(call.tool));
        let input = Input::new(call, role);
        let role = match (role, input.command_text()) {
            (Role::Edit, Some("view")) => Role::Read,
            (Role::Edit, Some("create")) => Role::Write,
            _ => role,
        };
        let commands = if role == Role::Shell { input.commands() } else { Vec::new() };
        let output = ToolResult::new(call.output, matches!(role, Role::Shell | Role::Edit));
        let body = output.body();
        let code = call.exit_code.or(output.exit_code).or(call.is_error.then_some(1));
        let denied = code.map_or(role != Role::Read && body.len() == 1, |code| code != 0)
            && body.first().is_some_and(|line| wrapper::is_refusal(line));
        let cause = match role {
            _ if denied => None,
            Role::Shell if !(commands.is_empty() && call.is_error) => {
                self.marks_failures |= call.is_error && output.exit_code.is_some();
                let code = code.or((self.marks_failures && !commands.is_empty()).then_some(0));
                shell_cause(&commands, call.output, body, code)
            }
            _ => tool_cause(&input, body, code),
        };
        let obstacle = (cause.as_ref().filter(|_| role == Role::Shell))
            .and_then(|cause| obstacle::behind(cause, body, &commands));

        let mut touched = self.touched(&input, role);
        match role {
            _ if denied => {}
            Role::Shell => touched.commands(
                &commands,
                cause.as_ref().and_then(|cause| detection::culprit(&commands, cause)),
            ),
            _ if cause.is_none() => tool_files(&mut touched, &input, role, body),
            _ => {}
        }
        let Touched { folder, reads, edits, .. } = touched;
        let run = if answers_a_program(call.tool) { &[] } else { &commands[..] };
        if role::keeps_folder(call.tool) && input.folder.is_none() {
            self.stay_in(folder, &commands, body);
        }
        let activity = activity(call.tool, role, &commands);
        if !denied {
            let names = &mut self.workspace.names;
            evidence::note_commands(names, run, call.output, cause.is_some());
            if cause.is_none() {
                let edited = edits.iter().map(|edit| edit.path.as_str()).filter(|_| run.is_empty());
                let opened = input.path.filter(|_| role != Role::Other);
                edited.chain(opened).for_each(|path| names.add(path));
                evidence::note_tasks(names, &reads, body);
            }
            if activity == Activity::List {
                evidence::note_listing(names, run, body);
            }
        }

        let file = reads.first().or(edits.first().map(|edit| &edit.path)).map(String::as_str);
        let mut outlines = outlines(run, &self.workspace);
        if let Some(Obstacle::MissingProgram(name)) = &obstacle {
            for outline in &mut outlines {
                outline.omit_unfound(name);
            }
        }
        let failure = cause.as_ref().map(|cause| match signature {
            SignatureRule::Cause => named(cause, &commands, &outlines),
            SignatureRule::FirstErrorLine => {
                named(&paper::first_error_line(body), &commands, &outlines)
            }
        });
        let cause = cause.map(|cause| cause.lines).unwrap_or_default();
        Observation {
            call,
            role,
            activity,
            identity: input.identity,
            label: match outlines[..] {
                [] => {
                    let path = file.or(input.path);
                    label::of_tool(call.tool, input.pattern.is_some(), path, &self.workspace)
                }
                _ => label::of_commands(&commands, &outlines, &self.workspace),
            },
            ranged: input.ranged || !reads.is_empty() && commands.iter().any(Command::picks_lines),
            waits: input.waits || role::waits(call.tool) || commands.iter().any(Command::waits),
            commands,
            outlines,
            reads,
            edits,
            failure,
            cause: cause.into_iter().map(|at| at + output.body.start).collect(),
            obstacle,
            denied,
            lines: output.lines.into_iter().map(Line::new).collect(),
            skipped: output.skipped,
            body: output.body,
        }
    }

    /// Notes the folder in which a shell starts its next call.
    fn stay_in(&mut self, folder: String, commands: &[Command], body: &[&str]) {
        let may_not_exist = commands.iter().any(|it| it.hides_failure && it.program() == "cd");
        if body.last().is_some_and(|line| line.starts_with("Shell cwd was reset")) {
            self.workspace.folder.clear();
        } else if !may_not_exist && folder != self.workspace.folder {
            self.workspace.folder = kept_folder(folder, &self.workspace);
        }
    }

    fn touched<'a>(&mut self, input: &Input, role: Role) -> Touched<'a, '_> {
        let folder = match input.folder {
            Some(folder) => self.workspace.enter("", folder),
            None if role == Role::Shell => self.workspace.folder.clone(),
            None => String::new(),
        };
        let Self { workspace, scripts, .. } = self;
        Touched { workspace, scripts, folder, reads: Vec::new(), edits: Vec::new() }
    }
}

fn activity(tool: &str, role: Role, commands: &[Command]) -> Activity {
    match role {
        Role::Shell => programs::of_script(commands),
        Role::Read => Activity::Read,
        Role::Edit | Role::Write => Activity::Edit,
        Role::Search if role::lists_files(tool) => Activity::List,
        Role::Search => Activity::Search,
        Role::Other if role::plans(tool) => Activity::Plan,
        Role::Other => Activity::Other,
    }
}

/// Whether a shell tool types into a program that is running, which may have asked for a password.
fn answers_a_program(tool: &str) -> bool {
    tool.get(.."write".len()).is_some_and(|start| start.eq_ignore_ascii_case("write"))
}

fn outlines(commands: &[Command], workspace: &Workspace) -> Vec<Outline> {
    commands.iter().take(MAX_OUTLINES).map(|command| Outline::new(command, workspace)).collect()
}

fn named(cause: &Cause, commands: &[Command], outlines: &[Outline]) -> Failure {
    let line = without_echoes(&cause.text, commands, outlines);
    Failure {
        signature: format!("{:016x}", cause.hash),
        line: label::one_line(&line, MAX_CAUSE_BYTES),
    }
}

fn shell_cause(
    commands: &[Command],
    text: &str,
    body: &[&str],
    code: Option<i64>,
) -> Option<Cause> {
    let Some((text, code)) = wrapper::unpack(text) else {
        return detection::of_commands(commands, text, body, code);
    };
    let cause = detection::of_commands(commands, &text, &lines::split(&text), Some(code))?;
    Some(Cause { lines: Vec::new(), ..cause })
}

/// A tool other than the shell fails in its first line, about the file that it was given.
fn tool_cause(input: &Input, body: &[&str], code: Option<i64>) -> Option<Cause> {
    const TAG: &str = "<tool_use_error>";
    let at = body.iter().position(|line| !line.trim_ascii().is_empty());
    let line = at.map(|at| shown(body[at])).unwrap_or_default();
    let says_so = starts_with_any(&line, &[TAG, "apply_patch verification failed"])
        || body.len() <= 2 && starts_with_any(&line, &["Error: ", "ERROR: ", "Error executing"]);
    code.map_or(says_so, |code| code != 0).then(|| {
        let text = line.trim_start_matches(TAG).trim_end_matches("</tool_use_error>").to_owned();
        let hash = message_hash(hash::of(input.path.unwrap_or_default()), &text);
        Cause { lines: at.into_iter().collect(), hash, text }
    })
}

fn tool_files<'a>(touched: &mut Touched<'a, '_>, input: &Input<'a>, role: Role, body: &[&str]) {
    let says = |words: &[&str]| body.first().is_some_and(|it| words.iter().any(|w| it.contains(w)));
    match (role, input.path) {
        (Role::Read, Some(path)) => touched.file(path, Touch::Show, None),
        (Role::Search, Some(path)) => touched.file(path, Touch::Use, None),
        (Role::Edit, Some(path)) => touched.file(path, Touch::Change, None),
        (Role::Edit, None) => {
            touched.patch(input.patch.or(input.command_text()).unwrap_or_default());
        }
        (Role::Write, Some(path)) if says(&[" has been updated", "verwrote", "verwritten"]) => {
            touched.file(path, Touch::Change, input.content);
            touched.edits.iter_mut().for_each(|edit| edit.overwrote = true);
        }
        (Role::Write, Some(path)) => {
            let touch = if says(&["File created", "Created file"]) {
                Touch::Create
            } else {
                Touch::Replace
            };
            touched.file(path, touch, input.content);
        }
        _ => {}
    }
}
