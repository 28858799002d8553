//! How values cross the boundary. Records travel as JSON text, which V8 reads and writes faster
//! than Node-API can walk an object. Tool output, which can be huge, travels as it is.

use std::borrow::Cow;

use economizer::{Error, Task, Tool, Usage};
use napi::Either;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// An error's status becomes its `code` in JavaScript.
pub type Thrown = napi::Error<&'static str>;
pub type Result<T> = std::result::Result<T, Thrown>;

/// What a tool printed, as a string or as bytes.
pub type Printed<'a> = Either<String, &'a [u8]>;

pub fn text<'a>(printed: &'a Printed<'_>) -> Cow<'a, str> {
    match printed {
        Either::A(text) => text.into(),
        Either::B(bytes) => String::from_utf8_lossy(bytes),
    }
}

/// Only a message crosses with an error, so it holds the error's fields as JSON.
pub fn refusal(error: Error) -> Thrown {
    let mut fields = json!(error);
    fields["message"] = error.to_string().into();
    Thrown::new("refused", fields)
}

pub fn store_refusal(error: economizer_store::Error) -> Thrown {
    Thrown::new("refused", json!({ "kind": error.code(), "message": error.to_string() }))
}

/// Reads the argument called `name`. An error gives the path to the field at fault.
pub fn decode<T: DeserializeOwned>(name: &str, json: &str) -> Result<T> {
    // Reading from a `Value` keeps positions, in a text that the caller never saw, out of errors.
    serde_path_to_error::deserialize(parse(name, json)?).map_err(|error| {
        invalid(format!("{name}.{}", error.path()).trim_end_matches('.'), error.inner())
    })
}

pub fn parse(name: &str, json: &str) -> Result<Value> {
    serde_json::from_str(json).map_err(|error| invalid(name, error))
}

fn invalid(field: &str, problem: impl ToString) -> Thrown {
    refusal(Error::InvalidInput { field: field.into(), problem: problem.to_string() })
}

pub fn encode(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|error| Thrown::new("internal", error))
}

/// A task, and its tools' definitions in any provider's shape.
pub fn task(task: &str, definitions: &str) -> Result<Task> {
    let mut task: Task = decode("task", task)?;
    let Value::Array(definitions) = parse("tools", definitions)? else {
        return Err(invalid("tools", "expected an array"));
    };
    for definition in definitions {
        task.tools.extend(Tool::from_definition(&definition).map_err(refusal)?);
    }
    Ok(task)
}

/// Usage in any provider's shape, or `null`.
pub fn usage(json: &str) -> Result<Option<Usage>> {
    match parse("usage", json)? {
        Value::Null => Ok(None),
        usage => Usage::from_provider(&usage).map(Some).map_err(refusal),
    }
}
