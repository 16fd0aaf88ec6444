//! A regex that is compiled when it is first needed: most are never needed in a run.

use std::ops::Range;
use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};
use serde::Deserialize;

use super::backtrack::Program;
use crate::captures::HashedText;

#[derive(Debug, Deserialize)]
#[serde(from = "String")]
pub(crate) struct Pattern {
    source: String,
    compiled: OnceLock<Result<Regex, regex::Error>>,
    /// The compiled regex has these names for its groups.
    names: OnceLock<Box<[Option<HashedText>]>>,
    program: OnceLock<Option<Program>>,
    /// There is none if the regex cannot tell digits apart.
    widened: OnceLock<Option<Result<Regex, regex::Error>>>,
}

impl From<String> for Pattern {
    fn from(source: String) -> Self {
        let (compiled, names, program, widened) = Default::default();
        Self { source, compiled, names, program, widened }
    }
}

impl Pattern {
    #[cfg(test)]
    pub(super) fn source(&self) -> &str {
        &self.source
    }

    pub(crate) fn regex(&self) -> Result<&Regex, &regex::Error> {
        self.compiled.get_or_init(|| RegexBuilder::new(&self.source).unicode(false).build()).as_ref()
    }

    pub(crate) fn is_match(&self, text: &[u8]) -> bool {
        self.backtrack(text, |_, _| ()).unwrap_or_else(|| self.regex().is_ok_and(|regex| regex.is_match(text)))
    }

    /// Passes on the named groups that take part in the first match, and says whether there is one.
    pub(crate) fn captures<'p>(&'p self, text: &[u8], mut found: impl FnMut(&'p HashedText, Range<usize>)) -> bool {
        if let Some(matches) = self.backtrack(text, &mut found) {
            return matches;
        }
        let Ok(regex) = self.regex() else { return false };
        let Some(groups) = regex.captures(text) else { return false };
        let names = self.names.get_or_init(|| regex.capture_names().map(|name| name.map(HashedText::from)).collect());
        for (name, group) in names.iter().zip(groups.iter()) {
            if let (Some(name), Some(group)) = (name, group) {
                found(name, group.range());
            }
        }
        true
    }

    /// There is no answer if the pattern or the text is too much for it.
    fn backtrack<'p>(&'p self, text: &[u8], found: impl FnMut(&'p HashedText, Range<usize>)) -> Option<bool> {
        self.program.get_or_init(|| Program::compile(&self.source)).as_ref()?.search(text, found).ok()
    }

    /// The first byte of `text` from which on other digits could change how it matches. There is none if it matches all
    /// texts of that [shape](super::shape) alike.
    pub(crate) fn first_telling_byte(&self, text: &[u8]) -> Option<usize> {
        match self.widened.get_or_init(|| Some(Regex::new(&super::shape::widened(&self.source)?))).as_ref()? {
            Ok(widened) => Some(widened.find(text)?.start()),
            Err(_) => Some(0),
        }
    }

    /// Read from the source, so that knowing them compiles nothing.
    pub(crate) fn capture_names(&self) -> impl Iterator<Item = &str> {
        self.source
            .split("(?")
            .filter_map(|group| Some(group.trim_start_matches('P').strip_prefix('<')?.split_once('>')?.0))
    }
}
