//! Outputs that a careless cut would turn into something false.

use economizer::OverwriteReason;
use economizer::{Call, Controller, CutKind, Host, signature};
use serde_json::{Value, json};

use crate::harness::{Harness, controller, each, lines, numbered};

/// A run in a repository where cutting logs and listings has always paid.
fn eager() -> Harness {
    let mut controller = Controller::default();
    for _ in 0..6 {
        let mut harness = Harness::begin(&controller, Host::library(), None);
        for (seed, command) in (0..).zip(["make", "./job", "npm install"]) {
            harness.shell(command, &chatter(seed, 300), 0);
        }
        harness.shell("find .", &each(400, |n| format!("./lib/part/unit_{n}.rb")), 0);
        harness.idle(30);
        harness.teach(&mut controller);
    }
    Harness::begin(&controller, Host::library(), None)
}

fn chatter(seed: u32, count: u32) -> String {
    each(count, |n| format!("Copied assets/set{seed}/icon_{n}.svg to the bundle"))
}

#[track_caller]
fn assert_untouched(command: &str, output: &str) {
    assert_eq!(eager().shell(command, output, 0).output, output, "{command}");
}

/// `kept` must reach the model although the log around it is shortened.
#[track_caller]
fn assert_survives(before: &str, kept: &str, after: &str) {
    let step = eager().shell("make all", &[before, kept, after].concat(), 0);
    assert!(step.output.contains(kept), "{}", step.output);
    assert!(!step.cuts.is_empty());
}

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
fn a_flood_keeps_the_odd_lines_and_drops_the_runtimes_frames_first() {
    let mixed = |from| each(2000, |n| format!("sent msg_{}\nstored msg_{n} on disk", from + n));
    assert_survives(&mixed(0), "Warteschlange voll\n", &mixed(2000));

    let failure = |n| {
        let frames = each(12, |at| format!("    at run (node:internal/test_runner/test:{n}:{at})"));
        format!("✖ case {n}\n  AssertionError: sums differ\n  wanted {n} apples\n{frames}")
    };
    let sent = Harness::new().shell("node --test", &each(200, failure), 1).output;
    assert_eq!(sent.matches(" apples").count(), 200);
    assert!(sent.matches("node:internal").count() < 200 * 7);
}

#[test]
fn an_error_in_the_middle_of_megabytes_is_sent() {
    let log = chatter(1, 15_000) + "error: the disk is full\n" + &chatter(2, 15_000);
    let sent = Harness::new().shell("./job", &log, 0).output;
    assert!(sent.contains("[of which line 15001 starts:] error: the disk is full\n"), "{sent}");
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
fn huge_json_loses_only_whole_records_and_still_parses() {
    let record = |id| json!({ "id": id, "owner": { "name": "Ada", "tags": ["a", "b"] } });
    let document = json!({ "next": null, "items": (0..3000).map(record).collect::<Vec<_>>() });
    for text in [document.to_string(), format!("{document:#}")] {
        let sent = Harness::new().call("list_orders", &json!({}), &text).output;
        let sent: Value = serde_json::from_str(&sent).unwrap();
        let (markers, records): (Vec<_>, Vec<_>) =
            sent["items"].as_array().unwrap().iter().partition(|item| item.is_string());
        assert!(records.iter().all(|it| **it == record(it["id"].as_i64().unwrap())));
        let told = format!("[… {} of 3000 records left out. In full: ", 3000 - records.len());
        assert!(markers.len() == 1 && markers[0].as_str().unwrap().starts_with(&told));
    }
    let stream = each(1500, |id| format!("{:#}", record(id.into())));
    let sent = Harness::new().shell("jq '.[]' a.json", &stream, 0).output;
    let values = serde_json::Deserializer::from_str(&sent).into_iter::<Value>().map(Result::unwrap);
    let records: Vec<_> = values.filter(Value::is_object).collect();
    assert!(sent.len() < stream.len() && records.iter().all(|it| it["owner"]["name"] == "Ada"));
    assert_eq!([&records[0], &records[records.len() - 1]], [&record(0), &record(1499)]);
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

#[test]
fn huge_logs_do_not_pay_for_cuts_of_small_ones() {
    let mut controller = Controller::default();
    for _ in 0..5 {
        let mut harness = Harness::begin(&controller, Host::library(), None);
        harness.shell("./job", &chatter(1, 5000), 0);
        harness.idle(20);
        harness.teach(&mut controller);
    }
    let (mut harness, small) =
        (Harness::begin(&controller, Host::library(), None), chatter(2, 260));
    assert_eq!(harness.shell("./job", &small, 0).output, small);
    assert_ne!(eager().shell("./job", &small, 0).output, small);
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
fn an_address_unlike_the_rest_stays_in_a_huge_log() {
    let rules =
        |net| each(400, |n| format!("allow ssh from 10.{net}.{}.0/24 to host_{n}", n % 200));
    assert_untouched(
        "./job",
        &[&rules(0), "allow ssh from 0.0.0.0/0 to host_7\n", &rules(1)].concat(),
    );
}

#[test]
fn a_line_whose_two_counts_disagree_stays_in_a_huge_log() {
    let cases =
        |from| each(500, |n| format!("compared the reference {0} with the port {0}", from + n));
    assert_survives(&cases(0), "compared the reference 500 with the port 501\n", &cases(501));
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
fn a_gap_in_a_count_stays_in_a_huge_log() {
    let applied =
        |from, count| each(count, |n| format!("applied migration {} to the database", from + n));
    assert_survives(&applied(1000, 400), &applied(1401, 1), &applied(1402, 400));
}

#[test]
fn a_line_in_other_words_stays_in_a_flood_whose_lines_each_have_a_figure() {
    let batches =
        |from| each(2000, |n| format!("Stapel {} mit {} Zeilen gelesen", from + n, n * 37 % 991));
    assert_survives(&batches(0), "Abbruch, Daten verworfen\n", &batches(2000));
}

#[test]
fn a_flood_keeps_its_totals_in_whatever_words_they_are_given() {
    let test = |n: usize| {
        let name = format!("{}_{}", ["user", "cart", "stock"][n % 3], n * 7919 % 10_007);
        format!("# Subtest: {name}\nok {n} - {name}\n  ---\n  duration_ms: 0.{}\n  ...\n", n * 37)
    };
    let totals = "1..2475\n# tests 2475\n# suites 0\n# pass 2474\n# fail 0\n# cancelled 0\n# skipped 0\n# todo 1\n";
    let log = (1..=2475).map(test).collect::<String>() + totals;
    let sent = Harness::new().shell("node --test", &log, 0).output;
    assert!(sent.len() < log.len() / 2 && sent.contains(totals), "{sent}");
}

#[test]
fn the_one_record_or_match_that_differs_is_in_the_sample() {
    let status = |n: usize| if n == 1700 { "failed" } else { "ok" };
    let jobs: Vec<_> =
        (0..3000).map(|n| json!({"job": n, "queue": "nightly", "status": status(n)})).collect();
    let sent = Harness::new().call("jobs", &json!({}), &json!(jobs).to_string()).output;
    let sent: Vec<serde_json::Value> = serde_json::from_str(&sent).unwrap();
    assert!(sent.len() < 1000 && sent.contains(&jobs[1700]));

    let limit = |n: u32| if n == 1700 { 3000 } else { 30 };
    let matches =
        each(3600, |n| format!("conf/site{}.py:{}:TIMEOUT = {}", n / 6, n % 6 + 1, limit(n)));
    let sent = Harness::new().shell("grep -rn TIMEOUT conf", &matches, 0).output;
    assert!(sent.len() < matches.len() / 3 && sent.contains("TIMEOUT = 3000"), "{sent}");
}

#[test]
fn a_record_with_a_rare_value_stays_however_much_the_other_fields_vary() {
    let order = |n: usize| {
        let state = if n == 1700 { "refunded" } else { ["paid", "sent"][n % 2] };
        let note = ["red fox", "a blue whale", "three grey owls"][n % 3].repeat(n % 40);
        let cents = if n == 900 { -1 } else { i64::try_from(n * 7919 % 10_007).unwrap() };
        json!({"cents": cents, "note": note, "payment": {"state": state}})
    };
    let orders: Vec<_> = (0..3000).map(order).collect();
    let lines = orders.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n");
    for text in [json!(orders).to_string(), lines] {
        let sent = Harness::new().shell("./export", &text, 0).output;
        assert!(sent.len() < text.len() / 4 && sent.contains(&orders[1700].to_string()));
        assert!(sent.contains(&orders[900].to_string()));
    }
}

#[test]
fn a_sample_keeps_each_exception_to_what_nearly_all_lines_say() {
    let call = |n: u32| {
        let argument = ["url", "base + path, data=body", "self.address()"][n as usize % 3];
        let verify = if n == 211 { "False" } else { "True" };
        let timeout = if n == 97 { "" } else { ", timeout=t" };
        let comment = if n == 530 { "# " } else { "" };
        format!(
            "app/client_{n}.py:{}:{comment}r = get({argument}, verify={verify}{timeout})",
            n % 7 + 1
        )
    };
    let matches = each(900, call);
    let sent = Harness::new().shell("rg -n get app", &matches, 0).output;
    assert!(sent.len() < matches.len() / 2);
    assert!([97, 211, 530].into_iter().all(|n| sent.contains(&call(n))));

    let links = |from| each(200, |n| format!("Linked lib{0}.so to rel/2.4.0/lib{0}.so", from + n));
    assert_survives(&links(0), "Linked lib200.so to rel/2.3.0/lib200.so\n", &links(201));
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
fn a_diff_stays_whole_however_long_and_a_table_unless_it_is_a_flood_itself() {
    let hunk = |n| format!("diff --git a/f{n} b/f{n}\n@@ -1 +1 @@\n-old {n}\n+new {n}");
    assert_untouched("git diff", &each(4000, hunk));
    let table = each(1500, |n| format!("lib/module_{n}.js  |  {n}.5 |  100 | 12-{n}"));
    let timed = |seed| each(3000, |n| format!("built part_{seed}_{n} in {}ms", n * 37 % 991));
    assert_survives(&timed(1), &table, &timed(2));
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

#[test]
fn huge_json_is_cut_by_records_between_a_warning_and_a_summary() {
    let users: Vec<_> = (0..9000).map(|id| json!({ "id": id, "admin": id == 4321 })).collect();
    let output = format!("Warning: punycode is deprecated\n{:#}\nDone in 2s\n", json!(users));
    let sent = Harness::new().shell("node users.js", &output, 0).output;
    let json = sent.strip_prefix("Warning: punycode is deprecated\n").unwrap();
    let kept: Vec<Value> =
        serde_json::from_str(json.strip_suffix("Done in 2s\n").unwrap()).unwrap();
    assert!(kept.len() < users.len() && kept.contains(&users[4321]));
}
