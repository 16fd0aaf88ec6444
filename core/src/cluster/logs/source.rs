//! One log: a file, or one stream of a file that holds several.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::input::{Bookmark, StreamName};
use crate::record::Level;

index_vec::define_index_type! {
    pub(crate) struct SourceId = u32;
}

#[derive(Default)]
pub(crate) struct Source {
    pub path: Arc<str>,
    /// This numbers its file among several that have the same path.
    pub namesake: Option<usize>,
    pub stream: StreamName,
    pub records: u64,
    pub levels: [u64; Level::NAMES.len()],
    /// They are in the order of their lines.
    pub chunks: Vec<SourceChunk>,
    /// A rule, an event or a context knows some of its records, even if those are copies.
    pub is_recognised: bool,
    /// Some of its lines are about garbage collections or other stops of a JVM.
    pub has_gc: bool,
    /// Pairs a line's number in the stream with that in the file, where they differ. It is sorted.
    pub(super) file_lines: Vec<(u32, u32)>,
    /// The signals on these lines have the stamp of an earlier record, which they are no part of. It is sorted.
    pub unstamped_lines: Vec<u32>,
}

/// What it takes to read one chunk of a source again, and to know whether that is worth it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct SourceChunk {
    pub bookmark: Bookmark,
    pub records: u64,
    /// The records of each level. Some have none.
    pub levels: [u32; Level::ALL.len()],
}

impl SourceChunk {
    pub(crate) fn gravest(&self) -> Option<Level> {
        Level::ALL.into_iter().rfind(|&level| self.levels[level as usize] > 0)
    }
}

impl Source {
    /// Has just enough to tell where it was written.
    pub(in crate::cluster) fn outline(path: Arc<str>, namesake: Option<usize>, stream: StreamName) -> Self {
        Self { path, namesake, stream, ..Self::default() }
    }

    /// A GC log's records have no levels, unlike those of a server or a client.
    pub(crate) fn has_levels(&self) -> bool {
        self.levels.iter().any(|&records| records > 0)
    }

    pub(crate) fn is_in_same_file_as(&self, other: &Self) -> bool {
        self.path == other.path && self.namesake == other.namesake
    }

    pub(crate) fn file_line(&self, line: u32) -> u32 {
        match self.file_lines.binary_search_by_key(&line, |&(in_stream, _)| in_stream) {
            Ok(position) => self.file_lines[position].1,
            Err(_) => line,
        }
    }
}
