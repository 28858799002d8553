mod commands;
mod failures;
mod files;
mod labels;
mod outputs;
mod properties;
mod secrets;

use serde_json::{Value, json};

use super::{Observation, Sense, SignatureRule};
use crate::Call;

/// Reads a call whose arguments outlive the test.
fn read(sense: &mut Sense, tool: &'static str, input: Value, output: &str) -> Observation<'static> {
    sense.read(call(tool, input, output), None, SignatureRule::Cause)
}

fn call(tool: &'static str, input: Value, output: &str) -> Call<'static> {
    Call::new(tool, Box::leak(Box::new(input)), output.to_owned().leak())
}

fn shell_in(sense: &mut Sense, command: &str, output: &str, code: i64) -> Observation<'static> {
    let call = call("bash", json!({ "command": command }), output).exit_code(code);
    sense.read(call, None, SignatureRule::Cause)
}

fn shell(command: &str, output: &str, code: i64) -> Observation<'static> {
    shell_in(&mut Sense::new(None), command, output, code)
}
