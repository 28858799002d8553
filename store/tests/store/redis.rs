//! A real server under contention, kills and outages.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::Stdio;
use std::{env, thread};

use economizer_store::Store;

use crate::support::{Server, in_scratch_home, tasks, this_test, trace};

const WRITERS: usize = 16;

#[test]
fn sixteen_writers_lose_nothing_while_the_server_is_killed_under_them() {
    const EACH: usize = 10;
    in_scratch_home(|top| {
        let Some(mut server) = Server::start() else { return };
        let (done, progress) = std::sync::mpsc::channel();
        thread::scope(|scope| {
            for writer in 0..WRITERS {
                let (store, done) = (server.store(top), done.clone());
                scope.spawn(move || {
                    for task in 0..EACH {
                        _ = store.learn(&trace(&format!("{writer}-{task}")));
                        done.send(()).unwrap();
                    }
                });
            }
            progress.iter().nth(WRITERS * EACH / 3);
            server.restart();
        });
        let store = server.store(top);
        store.deliver_waiting();
        assert_eq!(tasks(&store) as usize, WRITERS * EACH);
    });
}

#[test]
fn writers_that_are_killed_lose_nothing_that_they_handed_over() {
    in_scratch_home(|top| {
        if let (Ok(url), Ok(writer)) = (env::var("URL"), env::var("WRITER")) {
            let store = Store::open(Some(&url), top, "agent").unwrap();
            for task in 0..1000 {
                store.learn(&trace(&format!("{writer}-{task}"))).unwrap();
                println!("learned");
            }
        }
        let Some(server) = Server::start() else { return };
        let start = |writer: usize| {
            let mut command = this_test();
            command.env("URL", server.url()).env("WRITER", writer.to_string());
            command.stdout(Stdio::piped()).spawn().unwrap()
        };
        let mut confirmed = Vec::new();
        let writers: Vec<_> = (0..WRITERS).map(start).collect();
        for mut writer in writers {
            let lines = BufReader::new(writer.stdout.take().unwrap()).lines();
            let mut learned = lines.filter(|line| line.as_ref().unwrap() == "learned");
            learned.next();
            writer.kill().unwrap();
            writer.wait().unwrap();
            confirmed.push(1 + learned.count());
        }
        let store = server.store(top);
        store.deliver_waiting();
        // Each was killed with at most one more trace in hand. Sent again, that one counts once.
        for (writer, task) in confirmed.iter().enumerate() {
            store.learn(&trace(&format!("{writer}-{task}"))).unwrap();
        }
        assert_eq!(tasks(&store) as usize, confirmed.iter().sum::<usize>() + WRITERS);
    });
}

#[test]
fn traces_wait_out_an_outage_and_reach_their_own_scopes() {
    in_scratch_home(|top| {
        let Some(mut server) = Server::start() else { return };
        let store = server.store(top);
        store.learn(&trace("before")).unwrap();
        server.kill();
        assert_eq!(store.learn(&trace("during")).unwrap_err().code(), "io");
        store.scoped(Some("acme")).learn(&trace("theirs")).unwrap_err();
        server.restart();
        store.learn(&trace("after")).unwrap();
        assert_eq!((tasks(&store), tasks(&store.scoped(Some("acme")))), (3, 1));
        assert_eq!(Store::agents(Some(&server.url()), top, Some("acme")).unwrap(), ["agent"]);
    });
}

#[test]
fn a_server_that_hangs_is_waited_for_once_and_its_password_is_never_shown() {
    in_scratch_home(|top| {
        let silent = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("redis://user:hunter2@{}", silent.local_addr().unwrap());
        let store = Store::open(Some(&url), top, "agent").unwrap();
        let [first, second] = [(); 2].map(|()| store.load().unwrap_err().to_string());
        assert!(second.ends_with("it did not answer a moment ago"), "{second}");
        assert!(!format!("{first} {second} {store} {store:?}").contains("hunter2"));

        let refused = Store::open(Some("postgres://user:hunter2@db"), top, "agent").unwrap_err();
        assert_eq!(refused.code(), "invalid_input");
        assert!(!refused.to_string().contains("hunter2"));
    });
}
