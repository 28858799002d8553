//! Takes one task through its roles.
//!
//! ```text
//!  fast ── rejected twice, or a contract must change ──> heavy ──> done
//!                                                        │   ^
//!        rejected, or tests failed, three times          v   │ resumed
//!                                                        paused
//! ```
//!
//! Below those limits, a rejection or a failed test calls back one role and is then repeated.

mod stored;

use serde::{Deserialize, Serialize};

use super::config::roles_of;
use super::{
    AgentRole, Duty, FailureArea, ModelTier, PipelineConfig, Routing, TaskScope, Track, route_task,
};
use crate::{Error, Result};

/// What happened since the last step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Enum))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum PipelineEvent {
    /// A role that neither reviews nor tests did its work.
    Finished,
    /// The reviewer accepted the change.
    Approved,
    /// The reviewer sent it back.
    Rejected {
        /// Where the fault lies. Without it, the first implementer is called back.
        area: Option<FailureArea>,
    },
    /// The end-to-end tests passed.
    TestsPassed,
    /// They failed.
    TestsFailed {
        /// The area of the failure report.
        area: FailureArea,
    },
    /// The task turns out to need a change of contract. On the heavy track that changes nothing.
    ContractChanged,
    /// A person lets a paused pipeline go on, with a fresh count of rounds.
    Resumed,
}

/// What the host does next.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Enum))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum PipelineStep {
    /// Run one role, and report what happened.
    Work {
        /// The role's name.
        role: String,
        /// The number of its phase.
        phase: u32,
        /// The class of model to run it on.
        tier: ModelTier,
        /// Which events it can report.
        duty: Duty,
        /// It is called back to fix what a review or a test found.
        called_back: bool,
    },
    /// Ask a person.
    Paused {
        /// The limit that was reached.
        reason: String,
    },
    /// Every role has finished.
    Done,
}

/// One task's way through a pipeline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pipeline(State);

#[derive(Clone, Debug, PartialEq, Eq)]
struct State {
    config: PipelineConfig,
    routing: Routing,
    /// The names of the roles whose work stands.
    finished: Vec<String>,
    called_back: Option<String>,
    paused: Option<String>,
    rejections: u32,
    failed_tests: u32,
}

impl Pipeline {
    /// Routes a task and stands before its first role.
    ///
    /// # Errors
    ///
    /// Those of [`route_task`].
    pub fn new(scope: &TaskScope, config: PipelineConfig) -> Result<Self> {
        Ok(Self(State {
            routing: route_task(scope, &config)?,
            config,
            finished: Vec::new(),
            called_back: None,
            paused: None,
            rejections: 0,
            failed_tests: 0,
        }))
    }

    /// The route and track as they are now. A promotion changes them.
    pub fn routing(&self) -> &Routing {
        &self.0.routing
    }

    /// What to do now.
    pub fn step(&self) -> PipelineStep {
        match (&self.0.paused, self.0.current()) {
            (Some(reason), _) => PipelineStep::Paused { reason: reason.clone() },
            (None, None) => PipelineStep::Done,
            (None, Some((phase, role))) => PipelineStep::Work {
                role: role.name.clone(),
                phase,
                tier: role.tier,
                duty: role.duty,
                called_back: self.0.called_back.is_some(),
            },
        }
    }

    /// Takes the result of the current step, and gives the next.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidInput`] for an event that the current step cannot have, such as an approval
    /// from an implementer.
    pub fn report(&mut self, event: PipelineEvent) -> Result<PipelineStep> {
        use Duty::{Implement, Review, Support, Test};
        use PipelineEvent as Event;
        use PipelineStep::{Paused, Work};

        let step = self.step();
        let state = &mut self.0;
        match (step, event) {
            (Work { called_back: true, .. }, Event::Finished) => state.called_back = None,
            (Work { role, duty: Support | Implement, .. }, Event::Finished)
            | (Work { role, duty: Review, called_back: false, .. }, Event::Approved)
            | (Work { role, duty: Test, called_back: false, .. }, Event::TestsPassed) => {
                state.finished.push(role);
            }
            (Work { duty: Review, .. }, Event::Rejected { area }) => state.reject(area),
            (Work { duty: Test, .. }, Event::TestsFailed { area }) => state.fail(area),
            (Work { .. }, Event::ContractChanged) => state.promote("a contract must change".into()),
            (Paused { .. }, Event::Resumed) => {
                (state.paused, state.rejections, state.failed_tests) = (None, 0, 0);
            }
            (step, _) => return Err(Error::input("event", step.expectation())),
        }
        Ok(self.step())
    }
}

impl PipelineStep {
    fn expectation(&self) -> String {
        match self {
            Self::Work { role, duty: Duty::Review, called_back: false, .. } => {
                format!("{role} reports `approved` or `rejected`")
            }
            Self::Work { role, duty: Duty::Test, called_back: false, .. } => {
                format!("{role} reports `tests_passed` or `tests_failed`")
            }
            Self::Work { role, .. } => format!("{role} reports `finished`"),
            Self::Paused { .. } => "the pipeline is paused until `resumed`".into(),
            Self::Done => "the pipeline is done".into(),
        }
    }
}

impl State {
    fn current(&self) -> Option<(u32, &AgentRole)> {
        match &self.called_back {
            Some(name) => self.config.roles().find(|(_, role)| role.name == *name),
            None => self.roles().find(|(_, role)| !self.finished.contains(&role.name)),
        }
    }

    fn roles(&self) -> impl Iterator<Item = (u32, &AgentRole)> {
        roles_of(&self.routing.phases)
    }

    fn reject(&mut self, area: Option<FailureArea>) {
        self.rejections = self.rejections.saturating_add(1);
        let fast = self.routing.track == Track::Fast;
        let reason = format!("the review rejected it {}", times(self.rejections));
        if fast && self.rejections >= self.config.fast_rejections {
            return self.promote(reason);
        }
        if !fast && self.rejections >= self.config.review_rounds {
            self.paused = Some(reason);
        }
        // The fast track keeps to its one implementer.
        let owner = area.filter(|_| !fast).and_then(|area| self.config.owner(area));
        let first = || self.roles().map(|(_, role)| role).find(|role| role.duty == Duty::Implement);
        self.called_back = owner.or_else(first).map(|role| role.name.clone());
    }

    /// With no owner for the area, the tester is still the current role and looks again.
    fn fail(&mut self, area: FailureArea) {
        self.failed_tests = self.failed_tests.saturating_add(1);
        if self.failed_tests >= self.config.test_rounds {
            self.paused = Some(format!("the end-to-end tests failed {}", times(self.failed_tests)));
        }
        self.called_back = self.config.owner(area).map(|role| role.name.clone());
    }

    fn promote(&mut self, reason: String) {
        if self.routing.track == Track::Heavy {
            return;
        }
        let support = self.roles().filter(|(_, role)| role.duty == Duty::Support);
        let kept = support.map(|(_, role)| &role.name).filter(|name| self.finished.contains(name));
        self.finished = kept.cloned().collect();
        self.routing = Routing::heavy(&self.config, self.routing.route, reason);
        (self.called_back, self.rejections) = (None, 0);
    }
}

fn times(count: u32) -> String {
    if count == 1 { "once".into() } else { format!("{count} times") }
}
