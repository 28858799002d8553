//! Originals come back whole, and do not pile up.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use economizer_store::Originals;
use tempfile::tempdir;

#[test]
fn text_comes_back_exactly_and_only_by_its_id() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("secret"), "not an original").unwrap();
    for mut originals in [Originals::in_memory(), Originals::in_folder(folder.path().join("kept"))]
    {
        originals.keep("a1", "first").unwrap();
        originals.keep("a1", "\u{feff}é\r\n\0").unwrap();
        assert_eq!(originals.recall("a1").unwrap().unwrap(), "\u{feff}é\r\n\0");
        for unknown in ["a2", "", "../secret"] {
            assert_eq!(originals.recall(unknown).unwrap(), None);
        }
    }
}

#[test]
fn memory_drops_the_oldest_but_never_the_newest() {
    let mut originals = Originals::in_memory();
    let held =
        |originals: &Originals| ["a", "b", "c"].map(|id| originals.recall(id).unwrap().is_some());
    for id in ["a", "b", "a", "c"] {
        originals.keep(id, &"x".repeat(30 << 20)).unwrap();
    }
    assert_eq!(held(&originals), [true, false, true]);
    originals.keep("b", &"x".repeat(70 << 20)).unwrap();
    assert_eq!(held(&originals), [false, true, false]);
}

#[test]
fn files_are_private_and_expire_after_a_week() {
    let folder = tempdir().unwrap();
    let mut originals = Originals::in_folder(folder.path());
    for (id, days) in [("old", 8), ("recent", 6)] {
        originals.keep(id, "text").unwrap();
        let name = format!("{id}.original");
        let file = File::options().write(true).open(folder.path().join(name)).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_hours(24 * days)).unwrap();
        #[cfg(unix)]
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&file.metadata().unwrap()) & 0o777, 0o600);
    }
    originals.expire();
    assert_eq!(originals.recall("old").unwrap(), None);
    assert!(originals.recall("recent").unwrap().is_some());
}

#[test]
fn the_users_own_files_in_the_folder_are_left_alone() {
    let folder = tempdir().unwrap();
    let notes = folder.path().join("notes");
    fs::write(&notes, "mine").unwrap();
    File::options().write(true).open(&notes).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    let mut originals = Originals::in_folder(folder.path());
    assert_eq!(originals.recall("notes").unwrap(), None);
    originals.expire();
    originals.keep("notes", "an output").unwrap();
    assert_eq!(fs::read_to_string(notes).unwrap(), "mine");
}
