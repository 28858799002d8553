//! The parts of an output that shaping can leave out. Each earns its place apart.

use std::ops::{AddAssign, Index, IndexMut, Mul};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    /// Passing tests, echoes and repeats.
    Routine,
    /// The least relevant lines of a large output.
    Bulk,
    /// The same of a huge one. Its gains are so large that they would pay for any cuts of the others.
    Huge,
}

/// One value for each [`Part`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct ByPart<T> {
    pub routine: T,
    pub bulk: T,
    #[serde(default)]
    pub huge: T,
}

impl ByPart<bool> {
    pub fn shortens(self) -> bool {
        self.bulk || self.huge
    }
}

impl<T> ByPart<T> {
    pub fn from_fn(value: impl Fn(Part) -> T) -> Self {
        Self { routine: value(Part::Routine), bulk: value(Part::Bulk), huge: value(Part::Huge) }
    }
}

impl<T> Index<Part> for ByPart<T> {
    type Output = T;

    fn index(&self, part: Part) -> &T {
        match part {
            Part::Routine => &self.routine,
            Part::Bulk => &self.bulk,
            Part::Huge => &self.huge,
        }
    }
}

impl<T> IndexMut<Part> for ByPart<T> {
    fn index_mut(&mut self, part: Part) -> &mut T {
        match part {
            Part::Routine => &mut self.routine,
            Part::Bulk => &mut self.bulk,
            Part::Huge => &mut self.huge,
        }
    }
}

impl AddAssign for ByPart<f64> {
    fn add_assign(&mut self, other: Self) {
        self.routine += other.routine;
        self.bulk += other.bulk;
        self.huge += other.huge;
    }
}

impl Mul<f64> for ByPart<f64> {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self::from_fn(|part| self[part] * factor)
    }
}
