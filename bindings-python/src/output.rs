//! From the core's values to instances of the generated classes in `economizer.types`.
//!
//! A serializer of our own, because only serde's struct names tell which class to make.

use std::cell::RefCell;
use std::fmt::{self, Display};

use pyo3::exceptions::PyTypeError;
use pyo3::inspect::PyStaticExpr;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyList, PyString};
use pyo3::{IntoPyObjectExt, intern};
use rustc_hash::FxHashMap;
use serde::ser::{self, Impossible, Serialize};

use crate::hints::Hinted;

/// A result of the core, on its way to Python.
pub struct Out<T>(pub T);

impl<'py, T: Serialize + Hinted> IntoPyObject<'py> for Out<T> {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    const OUTPUT_TYPE: PyStaticExpr = T::OUTPUT;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        to_python(py, &self.0)
    }
}

pub fn to_python<'py>(py: Python<'py>, value: &impl Serialize) -> PyResult<Bound<'py, PyAny>> {
    value.serialize(Builder(py)).map_err(|Failed(error)| error)
}

/// A field's or a type's name, made once. Interned keys also make attribute access quick.
fn name<'py>(py: Python<'py>, name: &'static str) -> Bound<'py, PyString> {
    /// By address and length, which are quicker to compare than the text.
    type Names = FxHashMap<(usize, usize), Py<PyString>>;
    thread_local!(static NAMES: RefCell<Names> = RefCell::default());

    let intern = || PyString::intern(py, name);
    let known = NAMES.try_with(|names| {
        let mut names = names.borrow_mut();
        let known = names.entry((name.as_ptr().addr(), name.len()));
        known.or_insert_with(|| intern().unbind()).bind(py).clone()
    });
    // A thread that is ending has no table any more.
    known.unwrap_or_else(|_| intern())
}

#[derive(Debug)]
struct Failed(PyErr);

impl From<PyErr> for Failed {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl Display for Failed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl std::error::Error for Failed {}

impl ser::Error for Failed {
    fn custom<T: Display>(message: T) -> Self {
        Self(PyTypeError::new_err(message.to_string()))
    }
}

type Built<'py> = Result<Bound<'py, PyAny>, Failed>;

#[derive(Clone, Copy)]
struct Builder<'py>(Python<'py>);

macro_rules! scalars {
    ($($method:ident: $type:ty),* $(,)?) => {$(
        fn $method(self, value: $type) -> Built<'py> {
            Ok(value.into_bound_py_any(self.0)?)
        }
    )*};
}

/// Shapes that the core's public types do not have.
macro_rules! unsupported {
    ($($method:ident $(<$value:ident>)? ($($type:ty),*) -> $result:ident),* $(,)?) => {$(
        fn $method $(<$value: ?Sized + Serialize>)? (self, $(_: $type),*) -> Result<Self::$result, Failed> {
            Err(ser::Error::custom(concat!(stringify!($method), " has no Python form")))
        }
    )*};
}

impl<'py> ser::Serializer for Builder<'py> {
    type Ok = Bound<'py, PyAny>;
    type Error = Failed;
    type SerializeSeq = List<'py>;
    type SerializeMap = Dict<'py>;
    type SerializeStruct = Record<'py>;
    type SerializeTuple = Impossible<Self::Ok, Failed>;
    type SerializeTupleStruct = Impossible<Self::Ok, Failed>;
    type SerializeTupleVariant = Impossible<Self::Ok, Failed>;
    type SerializeStructVariant = Impossible<Self::Ok, Failed>;

    scalars! {
        serialize_bool: bool, serialize_char: char, serialize_str: &str, serialize_bytes: &[u8],
        serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64,
        serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64,
        serialize_f32: f32, serialize_f64: f64,
    }

    unsupported! {
        serialize_unit_struct(&'static str) -> Ok,
        serialize_newtype_struct<T>(&'static str, &T) -> Ok,
        serialize_newtype_variant<T>(&'static str, u32, &'static str, &T) -> Ok,
        serialize_tuple(usize) -> SerializeTuple,
        serialize_tuple_struct(&'static str, usize) -> SerializeTupleStruct,
        serialize_tuple_variant(&'static str, u32, &'static str, usize) -> SerializeTupleVariant,
        serialize_struct_variant(&'static str, u32, &'static str, usize) -> SerializeStructVariant,
    }

    fn serialize_unit(self) -> Built<'py> {
        Ok(self.0.None().into_bound(self.0))
    }

    fn serialize_none(self) -> Built<'py> {
        self.serialize_unit()
    }

    fn serialize_some<T: ?Sized + Serialize>(self, value: &T) -> Built<'py> {
        value.serialize(self)
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Built<'py> {
        Ok(name(self.0, variant).into_any())
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<List<'py>, Failed> {
        Ok(List(PyList::empty(self.0)))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Dict<'py>, Failed> {
        Ok(Dict { entries: PyDict::new(self.0), key: None })
    }

    fn serialize_struct(self, class: &'static str, _: usize) -> Result<Record<'py>, Failed> {
        static CLASSES: PyOnceLock<Py<PyAny>> = PyOnceLock::new();

        let classes = CLASSES.import(self.0, "economizer._base", "CLASSES")?;
        Ok(Record::of(classes.get_item(name(self.0, class))?)?)
    }
}

struct List<'py>(Bound<'py, PyList>);

impl<'py> ser::SerializeSeq for List<'py> {
    type Ok = Bound<'py, PyAny>;
    type Error = Failed;

    fn serialize_element<T: ?Sized + Serialize>(&mut self, item: &T) -> Result<(), Failed> {
        Ok(self.0.append(item.serialize(Builder(self.0.py()))?)?)
    }

    fn end(self) -> Built<'py> {
        Ok(self.0.into_any())
    }
}

struct Dict<'py> {
    entries: Bound<'py, PyDict>,
    key: Option<Bound<'py, PyAny>>,
}

impl<'py> ser::SerializeMap for Dict<'py> {
    type Ok = Bound<'py, PyAny>;
    type Error = Failed;

    fn serialize_key<T: ?Sized + Serialize>(&mut self, key: &T) -> Result<(), Failed> {
        self.key = Some(key.serialize(Builder(self.entries.py()))?);
        Ok(())
    }

    fn serialize_value<T: ?Sized + Serialize>(&mut self, value: &T) -> Result<(), Failed> {
        Ok(self.entries.set_item(self.key.take(), value.serialize(Builder(self.entries.py()))?)?)
    }

    fn end(self) -> Built<'py> {
        Ok(self.entries.into_any())
    }
}

/// An instance that is being filled. Its class's `__init__` is skipped, whose checks the core's own
/// values don't need.
enum Record<'py> {
    /// A union's classes by kind. The first field, `kind`, chooses among them.
    Union(Bound<'py, PyAny>),
    Made {
        instance: Bound<'py, PyAny>,
        /// Its `__dict__`, which is only made once there is a field to put in it.
        fields: Option<Bound<'py, PyAny>>,
    },
}

impl<'py> Record<'py> {
    fn of(class: Bound<'py, PyAny>) -> PyResult<Self> {
        static NEW: PyOnceLock<Py<PyAny>> = PyOnceLock::new();

        if class.is_exact_instance_of::<PyDict>() {
            return Ok(Self::Union(class));
        }
        let instance = NEW.import(class.py(), "economizer._base", "new")?.call1((class,))?;
        Ok(Self::Made { instance, fields: None })
    }
}

impl<'py> ser::SerializeStruct for Record<'py> {
    type Ok = Bound<'py, PyAny>;
    type Error = Failed;

    fn serialize_field<T: ?Sized + Serialize>(
        &mut self,
        field: &'static str,
        value: &T,
    ) -> Result<(), Failed> {
        match self {
            Self::Union(classes) => {
                *self = Self::of(classes.get_item(value.serialize(Builder(classes.py()))?)?)?;
            }
            Self::Made { instance, fields } => {
                let py = instance.py();
                let fields = match fields {
                    Some(fields) => fields,
                    None => fields.insert(instance.getattr(intern!(py, "__dict__"))?),
                };
                fields.set_item(name(py, field), value.serialize(Builder(py))?)?;
            }
        }
        Ok(())
    }

    fn end(self) -> Built<'py> {
        match self {
            Self::Union(_) => Err(ser::Error::custom("a union's value has no kind")),
            Self::Made { instance, .. } => Ok(instance),
        }
    }
}
