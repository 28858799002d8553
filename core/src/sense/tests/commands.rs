use serde_json::json;

use super::{read, shell};
use crate::sense::{Sense, role_of};
use crate::{Activity, Role};

/// Each command's words, joined by `,`.
fn words(script: &str) -> Vec<String> {
    shell(script, "", 0).commands.iter().map(|command| command.words.join(",")).collect()
}

#[test]
fn splits_scripts_as_a_shell_does() {
    assert_eq!(
        words("cd a && pytest -k 'x or y' 2>&1 | tail"),
        ["cd,a", "pytest,-k,x or y", "tail"]
    );
    assert_eq!(words(r#"echo "a \"b\" $(c; d)" e\ f # g"#), [r#"echo,a "b" $(c; d),e f"#]);
    assert_eq!(words("for f in *; do cat $f; done"), ["cat,$f"]);
    assert_eq!(words("cat <<'E' > a\nrm -rf x; b\nE\nls \\\n -l"), ["cat", "ls,-l"]);
    assert_eq!(words(r#"bash -lc "cd a; sh -c 'ls \"b c\"'""#), ["cd,a", "ls,b c"]);
    assert_eq!(words("echo 'unfinished"), ["echo,unfinished"]);
}

#[test]
fn finds_the_program_behind_variables_and_launchers() {
    let seen =
        shell("export A=1; B='2 3' env C=4 timeout -k 5 60 uv run python -m pytest -q", "", 0);
    let command = &seen.commands[1];
    let variables: Vec<_> = command.variables.iter().map(|(n, v)| format!("{n}={v}")).collect();
    assert_eq!(variables, ["A=1", "B=2 3", "C=4"]);
    assert_eq!((command.program(), command.arguments()), ("pytest", &["-q".into()][..]));
}

#[test]
fn reads_a_command_given_as_a_list() {
    let input = json!({ "command": ["bash", "-lc", "sed -n 1,9p a.rs"] });
    let seen = read(&mut Sense::new(None), "shell", input, "");
    assert_eq!((seen.reads, seen.ranged), (vec!["a.rs".to_owned()], true));
}

#[test]
fn names_the_activity_that_made_the_output() {
    for (command, activity) in [
        ("nl -ba a.py | sed -n '1,9p'", Activity::Read),
        ("git show HEAD:a.py", Activity::Read),
        ("pytest; cat a.py", Activity::Read),
        ("cat a.py | grep x", Activity::Search),
        ("find . | xargs grep x", Activity::Search),
        ("rg --files | grep x", Activity::List),
        ("git -C repo diff | head", Activity::History),
        ("cat > a.py <<E\nx\nE", Activity::Edit),
        ("sed -i.bak s/a/b/ a.py", Activity::Edit),
        ("cd a && npx jest | grep FAIL", Activity::Check),
        ("npm run test:unit", Activity::Check),
        ("./tests/runtests.py auth", Activity::Check),
        ("python -m pip install -e .", Activity::Install),
        ("npm ci", Activity::Install),
        ("cargo run -- test", Activity::Run),
        ("cat data | python a.py", Activity::Run),
    ] {
        assert_eq!(shell(command, "", 0).activity, activity, "{command}");
    }
}

#[test]
fn knows_a_wait() {
    assert!(shell("sleep 30; job status", "", 0).waits);
    assert!(shell("gh run watch 1", "", 0).waits);
    assert!(!shell("grep sleep a.py", "", 0).waits);
    assert!(read(&mut Sense::new(None), "TaskOutput", json!({ "block": true }), "").waits);
}

#[test]
fn a_description_or_a_timeout_makes_no_other_call() {
    let identity = |input| read(&mut Sense::new(None), "Bash", input, "").identity;
    let plain = identity(json!({ "command": "ls" }));
    assert_eq!(plain, identity(json!({ "command": "ls", "description": "List", "timeout": 9 })));
    assert_ne!(plain, identity(json!({ "command": "ls", "workdir": "a" })));
}

#[test]
fn knows_tools_by_name() {
    assert_eq!(role_of("exec_command"), Role::Shell);
    assert_eq!(role_of("ReadFile"), Role::Read);
    assert_eq!(role_of("apply_patch"), Role::Edit);
    assert_eq!(role_of("Glob"), Role::Search);
    assert_eq!(role_of("WebSearch"), Role::Other);
    assert_eq!(role_of("mcp__files__read"), Role::Other);
}
