//! What an agent does with a marker: it recalls the text, or writes the marker into a file.

use economizer::{Call, Controller, CutKind, Host, OverwriteReason};
use serde_json::json;

use crate::eager::chatter;
use crate::harness::{Harness, lines};

#[test]
fn a_marker_that_is_written_gets_a_warning_every_time() {
    let mut harness = Harness::new();
    harness.read("a.py", &lines(1, 40));
    let sent = harness.read("a.py", &lines(1, 40)).output;
    let marker = sent.lines().nth(1).unwrap();
    for (tool, input) in [
        ("Write", json!({ "file_path": "a.py", "content": sent })),
        ("Edit", json!({ "file_path": "a.py", "old_string": "x", "new_string": marker })),
        ("bash", json!({ "command": format!("cat > b.py <<'EOF'\n{marker}\nEOF") })),
        ("mcp__drive__upload", json!({ "files": [{ "body": marker }] })),
    ] {
        let step = harness.observe(Call::new(tool, &input, "Done"));
        assert!(step.notes().any(|note| note.contains("marker")), "{tool}");
        assert_eq!(step.overwrite.unwrap().reason, OverwriteReason::Marker);
    }
    let mend = json!({ "file_path": "a.py", "old_string": marker, "new_string": "x" });
    assert_eq!(harness.observe(Call::new("Edit", &mend, "Done")).notes().count(), 0);
}

#[test]
fn the_lines_that_a_marker_names_can_be_recalled_alone() {
    for count in [7000, 40_000] {
        let (mut harness, log) = (Harness::new(), chatter(1, count));
        let step = harness.shell("./job", &log, 0);
        let restore = |line: &str| match line.strip_prefix("[… output lines ") {
            Some(rest) => {
                let range: economizer::LineRange = rest.split(' ').next().unwrap().parse().unwrap();
                range.of(&log).unwrap().to_owned()
            }
            None if line.starts_with('[') => String::new(),
            None => line.to_owned(),
        };
        assert!(step.output.split_inclusive('\n').map(restore).collect::<String>() == log);

        let mut ask = |lines: &str| {
            harness.call("recall_output", &json!({ "id": step.original, "lines": lines }), "")
        };
        let recalled = ask("2-3");
        assert_eq!(recalled.output, chatter(1, 3).split_once('\n').unwrap().1);
        assert_eq!(recalled.cuts[0].kind, CutKind::Page);
        assert!(ask("90000-90001").output.contains(&format!("ends at line {count}")));
    }
}

#[test]
fn a_recall_command_takes_a_range_whoever_runs_it() {
    let host = Host { recall_command: Some("economizer recall".into()), ..Host::library() };
    let mut harness = Harness::begin(&Controller::default(), host, None);
    let id = harness.shell("./job", &chatter(1, 7000), 0).original.unwrap();
    let input = json!({ "command": format!("economizer recall {id} 2-3") });
    let picked = harness.call("bash", &input, "").output;
    assert_eq!(picked, chatter(1, 3).split_once('\n').unwrap().1);
    assert_eq!(harness.run.observe(Call::new("bash", &input, &picked)).output, picked);
}
