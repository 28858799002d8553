use economizer::workflow::PipelineEvent::{
    Approved, ContractChanged, Finished, Rejected, Resumed, TestsFailed, TestsPassed,
};
use economizer::workflow::PipelineRoute::{Backend, Docs, Frontend, Full, Harness, Infra};
use economizer::workflow::*;
use proptest::prelude::*;
use serde_json::json;

use crate::{seeded, strings};

fn scope(files: &[&str]) -> TaskScope {
    TaskScope { files: strings(files), touches: Some(vec![]), route: None }
}

fn routing(scope: &TaskScope) -> Routing {
    route_task(scope, &PipelineConfig::default()).unwrap()
}

fn role(step: PipelineStep) -> String {
    let PipelineStep::Work { role, .. } = step else { panic!("{step:?}") };
    role
}

/// A heavy pipeline on the full route, brought to the first role with `duty`.
fn heavy_at(duty: Duty) -> Pipeline {
    let mut pipeline = Pipeline::new(&TaskScope::default(), PipelineConfig::default()).unwrap();
    while !matches!(pipeline.step(), PipelineStep::Work { duty: now, .. } if now == duty) {
        pipeline.report(Finished).or_else(|_| pipeline.report(Approved)).unwrap();
    }
    pipeline
}

#[test]
fn each_route_has_its_published_phases() {
    for (route, numbers) in [
        (Full, &[1, 2, 3, 4, 5][..]),
        (Frontend, &[2, 3, 4, 5]),
        (Backend, &[2, 3, 4, 5]),
        (Infra, &[3]),
        (Docs, &[5]),
        (Harness, &[2, 3, 5]),
    ] {
        let phases = routing(&TaskScope { route: Some(route), ..TaskScope::default() }).phases;
        assert_eq!(phases.iter().map(|phase| phase.number).collect::<Vec<_>>(), numbers);
    }
}

#[test]
fn paths_give_the_route_and_one_implementer() {
    for (files, route, implementer) in [
        (&["src/App.tsx", "README.md"][..], Frontend, "frontend-developer"),
        (&["backend/templates/index.html"], Backend, "backend-developer"),
        (&["src/App.tsx", "src/util.ts"], Full, "frontend-developer"),
        (&["lib/parse.c"], Full, "backend-developer"),
        (&[".github\\workflows\\ci.yml"], Infra, "devops-engineer"),
        (&["docs/guide.md"], Docs, "tech-writer"),
        (&["./.claude/agents/tester.md"], Harness, "harness-developer"),
    ] {
        let found = routing(&scope(files));
        assert_eq!((found.route, found.track), (route, Track::Fast), "{files:?}");
        let roles = found.phases.iter().flat_map(|phase| &phase.roles);
        let implementers = roles.filter(|role| role.duty == Duty::Implement);
        assert_eq!(implementers.map(|role| &role.name).collect::<Vec<_>>(), [implementer]);
    }
}

#[test]
fn doubt_and_evidence_mean_heavy() {
    for (scope, reason) in [
        (scope(&[]), "not all known"),
        (scope(&["src/"]), "not all known"),
        (scope(&["src/*.py"]), "not all known"),
        (scope(&["a.py", ""]), "not all known"),
        (scope(&["a.py", "b.py", "c.py", "d.py"]), "4 target files"),
        (TaskScope { touches: None, ..scope(&["a.py"]) }, "nobody knows"),
        (
            TaskScope { touches: Some(vec![Boundary::PublicInterface]), ..scope(&["a.py"]) },
            "public",
        ),
        (scope(&["app\\Migrations\\0001.py"]), "a schema"),
        (scope(&["web/pnpm-lock.yaml"]), "a dependency"),
        (scope(&["Cargo.lock"]), "a dependency"),
        (scope(&["spec/openapi.yaml"]), "a contract"),
    ] {
        let found = routing(&scope);
        assert_eq!(found.track, Track::Heavy, "{scope:?}");
        assert!(found.reason.contains(reason), "{}", found.reason);
    }
    let lookalikes = scope(&["src/block.py", "./src/block.py", "immigrations/a.py", "clock.py"]);
    assert_eq!(routing(&lookalikes).track, Track::Fast);
}

#[test]
fn roles_paths_and_limits_are_configuration() {
    let solo = json!({"name": "solo", "tier": "cheap", "duty": "implement", "routes": ["full"]});
    let config: PipelineConfig = serde_json::from_value(json!({
        "phases": [{"number": 1, "name": "all", "roles": [solo]}],
        "paths": [{"patterns": ["/wire/"], "touches": "contract"}],
    }))
    .unwrap();
    let reason = |path| route_task(&scope(&[path]), &config).unwrap().reason;
    assert!(reason("wire/b").contains("evidence") && !reason("a/wire/b").contains("evidence"));
    assert_eq!(role(Pipeline::new(&scope(&["wire/b"]), config.clone()).unwrap().step()), "solo");
    assert_eq!(route_failure(FailureArea::Data, &config).unwrap_err().code(), "not_found");

    let twice = PipelineConfig { phases: [&config.phases[..]; 2].concat(), ..config.clone() };
    assert!(route_task(&scope(&[]), &twice).unwrap_err().to_string().contains("named `solo`"));
    let endless = PipelineConfig { test_rounds: 0, ..config };
    assert!(route_task(&scope(&[]), &endless).unwrap_err().to_string().contains("test_rounds"));
}

#[test]
fn no_task_is_done_before_anyone_has_worked() {
    let solo = json!({"name": "solo", "tier": "cheap", "duty": "implement", "routes": ["full"]});
    let phases = json!({"phases": [{"number": 1, "name": "all", "roles": [solo]}]});
    let config: PipelineConfig = serde_json::from_value(phases).unwrap();
    for file in ["a.c", "a.py"] {
        assert_eq!(role(Pipeline::new(&scope(&[file]), config.clone()).unwrap().step()), "solo");
    }
    let docs = TaskScope { route: Some(Docs), ..scope(&["a.md"]) };
    assert_eq!(route_task(&docs, &config).unwrap_err().code(), "invalid_config");
}

#[test]
fn a_needed_contract_change_promotes_once() {
    let mut pipeline = Pipeline::new(&scope(&["a.py"]), PipelineConfig::default()).unwrap();
    pipeline.report(Finished).unwrap();
    assert_eq!(role(pipeline.report(ContractChanged).unwrap()), "tech-leader");
    assert_eq!(pipeline.routing().track, Track::Heavy);
    let before = pipeline.clone();
    pipeline.report(ContractChanged).unwrap();
    assert_eq!(pipeline, before);
}

#[test]
fn the_third_round_pauses_until_a_person_resumes() {
    let area = FailureArea::Data;
    for (duty, setback) in
        [(Duty::Review, Rejected { area: Some(area) }), (Duty::Test, TestsFailed { area })]
    {
        let mut pipeline = heavy_at(duty);
        for _ in 0..2 {
            for _ in 0..2 {
                assert_eq!(role(pipeline.report(setback).unwrap()), "db-engineer");
                pipeline.report(Finished).unwrap();
            }
            assert!(matches!(pipeline.report(setback), Ok(PipelineStep::Paused { .. })));
            assert_eq!(pipeline.report(Finished).unwrap_err().code(), "invalid_input");
            assert_eq!(role(pipeline.report(Resumed).unwrap()), "db-engineer");
            pipeline.report(Finished).unwrap();
        }
    }
}

#[test]
fn a_failure_of_unknown_area_goes_back_to_the_tester() {
    let area = FailureArea::Unknown;
    assert_eq!(role(heavy_at(Duty::Test).report(TestsFailed { area }).unwrap()), "e2e-tester");
    assert_eq!(route_failure(area, &PipelineConfig::default()).unwrap().name, "e2e-tester");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, ..seeded() })]

    #[test]
    fn saving_changes_nothing_and_neither_does_a_refusal(
        file in prop::sample::select(&["a.py", "a.md", "Dockerfile", "a.c", "a.sql"][..]),
        events in prop::collection::vec(prop::sample::select(&[
            Finished, Finished, Finished, Approved, Rejected { area: None }, TestsPassed,
            TestsFailed { area: FailureArea::Infra }, ContractChanged, Resumed,
        ][..]), 0..80),
    ) {
        let mut pipeline = Pipeline::new(&scope(&[file]), PipelineConfig::default()).unwrap();
        for event in events {
            let before = pipeline.clone();
            if pipeline.report(event).is_err() {
                prop_assert_eq!(&pipeline, &before);
            } else {
                prop_assert_eq!(&Pipeline::load(&pipeline.save()).unwrap(), &pipeline);
            }
        }
    }
}
