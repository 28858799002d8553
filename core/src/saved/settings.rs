//! Settings as they are saved: only those that differ from the defaults, so that a better default
//! reaches everyone who has not chosen otherwise.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{Config, Error, Result};

/// The changed settings, in the shape of a [`Config`]. A name that this release does not know is
/// another release's: it is kept, and has no effect.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Settings(Map<String, Value>);

impl Settings {
    /// These settings, with every one that this release knows taken from `config`.
    pub fn updated(self, config: &Config) -> Self {
        self.differences(&json!(config), &json!(Config::default()))
    }

    /// Today's defaults, with these changes.
    pub fn config(&self) -> Result<Config> {
        let mut config = json!(Config::default());
        self.apply(&mut config);
        let config = Config::deserialize(config)
            .map_err(|error| Error::DamagedState { problem: format!("its settings: {error}") })?;
        config.validate().map_err(Error::into_damage)?;
        Ok(config)
    }

    pub(super) fn differences(mut self, values: &Value, defaults: &Value) -> Self {
        for (name, value) in values.as_object().into_iter().flatten() {
            let (saved, default) = (self.0.remove(name), &defaults[name]);
            if is_group(default) {
                let group = Self::of(saved.as_ref()).differences(value, default).0;
                self.0.extend((!group.is_empty()).then(|| (name.clone(), group.into())));
            } else if value != default {
                self.0.insert(name.clone(), value.clone());
            }
        }
        self
    }

    fn apply(&self, settings: &mut Value) {
        for (name, value) in &self.0 {
            match settings.get_mut(name) {
                Some(group) if is_group(group) && value.is_object() => {
                    Self::of(Some(value)).apply(group);
                }
                Some(setting) => *setting = value.clone(),
                None => {}
            }
        }
    }

    fn of(group: Option<&Value>) -> Self {
        Self(group.and_then(Value::as_object).cloned().unwrap_or_default())
    }
}

/// Whether a default is a lever's settings, rather than one setting.
fn is_group(default: &Value) -> bool {
    default.as_object().is_some_and(|fields| !fields.is_empty())
}
