//! A conclusion, with what it rests on.

use crate::cluster::{Signal, SourceId};
use crate::known::Known;

pub(crate) struct Fact<'c, T> {
    pub claim: T,
    pub known: Known,
    /// This is empty for a claim that something is missing from the logs.
    pub evidence: Vec<Evidence<'c>>,
}

#[derive(Clone, Copy)]
pub(crate) enum Evidence<'c> {
    Record(&'c Signal),
    /// The claim rests on all of a source, such as on its silence or on the pauses that it lists.
    Source(SourceId),
}

impl<'c, T> Fact<'c, T> {
    pub(super) fn new(claim: T, known: Known) -> Self {
        Self { claim, known, evidence: Vec::new() }
    }

    pub(super) fn shown_by(mut self, records: impl IntoIterator<Item = &'c Signal>) -> Self {
        self.evidence.extend(records.into_iter().map(Evidence::Record));
        self
    }

    pub(super) fn shown_by_sources(mut self, sources: impl IntoIterator<Item = SourceId>) -> Self {
        self.evidence.extend(sources.into_iter().map(Evidence::Source));
        self
    }
}
