//! What stays of an output that is too large to send.

use economizer::{Controller, Host};
use serde_json::{Value, json};

use crate::eager::{assert_survives, assert_untouched, chatter, eager};
use crate::harness::{Harness, each};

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
fn a_diff_stays_whole_however_long_and_a_table_unless_it_is_a_flood_itself() {
    let hunk = |n| format!("diff --git a/f{n} b/f{n}\n@@ -1 +1 @@\n-old {n}\n+new {n}");
    assert_untouched("git diff", &each(4000, hunk));
    let table = each(1500, |n| format!("lib/module_{n}.js  |  {n}.5 |  100 | 12-{n}"));
    let timed = |seed| each(3000, |n| format!("built part_{seed}_{n} in {}ms", n * 37 % 991));
    assert_survives(&timed(1), &table, &timed(2));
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
