//! Each family of fact, and what only looks like one.

use crate::agent::{Act, Stream, create, edit, fails, missing, shell, works};

#[track_caller]
fn teaches(acts: &[Act], line: &str) {
    assert_eq!(Stream::default().tasks(4, acts).lines(), [line]);
}

#[track_caller]
fn teaches_nothing(acts: &[Act]) {
    assert_eq!(Stream::default().tasks(8, acts).prefix(), "");
}

#[test]
fn a_tool_is_absent() {
    let not_found = |command, name| shell(command, &format!("sh: 1: {name}: not found\n"), 127);
    teaches(&[not_found("cd src && rg -n 'a b' . | head", "rg")], "`rg` is not on the PATH.");
    teaches(&[not_found("cat a.json | jq .name", "jq")], "`jq` is not on the PATH.");
    teaches(&[not_found("timeout 60 go test ./...", "timeout")], "`timeout` is not on the PATH.");
    teaches(&[missing("docker compose up")], "`docker` is not on the PATH.");
    let no_module = fails("python -m mypy src", "/usr/bin/python: No module named mypy");
    teaches(&[no_module], "`python -m mypy` is not installed.");
    let filtered = shell("python -m mypy 2>&1 | head", "/usr/bin/python: No module named mypy", 0);
    teaches(&[filtered], "`python -m mypy` is not installed.");
}

#[test]
fn a_tool_that_another_environment_lacks_is_not_absent() {
    for switch in [
        "nvm use 18",
        "conda activate old",
        "source old/bin/activate",
        "deactivate",
        "workon old",
        "module load old",
        "pyenv shell 2.7",
        "eval \"$(direnv export bash)\"",
        "export PATH=/old",
        "PATH=/old",
        "unset VIRTUAL_ENV",
        "our-own-function",
    ] {
        teaches_nothing(&[works(switch), missing("pytest")]);
        let command = format!("{switch} && yarn test");
        teaches_nothing(&[shell(&command, "sh: 1: yarn: not found\n", 127)]);
    }
}

#[test]
fn a_tool_that_is_sought_under_unknown_settings_is_not_absent() {
    for command in ["PYENV_VERSION=2.7 pytest", "env -u VIRTUAL_ENV pytest"] {
        teaches_nothing(&[shell(command, "bash: pytest: command not found\n", 127)]);
    }
}

#[test]
fn a_tool_that_each_task_installs_was_absent() {
    let acts = [missing("tox -q"), works("pip install tox"), works("tox -q")];
    teaches(&acts, "`tox` is not on the PATH.");
}

#[test]
fn one_form_fails_and_another_works() {
    let pairs = [
        ("rspec spec/a_spec.rb", "bundle exec rspec spec/a_spec.rb", "bundle exec rspec", "rspec"),
        ("tsc --noEmit", "npx tsc --noEmit", "npx tsc", "tsc"),
        ("python repro.py", "python3 repro.py", "python3", "python"),
    ];
    for (failed, worked, remedy, trap) in pairs {
        let line = format!("Use `{remedy}`, not `{trap}`, which has failed here.");
        teaches(&[create("repro.py"), missing(failed), works(worked)], &line);
    }
}

#[test]
fn the_same_script_works_under_another_version() {
    let old = fails("python repro.py", "SyntaxError: invalid syntax");
    let line = "Use `python3`, not `python`, which has failed here.";
    teaches(&[create("repro.py"), old.clone(), works("python3 repro.py")], line);
    teaches_nothing(&[create("repro.py"), old, edit("repro.py"), works("python3 repro.py")]);
}

#[test]
fn another_tool_does_the_same_job() {
    for (failed, output, worked) in [
        ("npm test", "npm ERR! code EUNSUPPORTEDPROTOCOL", "pnpm test"),
        ("mvn verify", "[ERROR] The plugin requires Maven version 3.9", "./mvnw verify"),
        ("cargo nextest run", "error: no such command: `nextest`", "cargo test"),
    ] {
        let trap = failed.trim_end_matches(" run");
        let line = format!("Use `{worked}`, not `{trap}`, which has failed here.");
        teaches(&[fails(failed, output), works(worked)], &line);
    }
}

#[test]
fn launchers_of_one_failing_tool_pool_their_evidence() {
    let mut stream = Stream::default();
    for launcher in ["", "python -m ", "python3 -m ", "uv run "] {
        let unset = "E   KeyError: 'DJANGO_SETTINGS_MODULE'";
        let failed = fails(&format!("{launcher}pytest tests/auth/test_a.py"), unset);
        stream.tasks(1, &[failed, works("python3 tests/runtests.py auth.test_a")]);
    }
    let line = "Use `python3 tests/runtests.py`, not `pytest`, which has failed here.";
    assert_eq!(stream.lines(), [line]);
}

#[test]
fn a_variable_must_be_set() {
    let no_cgo = fails("go build ./...", "cgo: C compiler \"gcc\" not found");
    teaches(&[no_cgo, works("CGO_ENABLED=0 go build ./...")], "`go build` needs `CGO_ENABLED=0`.");
    let import = fails("pytest a", "ModuleNotFoundError: No module named 'app'");
    teaches(
        &[import, works("export PYTHONPATH=src; pytest b")],
        "`pytest` needs `PYTHONPATH=src`.",
    );
    let log = "error: C compiler gcc is unavailable";
    teaches(
        &[fails("go build", log), works("CGO_ENABLED=0 go build")],
        "`go build` needs `CGO_ENABLED=0`.",
    );
    let ascii = "UnicodeEncodeError: 'ascii' codec can't encode character '\\u2026' in position 1";
    teaches(
        &[fails("python a.py", ascii), works("LC_ALL=C.UTF-8 python a.py"), works("python b.py")],
        "Set `LC_ALL=C.UTF-8` to avoid encoding errors.",
    );
}

#[test]
fn an_encoding_error_needs_no_remedy_to_be_seen() {
    let ascii = "UnicodeDecodeError: 'ascii' codec can't decode byte 0xc3 in position 1";
    let line = "Non-ASCII text has caused encoding errors; use a UTF-8 locale.";
    teaches(&[fails("python a.py", ascii)], line);
}

#[test]
fn the_shell_must_be_prepared() {
    let line = "`pytest` needs `source .venv/bin/activate` first.";
    teaches(&[missing("pytest"), works("source .venv/bin/activate && pytest")], line);
    teaches(&[missing("pytest"), works("source .venv/bin/activate"), works("pytest")], line);
}

#[test]
fn a_command_belongs_in_another_folder() {
    let lost = fails("npm test", "npm ERR! enoent Could not read package.json");
    let line = "Run `npm test` in `web`. Code in other folders needs its own run.";
    teaches(&[lost, works("cd web/ && npm test"), works("npm test")], line);
    let lost = shell("git status", "fatal: not a git repository", 128);
    teaches(&[lost, works("git -C repo status")], "Run `git status` in `repo`.");
}

#[test]
fn of_several_commands_the_one_that_has_not_worked_is_blamed() {
    let unknown = fails("make build && gh pr diff --stat", "unknown flag: --stat");
    teaches_nothing(&[unknown.clone(), works("gh pr diff")]);
    let line = "`gh pr diff` does not accept `--stat`.";
    teaches(&[works("make build"), unknown, works("gh pr diff")], line);
}

#[test]
fn an_option_is_needed_or_unknown() {
    let conflict = fails("npm install", "npm ERR! code ERESOLVE");
    let line = "`npm install` needs `--legacy-peer-deps`.";
    teaches(&[conflict, works("npm install --legacy-peer-deps")], line);
    let unknown =
        fails("pytest a --timeout=60", "pytest: error: unrecognized arguments: --timeout=60");
    teaches(&[unknown, works("pytest a")], "`pytest` does not accept `--timeout`.");
}

#[test]
fn a_test_label_needs_another_spelling() {
    let label =
        |name| fails(&format!("./runtests.py {name}"), "ImportError: No module named tests");
    let worked = works("./runtests.py auth.views");
    let dotted = "`./runtests.py` takes dotted test names, not paths.";
    teaches(&[label("tests/auth/views.py"), worked.clone()], dotted);
    let bare = "`./runtests.py` takes names without the leading `tests.`.";
    teaches(&[label("tests.auth.views"), worked], bare);
}

#[test]
fn a_host_that_is_out_of_reach_says_nothing_of_the_network() {
    let host = "curl: (6) Could not resolve host: api.example.com";
    teaches_nothing(&[fails("curl -s https://api.example.com/v1", host)]);
    teaches_nothing(&[fails("pip install https://api.example.com/a.whl", host)]);
    let remote =
        "fatal: unable to access 'https://example.com/a/': Could not resolve host: example.com";
    teaches_nothing(&[shell("git fetch origin", remote, 128)]);
    teaches_nothing(&[fails("npm install", "npm error getaddrinfo ENOTFOUND git.exmaple.com")]);
    let refused = "curl: (7) Failed to connect to localhost port 80: Connection refused";
    teaches_nothing(&[fails("curl http://localhost/health", refused)]);
}

#[test]
fn a_search_that_finds_nothing_is_no_failure() {
    teaches_nothing(&[shell("git log --grep=cache | head", "", 0), shell("git tag -l", "", 0)]);
}

#[test]
fn ordinary_work_teaches_nothing() {
    let red = |command| fails(command, "FAILED tests/test_a.py::test_a - AssertionError");
    teaches_nothing(&[red("pytest a"), edit("src/a.py"), works("python -m pytest a")]);
    teaches_nothing(&[red("pytest a"), works("ruff check a")]);
    teaches_nothing(&[red("go test ./auth"), works("go vet ./auth")]);
    teaches_nothing(&[red("pytest backend"), works("npx jest frontend")]);
    teaches_nothing(&[red("pytest a"), works("pytest a -v"), works("pytest a")]);
    teaches_nothing(&[red("pytest tests/auth"), works("pytest tests/auth -k login")]);
    teaches_nothing(&[create("test_it.py"), red("pytest test_it.py"), works("python test_it.py")]);
    let import = fails("pytest a", "ModuleNotFoundError: No module named 'app'");
    teaches_nothing(&[import.clone(), works("git -C testbed add -A"), works("./testbed.sh")]);
    teaches_nothing(&[import, works("tox --version")]);
    let no_folder = fails("cd app && pytest a", "bash: cd: app: No such file or directory");
    teaches_nothing(&[no_folder, works("python -m pytest a")]);
}

#[test]
fn a_fallback_does_not_show_that_a_tool_is_there() {
    let long = format!("rg x {} || grep -r x", "src/module ".repeat(30));
    for command in [
        "rg x 2>/dev/null | head",
        "rg x || grep -r x",
        "cd src\nrg x || grep -r x",
        "rg -q x >/dev/null 2>&1; echo $?",
        "if command -v rg; then rg x; else grep -r x; fi",
        &long,
    ] {
        let mut stream = Stream::default();
        stream.tasks(4, &[missing("rg x")]).tasks(1, &[works(command)]);
        assert_eq!(stream.lines(), ["`rg` is not on the PATH."], "{command}");
    }
}

#[test]
fn another_job_is_no_remedy_for_sharing_a_verb() {
    teaches_nothing(&[fails("go test ./...", "--- FAIL: TestCart"), works("npm test")]);
    teaches_nothing(&[fails("pip install lxml", "error: no wheel"), works("npm install jsdom")]);
    teaches_nothing(&[fails("cargo test", "test cart::total ... FAILED"), works("npm test")]);
}

#[test]
fn a_narrower_run_or_one_folder_of_several_is_no_remedy() {
    let import = fails("pytest", "ModuleNotFoundError: No module named 'yaml'");
    teaches_nothing(&[import, works("python -m unittest test_b")]);
    let lost = fails("npm test", "npm error enoent Could not read package.json");
    teaches_nothing(&[lost, works("cd docs && npm test"), works("cd server && npm test")]);
}

#[test]
fn a_command_that_may_not_load_the_broken_import_is_no_remedy() {
    let import = |command| fails(command, "ModuleNotFoundError: No module named 'yaml'");
    teaches_nothing(&[import("pytest"), works("python -m unittest")]);
    teaches_nothing(&[import("pytest tests/unit"), works("python -m pytest tests/integration")]);
    teaches_nothing(&[import("pytest t2"), works("python -m pytest t")]);
    teaches_nothing(&[import("pytest tests"), works("python -m pytest tests/unit")]);
}

#[test]
fn a_program_that_only_a_script_cannot_find_is_not_called_missing() {
    teaches_nothing(&[shell(
        "rg -c a src; ./ci.sh",
        "./ci.sh: line 3: rg: command not found",
        127,
    )]);
}
