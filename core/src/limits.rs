//! Bounds on the time and memory that an input can take.

/// Bounds that are far above what real logs need. An input that passes one is read up to there, and the report names
/// the limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// In bytes. A longer record is split, and a longer line is cut short.
    pub record_size: usize,
    /// How many layers of archives and compression are opened. A `.tar.gz` has two.
    pub archive_depth: usize,
    /// How many entries are read from one input, those of the archives inside it included.
    pub archive_entries: usize,
    /// How many times its own size an input may expand to. The first 256 MiB are always read. Lines count as
    /// at least 64 bytes on average.
    pub expansion_ratio: u64,
    /// The bytes of memory that zstd or xz data may ask for.
    pub decoder_memory: usize,
    /// How many different partitions, groups and other subjects are told apart.
    pub subjects: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            record_size: 1 << 20,
            archive_depth: 8,
            archive_entries: 200_000,
            expansion_ratio: 500,
            decoder_memory: 256 << 20,
            subjects: 250_000,
        }
    }
}
