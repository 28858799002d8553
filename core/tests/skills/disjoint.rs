//! The limits of the search for tasks with disjoint files.

use economizer::Outcome;

use crate::agent::{Stream, edit, missing, play};

/// How many of these confirming tasks count. Each is the files that it edited, with spaces between.
fn disjoint(tasks: &[&str]) -> u32 {
    let mut stream = Stream::default();
    for files in tasks {
        stream.task(&files.split(' ').map(edit).chain([missing("rg x")]).collect::<Vec<_>>());
    }
    stream.only().evidence.disjoint
}

fn files(folder: &str, count: usize) -> String {
    (0..count).map(|file| format!("{folder}/{file}")).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_task_of_over_48_files_overlaps_all() {
    assert_eq!(disjoint(&["a", &files("b", 48)]), 2);
    assert_eq!(disjoint(&["a", &files("b", 49)]), 1);
    assert_eq!(disjoint(&[&files("b", 60)]), 1);
}

#[test]
fn the_sets_that_are_kept_hold_64_files() {
    assert_eq!(disjoint(&[&files("a", 32), &files("b", 32), "c"]), 3);
    assert_eq!(disjoint(&[&files("a", 32), &files("b", 33), "c"]), 2);
}

#[test]
fn the_twelve_smallest_sets_are_kept_and_of_those_the_newest() {
    let crowd: Vec<String> = (0..11).map(|task| format!("a b {task}")).collect();
    let crowd: Vec<&str> = crowd.iter().map(String::as_str).collect();
    let (small, large) = (["a x", "b y"], ["a x1 x2", "b y1 y2"]);
    assert_eq!(disjoint(&[&large, &crowd[..10], &["c"]].concat()), 3);
    assert_eq!(disjoint(&[&large, &crowd[..], &["c"]].concat()), 2);
    assert_eq!(disjoint(&[&small, &crowd[..], &["c"]].concat()), 3);
    // A set that contains another takes no place, whichever came first.
    assert_eq!(disjoint(&[&large, &["a b"][..], &crowd, &["c"]].concat()), 3);
    assert_eq!(disjoint(&[&large, &crowd[..10], &["a b", "c"]].concat()), 3);
}

#[test]
fn a_conversation_has_the_files_of_all_its_prompts() {
    let mut stream = Stream::default();
    for own in ["a", "b", "c"] {
        let mut run = stream.begin();
        play(&mut run, &[edit("shared")]);
        run.prompt("Go on.");
        play(&mut run, &[edit(own), missing("rg x")]);
        stream.controller.learn(&run.finish(Outcome::Success));
    }
    assert_eq!(stream.only().evidence.disjoint, 1);
}
