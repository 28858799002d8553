use economizer_store::StateFile;
use napi::bindgen_prelude::Function;
use napi_derive::napi;

use crate::controller::Controller;
use crate::wire::{self, Printed, Result, Thrown, refusal, store_refusal};

#[napi(catch_unwind)]
pub fn state_path(folder: String, agent: String) -> Result<String> {
    let file = StateFile::for_repository(folder, &agent).map_err(store_refusal)?;
    Ok(file.path().display().to_string())
}

#[napi(catch_unwind)]
pub fn load_state(path: String) -> Result<Controller> {
    Ok(Controller(StateFile::new(path).load().map_err(store_refusal)?.unwrap_or_default()))
}

/// Under the file's lock, lends `change` the newest state, and keeps the saved text that it returns.
#[napi(catch_unwind)]
pub fn update_state(path: String, change: Function<'_, Controller, Option<String>>) -> Result<()> {
    let apply = |state: &mut economizer::Controller| {
        let changed = change.call(Controller(state.clone()));
        if let Some(saved) = changed.map_err(|error| Thrown::new("internal", error))? {
            *state = economizer::Controller::load(&saved).map_err(refusal)?;
        }
        Ok(())
    };
    StateFile::new(path).update(apply).map_err(store_refusal)?
}

#[napi]
pub struct Originals(economizer_store::Originals);

#[napi]
impl Originals {
    #[napi(constructor, catch_unwind)]
    pub fn new(folder: Option<String>) -> Self {
        use economizer_store::Originals;
        let originals = folder.map_or_else(Originals::in_memory, Originals::in_folder);
        originals.expire();
        Self(originals)
    }

    #[napi(catch_unwind)]
    pub fn keep(&mut self, id: String, output: Printed<'_>) -> Result<()> {
        self.0.keep(&id, &wire::text(&output)).map_err(store_refusal)
    }

    #[napi(catch_unwind)]
    pub fn recall(&self, id: String) -> Result<Option<String>> {
        self.0.recall(&id).map_err(store_refusal)
    }
}
