//! Repositories as git really lays them out.
#![cfg(test)]

use std::fs;
use std::path::Path;
use std::process::Command;

use economizer_store::{Repository, StateFile};
use tempfile::tempdir;

fn git(folder: &Path, arguments: &str) {
    let status = Command::new("git")
        .env_clear()
        .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
        .args("-c user.name=Test -c user.email=test@example.com".split(' '))
        .args(arguments.split(' '))
        .current_dir(folder)
        .status();
    assert!(status.unwrap().success());
}

#[test]
fn worktrees_and_subfolders_share_a_state_that_others_do_not() {
    let scratch = tempdir().unwrap();
    let top = scratch.path().canonicalize().unwrap();
    git(&top, "init -q app");
    git(&top, "-C app commit -q --allow-empty -m Start");
    git(&top, "-C app worktree add -q ../branch");
    git(&top, "init -q app/vendor/app");
    git(&top, "clone -q --bare app bare.git");
    git(&top, "-C bare.git worktree add -q ../one");
    git(&top, "-C bare.git worktree add -q ../two");
    fs::create_dir(top.join("branch/src")).unwrap();
    let state = |folder, agent| StateFile::for_repository(top.join(folder), agent).unwrap();

    assert_eq!(state("app", "pi"), state("branch/src", "pi"));
    assert_eq!(state("one", "pi"), state("two", "pi"));
    assert_ne!(state("app", "pi"), state("app", "codex"));
    assert_ne!(state("app", "pi"), state("app/vendor/app", "pi"));
    assert!(!state("app", "pi").path().starts_with(&top));

    let worktree = Repository::find(top.join("branch/src")).unwrap();
    assert_eq!(worktree.root(), top.join("branch"));
    assert_eq!(worktree.main_root(), top.join("app"));

    let place = |folder| Repository::root_and_label(&top.join(folder));
    assert_eq!(place("branch/src"), (top.join("branch"), "app".into()));
    assert_eq!(place("elsewhere/testbed"), (top.join("elsewhere/testbed"), "testbed".into()));
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(top.join("branch"), top.join("link")).unwrap();
        assert_eq!(place("link/src"), (top.join("link"), "app".into()));
    }
}

#[test]
fn a_missing_folder_and_a_path_for_a_name_are_refused() {
    let scratch = tempdir().unwrap();
    let code = |folder: &Path, agent| StateFile::for_repository(folder, agent).unwrap_err().code();
    assert_eq!(code(&scratch.path().join("missing"), "pi"), "io");
    assert_eq!(code(scratch.path(), "../pi"), "invalid_input");
}
