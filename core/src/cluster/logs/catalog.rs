//! The tables that signals refer to by id. Every step hands them on, and only the detectors add to them.

use index_vec::IndexVec;

use super::source::{Source, SourceId};
use crate::exception::Trace;
use crate::input::Problem;
use crate::scan::{MessageList, Quote, QuoteId, QuoteTexts};
use crate::secrets::mask_secrets;

#[derive(Default)]
pub(crate) struct Catalog {
    /// They are sorted by path and stream.
    pub sources: IndexVec<SourceId, Source>,
    pub messages: MessageList,
    pub quotes: Quotes,
    /// They are sorted by path.
    pub problems: Vec<Problem>,
    pub subject_limit: Option<SubjectLimit>,
}

/// The line from which new subjects went unnamed, as there were more than `most`.
pub(crate) struct SubjectLimit {
    pub source: SourceId,
    pub file_line: u32,
    pub most: usize,
}

#[derive(Default)]
pub(crate) struct Quotes {
    pub(super) quotes: IndexVec<QuoteId, Quote>,
    pub(super) texts: QuoteTexts,
}

impl Quotes {
    pub(in crate::cluster) fn store(&mut self, file_line: u32, text: &str) -> QuoteId {
        self.quotes.push(self.texts.quote(file_line, text))
    }

    /// Returns the line's number in its file, and its text.
    pub(crate) fn get(&self, id: QuoteId) -> (u32, String) {
        let quote = self.quotes[id];
        (quote.file_line, self.texts.text(quote))
    }

    pub(crate) fn file_line(&self, id: QuoteId) -> u32 {
        self.quotes[id].file_line
    }

    /// Like `get`, for the line on which the record lists a setting, or else for the quoted line.
    pub(crate) fn of_setting(&self, id: QuoteId, name: &str) -> (u32, String) {
        self.texts.setting_line(self.quotes[id], name).unwrap_or_else(|| self.get(id))
    }

    /// What the line's record says went wrong, with secrets masked.
    pub(crate) fn trace(&self, id: QuoteId) -> Trace {
        let condensed = self.texts.trace(self.quotes[id]);
        if condensed.is_empty() { Trace::default() } else { Trace::parse(&mask_secrets(condensed)) }
    }
}
