//! From Python objects to the core's values.

use std::borrow::Cow;
use std::ops::Deref;

use economizer::{Config, Tool, Usage};
use economizer_prices::{Overrides, Pricing};
use pyo3::exceptions::PyTypeError;
use pyo3::inspect::PyStaticExpr;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyBytes, PyDict, PyFloat, PyInt, PyList, PyString};
use pyo3::{intern, type_hint_identifier, type_hint_union};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::errors;
use crate::hints::Hinted;

/// As deep as `serde_json` reads. It also ends a container that holds itself.
const MAX_DEPTH: u8 = 128;

/// `str` or `bytes`. Valid text is borrowed; whatever is not Unicode becomes U+FFFD.
pub struct Text<'a>(Cow<'a, str>);

impl<'a> FromPyObject<'a, '_> for Text<'a> {
    type Error = PyErr;

    const INPUT_TYPE: PyStaticExpr = type_hint_union!(
        type_hint_identifier!("builtins", "str"),
        type_hint_identifier!("builtins", "bytes")
    );

    fn extract(object: Borrowed<'a, '_, PyAny>) -> PyResult<Self> {
        if object.is_instance_of::<PyString>() {
            let text = object.extract::<&str>().map(Cow::Borrowed);
            return text.or_else(|_| without_surrogates(&object).map(Cow::Owned)).map(Self);
        }
        let bytes = object.extract::<&[u8]>().map_err(|_| {
            PyTypeError::new_err(format!("expected str or bytes, not {}", object.get_type()))
        })?;
        Ok(Self(String::from_utf8_lossy(bytes)))
    }
}

/// Going through UTF-16 gives one U+FFFD for a lone surrogate, as JavaScript does.
fn without_surrogates(text: &Bound<'_, PyAny>) -> PyResult<String> {
    let units = text.call_method1("encode", ("utf-16-le", "surrogatepass"))?;
    let (units, _) = units.extract::<&[u8]>()?.as_chunks();
    let units = units.iter().map(|&unit| u16::from_le_bytes(unit));
    Ok(char::decode_utf16(units).map(|unit| unit.unwrap_or(char::REPLACEMENT_CHARACTER)).collect())
}

impl Text<'_> {
    pub fn into_string(self) -> String {
        self.0.into_owned()
    }
}

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// A tool's output, with the `str` that it came in, if that was valid.
pub struct Printed<'a, 'py> {
    pub text: Text<'a>,
    pub object: Option<Borrowed<'a, 'py, PyString>>,
}

impl<'a, 'py> FromPyObject<'a, 'py> for Printed<'a, 'py> {
    type Error = PyErr;

    const INPUT_TYPE: PyStaticExpr = Text::INPUT_TYPE;

    fn extract(object: Borrowed<'a, 'py, PyAny>) -> PyResult<Self> {
        let text: Text = object.extract()?;
        let object = object.cast_exact().ok().filter(|_| matches!(text.0, Cow::Borrowed(_)));
        Ok(Self { text, object })
    }
}

/// Any object, as JSON.
pub struct Json(pub Value);

impl FromPyObject<'_, '_> for Json {
    type Error = PyErr;

    const INPUT_TYPE: PyStaticExpr = type_hint_identifier!("builtins", "object");

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        to_json(&object, MAX_DEPTH).map(Self)
    }
}

fn to_json(object: &Bound<'_, PyAny>, depth: u8) -> PyResult<Value> {
    static PLAIN: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    static RECORD: PyOnceLock<Py<PyAny>> = PyOnceLock::new();

    let py = object.py();
    let depth = depth.checked_sub(1).ok_or_else(|| {
        let (what, limit) = ("an argument's nesting".into(), MAX_DEPTH.into());
        errors::refusal(economizer::Error::LimitExceeded { what, limit })
    })?;
    Ok(if object.is_instance_of::<PyString>() || object.is_instance_of::<PyBytes>() {
        object.extract::<Text>()?.into_string().into()
    } else if let Ok(dict) = object.cast::<PyDict>() {
        let mut fields = Map::new();
        // A copy, since converting a value can run Python code, and with it another thread.
        for (key, value) in dict.copy()? {
            let key = key.str()?.as_any().extract::<Text>()?.into_string();
            fields.insert(key, to_json(&value, depth)?);
        }
        Value::Object(fields)
    } else if let Ok(list) = object.cast::<PyList>() {
        list.iter().map(|item| to_json(&item, depth)).collect::<PyResult<_>>()?
    } else if object.is_none() {
        Value::Null
    } else if let Ok(flag) = object.cast::<PyBool>() {
        flag.is_true().into()
    } else if let Ok(number) = object.cast::<PyFloat>() {
        number.value().into()
    } else if object.is_instance_of::<PyInt>() {
        (object.extract::<i64>().map(Value::from))
            .or_else(|_| object.extract::<u64>().map(Value::from))
            .or_else(|_| object.extract::<f64>().map(Value::from))?
    } else if object.is_instance(RECORD.import(py, "economizer._base", "Record")?)? {
        let mut fields = Map::new();
        for name in object.getattr(intern!(py, "_fields"))?.try_iter()? {
            let name = name?.cast_into::<PyString>()?;
            fields.insert(name.to_str()?.into(), to_json(&object.getattr(&name)?, depth)?);
        }
        Value::Object(fields)
    } else {
        to_json(&PLAIN.import(py, "economizer._plain", "plain")?.call1((object,))?, depth)?
    })
}

/// One of the core's data types, given as its class or as a mapping of its fields.
pub struct In<T>(pub T);

impl<T: DeserializeOwned + Hinted> FromPyObject<'_, '_> for In<T> {
    type Error = PyErr;

    const INPUT_TYPE: PyStaticExpr = T::INPUT;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        read(T::NAME, object.extract::<Json>()?.0).map(Self)
    }
}

/// Reads an argument. An error names the field, under `name`.
pub fn read<T: DeserializeOwned>(name: &str, value: Value) -> PyResult<T> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let field = match error.path().iter().next() {
            Some(_) => format!("{name}.{}", error.path()),
            None => name.into(),
        };
        let problem = error.into_inner().to_string();
        errors::refusal(economizer::Error::InvalidInput { field, problem })
    })
}

/// An optional argument, or its type's default.
pub fn given<T: Default>(argument: Option<In<T>>) -> T {
    argument.map(|argument| argument.0).unwrap_or_default()
}

/// What the arguments `model` and `prices` say.
pub fn pricing(model: Option<String>, prices: Option<In<Overrides>>) -> Pricing {
    Pricing { model, prices: prices.map(|prices| prices.0) }
}

/// A whole `Config`, or changes to one.
pub struct Settings(Value);

impl FromPyObject<'_, '_> for Settings {
    type Error = PyErr;

    const INPUT_TYPE: PyStaticExpr = Config::INPUT;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        to_json(&object, MAX_DEPTH).map(Self)
    }
}

impl Settings {
    pub fn over(&self, config: &Config) -> economizer::Result<Config> {
        config.with(&self.0)
    }
}

/// The tools in one definition. Each is read at once, so a catalogue's JSON is never held whole.
pub struct Defined(pub Vec<Tool>);

impl FromPyObject<'_, '_> for Defined {
    type Error = PyErr;

    const INPUT_TYPE: PyStaticExpr = Json::INPUT_TYPE;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        Tool::from_definition(&to_json(&object, MAX_DEPTH)?).map(Self).map_err(errors::refusal)
    }
}

/// Token counts in any provider's convention.
pub struct Billed(pub Usage);

impl FromPyObject<'_, '_> for Billed {
    type Error = PyErr;

    const INPUT_TYPE: PyStaticExpr = Json::INPUT_TYPE;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        Usage::from_provider(&to_json(&object, MAX_DEPTH)?).map(Self).map_err(errors::refusal)
    }
}
