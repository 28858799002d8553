//! The fold: the oldest whole turns give way to a record of them.
//!
//! The context says when to fold, and how far. This module says what is sent in place of the
//! turns. Each stretch of calls between two other messages keeps one turn of its own, whose result
//! holds the record. So what came from a tool stays in a tool's role, no message is made up, and
//! every call keeps its result. The closest prior work is CliffCompaction (arXiv 2609.26779).

mod definitions;
mod facts;
mod line;
mod record;
mod stretch;
mod working_set;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

pub(super) use self::facts::Facts;
use self::record::Record;
pub(super) use self::record::recalled;
use self::stretch::Stretch;
use super::outline::Round;
use super::view::{Form, View};
use super::{Message, Speaker};
use crate::{RewriteReason, Run};

/// A fold, as the journal keeps it. The history gives the rest.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Fold {
    /// The newest turns, which stay. They are counted from the end, since a host may drop old ones.
    pub recent_turns: u32,
    /// The most bytes that the record may take.
    pub room: usize,
    pub reason: RewriteReason,
}

/// The part of a conversation that a fold replaces.
#[derive(Clone, Copy)]
pub(super) struct Past<'a> {
    pub history: &'a [Message],
    /// The opening, then one round for each turn to fold.
    pub rounds: &'a [Round],
    /// Every call of the conversation, later ones too.
    pub calls: &'a [Facts],
}

/// What a fold left of the turns that it replaced.
#[derive(Clone, Debug, Default)]
pub(super) struct Folded {
    /// The text in the results that hold the record.
    pub record: String,
    /// The bytes of the model's own messages that stay beside it, and of later outputs that grew.
    pub other_bytes: usize,
}

impl Past<'_> {
    /// Replaces the turns with their record.
    pub fn fold(self, run: &Run, room: usize, view: &mut View) -> Folded {
        let stretches = stretch::find(self);
        let texts = Record::new(self, run).write(&stretches, room);
        self.replace(&stretches, &texts, view)
    }

    /// Replaces the turns with a summary that a model wrote.
    pub fn summarize(self, summary: String, view: &mut View) -> Folded {
        let stretches = stretch::find(self);
        let mut texts = vec!["[Summarised below.]".to_owned(); stretches.len().saturating_sub(1)];
        texts.push(summary);
        self.replace(&stretches, &texts, view)
    }

    fn replace(self, stretches: &[Stretch], texts: &[String], view: &mut View) -> Folded {
        for (stretch, text) in stretches.iter().zip(texts) {
            let anchor = stretch.anchor.clone();
            view.remove(stretch.messages.start..anchor.start);
            view.remove(anchor.end..stretch.messages.end);
            for at in anchor.clone() {
                let output = match self.history[at].role {
                    Speaker::Tool if at + 1 == anchor.end => text,
                    Speaker::Tool => "[Folded: this call is in the record below.]",
                    _ => {
                        view.form_mut(at).removed = false;
                        continue;
                    }
                };
                *view.form_mut(at) = Form { output: Some(output.into()), ..Form::default() };
            }
        }
        let replies = self.rounds.iter().flat_map(|round| round.reply.clone());
        let kept = replies.filter(|&at| !view.is_removed(at));
        let reply_bytes: usize = kept.map(|at| self.history[at].bytes()).sum();
        Folded {
            record: texts.concat(),
            other_bytes: reply_bytes + self.restore_references(stretches, view),
        }
    }

    /// Sends whole each output that stays and refers to a folded one, and returns the bytes added.
    fn restore_references(self, stretches: &[Stretch], view: &mut View) -> usize {
        let turns = stretches.iter().flat_map(|stretch| &stretch.turns);
        let folded: FxHashSet<usize> = turns.flat_map(|turn| turn.calls.clone()).collect();
        let last = folded.iter().max().map_or(0, |index| index + 1);
        let mut added = 0;
        for (index, call) in self.calls.iter().enumerate() {
            if !folded.contains(&index)
                && call.refers_to.is_some_and(|source| source as usize <= last)
                && let Some(shaped) = view.form_mut(call.pair.result).output.take()
            {
                added += self.history[call.pair.result].text.len().saturating_sub(shaped.len());
            }
        }
        added
    }
}
