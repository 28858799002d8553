//! A store in Redis or Valkey, which many machines can share.
//!
//! No lock is taken, so a writer that dies holds nobody up. Each write is one script, which does
//! nothing unless the value is still the one that the writer read.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{fmt, process, thread};

use redis::{Client, Cmd, Connection, FromRedisValue, RedisError, RedisResult, cmd};

use super::{Backend, Change, Lasting, Write};
use crate::folders::LIFETIME;
use crate::scope::Scope;
use crate::{Error, Result};

/// The version of this layout of keys. The values have versions of their own.
const NAMESPACE: &str = "economizer:1";
/// A server answers within milliseconds, and a request of the agent's is waiting.
const TIMEOUT: Duration = Duration::from_secs(1);
/// After a time-out the server is left alone for this long, so that not every request waits.
const REST: Duration = Duration::from_secs(10);
/// How long a change goes on losing to other writers before it gives up.
const PATIENCE: Duration = Duration::from_secs(10);
/// Writers that collided wait for a random time up to this, and so spread out.
const MAX_PAUSE_MICROS: u64 = 20_000;

const REPLACE_LASTING: &str = "
    for i = 1, 2 do if (redis.call('GET', KEYS[i]) or '') ~= ARGV[i] then return 0 end end
    for i = 1, 2 do if ARGV[i + 2] ~= ARGV[i] then redis.call('SET', KEYS[i], ARGV[i + 2]) end end
    return 1";

const WRITE_JOURNAL: &str = "
    local start, length, command, bytes, id, seconds = unpack(ARGV)
    if redis.call('STRLEN', KEYS[1]) ~= tonumber(length) then return 0 end
    if #start > 0 and redis.call('GETRANGE', KEYS[1], 0, #start - 1) ~= start then return 0 end
    redis.call(command, KEYS[1], bytes)
    redis.call('EXPIRE', KEYS[1], seconds)
    if KEYS[2] then redis.call('SET', KEYS[2], id, 'EX', seconds) end
    return 1";

pub(crate) struct Redis {
    client: Client,
    /// The server and database, without any password.
    server: String,
    /// Whose keys these are: a repository and an agent.
    owner: String,
    pool: Mutex<Pool>,
}

#[derive(Default)]
struct Pool {
    /// Each with the process that opened it, since a forked child must not use its parent's.
    idle: Vec<(u32, Connection)>,
    timed_out: Option<Instant>,
}

impl Redis {
    /// Nothing is sent to the server yet.
    pub fn new(url: &str, owner: String) -> Result<Self> {
        let client = Client::open(url)
            .map_err(|cause| Error::InvalidAddress { problem: cause.to_string() })?;
        let info = client.get_connection_info();
        let server = format!("redis://{}/{}", info.addr(), info.redis_settings().db());
        Ok(Self { client, server, owner, pool: Mutex::default() })
    }

    /// The owners that start with `prefix` and have a state in `scope`, each without that prefix.
    pub fn owners(&self, prefix: &str, scope: Scope) -> Result<Vec<String>> {
        let (start, end) = (format!("{NAMESPACE}:{{{prefix}"), format!(":{scope}}}:state"));
        let (mut cursor, mut owners) = (0_u64, Vec::new());
        loop {
            let pattern = format!("{start}*{end}");
            let (next, keys): (u64, Vec<String>) =
                self.ask(cmd("SCAN").arg(cursor).arg(&["MATCH", &pattern, "COUNT", "1000"]))?;
            let found = keys.iter().filter_map(|key| key.strip_prefix(&start)?.strip_suffix(&end));
            owners.extend(found.map(str::to_owned));
            cursor = next;
            if cursor == 0 {
                return Ok(owners);
            }
        }
    }

    /// The braces keep one scope's keys on one shard, as a script needs.
    fn key(&self, scope: Scope, name: fmt::Arguments) -> String {
        format!("{NAMESPACE}:{{{}:{scope}}}:{name}", self.owner)
    }

    fn ask<T: FromRedisValue>(&self, command: &Cmd) -> Result<T> {
        let unreachable = |cause| Error::Unreachable { server: self.server.clone(), cause };
        let mut pool = self.pool();
        if pool.timed_out.is_some_and(|at| at.elapsed() < REST) {
            return Err(unreachable("it did not answer a moment ago".into()));
        }
        pool.idle.retain(|(opener, _)| *opener == process::id());
        let idle = pool.idle.pop();
        drop(pool);

        let on_new_connection = || self.connect().and_then(|new| self.send(command, new));
        let answer = match idle.map(|(_, connection)| self.send(command, connection)) {
            // The server may have closed an idle connection, or restarted.
            Some(Err(error)) if error.is_connection_dropped() => on_new_connection(),
            Some(answer) => answer,
            None => on_new_connection(),
        };
        if answer.as_ref().is_err_and(RedisError::is_timeout) {
            *self.pool() = Pool { idle: Vec::new(), timed_out: Some(Instant::now()) };
        }
        answer.map_err(|cause| unreachable(cause.to_string()))
    }

    fn connect(&self) -> RedisResult<Connection> {
        let connection = self.client.get_connection_with_timeout(TIMEOUT)?;
        connection.set_read_timeout(Some(TIMEOUT))?;
        connection.set_write_timeout(Some(TIMEOUT))?;
        Ok(connection)
    }

    /// A connection is used again only after a whole answer.
    fn send<T: FromRedisValue>(&self, command: &Cmd, mut connection: Connection) -> RedisResult<T> {
        let answer = command.query(&mut connection)?;
        self.pool().idle.push((process::id(), connection));
        Ok(answer)
    }

    fn pool(&self) -> MutexGuard<'_, Pool> {
        self.pool.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Backend for Redis {
    fn describe(&self, _: Scope) -> String {
        format!("{} ({})", self.server, self.owner)
    }

    fn state(&self, scope: Scope) -> Result<Option<Vec<u8>>> {
        self.ask(cmd("GET").arg(self.key(scope, format_args!("state"))))
    }

    fn update(&self, scope: Scope, change: Change) -> Result<()> {
        let keys = ["state", "learned"].map(|name| self.key(scope, format_args!("{name}")));
        let values =
            |Lasting { state, learned }| (state.unwrap_or_default(), learned.unwrap_or_default());
        let started = Instant::now();
        while started.elapsed() < PATIENCE {
            let (state, learned) = self.ask(cmd("MGET").arg(&keys))?;
            let before = Lasting { state, learned };
            let mut after = before.clone();
            change(&mut after)?;
            if before == after
                || self.ask(cmd("EVAL").arg((
                    REPLACE_LASTING,
                    2,
                    &keys,
                    values(before),
                    values(after),
                )))?
            {
                return Ok(());
            }
            thread::sleep(Duration::from_micros(fastrand::u64(..MAX_PAUSE_MICROS)));
        }
        let cause = "other writers kept changing the state".into();
        Err(Error::Unreachable { server: self.server.clone(), cause })
    }

    fn find(&self, scope: Scope, keys: &[String]) -> Result<Option<String>> {
        /// The match is nearly always among the newest few.
        const AT_ONCE: usize = 64;
        for keys in keys.chunks(AT_ONCE) {
            let keys = keys.iter().map(|key| self.key(scope, format_args!("key:{key}")));
            let ids: Vec<Option<String>> = self.ask(cmd("MGET").arg(keys.collect::<Vec<_>>()))?;
            if let Some(id) = ids.into_iter().flatten().next() {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }

    fn journal(&self, scope: Scope, id: &str) -> Result<Vec<u8>> {
        let key = self.key(scope, format_args!("journal:{id}"));
        self.ask(cmd("GET").arg(key)).map(Option::unwrap_or_default)
    }

    fn write(&self, scope: Scope, write: &Write) -> Result<bool> {
        let mut keys = vec![self.key(scope, format_args!("journal:{}", write.id))];
        keys.extend(write.key.map(|key| self.key(scope, format_args!("key:{key}"))));
        let command = if write.replace { "SET" } else { "APPEND" };
        let seen = (write.seen_start, write.seen_length);
        let written = (command, write.bytes, write.id, LIFETIME.as_secs());
        self.ask(cmd("EVAL").arg((WRITE_JOURNAL, keys.len(), keys)).arg(seen).arg(written))
    }

    fn keep(&self, scope: Scope, id: &str, original: &str) -> Result<()> {
        let key = self.key(scope, format_args!("original:{id}"));
        self.ask(cmd("SET").arg((key, original, "EX", LIFETIME.as_secs())))
    }

    fn recall(&self, scope: Scope, id: &str) -> Result<Option<String>> {
        self.ask(cmd("GET").arg(self.key(scope, format_args!("original:{id}"))))
    }
}

/// The client's own form would show the password.
impl fmt::Debug for Redis {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.describe(Scope::default()))
    }
}
