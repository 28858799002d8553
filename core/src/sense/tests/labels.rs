use serde_json::json;

use super::{Sense, read, shell, shell_in};

#[test]
fn a_label_keeps_programs_subcommands_options_and_repository_paths() {
    for (command, label) in [
        ("cd a && pytest -q tests/a.py::test_b", "cd a && pytest -q tests/a.py::test_b"),
        ("cat > a.py <<E\nbody\nE\npython a.py", "cat > a.py; python a.py"),
        ("sed -i 's/old/new/' a.py", "sed -i … a.py"),
        ("sed -i .bak s/old/new/ Makefile", "sed -i … Makefile"),
        ("sed -n 10,80p Makefile | head -20", "sed -n 10,80p Makefile | head -20"),
        ("echo two words >> a.py", "echo … >> a.py"),
        ("grep -rn needle /shop/cart", "grep -rn … cart"),
        ("cat /home/ann/.netrc /etc/shop/a.toml", "cat … …/a.toml"),
        ("TOKEN=abc LC_ALL=C.UTF-8 deploy", "TOKEN=… LC_ALL=C.UTF-8 deploy"),
        ("cd a\ndeploy --password='b c' now", "cd a; deploy --password=… …"),
        ("deploy --password cart.py", "deploy --password …"),
        ("git -C web --no-pager log -3 main", "git -C web --no-pager log -3 …"),
        ("npm run test:e2e -- --grep cart", "npm run test:e2e -- --grep …"),
        ("gh pr view 41", "gh pr view …"),
        ("timeout 60 uv run --with rich mypy src", "timeout 60 uv run --with … mypy src"),
        ("python manage.py test cart.views", "python manage.py test cart.views"),
        ("mysql -uroot -pswordfish shop", "mysql -u… -p… …"),
        ("curl -s https://hooks.example.com/a/b.json", "curl -s https://…"),
        ("go test -run TestCart ./...", "go test -run … ./..."),
    ] {
        let mut sense = Sense::new(Some("/shop"));
        shell_in(&mut sense, "ls", "cart\n", 0);
        assert_eq!(shell_in(&mut sense, command, "", 0).label, label);
    }
}

#[test]
fn a_name_of_the_repositorys_own_is_kept_once_it_is_shown_to_be_real() {
    let probe = "make falcon && deploy src/falcon.py";
    for (command, output, code, label) in [
        ("cat src/falcon.py", "import os", 0, probe),
        ("find src", "src/falcon.py", 0, probe),
        ("cat Makefile", "falcon: build\n\techo", 0, probe),
        ("./falcon", "error: no", 1, probe),
        ("cat src/falcon.py", "cat: src/falcon.py: Datei nicht gefunden", 1, ""),
        ("./falcon; true", "bash: ./falcon: Datei nicht gefunden", 0, ""),
        ("cat .env", "falcon", 0, ""),
        ("echo falcon; ls", "falcon", 0, ""),
    ] {
        let mut sense = Sense::new(Some("/shop"));
        shell_in(&mut sense, command, output, code);
        let expected = if label.is_empty() { "make … && deploy src/….py" } else { label };
        assert_eq!(shell_in(&mut sense, probe, "", 0).label, expected, "{command}");
    }
}

#[test]
fn a_tool_is_labelled_by_its_file_and_never_by_its_query() {
    let label = |tool, input| read(&mut Sense::new(Some("/shop")), tool, input, "").label;
    assert_eq!(label("Read", json!({ "file_path": "/shop/src/a.rs" })), "Read src/a.rs");
    assert_eq!(label("Grep", json!({ "pattern": "swordfish", "path": "src" })), "Grep … src");
    assert_eq!(label("write_bash", json!({ "input": "swordfish" })), "write_bash");
    assert_eq!(label("WebFetch", json!({ "url": "https://example.com/key" })), "WebFetch …");
}

#[test]
fn a_value_that_an_error_prints_back_is_not_in_its_line() {
    let seen = shell("./login -u ann swordfish", "error: swordfish is wrong for ./login", 1);
    assert_eq!(seen.failure.unwrap().line, "error: [redacted] is wrong for ./login");
}

#[test]
fn a_folder_outside_the_repository_is_not_remembered_by_name() {
    let mut sense = Sense::new(Some("/home/ann/shop"));
    let mut run = |command: &str| {
        let seen = read(&mut sense, "Bash", json!({ "command": command }), "");
        (seen.reads, serde_json::to_string(&sense).unwrap())
    };
    assert!(!run("cd /home/ann/swordfish").1.contains("swordfish"));
    assert_eq!(run("cat ../shop/a.py").0, ["a.py"]);
}
