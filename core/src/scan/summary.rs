//! What a chunk leaves beside its items in the lists.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::lists::ListLengths;
use super::message::MessageList;
use super::quote::QuoteTexts;
use crate::input::{Bookmark, StreamName};
use crate::record::Level;
use crate::time::{DAY, DateForm, Stamp, StampRange};

index_vec::define_index_type! {
    /// One opening of a file. Two inputs can have the same name, so the name cannot stand for it.
    pub(crate) struct FileId = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}

index_vec::define_index_type! {
    pub(crate) struct TablesId = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ChunkSummary {
    pub path: Arc<str>,
    pub file: FileId,
    pub stream: StreamName,
    pub bookmark: Bookmark,
    pub records: u64,
    pub levels: [u64; Level::NAMES.len()],
    pub stamps: StampBounds,
    pub lengths: ListLengths,
    /// These are the tables of the thread that scanned it.
    pub tables: TablesId,
    /// Pairs a kept line's number in its stream with that in the file, where they differ. A wrapped file can hold
    /// several streams, and an export can have all its records on one line.
    pub file_lines: Vec<(u32, u32)>,
    /// The signals on these lines have the stamp of an earlier record, which they are no part of.
    pub unstamped_lines: Vec<u32>,
}

/// What the records that one thread scanned have in common.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Tables {
    pub messages: MessageList,
    pub quote_texts: QuoteTexts,
}

/// The earliest and the latest stamps of some records, as they were written.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct StampBounds {
    /// This covers the stamps whose date can be read in one way only.
    pub plain: Option<StampRange>,
    /// The other stamps have a range for each day, as their order is open until their year or their form is known.
    pub open_days: Vec<StampRange>,
}

impl StampBounds {
    #[inline(always)]
    pub(super) fn include(&mut self, stamp: Stamp) {
        if stamp.form == DateForm::Usual {
            StampRange::widen(&mut self.plain, stamp);
        } else {
            self.include_open(stamp);
        }
    }

    #[cold]
    fn include_open(&mut self, stamp: Stamp) {
        match self.open_days.last_mut() {
            Some(day) if day.first.form == stamp.form && day.first.wall / DAY == stamp.wall / DAY => {
                day.first.wall = day.first.wall.min(stamp.wall);
                day.last.wall = day.last.wall.max(stamp.wall);
            }
            _ => self.open_days.push(StampRange::of(stamp)),
        }
    }

    /// Takes in the bounds of the records that follow.
    pub(crate) fn append(&mut self, later: Self) {
        for stamp in later.plain.into_iter().flat_map(StampRange::ends) {
            StampRange::widen(&mut self.plain, stamp);
        }
        self.open_days.extend(later.open_days);
    }

    pub(crate) fn ends(&self) -> impl Iterator<Item = Stamp> {
        self.plain.iter().chain(&self.open_days).copied().flat_map(StampRange::ends)
    }
}
