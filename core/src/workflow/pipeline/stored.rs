//! A pipeline as it is saved.

use serde::{Deserialize, Serialize};

use super::{Pipeline, State};
use crate::workflow::{PipelineConfig, Routing};
use crate::{Error, Result, saved};

const KIND: &str = "pipeline";

/// The configuration is saved whole, since a task must end under the roles that it began with. It
/// and the routing have the JSON shapes of the public API.
#[derive(Serialize, Deserialize)]
struct StoredPipeline {
    config: PipelineConfig,
    routing: Routing,
    finished: Vec<String>,
    called_back: Option<String>,
    paused: Option<String>,
    rejections: u32,
    failed_tests: u32,
}

impl Pipeline {
    /// Continues from what [`Pipeline::save`] gave, in this release or an earlier one.
    ///
    /// # Errors
    ///
    /// [`Error::DamagedState`] or [`Error::NewerState`].
    pub fn load(saved: &str) -> Result<Self> {
        let StoredPipeline {
            config,
            routing,
            finished,
            called_back,
            paused,
            rejections,
            failed_tests,
        } = saved::load(KIND, saved)?;
        config.validate().map_err(Error::into_damage)?;
        Ok(Self(State { config, routing, finished, called_back, paused, rejections, failed_tests }))
    }

    /// The whole state, configuration included, as JSON.
    pub fn save(&self) -> String {
        let State { config, routing, finished, called_back, paused, rejections, failed_tests } =
            self.0.clone();
        saved::save(
            KIND,
            &StoredPipeline {
                config,
                routing,
                finished,
                called_back,
                paused,
                rejections,
                failed_tests,
            },
        )
    }
}
