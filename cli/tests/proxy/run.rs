//! `economizer run`, with a script in each agent's place.

use std::collections::HashMap;
use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Output};

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::http::Peer;
use crate::machine::Machine;
use crate::support::{MESSAGES, Providers, WITH_KEY, history, signal, turn};

/// Prints what it was given, and waits for its input to end.
const SCRIPT: &str = "#!/bin/sh\nenv\necho \"ARGUMENTS=$*\"\ncat\n";

struct Agent {
    process: Child,
    env: HashMap<String, String>,
}

impl Agent {
    fn start(machine: &Machine, name: &str, arguments: &[&str]) -> Self {
        let path = machine.home.join(name);
        // Written by another process: a file that this one has open cannot be run by any.
        let write = ["-c", "printf %s \"$1\" >\"$0\"", path.to_str().unwrap(), SCRIPT];
        assert!(machine.command("sh").args(write).status().unwrap().success());
        fs::set_permissions(&path, Permissions::from_mode(0o755)).unwrap();
        Self::of(machine, &[&[path.to_str().unwrap()], arguments].concat())
    }

    fn of(machine: &Machine, command: &[&str]) -> Self {
        let mut run = machine.command(env!("CARGO_BIN_EXE_economizer"));
        let mut process = run.args(["run", "--"]).args(command).spawn().unwrap();
        let mut env = HashMap::new();
        for line in BufReader::new(process.stdout.as_mut().unwrap()).lines().map(Result::unwrap) {
            let (name, value) = line.split_once('=').unwrap();
            env.insert(name.to_owned(), value.to_owned());
            if name == "ARGUMENTS" {
                break;
            }
        }
        Self { process, env }
    }

    fn end(self) -> Output {
        self.process.wait_with_output().unwrap()
    }

    fn last_words(self) -> String {
        String::from_utf8(self.end().stderr).unwrap()
    }
}

/// A machine whose user has a base URL of their own for everything.
fn machine() -> (Machine, Providers) {
    let (mut machine, providers) = (Machine::new(), Providers::new());
    machine.env = vec![
        ("ANTHROPIC_BASE_URL", format!("{}/team/", providers.anthropic.url)),
        ("OPENAI_API_BASE", format!("{}/v1", providers.openai.url)),
        ("GOOGLE_GEMINI_BASE_URL", providers.gemini.url.clone()),
    ];
    machine
        .write("../.codex/config.toml", &format!("openai_base_url = '{}'", providers.openai.url));
    (machine, providers)
}

#[test]
fn a_program_reaches_its_own_upstreams_and_ends_with_one_line() {
    let (machine, providers) = machine();
    let agent = Agent::start(&machine, "agent", &["--help"]);
    let seen = turn(&agent.env["ANTHROPIC_BASE_URL"], &providers.anthropic, &[]);
    assert_eq!(seen.first_line, "POST /team/v1/messages HTTP/1.1");
    for (name, provider, path) in [
        ("OPENAI_API_BASE", &providers.openai, "/v1/models"),
        ("GOOGLE_GEMINI_BASE_URL", &providers.gemini, "/models"),
    ] {
        assert!(!agent.env[name].starts_with(&provider.url));
        let _client = Peer::request(&agent.env[name], "GET /models", &[], b"");
        assert_eq!(provider.answer(&json!({})).first_line, format!("GET {path} HTTP/1.1"));
    }
    assert!(!agent.env.contains_key("OPENAI_BASE_URL"));
    assert_eq!(agent.env["ARGUMENTS"], "--help");

    let (origin, _secret) = agent.env["ANTHROPIC_BASE_URL"].split_once("/economizer-").unwrap();
    assert_eq!(Peer::request(origin, MESSAGES, &WITH_KEY, b"{}").message().status(), 404);
    insta::assert_snapshot!(agent.last_words(), @"economizer: spent $0.30 on 1 request, and saved an estimated $0.00");
    assert_eq!(machine.status()["tasks"], 1);
    assert_eq!(machine.git("status --porcelain --ignored"), "");
}

#[test]
fn exit_codes_and_signals_are_passed_on() {
    let (machine, _providers) = machine();
    let code = |command: &[&str]| Agent::of(&machine, command).end().status.code();
    assert_eq!(code(&["sh", "-c", "exit 42"]), Some(42));
    assert_eq!(code(&["sh", "-c", "kill -KILL $$"]), Some(137));
    assert_eq!(code(&["no-such-agent"]), Some(127));

    let ended_by = |script: &str, sent: Signal| {
        let mut agent = Agent::of(&machine, &["sh", "-c", script]);
        signal(&agent.process, sent);
        let _open = agent.process.stdin.take();
        agent.process.wait().unwrap()
    };
    // A script's background job ignores INT and QUIT, and so would the agent, for ever.
    let is_heard = |sent: &Signal| {
        let script = format!("kill -{} $$", sent.as_raw());
        !machine.command("sh").args(["-c", &script]).status().unwrap().success()
    };
    for sent in [Signal::TERM, Signal::INT, Signal::QUIT, Signal::USR1].into_iter().filter(is_heard)
    {
        let script =
            "trap 'exit 7' TERM INT QUIT USR1; echo ARGUMENTS=; while :; do sleep 0.05; done";
        assert_eq!(ended_by(script, sent).code(), Some(7));
    }
    if is_heard(&Signal::INT) {
        assert_eq!(ended_by("echo ARGUMENTS=; exec cat", Signal::INT).signal(), Some(2));
    }
}

#[test]
fn a_stop_is_a_failure_even_if_the_program_swallows_it() {
    let (machine, providers) = machine();
    let agent = Agent::start(&machine, "agent", &[]);
    let (base, outputs) = (&agent.env["ANTHROPIC_BASE_URL"], ["fn main() {}"; 64]);
    for calls in 0..outputs.len() {
        turn(base, &providers.anthropic, &outputs[..calls]);
    }
    assert_eq!(
        Peer::request(base, MESSAGES, &WITH_KEY, &history(&outputs)).message().status(),
        400
    );
    assert_eq!(agent.end().status.code(), Some(1));
}

#[test]
fn a_signal_that_the_caller_ignores_stays_ignored() {
    let (machine, _providers) = machine();
    let script = r#"trap '' INT HUP; exec "$0" run -- sh -c 'kill -INT $$; kill -HUP $$; exit 7'"#;
    let mut shell = machine.command("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_economizer")]);
    assert_eq!(shell.output().unwrap().status.code(), Some(7));
}

#[test]
fn claude_codes_settings_give_the_upstream_and_stay_as_they_are() {
    let (machine, providers) = machine();
    let settings = json!({ "env": { "ANTHROPIC_BASE_URL": providers.openai.url } });
    let settings = format!("\u{feff}{settings}\r\n");
    machine.write("../.claude/settings.json", &settings);
    let agent =
        Agent::start(&machine, "claude", &["-p", "--settings={\"model\":\"opus[1m]\"}", "hi"]);
    let arguments = &agent.env["ARGUMENTS"];
    let file =
        arguments.strip_prefix("-p --settings ").unwrap().strip_suffix(" hi").unwrap().to_owned();
    let given: Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
    let url = &agent.env["ANTHROPIC_BASE_URL"];
    assert_eq!(given, json!({ "model": "opus[1m]", "env": { "ANTHROPIC_BASE_URL": url } }));
    assert_eq!(agent.env["CLAUDE_CODE_GATEWAY_HINT_HEADERS"], "1");
    turn(url, &providers.openai, &[]);
    agent.end();
    assert!(!Path::new(&file).exists());
    assert_eq!(machine.read("../.claude/settings.json"), settings);
}

#[test]
fn codex_gets_a_flag_after_the_users_own() {
    let (machine, providers) = machine();
    let provider = format!("[model_providers.team]\r\nbase_url = '{}/v1'", providers.gemini.url);
    machine.write("../.codex/work.config.toml", &provider);
    machine.write("../.codex/auth.json", r#"{ "auth_mode": "chatgpt" }"#);
    let agent =
        Agent::start(&machine, "codex", &["exec", "-pwork", "-c", "model_provider=team", "hi"]);
    let (before, rest) = agent.env["ARGUMENTS"].split_once('"').unwrap();
    assert_eq!(before, "exec -pwork -c model_provider=team -c model_providers.team.base_url=");
    let _client = Peer::request(rest.strip_suffix("\" hi").unwrap(), "GET /models", &[], b"");
    assert_eq!(providers.gemini.answer(&json!({})).first_line, "GET /v1/models HTTP/1.1");
    assert_eq!(agent.env["ECONOMIZER_PROXIED"], "codex");
    agent.end();
}

#[test]
fn copilot_and_gemini_keep_their_upstreams_and_no_network_proxy_sees_ours() {
    let (mut machine, providers) = machine();
    machine.env.push(("COPILOT_PROVIDER_BASE_URL", providers.gemini.url.clone()));
    machine.env.extend([("https_proxy", providers.openai.url.clone()), ("NO_PROXY", "a".into())]);
    machine.write("../.gemini/settings.json", "// Mine.\n{}");
    for (name, variable) in
        [("copilot", "COPILOT_PROVIDER_BASE_URL"), ("gemini", "GOOGLE_GEMINI_BASE_URL")]
    {
        let agent = Agent::start(&machine, name, &[]);
        assert_ne!(agent.env[variable], providers.gemini.url);
        turn(&agent.env[variable], &providers.gemini, &[]);
        assert_eq!([&agent.env["NO_PROXY"], &agent.env["no_proxy"]], ["a,127.0.0.1"; 2]);
        assert_eq!(agent.env.contains_key("ECONOMIZER_PROXIED"), name == "copilot");
        agent.end();
    }
}

#[test]
fn where_a_proxy_is_not_safe_the_agent_runs_without_one() {
    let login = ("../.claude.json", r#"{ "oauthAccount": {} }"#);
    let settings = "../.claude/settings.json";
    let cases = [
        ("claude", login),
        ("agent", login),
        ("claude", (settings, r#"{ "env": { "ANTHROPIC_AUTH_TOKEN": "sk-ant-oat01-a" } }"#)),
        ("claude", (settings, r#"{ "env": { "CLAUDE_CODE_USE_BEDROCK": 1 } }"#)),
        ("claude", (settings, "{")),
        ("claude", (".claude/settings.json", r#"{ "env": { "ANTHROPIC_BASE_URL": "URL" } }"#)),
        ("codex", ("../.codex/auth.json", r#"{ "OPENAI_API_KEY": null, "tokens": {} }"#)),
        ("copilot", login),
        (
            "gemini",
            (
                "../.gemini/settings.json",
                r#"{"security":{"auth":{"selectedType":"oauth-personal"}}}"#,
            ),
        ),
    ];
    let said = cases.map(|(name, (path, text))| {
        let (machine, providers) = machine();
        machine.write(path, &text.replace("\"URL", &format!("\"{}", providers.openai.url)));
        let agent = Agent::start(&machine, name, &["hi"]);
        assert_eq!(agent.env["ANTHROPIC_BASE_URL"], machine.env[0].1);
        assert_eq!(agent.env["ARGUMENTS"], "hi");
        assert!(name == "agent" || agent.env.values().all(|value| !value.contains("/economizer-")));
        agent.last_words().replace(machine.home.to_str().unwrap(), "~")
    });
    insta::assert_snapshot!(said.concat(), @r"
    economizer: running with no proxy: Claude Code uses a subscription login, and the proxy serves API keys only. `economizer tune` and `economizer install` need no proxy
    economizer: no proxy for Anthropic, unless you export ANTHROPIC_API_KEY: Claude Code uses a subscription login, and the proxy serves API keys only. `economizer tune` and `economizer install` need no proxy
    economizer: spent $0.00, and saved $0.00: no model answered through the proxy
    economizer: running with no proxy: Claude Code uses a subscription login, and the proxy serves API keys only. `economizer tune` and `economizer install` need no proxy
    economizer: running with no proxy: CLAUDE_CODE_USE_BEDROCK is set, which the proxy does not support
    economizer: running with no proxy: ~/.claude/settings.json: it is not valid JSON: EOF while parsing an object at line 1 column 1
    economizer: running with no proxy: this folder's settings set ANTHROPIC_BASE_URL, and Claude Code does not trust it yet
    economizer: running with no proxy: Codex uses a subscription login, and the proxy serves API keys only. `economizer tune` and `economizer install` need no proxy
    economizer: running with no proxy: Copilot CLI uses a subscription login, and the proxy serves API keys only. `economizer tune` and `economizer install` need no proxy
    economizer: running with no proxy: Gemini CLI uses a subscription login, and the proxy serves API keys only. `economizer tune` and `economizer install` need no proxy
    ");
}

#[test]
fn a_key_beside_a_login_is_served_once_claude_code_would_use_it() {
    let (mut machine, _providers) = machine();
    machine.env.push(("ANTHROPIC_API_KEY", "sk-ant-api03-01234567890123456789".into()));
    let is_proxied = |approved: &str, arguments: &[&str]| {
        let account =
            json!({ "oauthAccount": {}, "customApiKeyResponses": { "approved": [approved] } });
        machine.write("../.claude.json", &account.to_string());
        !Agent::start(&machine, "claude", arguments).last_words().contains("subscription")
    };
    assert!(is_proxied("01234567890123456789", &[]) && is_proxied("another", &["-p"]));
    assert!(!is_proxied("another", &[]));
}

#[test]
fn hooks_and_a_second_run_stand_down_beneath_it() {
    let (machine, _providers) = machine();
    let script = r#"
        echo '{ "session_id": "1", "cwd": "." }' | "$0" hook claude SessionStart
        "$0" run -- sh -c 'test "$0" = "$ANTHROPIC_BASE_URL"' "$ANTHROPIC_BASE_URL""#;
    let output = Agent::of(&machine, &["sh", "-c", script, env!("CARGO_BIN_EXE_economizer")]).end();
    assert!(output.status.success());
    assert_eq!(machine.state_files().count(), 0);
}
