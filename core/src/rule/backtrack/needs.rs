//! Rules out a text that lacks all the alternatives of a pattern.
//!
//! A pattern's plain words are mostly there, as its rule's string has been found. A choice of phrases is what tends to
//! fail, and only after every way to reach it has been tried.

use memchr::memmem::Finder;
use regex_syntax::hir::{Hir, HirKind};

/// A shorter string is in too many texts.
const SHORTEST: usize = 4;
/// Each takes a pass over the text.
const MOST: usize = 12;

/// Every match holds one of these strings, if there are any.
#[derive(Debug, Default)]
pub(super) struct Needs(Vec<Finder<'static>>);

impl Needs {
    pub(super) fn of(pattern: &Hir) -> Self {
        Self(last_choice(pattern).into_iter().flatten().map(|string| Finder::new(string).into_owned()).collect())
    }

    pub(super) fn are_met_by(&self, text: &[u8]) -> bool {
        self.0.is_empty() || self.0.iter().any(|string| string.find(text).is_some())
    }
}

/// One string from each alternative of the last choice that every match has to make.
fn last_choice(hir: &Hir) -> Option<Vec<&[u8]>> {
    match hir.kind() {
        HirKind::Alternation(choices) if choices.len() <= MOST => {
            choices.iter().map(|choice| longest_string(choice).filter(|string| string.len() >= SHORTEST)).collect()
        }
        _ => required_parts(hir).iter().rev().find_map(last_choice),
    }
}

fn longest_string(hir: &Hir) -> Option<&[u8]> {
    match hir.kind() {
        HirKind::Literal(literal) => Some(&literal.0),
        _ => required_parts(hir).iter().filter_map(longest_string).max_by_key(|string| string.len()),
    }
}

fn required_parts(hir: &Hir) -> &[Hir] {
    match hir.kind() {
        HirKind::Alternation(_) => &[],
        HirKind::Repetition(repetition) if repetition.min == 0 => &[],
        kind => kind.subs(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn needs(source: &str) -> Vec<String> {
        let needs = Needs::of(&regex_syntax::parse(source).unwrap());
        needs.0.iter().map(|string| string.needle().escape_ascii().to_string()).collect()
    }

    #[test]
    fn only_a_choice_that_cannot_be_passed_by_is_needed() {
        assert_eq!(needs(r"(?:first|other) .*(?<why>timed out|[Ll]ost \d+)+"), ["timed out", "ost "]);
        assert_eq!(needs("(?:first|other)(?:late|soon)?(?:here|no)"), ["first", "other"]);
        for source in ["plain words", "(?:some|other)*", "(?:some|(?:other)?)", "(?:some|(?:one|two)x)"] {
            assert!(needs(source).is_empty(), "{source}");
        }
    }
}
