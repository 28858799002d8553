//! Finds how much of a trace was learned before, so that all of it counts once.
//!
//! A trace holds a digest of every point at which its run could have been finished. Where a known
//! trace ended at one of those points, this is the same run, gone on. Where the two only share
//! their first prompts, it is a fork.

mod bookmarks;
mod stored;

use std::collections::VecDeque;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

pub use self::bookmarks::Bookmarks;
use crate::trace::{Checkpoint, Counted};
use crate::{Outcome, Trace, hash, json_size};

// Each of these bounds the saved state. `docs/reference/limits.md` says what happens past them.
const MAX_ENDS: usize = 2000;
const MAX_PROMPTS: usize = 1000;
const MAX_CHECKPOINTS: usize = 500;
const MAX_DETAIL_BYTES: usize = 7 * 1024;

/// How a trace relates to those learned before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Enum))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Arrival {
    /// A new task, or another attempt at one.
    New,
    /// A conversation that was learned before, and has since gone on, forked or been graded. Only
    /// what is new in it counts.
    Resumed,
    /// All of it is in one of the last 2,000 traces, so it changed nothing.
    Duplicate,
}

/// The part of a trace that was learned before. For a new task there is none.
#[derive(Debug, Default)]
pub(crate) struct Overlap {
    /// How many of its first prompts are settled.
    pub settled: usize,
    /// What was counted of the prompt after those, if an earlier trace of this run ended in it.
    pub unsettled: Option<Counted>,
    /// The name by which the conversation was known.
    pub name: Option<u32>,
    /// It carries on the very last trace that was learned.
    pub is_latest: bool,
}

/// Where a learned trace ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct End {
    /// The conversation's name.
    name: u32,
    /// A hash of all that happened, and of the outcome.
    content: u32,
}

impl End {
    fn of(trace: &Trace) -> Option<Self> {
        let (last, followed) = trace.parts.split_last()?;
        Some(Self::at(trace, followed.len(), last.digest, trace.outcome))
    }

    /// The end that `trace` would have had at `digest`, which is in its prompt number `prompt`.
    fn at(trace: &Trace, prompt: usize, digest: u64, outcome: Outcome) -> Self {
        let outcome: u8 = match outcome {
            Outcome::Success => 0,
            Outcome::Failure => 1,
            Outcome::Aborted => 2,
            Outcome::Unknown => 3,
        };
        Self {
            name: if prompt == 0 { hash::short(digest) } else { trace.name() },
            content: hash::short(hash::chain(digest, [outcome])),
        }
    }
}

/// The point of a trace at which a known one ended.
struct Meeting {
    end: End,
    outcome: Outcome,
    prompt: usize,
    /// Its place among the prompt's checkpoints. The place after the last is the prompt's end.
    place: usize,
    ends_prompt: bool,
}

impl Meeting {
    fn whole_prompts(&self) -> usize {
        self.prompt + usize::from(self.ends_prompt)
    }
}

/// What was counted at one end.
#[derive(Clone, Debug)]
struct CountedEnd {
    /// That end's.
    content: u32,
    /// About what it adds to the saved state.
    bytes: usize,
    counted: Counted,
}

/// What is remembered of the last traces. Each list has the oldest first.
#[derive(Clone, Debug, Default)]
pub(crate) struct Arrivals {
    ends: VecDeque<End>,
    /// The prompts that another followed, at which a conversation may fork.
    prompts: VecDeque<u32>,
    /// The points that traces passed, by which one that is overtaken by a longer one is known.
    checkpoints: VecDeque<u32>,
    /// For the last few ends only.
    details: VecDeque<CountedEnd>,
}

impl Arrivals {
    /// Records a trace, and returns what was known of it. For a duplicate it returns nothing.
    pub fn admit(&mut self, trace: &Trace) -> Option<Overlap> {
        let last = trace.parts.len().checked_sub(1)?;
        let (meeting, shared) = (last_meeting(trace, &self.ends), self.shared_prompts(trace));
        // A known trace may have gone further than this meeting, before the two parted.
        let meeting = meeting.filter(|it| it.whole_prompts() >= shared);
        let meeting = meeting.or_else(|| self.forgotten_meeting(trace, shared));
        let is_duplicate = match meeting.as_ref().filter(|it| it.prompt == last && it.ends_prompt) {
            Some(known) => known.outcome != Outcome::Unknown || trace.outcome == Outcome::Unknown,
            None => {
                shared > last || self.checkpoints.contains(&hash::short(trace.parts[last].digest))
            }
        };
        if is_duplicate {
            return None;
        }
        let overlap = match &meeting {
            Some(meeting) => self.resume(trace, meeting),
            None => Overlap {
                settled: shared,
                name: (shared > 0).then(|| trace.name()),
                ..Overlap::default()
            },
        };
        self.remember(trace, overlap.settled, meeting.map_or(0, |meeting| meeting.place));
        Some(overlap)
    }

    /// Where the trace itself says that it was learned, if that is past its `shared` prompts. A
    /// controller that has forgotten nothing is another one, to which the trace is new.
    fn forgotten_meeting(&self, trace: &Trace, shared: usize) -> Option<Meeting> {
        let has_forgotten = self.ends.len() >= MAX_ENDS || self.prompts.len() >= MAX_PROMPTS;
        let meeting = last_meeting(trace, &trace.bookmarks.ends).filter(|_| has_forgotten)?;
        (shared == 0 || meeting.whole_prompts() > shared).then_some(meeting)
    }

    /// How many of a trace's first prompts a known trace has too.
    fn shared_prompts(&self, trace: &Trace) -> usize {
        let name = trace.name();
        if self.ends.iter().all(|end| end.name != name) {
            return 0;
        }
        let known: FxHashSet<&u32> = self.prompts.iter().collect();
        // A digest covers all that came before it, so the last prompt that is known is enough.
        trace.parts.iter().rposition(|part| known.contains(&hash::short(part.digest))).unwrap_or(0)
            + 1
    }

    fn resume(&mut self, trace: &Trace, meeting: &Meeting) -> Overlap {
        let &Meeting { end, outcome, prompt, place, ends_prompt } = meeting;
        let is_latest = self.ends.back() == Some(&end);
        let detail = self.details.iter().position(|detail| detail.content == end.content);
        let mut counted = (detail.and_then(|index| Some(self.details.remove(index)?.counted)))
            .or_else(|| trace.bookmarks.counted_at(end))
            .unwrap_or_else(|| trace.counted_until(prompt, place));
        counted.outcome = outcome;
        // Inside a prompt, only this record would show a second continuation what it shares.
        if ends_prompt {
            self.ends.retain(|known| *known != end);
        }
        Overlap { settled: prompt, unsettled: Some(counted), name: Some(end.name), is_latest }
    }

    /// Notes a trace from this prompt, and this place in it, on.
    fn remember(&mut self, trace: &Trace, prompt: usize, place: usize) {
        let Some((end, (_, followed))) = End::of(trace).zip(trace.parts.split_last()) else {
            return;
        };
        keep_last(&mut self.ends, [end], MAX_ENDS);
        let followed = followed.iter().skip(prompt).map(|part| hash::short(part.digest));
        keep_last(&mut self.prompts, followed, MAX_PROMPTS);
        let passed =
            trace.parts.iter().skip(prompt).flat_map(|part| &part.checkpoints.0).skip(place);
        let passed = passed.map(|checkpoint| hash::short(checkpoint.digest));
        keep_last(&mut self.checkpoints, passed, MAX_CHECKPOINTS);

        let counted = trace.counted();
        let bytes = json_size::of(&counted);
        self.details.push_back(CountedEnd { content: end.content, bytes, counted });
        let mut total = 0;
        let too_many = self.details.iter().rposition(|detail| {
            total = detail.bytes.saturating_add(total);
            total > MAX_DETAIL_BYTES
        });
        self.details.drain(..too_many.map_or(0, |index| index + 1));
    }
}

fn last_meeting(trace: &Trace, ends: &VecDeque<End>) -> Option<Meeting> {
    let first = trace.parts.first()?;
    let names: FxHashSet<u32> = first.points().map(|point| hash::short(point.digest)).collect();
    let related: FxHashSet<End> =
        ends.iter().copied().filter(|end| names.contains(&end.name)).collect();
    if related.is_empty() {
        return None;
    }
    let outcomes = [Outcome::Success, Outcome::Failure, Outcome::Aborted, Outcome::Unknown];
    let mut last = None;
    for (prompt, part) in trace.parts.iter().enumerate() {
        for (place, Checkpoint { digest, .. }) in part.points().enumerate() {
            let ends_prompt = place == part.checkpoints.0.len();
            let meeting = outcomes.into_iter().find_map(|outcome| {
                let end = End::at(trace, prompt, digest, outcome);
                related.contains(&end).then_some(Meeting {
                    end,
                    outcome,
                    prompt,
                    place,
                    ends_prompt,
                })
            });
            last = meeting.or(last);
        }
    }
    last
}

fn keep_last<T>(list: &mut VecDeque<T>, more: impl IntoIterator<Item = T>, limit: usize) {
    list.extend(more);
    list.drain(..list.len().saturating_sub(limit));
}
