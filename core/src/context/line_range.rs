//! Some lines of an original, as a marker names them.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

/// The lines `FIRST-LAST` of a text, counted from 1.
///
/// ```
/// let lines: economizer::LineRange = "2-3".parse()?;
/// assert_eq!(lines.of("a\nb\nc\nd\n")?, "b\nc\n");
/// # Ok::<(), economizer::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineRange {
    first: usize,
    last: usize,
}

impl LineRange {
    /// These lines of `text`, as far as it goes.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidInput`] when the text ends before the first.
    pub fn of(self, text: &str) -> Result<&str> {
        let mut lengths = text.split_inclusive('\n').map(str::len);
        let start: usize = lengths.by_ref().take(self.first - 1).sum();
        let length: usize = lengths.take(self.last - self.first + 1).sum();
        if length == 0 {
            let problem = format!("the output ends at line {}", text.lines().count());
            return Err(Error::input("lines", problem));
        }
        Ok(&text[start..start + length])
    }
}

impl FromStr for LineRange {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        match (first.trim().parse(), last.trim().parse()) {
            (Ok(first @ 1..), Ok(last)) if first <= last => Ok(Self { first, last }),
            _ => Err(Error::input("lines", "expected a range such as 120-180".to_owned())),
        }
    }
}

impl fmt::Display for LineRange {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}-{}", self.first, self.last)
    }
}
