//! Applies `patterns.toml`. A regex is compiled when a text first needs it, which most runs never do.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use regex::bytes::{Captures, Regex, RegexBuilder};
use serde::Deserialize;
use smallvec::SmallVec;

use super::names::{self, Name, Sort};
use super::{line_end, line_start, value};
use crate::prefilter::{Hit, Prefilter};

/// Quotes and captures are cut at 400 bytes before they get here. A line of fewer bytes than this is whole.
const SURELY_WHOLE: usize = 380;
/// This much of what follows a name is enough to tell that it is harmless.
const SETTING_REACH: usize = 200;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    parts: BTreeMap<String, String>,
    harmless: Harmless,
    named: Vec<Named>,
    unnamed: Vec<Unnamed>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Harmless {
    value: LazyRegex,
    scheme: LazyRegex,
    setting: LazyRegex,
    token_setting: LazyRegex,
}

/// A place that a secret can have beside its name.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Named {
    before: Option<LazyRegex>,
    not_before: Option<LazyRegex>,
    name: Option<LazyRegex>,
    after: Option<LazyRegex>,
    unless: Option<LazyRegex>,
}

/// A secret that is known by its own form, or by that of a message or a command.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Unnamed {
    contains: Vec<String>,
    regex: LazyRegex,
    unless: Option<LazyRegex>,
    #[serde(default)]
    only_if_cut: bool,
}

#[derive(Deserialize)]
#[serde(transparent)]
struct LazyRegex {
    source: String,
    #[serde(skip)]
    compiled: OnceLock<Regex>,
}

impl LazyRegex {
    fn get(&self) -> &Regex {
        self.compiled.get_or_init(|| {
            let mut source = self.source.clone();
            for (name, part) in &FILE.parts {
                source = source.replace(&format!("{{{name}}}"), &format!("(?:{part})"));
            }
            let mut builder = RegexBuilder::new(&source);
            builder.unicode(false).case_insensitive(true).ignore_whitespace(true).multi_line(true);
            builder.build().expect("a test compiles every pattern")
        })
    }
}

static FILE: LazyLock<File> =
    LazyLock::new(|| toml::from_str(include_str!("patterns.toml")).expect("the tests load this file"));

/// The secrets that any pattern finds, in no order and possibly overlapping.
pub(super) fn find(text: &[u8]) -> Vec<Range<usize>> {
    let (clues, mut secrets) = (Clues::find(text), Vec::new());
    for name in names::find(text, &clues.stems) {
        let has_harmless_value = is_harmless_setting(text, &name);
        for pattern in &FILE.named {
            // A secret that comes before its name does not depend on what follows the name.
            if !has_harmless_value || pattern.after.is_none() {
                secrets.extend(pattern.find(text, &name));
            }
        }
    }
    for index in clues.unnamed {
        secrets.extend(FILE.unnamed[index].find(text));
    }
    secrets
}

/// What one pass over a text finds to be worth a closer look. Most texts have nothing.
#[derive(Default)]
struct Clues {
    stems: Vec<Range<usize>>,
    /// These are the indexes of the unnamed patterns that have one of their strings in the text.
    unnamed: Vec<usize>,
}

impl Clues {
    fn find(text: &[u8]) -> Self {
        static FINDER: LazyLock<ClueFinder> = LazyLock::new(ClueFinder::new);
        let (ClueFinder { prefilter, strings }, mut clues) = (&*FINDER, Self::default());
        let mut small_letters = SmallVec::<[u8; 512]>::from_slice(text);
        small_letters.make_ascii_lowercase();
        prefilter.search(&small_letters, |Hit { at, literal }| match &strings[literal] {
            (_, Some(index)) => clues.unnamed.push(*index),
            (stem, None) => clues.stems.push(at..at + stem.len()),
        });
        clues.stems.sort_unstable_by_key(|stem| stem.start);
        clues.unnamed.sort_unstable();
        clues.unnamed.dedup();
        clues
    }
}

struct ClueFinder {
    prefilter: Prefilter<3, 1, { 1 << 9 }>,
    /// They are in small letters, each with the index of its pattern. A stem has none.
    strings: Vec<(String, Option<usize>)>,
}

impl ClueFinder {
    fn new() -> Self {
        let mut strings = Vec::from_iter(names::STEMS.split_whitespace().map(|stem| (stem.to_owned(), None)));
        for (index, pattern) in FILE.unnamed.iter().enumerate() {
            strings.extend(pattern.contains.iter().map(|string| (string.to_ascii_lowercase(), Some(index))));
        }
        let literals = Vec::from_iter(strings.iter().map(|(string, _)| string.as_str()));
        Self { prefilter: Prefilter::new(&literals, std::iter::empty()), strings }
    }
}

/// Whether the name is followed by something that looks like its value and is no secret.
fn is_harmless_setting(text: &[u8], name: &Name) -> bool {
    // One byte before the name tells a path or a sentence from a setting. A line's start is given as a line feed.
    let lead = text[line_start(text, name.range.start)..name.range.start].trim_ascii_start().last().unwrap_or(&b'\n');
    let setting = [&[*lead], &text[name.range.start..text.len().min(name.range.end + SETTING_REACH)]].concat();
    FILE.harmless.setting.get().is_match(&setting)
        || (name.sort == Sort::Token && FILE.harmless.token_setting.get().is_match(&setting))
}

impl Named {
    fn find(&self, text: &[u8], name: &Name) -> Vec<Range<usize>> {
        let Range { start, end } = name.range;
        if self.name.as_ref().is_some_and(|regex| !regex.get().is_match(&text[start..end])) {
            return Vec::new();
        }
        let line_start = line_start(text, start);
        if self.not_before.as_ref().is_some_and(|regex| regex.get().is_match(&text[line_start..start])) {
            return Vec::new();
        }
        let mut secrets = Vec::new();
        if let Some(before) = &self.before {
            let Some(groups) = before.get().captures(&text[line_start..start]) else { return Vec::new() };
            secrets = secrets_of(&groups, text, line_start, self.unless.as_ref());
        }
        if let Some(after) = &self.after {
            let Some(groups) = after.get().captures(&text[end..]) else { return Vec::new() };
            secrets.extend(secrets_of(&groups, text, end, self.unless.as_ref()));
        }
        secrets
    }
}

impl Unnamed {
    fn find(&self, text: &[u8]) -> Vec<Range<usize>> {
        let mut secrets = Vec::new();
        if self.only_if_cut && text.len() < SURELY_WHOLE {
            return secrets;
        }
        let mut from = 0;
        while let Some(groups) = self.regex.get().captures_at(text, from) {
            let start = groups.get_match().start();
            if !self.only_if_cut || line_end(text, start) - line_start(text, start) >= SURELY_WHOLE {
                secrets.extend(secrets_of(&groups, text, 0, self.unless.as_ref()));
            }
            // The next match may start anywhere inside this one.
            from = start + 1;
        }
        secrets
    }
}

/// What the groups of a match stand for. The search began at `offset` of `text`.
fn secrets_of(groups: &Captures, text: &[u8], offset: usize, unless: Option<&LazyRegex>) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    for group in groups.iter().skip(1).flatten() {
        let mut start = offset + group.start();
        if group.is_empty() {
            start += FILE.harmless.scheme.get().find(&text[start..]).map_or(0, |scheme| scheme.end());
        }
        let rest = &text[start..];
        if FILE.harmless.value.get().is_match(rest) || unless.is_some_and(|unless| unless.get().is_match(rest)) {
            continue;
        }
        secrets.push(start..if group.is_empty() { value::end(text, start) } else { offset + group.end() });
    }
    secrets
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_compiles_and_says_where_its_secret_is() {
        let Harmless { value, scheme, setting, token_setting } = &FILE.harmless;
        for regex in [value, scheme, setting, token_setting] {
            assert!(regex.source.starts_with(r"\A") && regex.get().captures_len() == 1, "{}", regex.source);
        }
        for Named { before, not_before, name, after, unless } in &FILE.named {
            let groups: usize = [before, after].into_iter().flatten().map(|it| it.get().captures_len() - 1).sum();
            assert!(groups > 0);
            assert!([not_before, name, unless].into_iter().flatten().all(|regex| regex.get().captures_len() == 1));
        }
        for Unnamed { regex, unless, .. } in &FILE.unnamed {
            // A match of nothing would leave the search with nowhere to go on from.
            assert!(regex.get().captures_len() > 1 && !regex.get().is_match(b""), "{}", regex.source);
            assert!(unless.iter().all(|unless| unless.get().captures_len() == 1));
        }
    }
}
