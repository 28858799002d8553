//! Runs the scenarios that every language shares. `scenarios/README.md` has their format.
#![cfg(test)]

mod calls;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use economizer::workflow::design_fingerprint;
use serde::Deserialize;
use serde_json::{Value, json};

use calls::{Args, Objects};

const LONGEST_TEXT: usize = 400;

#[derive(Deserialize)]
struct Scenario {
    #[serde(default)]
    values: BTreeMap<String, Value>,
    steps: Vec<Step>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Step {
    call: String,
    args: Value,
    r#as: String,
    shows: Option<String>,
    repeat: u32,
    steps: Vec<Step>,
}

#[derive(Default)]
struct Runner {
    values: BTreeMap<String, Value>,
    objects: Objects,
    /// Each call's name and the line of its result.
    results: Vec<(String, String)>,
}

#[test]
fn every_scenario_gives_its_expected_results() {
    let entries = fs::read_dir(folder()).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> =
        entries.filter(|path| path.extension() == Some("json".as_ref())).collect();
    paths.sort();
    assert!(!paths.is_empty());
    for path in paths {
        println!("{}", path.display());
        let scenario: Scenario = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        let mut runner = Runner { values: scenario.values, ..Runner::default() };
        runner.run(&scenario.steps);

        let file = Path::new("expected").join(path.file_name().unwrap()).with_extension("jsonl");
        let lines: Vec<&str> = runner.results.iter().map(|(_, line)| line.as_str()).collect();
        let expected = recorded(&file, &(lines.join("\n") + "\n"));
        for (number, ((call, line), expected)) in
            (1..).zip(runner.results.iter().zip(expected.lines()))
        {
            assert_eq!(
                line,
                expected,
                "{}:{number}: {call} (UPDATE=1 rewrites it)",
                file.display()
            );
        }
        assert_eq!(lines.len(), expected.lines().count());
    }
}

impl Runner {
    fn run(&mut self, steps: &[Step]) {
        for step in steps {
            for pass in 1..=step.repeat {
                self.values.insert("pass".into(), pass.into());
                self.run(&step.steps);
            }
            if step.repeat == 0 {
                self.call(step);
            }
        }
    }

    fn call(&mut self, step: &Step) {
        let result = self.objects.call(&step.call, &Args(self.resolve(&step.args)), &step.r#as);
        let result = result.unwrap_or_else(|error| {
            assert!(step.shows.is_some(), "{} was refused: {error}", step.call);
            json!({ "error": error.code() })
        });
        let line = abbreviated(&result).to_string();
        let shown = step.shows.as_deref().unwrap_or_default();
        assert!(line.contains(shown), "{} does not show `{shown}`: {line}", step.call);
        self.results.push((step.call.clone(), line));
        // An object goes by its name.
        let value = if result.is_null() { step.r#as.as_str().into() } else { result };
        self.values.insert(step.r#as.clone(), value);
    }

    fn resolve(&self, value: &Value) -> Value {
        let parts = |form: &str| value[form].as_array();
        if let Some(path) = value["$ref"].as_str() {
            let (name, pointer) = path.split_at(path.find('/').unwrap_or(path.len()));
            self.resolve(self.values[name].pointer(pointer).unwrap_or_else(|| panic!("no {path}")))
        } else if let Some(file) = value["$file"].as_str() {
            fs::read_to_string(folder().join(file)).unwrap().into()
        } else if let Some(parts) = parts("$join") {
            let texts = parts.iter().map(|part| match self.resolve(part) {
                Value::String(text) => text,
                number => number.to_string(),
            });
            let times = Option::deserialize(&value["times"]).unwrap();
            texts.collect::<String>().repeat(times.unwrap_or(1)).into()
        } else if let Some(parts) = parts("$concat") {
            let list = |part| Vec::<Value>::deserialize(self.resolve(part)).unwrap();
            let once: Vec<Value> = parts.iter().flat_map(list).collect();
            let times = Option::deserialize(self.resolve(&value["times"])).unwrap();
            vec![once; times.unwrap_or(1)].concat().into()
        } else if let Some(parts) = parts("$bytes") {
            String::from_utf8_lossy(&units(parts, |text| text.into())).into()
        } else if let Some(parts) = parts("$utf16") {
            String::from_utf16_lossy(&units(parts, |text| text.encode_utf16().collect())).into()
        } else {
            map_children(value, |child| self.resolve(child))
        }
    }
}

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../scenarios")
}

/// The text of a file, which is first replaced with `actual` when `UPDATE` is set.
fn recorded(file: &Path, actual: &str) -> String {
    if std::env::var_os("UPDATE").is_some() {
        fs::write(folder().join(file), actual).unwrap();
    }
    fs::read_to_string(folder().join(file)).unwrap()
}

fn units<'a, T: Deserialize<'a>>(parts: &'a [Value], encode: fn(&str) -> Vec<T>) -> Vec<T> {
    let each = |part: &'a Value| match part {
        Value::String(text) => encode(text),
        unit => vec![T::deserialize(unit).unwrap()],
    };
    parts.iter().flat_map(each).collect()
}

fn abbreviated(value: &Value) -> Value {
    if value.as_str().is_some_and(|text| text.starts_with(r#"{"version":"#)) {
        return "<saved>".into();
    }
    match value.as_str().filter(|text| text.len() > LONGEST_TEXT) {
        Some(text) => format!("<{} bytes, {}>", text.len(), design_fingerprint(text)).into(),
        None => map_children(value, abbreviated),
    }
}

fn map_children(value: &Value, change: impl Fn(&Value) -> Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(change).collect(),
        Value::Object(fields) => fields.iter().map(|(key, field)| (key, change(field))).collect(),
        leaf => leaf.clone(),
    }
}
