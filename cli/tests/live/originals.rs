//! Outputs that were kept in full can hold secrets, so they do not stay.

use std::fs;

use crate::machine::{Machine, passing_tests, shell};

/// Leaves an original from a conversation that never ends, in a new repository.
fn shorten_in(machine: &mut Machine, repository: &str) {
    machine.root = machine.home.join(repository);
    fs::create_dir_all(&machine.root).unwrap();
    let call = shell(1, "pytest -v", &passing_tests());
    machine.conversation("claude", repository).send("PostToolUse", call);
}

fn originals(machine: &Machine) -> usize {
    machine
        .state_files()
        .filter(|path| path.extension().is_some_and(|end| end == "original"))
        .count()
}

#[test]
fn they_expire_though_their_repository_is_gone_and_the_state_is_damaged() {
    let mut machine = Machine::new();
    shorten_in(&mut machine, "gone");
    fs::remove_dir(&machine.root).unwrap();
    machine.root = machine.home.join("app");
    machine.run("install codex");
    fs::write(machine.state("codex"), "{").unwrap();
    for (days, left) in [(6, 1), (8, 0)] {
        machine.wait_days(days);
        machine.conversation("codex", days).tell("SessionStart");
        assert_eq!(originals(&machine), left);
    }
}

#[test]
fn uninstall_removes_its_own_and_spares_those_of_other_repositories() {
    let mut machine = Machine::new();
    shorten_in(&mut machine, "other");
    shorten_in(&mut machine, "app");
    machine.write("../.local/state/economizer/originals/o1.original", "from release 0.1.0");
    assert_eq!(originals(&machine), 3);
    machine.run("uninstall claude");
    assert_eq!(originals(&machine), 1);
}
