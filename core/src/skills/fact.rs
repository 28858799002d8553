//! The kinds of fact that the miner knows, their wording, and how each one reads a command.

use std::fmt::{self, Display};

use super::attempt::{Attempt, Ending};
use super::evidence::{Stance, Verdict};
use super::remedies::{is_optional, is_preparation, option_cures, option_name, setting_cures};
use super::toolchain::{Form, Job, after};
use crate::sense::{OMITTED, public};

/// A trap in the environment, with the way round it where one was seen. Every string is from the
/// outline of a command.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Fact {
    /// A program, or a tool under a launcher, is not found.
    Absent { trap: String },
    /// A tool fails however it is launched, and another does its job.
    Tool { trap: String, remedy: String },
    /// A tool fails under one launcher and works under another.
    Launcher { trap: String, remedy: String },
    /// A form fails without this variable.
    Variable { trap: String, setting: String },
    /// A form fails until the shell is prepared.
    Setup { trap: String, setup: String },
    /// A form fails in the folder where tasks begin, and works in this one.
    Folder { trap: String, folder: String },
    /// Commands fail on text that is not ASCII.
    Ascii,
    /// This variable cures encoding errors, whichever command has them.
    Encoding { setting: String },
    /// A form fails without these options.
    Option { trap: String, words: String },
    /// A form does not know this option.
    NoOption { trap: String, option: String },
    /// A test runner wants its labels in another spelling.
    Label { trap: String, spelling: Spelling },
    /// An earlier release learned something that today's rules refuse.
    Refused,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Spelling {
    Dotted,
    Path,
    Without(String),
    With(String),
}

impl Spelling {
    pub fn fits(&self, label: &str) -> bool {
        match self {
            Self::Dotted => !label.contains('/') && !label.contains("::"),
            Self::Path => label.contains('/'),
            Self::Without(prefix) => !label.starts_with(prefix),
            Self::With(prefix) => label.starts_with(prefix),
        }
    }
}

/// How a command bears on a fact.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Bearing {
    /// It met the trap.
    Trapped,
    /// It should have met the trap, and did not.
    Unharmed,
    /// It took the way round.
    Remedy,
}

impl Fact {
    /// Whether an agent that follows the line can do no harm by it. No other fact becomes a skill.
    pub fn is_harmless(&self) -> bool {
        let trap = Form::new(self.trap());
        // A temporary folder is gone by the next task.
        let is_lasting = |remedy: &str| !remedy.contains("/tmp/");
        let is_known = match self {
            // A lone unknown word may be a password.
            Self::Absent { trap } => trap.contains([' ', '/']) || public::is_program(trap),
            Self::Ascii => true,
            Self::Tool { remedy, .. } => is_lasting(remedy) && Form::new(remedy).replaces(trap),
            Self::Launcher { remedy, .. } => {
                is_lasting(remedy) && Form::new(remedy).relaunches(trap)
            }
            Self::Variable { setting, .. } | Self::Encoding { setting } => {
                !setting_cures(setting).is_empty()
            }
            Self::Setup { setup, .. } => is_preparation(setup),
            // A deeper folder is one package among several, or a dependency.
            Self::Folder { folder, .. } => {
                !folder.contains('/') && trap.job().is_some_and(|job| job != Job::Interpret)
            }
            Self::Option { trap, words } => option_cures(trap, words).is_some(),
            Self::NoOption { option, .. } => is_optional(option),
            Self::Label { .. } => trap.job() == Some(Job::Test),
            Self::Refused => false,
        };
        is_known && !self.trap().is_empty() && !self.to_string().contains(OMITTED)
    }

    /// What the fact warns of. Forgetting a skill forgets every fact about the same trap.
    pub fn trap(&self) -> &str {
        match self {
            Self::Ascii | Self::Encoding { .. } => "encoding errors",
            Self::Absent { trap }
            | Self::Tool { trap, .. }
            | Self::Launcher { trap, .. }
            | Self::Variable { trap, .. }
            | Self::Setup { trap, .. }
            | Self::Folder { trap, .. }
            | Self::Option { trap, .. }
            | Self::NoOption { trap, .. }
            | Self::Label { trap, .. } => trap,
            Self::Refused => "",
        }
    }

    /// Whether this line makes `other`'s needless.
    pub fn covers(&self, other: &Self) -> bool {
        match self {
            Self::Tool { trap, .. } => (other.trap().strip_suffix(trap.as_str()))
                .is_some_and(|launcher| launcher.is_empty() || launcher.ends_with(' ')),
            Self::Launcher { .. } | Self::Encoding { .. } => self.trap() == other.trap(),
            _ => false,
        }
    }

    pub fn traps(&self, attempt: &Attempt) -> bool {
        self.bearing(attempt) == Some(Bearing::Trapped)
    }

    /// Whether a command that should have met the trap did not.
    pub fn is_belied(&self, attempts: &[Attempt]) -> bool {
        let unharmed = |attempt| self.bearing(attempt) == Some(Bearing::Unharmed);
        attempts.iter().filter(|attempt| !attempt.after_install).any(unharmed)
    }

    /// `mined` says that the miner found this very fact in `attempts`.
    pub fn judge(&self, attempts: &[Attempt], mined: bool, given: bool) -> Option<Verdict> {
        let (mut trapped, mut belied) = (false, false);
        let (mut remedy_tried, mut remedy_worked, mut remedy_blocked) = (false, false, false);
        for attempt in attempts {
            match self.bearing(attempt) {
                Some(Bearing::Trapped) => trapped = true,
                Some(Bearing::Unharmed) => belied |= !attempt.after_install,
                Some(Bearing::Remedy) => {
                    remedy_tried = true;
                    remedy_worked |= attempt.end.worked();
                    remedy_blocked |= attempt.end.blocked() && attempt.end != Ending::Network;
                }
                None => {}
            }
        }
        // One sighting disproves "never". A spelling may work by chance, so that takes two.
        let absolute = matches!(self, Self::Absent { .. });
        let stance = if belied && absolute {
            Stance::Contradicts
        } else if belied || remedy_blocked && !remedy_worked {
            Stance::Doubts
        } else if mined || given && remedy_worked {
            Stance::Confirms
        } else {
            Stance::Neutral
        };
        let verdict =
            Verdict { stance, needed: trapped && !belied, followed: given && remedy_tried };
        (trapped || belied || remedy_tried).then_some(verdict)
    }

    fn bearing(&self, attempt: &Attempt) -> Option<Bearing> {
        let Attempt { form, end, .. } = attempt;
        let meets = |trapped: bool| match () {
            () if trapped => Some(Bearing::Trapped),
            () => end.worked().then_some(Bearing::Unharmed),
        };
        let unless = |remedied: bool, trapped: bool| {
            if remedied { Some(Bearing::Remedy) } else { meets(trapped) }
        };
        let sets = |setting: &str| {
            attempt.settings.iter().any(|own| option_name(own) == option_name(setting))
        };
        match self {
            Self::Absent { trap } if after(form, trap).is_some() => match end {
                Ending::Missing(missing) if missing == trap && attempt.setup.is_empty() => {
                    Some(Bearing::Trapped)
                }
                Ending::Missing(_) | Ending::Unclear | Ending::Failed | Ending::Toolchain => None,
                _ => Some(Bearing::Unharmed),
            },
            Self::Tool { remedy, .. } | Self::Launcher { remedy, .. } if form == remedy => {
                Some(Bearing::Remedy)
            }
            Self::Tool { trap, .. } if attempt.tool() == trap => meets(end.blocked()),
            Self::Launcher { trap, .. } if form == trap => meets(end.failed()),
            Self::Variable { trap, setting } if form == trap => {
                unless(sets(setting), end.blocked())
            }
            Self::Setup { trap, setup } if form == trap && attempt.setup == *setup => {
                Some(Bearing::Remedy)
            }
            Self::Setup { trap, .. } if form == trap && attempt.setup.is_empty() => {
                meets(end.blocked())
            }
            Self::Folder { trap, folder } if form == trap && attempt.folder == *folder => {
                Some(Bearing::Remedy)
            }
            Self::Folder { trap, .. } if form == trap && attempt.folder.is_empty() => {
                meets(end.blocked())
            }
            Self::Encoding { setting } if sets(setting) => Some(Bearing::Remedy),
            Self::Ascii if attempt.settings.iter().any(|own| is_utf8(own)) => Some(Bearing::Remedy),
            Self::Ascii | Self::Encoding { .. } => {
                (*end == Ending::Encoding).then_some(Bearing::Trapped)
            }
            Self::Option { trap, words } if form == trap => {
                unless(attempt.has(words), end.blocked())
            }
            Self::NoOption { trap, option } if form == trap && attempt.has(option) => {
                meets(matches!(end, Ending::UnknownOption(unknown) if unknown == option))
            }
            Self::Label { trap, spelling } if form == trap => {
                unless(spelling.fits(attempt.label()?), end.blocked())
            }
            _ => None,
        }
    }
}

fn is_utf8(setting: &str) -> bool {
    setting_cures(setting).contains(&Ending::Encoding)
}

impl Display for Fact {
    fn fmt(&self, to: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            // The project may well have it, in `node_modules` or a virtual environment.
            Self::Absent { trap } if !trap.contains([' ', '/']) => {
                write!(to, "`{trap}` is not on the PATH.")
            }
            Self::Absent { trap } => write!(to, "`{trap}` is not installed."),
            Self::Tool { trap, remedy } | Self::Launcher { trap, remedy } => {
                write!(to, "Use `{remedy}`, not `{trap}`, which has failed here.")
            }
            Self::Variable { trap, setting } => write!(to, "`{trap}` needs `{setting}`."),
            Self::Setup { trap, setup } => write!(to, "`{trap}` needs `{setup}` first."),
            // Tests that pass in one package say nothing of the work in another.
            Self::Folder { trap, folder } if Form::new(trap).job() != Some(Job::Look) => {
                write!(to, "Run `{trap}` in `{folder}`. Code in other folders needs its own run.")
            }
            Self::Folder { trap, folder } => write!(to, "Run `{trap}` in `{folder}`."),
            Self::Ascii => {
                write!(to, "Non-ASCII text has caused encoding errors; use a UTF-8 locale.")
            }
            Self::Encoding { setting } => write!(to, "Set `{setting}` to avoid encoding errors."),
            Self::Option { trap, words } => write!(to, "`{trap}` needs `{words}`."),
            Self::NoOption { trap, option } => write!(to, "`{trap}` does not accept `{option}`."),
            Self::Label { trap, spelling } => {
                write!(to, "`{trap}` takes ")?;
                match spelling {
                    Spelling::Dotted => write!(to, "dotted test names, not paths."),
                    Spelling::Path => write!(to, "paths, not dotted test names."),
                    Spelling::Without(prefix) => {
                        write!(to, "names without the leading `{prefix}`.")
                    }
                    Spelling::With(prefix) => write!(to, "names that begin with `{prefix}`."),
                }
            }
            Self::Refused => Ok(()),
        }
    }
}
