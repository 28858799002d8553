//! A run that cuts all that it may, and what must hold even there.

use economizer::{Controller, Host};

use crate::harness::{Harness, each};

/// A run in a repository where cutting logs and listings has always paid.
pub fn eager() -> Harness {
    let mut controller = Controller::default();
    for _ in 0..6 {
        let mut harness = Harness::begin(&controller, Host::library(), None);
        for (seed, command) in (0..).zip(["make", "./job", "npm install"]) {
            harness.shell(command, &chatter(seed, 300), 0);
        }
        harness.shell("find .", &each(400, |n| format!("./lib/part/unit_{n}.rb")), 0);
        harness.idle(30);
        harness.teach(&mut controller);
    }
    Harness::begin(&controller, Host::library(), None)
}

pub fn chatter(seed: u32, count: u32) -> String {
    each(count, |n| format!("Copied assets/set{seed}/icon_{n}.svg to the bundle"))
}

#[track_caller]
pub fn assert_untouched(command: &str, output: &str) {
    assert_eq!(eager().shell(command, output, 0).output, output, "{command}");
}

/// `kept` must reach the model although the log around it is shortened.
#[track_caller]
pub fn assert_survives(before: &str, kept: &str, after: &str) {
    let step = eager().shell("make all", &[before, kept, after].concat(), 0);
    assert!(step.output.contains(kept), "{}", step.output);
    assert!(!step.cuts.is_empty());
}
