//! A quick test for a few words, which saves most lines a regex.

use std::sync::OnceLock;

use memchr::memmem::Finder;

/// In a browser, `str::contains` and a regex's own search for several words go byte by byte, and this does not.
pub(super) struct Clues<const N: usize> {
    words: [&'static str; N],
    finders: OnceLock<[Finder<'static>; N]>,
}

impl<const N: usize> Clues<N> {
    pub(super) const fn new(words: [&'static str; N]) -> Self {
        Self { words, finders: OnceLock::new() }
    }

    pub(super) fn any_is_in(&self, text: &str) -> bool {
        let finders = self.finders.get_or_init(|| self.words.map(Finder::new));
        finders.iter().any(|finder| finder.find(text.as_bytes()).is_some())
    }
}
