//! Holds what an earlier release learned to today's rules: it retires the lines that they refuse,
//! and drops the values that they would not keep.

use super::attempt::Attempt;
use super::detectors::Detectors;
use super::fact::Fact;
use super::line::{ARROW, code, is_outline, with_code};
use super::proposal::Proposal;
use super::shared::is_public;
use super::skill::{Basis, Skill, Stage};
use super::toolchain::after;
use super::{Notes, Skills};
use crate::sense::{OMITTED, Outline, without_hashes};

impl Skills {
    pub fn vet(&mut self) {
        self.known.iter_mut().for_each(vet_skill);
        for line in self.window.0.iter_mut().flat_map(|digest| &mut digest.lines) {
            let (command, result) = line.rsplit_once(ARROW).unwrap_or_default();
            *line = [&outlined(command), ARROW, result].concat();
        }
        if let Some(question) = &mut self.question {
            let is_live =
                |text: &String| self.known.iter().any(|it| it.is_live() && it.text == *text);
            question.known.retain(is_live);
        }
    }
}

impl Notes {
    pub fn vet(&mut self) {
        self.setup = outlined(&self.setup);
        self.attempts = self.attempts.drain(..).filter_map(vet_attempt).collect();
    }
}

/// A run's block, without the mined lines that are refused. The block does not say who wrote a
/// line, so they are known by the miner's wording.
pub(crate) fn vet_block(block: &str) -> String {
    let stays = |line: &&str| {
        let fact = line.strip_prefix("- ").and_then(mined_fact);
        fact.is_none_or(|fact| is_allowed(&fact))
    };
    let lines: Vec<&str> = block.lines().filter(stays).collect();
    if lines.len() > 1 { lines.join("\n") } else { String::new() }
}

/// The fact that the miner would have put in these words, if there is one.
fn mined_fact(text: &str) -> Option<Fact> {
    let mut code = code(text).map(str::to_owned);
    let (first, second) = (code.next()?, code.next().unwrap_or_default());
    let (trap, remedy) = (first.clone(), second.clone());
    Some(match with_code(text, |_| "").as_str() {
        "`` is not installed." | "`` is not on the PATH." => Fact::Absent { trap },
        "Use ``, not ``, which has failed here." => {
            let launcher = Fact::Launcher { trap: remedy, remedy: trap };
            if launcher.is_harmless() {
                launcher
            } else {
                Fact::Tool { trap: second, remedy: first }
            }
        }
        "`` needs ``." if remedy.starts_with('-') => Fact::Option { trap, words: remedy },
        "`` needs ``." => Fact::Variable { trap, setting: remedy },
        "`` needs `` first." => Fact::Setup { trap, setup: remedy },
        "Run `` in ``." | "Run `` in ``. Code in other folders needs its own run." => {
            Fact::Folder { trap, folder: remedy }
        }
        "Set `` to avoid encoding errors." => Fact::Encoding { setting: first },
        "`` does not accept ``." => Fact::NoOption { trap, option: remedy },
        "`` needs `` to be set."
        | "`` cannot be reached."
        | "`` cannot reach the network."
        | "`` has always come back empty." => Fact::Refused,
        _ => return None,
    })
}

fn vet_skill(skill: &mut Skill) {
    let (source, is_safe): (_, fn(&str) -> bool) = match &skill.source {
        // A host's name has the shape of a program's.
        Basis::Mined(Fact::Refused) => (Basis::Mined(Fact::Refused), is_public),
        Basis::Mined(fact @ Fact::Absent { .. }) if !is_allowed(fact) => {
            (Basis::Mined(Fact::Refused), is_public)
        }
        Basis::Mined(fact) if !is_allowed(fact) => (Basis::Mined(Fact::Refused), is_outline),
        Basis::Proposed(_) if Proposal::read(&skill.text).is_err() => {
            (Basis::Proposed(Box::new(Detectors::new(Default::default()))), is_public)
        }
        _ => return,
    };
    skill.text = with_code(&skill.text, |code| if is_safe(code) { code } else { OMITTED });
    (skill.source, skill.stage) = (source, Stage::Retired);
}

fn is_allowed(fact: &Fact) -> bool {
    fact.is_harmless() && code(&fact.to_string()).all(is_outline)
}

/// An attempt whose very form held a value teaches nothing.
fn vet_attempt(attempt: Attempt) -> Option<Attempt> {
    let settings = attempt.settings.iter().map(String::as_str);
    let typed: Vec<&str> = settings.chain([&*attempt.form, &*attempt.arguments]).collect();
    let outline = Outline::of_script(&typed.join(" ")).into_iter().next()?;
    let arguments = after(&outline.words.join(" "), &attempt.form)?.to_owned();
    let folder = outlined(&format!("cd {}", attempt.folder));
    Some(Attempt {
        folder: folder.strip_prefix("cd ").unwrap_or_default().to_owned(),
        setup: outlined(&attempt.setup),
        settings: outline.settings,
        arguments,
        ..attempt
    })
}

/// Commands that are joined by `&&`, in outline.
fn outlined(script: &str) -> String {
    let outlines = Outline::of_script(script);
    let commands = outlines.iter().map(|outline| outline.parts().collect::<Vec<_>>().join(" "));
    without_hashes(&commands.collect::<Vec<_>>().join(" && "))
}
