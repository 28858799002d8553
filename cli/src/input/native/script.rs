//! Reads the shell commands out of a script of Codex's `exec` tool, in releases that record only
//! the script and what it printed.

use serde_json::Value;

use super::fields::{list, string};
use crate::input::json;

/// The commands that a script gives as plain strings, one a line. One that it computes is unknown.
pub fn commands(script: &str) -> Option<String> {
    let command = |arguments: &str| {
        let value = arguments.split_once("cmd")?.1.trim_start_matches(['"', '\'']);
        literal(value.trim_start().strip_prefix(':')?.trim_start())
    };
    let commands: Vec<_> =
        script.split("tools.exec_command(").skip(1).filter_map(command).collect();
    (!commands.is_empty()).then(|| commands.join("\n"))
}

/// The JavaScript string that `source` starts with, if that is the whole value.
fn literal(source: &str) -> Option<String> {
    let mut chars = source.chars();
    let quote = chars.next().filter(|quote| matches!(quote, '"' | '\'' | '`'))?;
    let mut text = String::new();
    loop {
        match chars.next()? {
            '$' if quote == '`' && chars.as_str().starts_with('{') => return None,
            '\\' => text.push(match chars.next()? {
                'n' => '\n',
                't' => '\t',
                'r' => '\r',
                'u' => {
                    let digits: String = chars.by_ref().take(4).collect();
                    char::from_u32(u32::from_str_radix(&digits, 16).ok()?)?
                }
                other => other,
            }),
            end if end == quote => {
                return chars.as_str().trim_start().starts_with([',', '}']).then_some(text);
            }
            other => text.push(other),
        }
    }
}

/// The last exit code among the results that a script printed whole, as JSON.
pub fn exit_code(output: &Value) -> Option<i64> {
    let printed = list(output).iter().map(|block| string(&block["text"]));
    let results = printed.chain(output.as_str()).flat_map(str::lines);
    let mut results =
        results.filter(|line| line.starts_with('{') && line.contains("\"exit_code\""));
    results
        .next_back()
        .and_then(|line| json::parse::<Value>(line.as_bytes()).ok()?["exit_code"].as_i64())
}

#[cfg(test)]
mod tests {
    use super::commands;

    #[test]
    fn only_a_command_that_is_written_out_is_read() {
        let call = |arguments| commands(&format!("await tools.exec_command({{{arguments}}});"));
        assert_eq!(call(r#""cmd":"rg \"a b\"\nls","workdir":"/""#).unwrap(), "rg \"a b\"\nls");
        assert_eq!(call("workdir: '/', cmd: 'make'").unwrap(), "make");
        for computed in ["cmd: `cat ${name}`", "cmd: 'cat ' + name", "cmd"] {
            assert_eq!(call(computed), None, "{computed}");
        }
    }
}
