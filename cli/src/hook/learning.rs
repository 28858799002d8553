//! The two moments at which hooks need a project's state: a run begins, or a prompt is learned.

use anyhow::Result;
use economizer::{Host, Prices, Run, Task, Trace};

use super::dialect;
use super::event::Event;
use crate::agents::{Project, program};
use crate::journal::Journal;
use crate::settings::Settings;

/// The run lists no tools, so none is masked or credited.
pub fn begin(project: &Project, event: &Event) -> Result<Run> {
    let settings = Settings::of_user()?;
    let mut controller = project.state.load()?.unwrap_or_default();
    controller.configure(settings.config.clone())?;
    let able = project.agent.harness().host();
    let host = Host {
        stop: able.stop && !event.sub_agent && dialect::of(project.agent).headless(),
        report_compaction: able.report_compaction && !event.sub_agent,
        recall_command: able.recall.then(program::recall_command),
        ..able
    };
    Ok(controller.begin(Task {
        id: event.session.into(),
        host,
        // Each response brings its own.
        prices: settings.prices.all.over(Prices::default()),
        root: project.repository.root().to_str().map(str::to_owned),
        window: settings.window,
        ..Task::default()
    })?)
}

pub fn learn(project: &Project, trace: &Trace) -> Result<()> {
    let config = Settings::of_user()?.config;
    project.state.update(|controller| {
        controller.configure(config)?;
        let journal = Journal::beside(&project.state, controller);
        controller.learn(trace);
        let harness = project.agent.harness();
        // Only `economizer learn` needs the journal, and it reports one that it cannot use.
        _ = journal.and_then(|journal| journal.note_followed(controller, harness, trace));
        Ok(())
    })?
}
