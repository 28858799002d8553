//! Nothing crosses scopes, in any kind of store.

use crate::support::{on_every_store, tasks, trace};

#[test]
fn any_text_is_a_scope_with_a_state_and_originals_of_its_own() {
    let long = "x".repeat(100_000);
    let scopes = ["", "acme", "Acme", "shared", "../acme", "a:{b}*\n\0é", &long].map(Some);
    on_every_store(|store| {
        for scope in scopes.into_iter().chain([None]) {
            let own = store.scoped(scope);
            assert!(own.load().unwrap().is_none());
            assert_eq!(own.recall("o1").unwrap(), None);
            own.learn(&trace("a")).unwrap();
            own.keep("o1", &format!("{scope:?}")).unwrap();
        }
        for scope in scopes.into_iter().chain([None]) {
            assert_eq!(tasks(&store.scoped(scope)), 1);
            assert_eq!(store.scoped(scope).recall("o1").unwrap(), Some(format!("{scope:?}")));
        }
        assert_eq!(store.recall("../o1").unwrap(), None);
    });
}
