//! The record of arrivals, as it is saved.

use serde::{Deserialize, Serialize};

use super::{Arrivals, Bookmarks, CountedEnd, End};
use crate::packed;
use crate::stored::stored_as;
use crate::trace::Counted;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct StoredArrivals {
    /// This and the next have one number for each end.
    #[serde(with = "packed::list")]
    names: Vec<u32>,
    #[serde(with = "packed::list")]
    contents: Vec<u32>,
    #[serde(with = "packed::list")]
    prompts: Vec<u32>,
    #[serde(with = "packed::list")]
    checkpoints: Vec<u32>,
    /// The content of an end, a size in bytes, and what was counted there.
    details: Vec<(u32, usize, Counted)>,
}

stored_as!(Arrivals, StoredArrivals);

impl From<Arrivals> for StoredArrivals {
    fn from(Arrivals { ends, prompts, checkpoints, details }: Arrivals) -> Self {
        let (names, contents) = ends.into_iter().map(|end| (end.name, end.content)).unzip();
        let (prompts, checkpoints) = (prompts.into(), checkpoints.into());
        let details = details.into_iter().map(|it| (it.content, it.bytes, it.counted)).collect();
        Self { names, contents, prompts, checkpoints, details }
    }
}

impl From<StoredArrivals> for Arrivals {
    fn from(it: StoredArrivals) -> Self {
        let ends = it.names.into_iter().zip(it.contents);
        let details = it.details.into_iter();
        Self {
            ends: ends.map(|(name, content)| End { name, content }).collect(),
            prompts: it.prompts.into(),
            checkpoints: it.checkpoints.into(),
            details: details
                .map(|(content, bytes, counted)| CountedEnd { content, bytes, counted })
                .collect(),
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct StoredBookmarks {
    /// The name and the content of each end.
    ends: Vec<(u32, u32)>,
    counted: Option<Counted>,
}

stored_as!(Bookmarks, StoredBookmarks);

impl From<Bookmarks> for StoredBookmarks {
    fn from(Bookmarks { ends, counted }: Bookmarks) -> Self {
        Self { ends: ends.into_iter().map(|end| (end.name, end.content)).collect(), counted }
    }
}

impl From<StoredBookmarks> for Bookmarks {
    fn from(StoredBookmarks { ends, counted }: StoredBookmarks) -> Self {
        Self {
            ends: ends.into_iter().map(|(name, content)| End { name, content }).collect(),
            counted,
        }
    }
}
