//! What both kinds of session do alike with a host's options: begin runs, price turns and learn.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use economizer::internal::Bookmarks;
use economizer::{Config, Controller, Run, Task, Trace, Turn};
use economizer_prices::{Gap, Response};
use serde_json::json;

use super::faults::Faults;
use super::options::Options;
use super::reply::Reply;
use super::system::{new_id, now};
use crate::{Error, Repository, Result, Store};

/// Checked options.
#[derive(Debug)]
pub(super) struct Setup {
    pub options: Options,
    pub store: Store,
    pub root: String,
    pub repo: String,
    /// Why the default store could not be opened. Conversations are then kept in memory.
    no_store: Option<String>,
    /// Begins the runs that the state cannot. It changes no request, and its traces still teach.
    bystander: Controller,
    gaps: Mutex<Gaps>,
}

/// What could not be priced. The host is told of each once.
#[derive(Debug, Default)]
struct Gaps {
    seen: BTreeSet<Gap>,
    untold: Vec<String>,
}

impl Setup {
    pub fn new(mut options: Options) -> Result<Self> {
        // It has no skills to add. But with every lever off it would take earlier requests to be
        // unedited too, and send thinking that the provider refuses.
        let observing = json!({ "presets": ["observe"], "skills": { "mode": "on" } });
        let observing = Config::default().with(&observing);
        let bystander = observing.and_then(Controller::new).map_err(Error::Options)?;
        options.prices.validate().map_err(Error::Options)?;
        options.config.clone().map(Controller::new).transpose().map_err(Error::Options)?;

        let folder = options.root.take().unwrap_or_else(|| ".".into());
        let folder = std::path::absolute(&folder).map_err(Error::at(&folder))?;
        let (root, label) = Repository::root_and_label(&folder);
        let opened = if let Some(store) = options.store.take() {
            Ok(store)
        } else {
            options.config.get_or_insert_default();
            // A host with its own state may give its agent any name.
            let agent = if options.own_state { "own-state" } else { &options.agent };
            Store::open(options.url.take().as_deref(), &folder, agent)
        };
        let (store, no_store) = match opened {
            Ok(store) => (store, None),
            Err(error @ (Error::InvalidName { .. } | Error::InvalidAddress { .. })) => Err(error)?,
            Err(error) => (Store::in_memory(), (!options.own_state).then(|| error.to_string())),
        };
        let store = options.config.take().map_or(store.clone(), |config| store.configured(config));
        let (root, repo) = (root.display().to_string(), options.repo.take().unwrap_or(label));
        Ok(Self { options, store, root, repo, no_store, bystander, gaps: Mutex::default() })
    }

    /// A new task, still without its prompt and tools.
    pub fn task(&self, store: &Store, model: Option<&str>) -> Task {
        let Options { host, prices, window, single_user, own_state, .. } = &self.options;
        Task {
            id: new_id(),
            host: host.clone(),
            prices: prices.quote(&Response::of(model.unwrap_or_default())).prices,
            root: Some(self.root.clone()),
            window: *window,
            // A host's own state is one for all scopes.
            shared: !single_user && (*own_state || !store.scope.is_named()),
            ..Task::default()
        }
    }

    /// Begins a run from the state, or one that only watches if the state cannot be had.
    pub fn begin(&self, store: &Store, task: Task, faults: &mut Faults) -> Option<Run> {
        faults.check(self.no_store.as_ref().map_or(Ok(()), Err));
        if self.options.own_state || self.no_store.is_some() {
            return self.watch(task, faults);
        }
        store.deliver_waiting();
        match faults.check(store.controller()) {
            Some(controller) => faults.check(controller.begin(task)),
            None => self.watch(task, faults),
        }
    }

    pub fn watch(&self, task: Task, faults: &mut Faults) -> Option<Run> {
        faults.check(self.bystander.begin(task))
    }

    /// Learns from a trace, or keeps it in `for_host` if the host has the state.
    pub fn learn(
        &self,
        store: &Store,
        trace: &Trace,
        bookmarks: &mut Bookmarks,
        for_host: &mut Vec<Trace>,
    ) -> Result<()> {
        let marked = bookmarks.put_in(trace.clone());
        if self.options.own_state {
            for_host.push(marked);
        } else {
            store.learn(&marked)?;
        }
        bookmarks.add(trace);
        Ok(())
    }

    /// A response at its own model's prices.
    pub fn turn(&self, reply: &Reply, asked_for: Option<&str>) -> Turn {
        let at = reply.at.or_else(now);
        let model = reply.model.as_deref().or(asked_for);
        let response = Response {
            model: model.unwrap_or_default(),
            tier: reply.tier.as_deref(),
            speed: reply.speed.as_deref(),
            prompt: reply.usage.prompt(),
            at,
        };
        let (prices, gaps) = self.options.prices.quote_with(&response, &reply.iterations);
        // A host that names no model has asked for no price.
        for gap in gaps.into_iter().filter(|_| model.is_some()) {
            let (warning, mut gaps) = (gap.to_string(), self.gaps());
            if gaps.seen.insert(gap) {
                gaps.untold.push(warning);
            }
        }
        Turn { usage: reply.usage, at, id: reply.id.clone(), prices: Some(prices) }
    }

    pub fn take_warnings(&self) -> Vec<String> {
        std::mem::take(&mut self.gaps().untold)
    }

    fn gaps(&self) -> MutexGuard<'_, Gaps> {
        self.gaps.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
