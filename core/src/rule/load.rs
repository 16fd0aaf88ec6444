//! Parses rule files and lays the user's over the built-in ones.

use std::collections::BTreeMap;
use std::path::Path;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde::Deserialize;
use toml::de::{DeTable, DeValue, Deserializer};
use xxhash_rust::xxh3::Xxh3;

use super::place::{Document, Place};
use super::{Adaptation, Check, Event, Platform, Rule, RuleSet, Setting, Wording, validate};

/// A rule file or runbook, as read by a front end.
#[derive(Clone, Copy, Debug)]
pub struct RuleFile<'a> {
    pub(super) path: &'a str,
    pub(super) text: &'a str,
}

impl<'a> RuleFile<'a> {
    /// `path` names the file in messages. One that ends in `.md` is a runbook.
    pub fn new(path: &'a str, text: &'a str) -> Self {
        Self { path, text: text.trim_start_matches('\u{feff}') }
    }

    pub(super) fn is_runbook(&self) -> bool {
        Path::new(self.path).extension().is_some_and(|suffix| suffix.eq_ignore_ascii_case("md"))
    }

    pub(super) fn error_at(&self, offset: usize, message: String) -> RuleError {
        let line = 1 + self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        RuleError { path: self.path.to_owned(), line, message }
    }

    pub(super) fn toml_error(&self, error: &toml::de::Error) -> RuleError {
        self.error_at(error.span().map_or(0, |span| span.start), error.message().to_owned())
    }
}

/// Why a rule file cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{path}:{line}: {message}")]
pub struct RuleError {
    path: String,
    line: usize,
    message: String,
}

impl RuleSet {
    /// The built-in library, with `files` added. A definition in `files` replaces a built-in one of the same id.
    pub fn load(files: &[RuleFile]) -> Result<Self, RuleError> {
        let built_in = as_files(ksleuth_rules::PARSED);
        let mut all = Definitions::parse(&built_in, Content::parse_built_in)?;
        all.overlay(Definitions::parse(files, Content::parse)?);
        let mut set = Self {
            rules: all.rules.into_values().collect(),
            events: all.events.into_values().collect(),
            contexts: all.contexts,
            settings: all.settings,
            checks: all.checks.into_values().collect(),
            platforms: all.platforms,
            adaptations: all.adaptations,
            runbooks: all.runbooks,
            disabled: all.disabled,
            fingerprint: fingerprint(built_in.iter().chain(files)),
        };
        // A test validates the built-in files: doing so here would compile every regex on every run.
        validate::files(&set, files)?;
        set.add_effects();
        set.add_likenesses();
        Ok(set)
    }

    /// These come after a rule's own causes, so that those win.
    fn add_effects(&mut self) {
        let mut links = Vec::new();
        for rule in &self.rules {
            for effect in &rule.leads_to {
                links.extend(effect.rule.iter().filter_map(|id| Some((self.kind(id)?, effect.by(&rule.id)))));
            }
        }
        for (effect, cause) in links {
            if let Some(rule) = self.rules.get_mut(effect.index()) {
                rule.caused_by.push(cause);
            }
        }
    }

    /// Names each rule beside those that it `acts_like`, in every link but its own.
    fn add_likenesses(&mut self) {
        let alike = self.rules.iter().filter(|rule| !rule.acts_like.is_empty());
        let alike: Vec<_> = alike.map(|rule| (rule.id.clone(), rule.acts_like.clone())).collect();
        for (id, models) in alike {
            for effect in self.rules.iter_mut().filter(|effect| effect.id != id) {
                let links = effect.caused_by.iter_mut().filter(|by| by.rule.iter().any(|named| models.contains(named)));
                links.for_each(|by| by.add_rule(&id));
            }
        }
    }
}

/// Where a file lies makes no difference, and neither do the line ends that a checkout on Windows gives it.
fn fingerprint<'a>(files: impl Iterator<Item = &'a RuleFile<'a>>) -> u64 {
    let mut hash = Xxh3::new();
    for file in files.filter(|file| !file.is_runbook()) {
        file.text.split('\r').for_each(|part| hash.update(part.as_bytes()));
    }
    hash.digest()
}

fn as_files(all: &[(&'static str, &'static str)]) -> Vec<RuleFile<'static>> {
    all.iter().map(|(path, text)| RuleFile::new(path, text)).collect()
}

/// A file without a top-level `id`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Shared {
    #[serde(default)]
    event: Vec<Event>,
    #[serde(default)]
    context: Vec<Wording>,
    #[serde(default)]
    setting: Vec<Setting>,
    #[serde(default)]
    check: Vec<Check>,
    #[serde(default)]
    platform: Vec<Platform>,
    #[serde(default)]
    adapt: Vec<Adaptation>,
    #[serde(default)]
    disable: Vec<String>,
}

#[derive(Deserialize)]
enum Content {
    Runbook,
    Rule(Box<Rule>),
    Shared(Shared),
}

impl Content {
    fn parse_built_in(file: &RuleFile) -> Result<Self, RuleError> {
        if file.is_runbook() {
            return Ok(Self::Runbook);
        }
        serde_json::from_str(file.text).map_err(|error| file.error_at(0, error.to_string()))
    }

    fn parse(file: &RuleFile) -> Result<Self, RuleError> {
        if file.is_runbook() {
            return Ok(Self::Runbook);
        }
        let located = |error| file.toml_error(&error);
        let mut table = DeTable::parse(file.text).map_err(located)?;
        if let Some(format) = table.get_mut().remove("format")
            && !matches!(format.get_ref(), DeValue::Integer(number) if number.as_str() == "1")
        {
            return Err(file.error_at(format.span().start, "this ksleuth reads only `format = 1`".to_owned()));
        }
        if table.get_ref().contains_key("id") || table.get_ref().contains_key("match") {
            Box::deserialize(Deserializer::from(table)).map(Self::Rule).map_err(located)
        } else {
            Shared::deserialize(Deserializer::from(table)).map(Self::Shared).map_err(located)
        }
    }
}

#[derive(Default)]
struct Definitions {
    rules: BTreeMap<String, Rule>,
    events: BTreeMap<String, Event>,
    contexts: Vec<Wording>,
    settings: HashMap<String, Setting>,
    checks: BTreeMap<String, Check>,
    platforms: Vec<Platform>,
    adaptations: Vec<Adaptation>,
    runbooks: BTreeMap<String, String>,
    disabled: HashSet<String>,
}

impl Definitions {
    fn parse(files: &[RuleFile], parse: fn(&RuleFile) -> Result<Content, RuleError>) -> Result<Self, RuleError> {
        // This is most of what a small run takes.
        let contents: Vec<_> = files.par_iter().map(parse).collect();
        let mut definitions = Self::default();
        files.iter().zip(contents).try_for_each(|(file, content)| definitions.add(file, content?))?;
        Ok(definitions)
    }

    fn add(&mut self, file: &RuleFile, content: Content) -> Result<(), RuleError> {
        match content {
            Content::Runbook => {
                let id = Path::new(file.path).file_stem().unwrap_or_default().to_string_lossy().into_owned();
                self.runbooks.insert(id, file.text.replace("\r\n", "\n"));
                Ok(())
            }
            Content::Rule(rule) => {
                match self.rules.insert(rule.id.clone(), Rule { path: file.path.to_owned(), ..*rule }) {
                    Some(_) => defined_twice(file, |root| root.key("id")),
                    None => Ok(()),
                }
            }
            Content::Shared(shared) => self.add_shared(file, shared),
        }
    }

    fn add_shared(&mut self, file: &RuleFile, shared: Shared) -> Result<(), RuleError> {
        let path = || file.path.to_owned();
        for (index, event) in shared.event.into_iter().enumerate() {
            if self.events.insert(event.id.clone(), Event { path: path(), ..event }).is_some() {
                return defined_twice(file, |root| root.key("event").item(index).key("id"));
            }
        }
        for (index, setting) in shared.setting.into_iter().enumerate() {
            if self.settings.insert(setting.name.clone(), setting).is_some() {
                return defined_twice(file, |root| root.key("setting").item(index).key("name"));
            }
        }
        for (index, check) in shared.check.into_iter().enumerate() {
            if self.checks.insert(check.id.clone(), Check { path: path(), ..check }).is_some() {
                return defined_twice(file, |root| root.key("check").item(index).key("id"));
            }
        }
        self.contexts.extend(shared.context.into_iter().map(|context| Wording { path: path(), ..context }));
        self.platforms.extend(shared.platform);
        self.adaptations.extend(shared.adapt.into_iter().map(|adaptation| Adaptation { path: path(), ..adaptation }));
        self.disabled.extend(shared.disable);
        Ok(())
    }

    fn overlay(&mut self, user: Self) {
        // Rules and events share their ids, so either replaces the other.
        self.events.retain(|id, _| !user.rules.contains_key(id));
        self.rules.retain(|id, _| !user.events.contains_key(id));
        self.rules.extend(user.rules);
        self.events.extend(user.events);
        // The first context to set a capture wins, as do the first platform and the first adaptation.
        self.contexts.splice(0..0, user.contexts);
        self.platforms.splice(0..0, user.platforms);
        self.adaptations.splice(0..0, user.adaptations);
        self.settings.extend(user.settings);
        self.checks.extend(user.checks);
        self.runbooks.extend(user.runbooks);
        self.disabled.extend(user.disabled);
    }
}

/// Fails at the id that `find_id` leads to from the top of the file.
fn defined_twice(file: &RuleFile, find_id: impl FnOnce(Place) -> Place) -> Result<(), RuleError> {
    let document = Document::parse(*file)?;
    let id = find_id(document.root());
    Err(id.error(format!("`{}` is defined twice", id.text())))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prefilter::Prefilter;
    use crate::rule::shape;

    #[test]
    fn the_built_in_files_are_valid() {
        validate::files(&RuleSet::load(&[]).unwrap(), &as_files(ksleuth_rules::FILES)).unwrap();
    }

    #[test]
    fn the_built_in_files_mean_what_a_users_copies_of_them_do() {
        let [built_in, copies] = [
            (ksleuth_rules::PARSED, Content::parse_built_in as fn(&RuleFile) -> _),
            (ksleuth_rules::FILES, Content::parse),
        ]
        .map(|(files, parse)| Definitions::parse(&as_files(files), parse).unwrap())
        .map(|all| format!("{:?}", (all.rules, all.events, all.contexts, all.checks, all.platforms, all.adaptations)));
        assert!(built_in == copies);
    }

    #[test]
    fn no_built_in_context_keeps_records_from_being_matched_by_shape() {
        for context in &RuleSet::load(&[]).unwrap().contexts {
            let by_string = context.contains.iter().any(|string| shape::literal_tells_digits_apart(string.as_bytes()));
            let by_regex =
                context.pattern.iter().chain(&context.unless).any(|regex| shape::widened(regex.source()).is_some());
            assert!(!by_string && !by_regex, "{:?}", context.contains);
        }
    }

    #[test]
    fn the_built_in_strings_are_long_enough_for_the_fast_search() {
        let set = RuleSet::load(&[]).unwrap();
        let strings = set.kinds().flat_map(|kind| set.wordings(kind)).flat_map(|wording| wording.contains.iter());
        let short: Vec<_> = strings.filter(|string| string.len() < <Prefilter>::FAST_LENGTH).collect();
        assert!(short.is_empty(), "{short:?}");
    }
}
