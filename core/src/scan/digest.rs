//! All that is kept of the logs once they have been read.

use std::sync::Arc;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Kept, Share};
use crate::input::{Problem, StreamName};
use crate::record::Level;
use crate::rule::Kind;
use crate::time::{DAY, DateForm, Stamp, is_dated};

/// What a scan kept of its inputs. It can be serialized to pass between workers of the same build, and merged in
/// any order.
#[derive(Clone, Debug, Default)]
pub struct Digest {
    pub(crate) pieces: Vec<Piece>,
    pub(crate) kept: Kept,
    /// One for each thread that took part.
    pub(crate) tables: Vec<Table>,
    pub(crate) problems: Vec<Problem>,
    /// The number of files that were opened.
    pub(crate) files: usize,
}

impl Digest {
    /// Adds the digest of other inputs.
    pub fn merge(&mut self, mut other: Self) {
        for piece in &mut other.pieces {
            piece.table += self.tables.len();
            piece.file += self.files;
        }
        self.files += other.files;
        self.take_pieces(&mut other);
        self.tables.extend(other.tables);
        self.problems.extend(other.problems);
    }

    /// Whether each signal is in one piece and every index is in range, which the later steps rely on.
    fn is_consistent(&self) -> bool {
        let fits = |Piece { table, share, .. }: &Piece| {
            let (table, quotes) = (self.tables.get(*table)?, self.kept.quotes.get(share.quotes.clone())?);
            let signals = self.kept.signals.get(share.signals.clone())?;
            self.kept.runs.get(share.runs.clone())?;
            self.kept.gc.bytes.get(share.gc.clone())?;
            let has_gists = signals.iter().all(|signal| (signal.gist as usize) < table.gists.len());
            let has_quotes = signals.iter().all(|signal| (signal.quote as usize) < quotes.len());
            Some(has_gists && has_quotes && quotes.iter().all(|(_, quote)| (quote.blank as usize) < table.blanks.len()))
        };
        let end = self.pieces.iter().try_fold(0, |end, piece| {
            (piece.share.signals.start == end && fits(piece)?).then_some(piece.share.signals.end)
        });
        end == Some(self.kept.signals.len())
    }

    pub(super) fn take_pieces(&mut self, other: &mut Self) {
        let whole = self.kept.append(&mut other.kept);
        self.pieces.extend(other.pieces.drain(..).map(|piece| Piece { share: piece.share.within(&whole), ..piece }));
    }
}

impl Serialize for Digest {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.pieces, &self.kept, &self.tables, &self.problems, self.files).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Digest {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (pieces, kept, tables, problems, files) = Deserialize::deserialize(deserializer)?;
        let digest = Self { pieces, kept, tables, problems, files };
        if digest.is_consistent() { Ok(digest) } else { Err(D::Error::custom("its parts do not fit together")) }
    }
}

/// What the records that one thread scanned have in common.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Table {
    pub gists: Vec<RawGist>,
    /// Of quotes.
    pub blanks: Vec<Box<str>>,
}

/// What a record says, apart from when and where.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct RawGist {
    pub kind: Kind,
    pub wording: u16,
    /// Logged as a warning or worse.
    pub is_alarming: bool,
    pub captures: Box<str>,
}

/// The digest of one chunk.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Piece {
    pub path: Arc<str>,
    /// Tells apart two files of one name.
    pub file: usize,
    pub stream: StreamName,
    pub first_line: u64,
    pub records: u64,
    pub levels: [u64; Level::NAMES.len()],
    /// The earliest and the latest stamp.
    pub span: Option<(Stamp, Stamp)>,
    /// The same for each day of the stamps that are left out of `span`, as their dates may yet be read another way.
    pub unusual_days: Vec<(Stamp, Stamp)>,
    /// Of `Digest::kept`.
    pub share: Share,
    /// Indexes `Digest::tables`.
    pub table: usize,
    /// Each kept line whose number in the file is another, with that: a wrapped file can hold several streams, and an
    /// export all its records on one line.
    pub file_lines: Vec<(u32, u32)>,
}

impl Piece {
    #[inline]
    pub(super) fn cover(&mut self, stamp: Stamp) {
        match self.unusual_days.last_mut() {
            _ if stamp.form == DateForm::Usual => Self::widen(&mut self.span, stamp),
            Some((first, last)) if (first.form, first.wall / DAY) == (stamp.form, stamp.wall / DAY) => {
                (first.wall, last.wall) = (first.wall.min(stamp.wall), last.wall.max(stamp.wall));
            }
            _ => self.unusual_days.push((stamp, stamp)),
        }
    }

    pub(crate) fn widen(span: &mut Option<(Stamp, Stamp)>, stamp: Stamp) {
        match span {
            Some((first, last)) if is_dated(first.wall) == is_dated(stamp.wall) => {
                let instant = stamp.instant(0);
                if instant > last.instant(0) {
                    *last = stamp;
                } else if instant < first.instant(0) {
                    *first = stamp;
                }
            }
            Some(_) if !is_dated(stamp.wall) => {}
            _ => *span = Some((stamp, stamp)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Analyzer, Input, Options, RuleSet};

    #[test]
    fn a_digest_whose_indexes_are_out_of_range_does_not_open() {
        let log = b"[2024-03-05 06:07:08,090] INFO [Partition a-0 broker=1] Shrinking ISR from 1,2 to 1";
        let rules = RuleSet::load(&[]).unwrap();
        let scan = |path| Analyzer::new(&rules, Options::default()).scan(vec![Input::from_bytes(path, log)]);
        let opens_after = |damage: fn(&mut Digest)| {
            let mut digest = scan("a");
            digest.merge(scan("b"));
            damage(&mut digest);
            postcard::from_bytes::<Digest>(&postcard::to_stdvec(&digest).unwrap()).is_ok()
        };
        assert!(opens_after(|_| ()));
        assert!(!opens_after(|digest| digest.tables.clear()));
        assert!(!opens_after(|digest| digest.pieces.truncate(1)));
        assert!(!opens_after(|digest| digest.kept.runs.clear()));
        assert!(!opens_after(|digest| digest.kept.signals[0].gist = u32::MAX));
        assert!(!opens_after(|digest| digest.kept.signals[0].quote = u32::MAX));
        assert!(!opens_after(|digest| digest.kept.quotes[0].1.blank = u32::MAX));
    }
}
