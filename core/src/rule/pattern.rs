//! A regex that is compiled when it is first needed: most are never needed in a run.

use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};
use serde::Deserialize;

#[derive(Debug, Deserialize)]
#[serde(from = "String")]
pub(crate) struct Pattern {
    source: String,
    compiled: OnceLock<Result<Regex, regex::Error>>,
    tells_digits_apart: OnceLock<bool>,
}

impl From<String> for Pattern {
    fn from(source: String) -> Self {
        Self { source, compiled: OnceLock::new(), tells_digits_apart: OnceLock::new() }
    }
}

impl Pattern {
    pub(crate) fn regex(&self) -> Result<&Regex, &regex::Error> {
        self.compiled.get_or_init(|| RegexBuilder::new(&self.source).unicode(false).build()).as_ref()
    }

    pub(crate) fn is_match(&self, text: &[u8]) -> bool {
        self.regex().is_ok_and(|regex| regex.is_match(text))
    }

    /// If not, it matches two texts of one [shape](super::shape) in the same places.
    pub(crate) fn tells_digits_apart(&self) -> bool {
        *self.tells_digits_apart.get_or_init(|| super::shape::regex_tells_digits_apart(&self.source))
    }

    /// Read from the source, so that knowing them compiles nothing.
    pub(crate) fn capture_names(&self) -> impl Iterator<Item = &str> {
        self.source
            .split("(?")
            .filter_map(|group| Some(group.trim_start_matches('P').strip_prefix('<')?.split_once('>')?.0))
    }
}
