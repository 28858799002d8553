//! Outputs that a careless cut would turn into something false.

use economizer::{Host, signature};
use serde_json::json;

use crate::eager::{assert_survives, assert_untouched, chatter, eager};
use crate::harness::{Harness, controller, each, lines, numbered};

#[test]
fn two_outputs_that_differ_are_never_sent_as_the_same_text() {
    let host = |name: &str, open: bool| {
        format!("host {name}:\n  firewall settings:\n")
            + &each(9, |port| format!("    port_{port}_is_open_to_the_world: {open}"))
            + "  managed by the platform team\n"
    };
    let sent = [true, false].map(|open| {
        let output = host("a", true) + &host("b", false) + &host("c", open);
        let sent = Harness::new().shell("./audit", &output, 0).output;
        sent.split("host c:").nth(1).unwrap().split("[In full").next().unwrap().to_owned()
    });
    assert!(sent[0].contains("world: true") && sent[1].contains("world: false"), "{sent:?}");
}

#[test]
fn a_reference_does_not_depend_on_counting_calls() {
    let mut harness = Harness::new();
    let state = |seed| format!("the state of the cluster\n{}that is all of it\n", lines(seed, 20));
    for seed in [1, 2] {
        harness.shell("./state", &state(seed), 0);
    }
    let sent = harness.shell("./state", &state(1), 0).output;
    assert!(sent.contains("value_1_1 ") && sent.contains("2 calls ago"), "{sent}");
}

#[test]
fn a_verdict_that_differs_stays_in_any_language() {
    for odd in ["... VERALTET", "... 失败", "... not ok", "...stale", "... ok (3 retries)"] {
        for count in [20, 2000] {
            let usual = |from| each(count, |n| format!("test table_{} ... ok", from + n));
            let step = eager().shell(
                "make check",
                &format!("{}test table_x {odd}\n{}", usual(0), usual(count)),
                0,
            );
            assert!(step.output.contains(&format!("table_x {odd}")) && !step.cuts.is_empty());
        }
    }
    let scattered = each(900, |n| {
        format!("Prüfe modul_{n}.xml: {}", if n % 45 == 20 { "veraltet" } else { "aktuell" })
    });
    let step = eager().shell("make check", &scattered, 0);
    assert!(step.output.matches("veraltet").count() == 20 && !step.cuts.is_empty());
}

#[test]
fn a_line_with_a_figure_of_its_own_stays() {
    assert_untouched("go test ./...", &each(40, |n| format!("ok  \tshop/pkg{n}\t{n}.2s")));
    assert_untouched(
        "make bench",
        &each(200, |n| format!("Timed bench_{n} at {}ms in all", n * 7)),
    );
    let served =
        |from| each(500, |n| format!("served /item/{} as 200 in {}ms", from + n, 9 + n % 9));
    for odd in ["served /item/7 as 503 in 12ms\n", "served /item/7 as 200 in 9000ms\n"] {
        assert_untouched("./job", &[&served(0), odd, &served(500)].concat());
    }
}

#[test]
fn a_skipped_test_keeps_its_name_and_reason() {
    let passes = |from| each(150, |n| format!("t/test_a.py::test_{} PASSED", from + n));
    let skipped = "t/test_a.py::test_export opening the socket\nSKIPPED (needs a broker)\n";
    assert_survives(&passes(0), skipped, &passes(150));
}

#[test]
fn each_stages_verdict_and_a_table_and_a_diff_stay() {
    let table = each(150, |n| format!("lib/module_{n}.js  |  {n}.5 |  100 | 12-{n}"));
    let diff =
        format!("@@ -1,30 +1,30 @@\n{}", each(30, |n| format!(" Copied a_{n}.svg to the bundle")));
    for kept in ["41 Beispiele, 2 ausgelassen\n", &table, &diff] {
        for count in [200, 4000] {
            assert_survives(&chatter(1, count), kept, &chatter(2, count));
        }
    }
}

#[test]
fn control_characters_that_are_data_stay() {
    let hunk = each(20, |n| format!("-\x1b[32mtitle {n}\x1b[0m\n+\x1b[34mtitle {n}\x1b[0m\r"));
    let diff = format!("@@ -1,20 +1,20 @@\n{hunk}");
    assert_untouched("git diff", &diff);
    assert_untouched("./compare", &diff);
    assert_untouched("./export", &each(90, |n| format!("{n};part{n};{n}%")).replace('\n', "\r"));
    let disks = each(101, |n| format!("{n}% full on disk {}", ["a", "b", "c"][n as usize % 3]));
    assert_untouched("./usage", &disks.replace('\n', "\r"));
    let compared = |n| format!("wanted \x1b[1mitem {n}\x1b[0m\nfound \x1b[2mitem {n}\x1b[0m");
    assert_untouched("./check", &each(20, compared));
    let health = each(40, |n| format!("\x1b[{}mservice-{n}\x1b[0m", if n == 9 { 31 } else { 32 }));
    assert!(eager().shell("./health", &health, 0).output.contains("\x1b[31mservice-9"));
}

#[test]
fn a_search_never_invents_a_file() {
    let rotated = each(20, |n| format!("var/mail.log-2031-01-09:{}:the relay refused us", n + 1));
    assert_untouched("grep -rn relay var", &rotated);
    assert_untouched("grep -rn relay var", &rotated.replace("-2031-01-09", "-09:15:00.txt"));
    assert_untouched(
        "grep -rc relay .",
        &each(2000, |n| format!("./var/mail_{n}.log:{}", n / 1999)),
    );
    let own_text = each(20, |n| format!("com.example.shop:library-number-{n}:1.{n}"));
    for command in ["grep shop pins.lock", "rg shop pins", "grep -rh shop .", "cat a b | grep shop"]
    {
        assert_untouched(command, &own_text);
    }
}

#[test]
fn a_first_column_is_not_taken_for_line_numbers() {
    let table = each(60, |n| format!("{}\tcustomer {n}\t{n}.00", n + 1));
    for tool in ["read_file", "Read"] {
        assert_eq!(eager().call(tool, &json!({ "path": "a.tsv" }), &table).output, table);
    }
    assert_untouched("cat report.txt", &numbered(&lines(1, 60), 1));
}

#[test]
fn another_tools_result_is_data() {
    let report = chatter(1, 1500) + &"\x1b[1mthe same paragraph again\x1b[0m\n".repeat(40);
    let mut harness = eager();
    for tool in ["Agent", "fetch_tickets", "fetch_tickets", "execute"] {
        assert_eq!(harness.call(tool, &json!({ "query": tool }), &report).output, report);
    }
}

#[test]
fn a_cut_must_be_worth_a_changed_output() {
    let output = lines(1, 400) + &lines(1, 9);
    assert_untouched("./report", &output);
}

#[test]
fn any_tool_can_be_exempted() {
    let controller = controller(&json!({ "context": { "exempt_tools": ["mcp__*", "bash"] } }));
    let mut harness = Harness::begin(&controller, Host::library(), None);
    let flood = chatter(1, 5000);
    assert_eq!(harness.call("mcp__db__dump", &json!({}), &flood).output, flood);
    assert_eq!(harness.shell("./job", &flood, 0).output, flood);
    assert_ne!(harness.call("dump", &json!({}), &flood).output, flood);
}

#[test]
fn an_edits_echo_keeps_the_lines_that_are_news() {
    let mut harness = Harness::new();
    harness.read("a.py", &numbered(&lines(1, 25), 1));
    let edit = json!({ "file_path": "a.py", "old_string": "x", "new_string": "total=1" });
    let echo = numbered(&(lines(1, 25) + "total = 1\n"), 1);
    let sent = harness.call("Edit", &edit, &format!("Updated:\n{echo}")).output;
    assert!(sent.starts_with("Updated:\n[… lines 1-25 of the edited file]\n26\ttotal = 1\n"));
}

#[test]
fn cmd_and_powershell_are_understood_or_left_alone() {
    let file = chatter(1, 1200);
    for command in [
        r"type docs\notes",
        "TYPE notes.txt",
        "cmd /c type notes.txt",
        r#"powershell.exe -NoProfile -Command "gc notes.txt""#,
        "Get-Content notes.txt | Select-Object -First 1200",
        "Get-WinEvent System | ForEach-Object { $_.Message }",
        "pwsh -File notes.ps1",
    ] {
        assert_untouched(command, &file);
    }
    for said in [
        "'grep' is not recognized as an internal or external command,\r\n",
        "grep : The term 'grep' is not recognized as the name of a cmdlet, function, or program.",
    ] {
        assert!(signature("grep total a.cs", said, Some(1)).is_some(), "{said}");
    }
}

#[test]
fn a_style_that_may_be_the_answer_stays() {
    for [on, off] in [[32, 90], [1, 2]] {
        let style = |n| if n % 3 == 0 { off } else { on };
        assert_untouched("./flags", &each(40, |n| format!("\x1b[{}mflag_{n}\x1b[0m", style(n))));
        assert_untouched("./flags", &each(40, |n| format!("\x1b[{}m*\x1b[0m flag_{n}", style(n))));
    }
    let status = each(40, |n| format!("\x1b[32mM\x1b[m src/part_{n}.py"));
    assert_untouched("git -c color.ui=always status -s", &status);
    assert_untouched("FORCE_COLOR=1 ./status", &status);
}

#[test]
fn a_name_outside_its_series_stays_in_a_list_of_files() {
    let series = |from| each(150, |n| format!("./var/cache/cache_{:04}.json", from + n));
    let list = [&series(0), "./var/cache/cache_0150_keys.json\n", &series(151)].concat();
    let step = eager().shell("find . -name '*.json'", &list, 0);
    assert!(step.output.contains("cache_0150_keys.json") && step.output.len() < list.len());
}

#[test]
fn words_that_only_green_picks_out_and_a_bar_with_a_named_figure_stay() {
    assert_untouched(
        "make review",
        &each(60, |n| format!("Rule {n} is \x1b[32mnot\x1b[m in force.")),
    );
    let frames = (0..=100).map(|n| format!("\rtraining: {n}%|####| loss={}.5", n % 7));
    assert_untouched("./train", &frames.collect::<String>());
}

#[test]
fn a_name_of_another_kind_stays() {
    let objects = each(150, |n| format!("Would remove build/objects/unit_{n}.o"));
    let others = objects.replace("unit", "part");
    // Where every name is a different word, only the folder or the extension sets one apart.
    let spelled = |text: &str| -> String {
        let letter = |c: char| c.to_digit(10).and_then(|digit| char::from_digit(digit + 10, 20));
        text.chars().map(|c| letter(c).unwrap_or(c)).collect()
    };
    for path in ["src/objects/unit.o", "build/objects/unit.c"] {
        assert_survives(&spelled(&objects), &format!("Would remove {path}\n"), &spelled(&others));
    }
}

#[test]
fn a_line_that_names_two_things_stays() {
    let moves = |from| each(200, |n| format!("renamed old/t{0}.sql to new/t{0}.sql", from + n));
    assert_survives(&moves(0), "renamed old/t200.sql to new/t7.sql\n", &moves(201));
}

#[test]
fn what_a_passing_test_printed_stays() {
    let passes = |from| each(40, |n| format!("t.py::test_a[case{}] PASSED", from + n));
    assert_survives(&passes(0), "t.py::test_a[user] [3 rows lost] PASSED\n", &passes(40));
}

#[test]
fn a_list_with_a_second_column_is_no_list_of_names() {
    for sign in [':', ',', '|'] {
        assert_untouched(
            "find bin -printf x",
            &each(300, |n| format!("bin/tools/tool_{n}{sign}755")),
        );
    }
}

#[test]
fn a_diff_stays_whole_in_the_context_and_the_normal_format() {
    let context = |n| format!("***************\n*** {n} ****\n! old {n}\n--- {n} ----\n! new {n}");
    assert_untouched("diff -c a b", &each(4000, context));
    assert_untouched("./compare", &each(4000, |n| format!("{n}c{n}\n< old {n}\n---\n> new {n}")));
}
