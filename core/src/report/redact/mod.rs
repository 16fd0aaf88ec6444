//! Replaces the names in a report with aliases, so that it can be shared and still be followed.
//!
//! First every string is searched for names. Then each name is replaced wherever it stands, also in lines that did
//! not say what it is.

mod aliases;
mod partitions;
mod spellings;

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use self::aliases::{Aliases, Replacer};
use self::spellings::{FOLDER, Spellings};
use super::Report;
use super::fields::Field;
use super::text::words::Folder;
use crate::name;

impl Report {
    /// The report with aliases for addresses, hosts, users, topics, groups, clients and folders. A name has the same
    /// alias everywhere. A detailed report knows more of the names, so redact before [`Report::drop_details`].
    #[must_use]
    pub fn redact(mut self) -> Self {
        if self.redacted {
            return self;
        }
        let redactor = self.start_redaction().finish();
        self.visit_strings(&mut |field, text| *text = redactor.replace(field, text));
        let aliases = self.cluster_aliases();
        let alias = |name: &mut String| *name = aliases.get(name).cloned().unwrap_or_default();
        self.cluster_tags().flatten().for_each(alias);
        self.sources.iter_mut().flat_map(|source| &mut source.clusters).for_each(alias);
        for cluster in &mut self.clusters {
            cluster.name.iter_mut().for_each(alias);
            (cluster.id, cluster.former_ids) = (None, Vec::new());
        }
        self.redacted = true;
        self
    }

    pub(crate) fn cluster_aliases(&self) -> HashMap<String, String> {
        let names = self.clusters.iter().filter_map(|cluster| cluster.name.clone());
        names.zip((1..).map(|number| format!("cluster-{number}"))).collect()
    }

    /// Learns the report's names, and takes out its lists of them.
    pub(crate) fn start_redaction(&mut self) -> Redaction {
        let (spellings, mut aliases) = (Spellings::get(), Aliases::new(&self.overview.versions));
        let names = self.names.take().unwrap_or_default();
        // Aliases differ from one report to the next, so there would be nothing to compare these with.
        self.configuration.clear();
        let events = self.events.take();
        self.learn_names(&mut aliases);
        for (kind, names) in &names {
            names.iter().for_each(|name| aliases.learn(spellings.kind(kind), name));
        }
        self.learn_topics_of_partitions(&mut aliases);
        // Last, so that a name's alias does not depend on which events were kept.
        self.events = events;
        self.learn_names(&mut aliases);
        self.learn_topics_of_partitions(&mut aliases);

        let prose = self.rules.values().flat_map(|rule| [rule.explanation.as_str(), " "]).collect();
        Redaction { aliases, folder: Folder::of(self).0.to_owned(), homes: self.server_homes(), prose }
    }

    /// The names of the folders that hold all the logs of one server and of no other node, each with that server.
    fn server_homes(&self) -> HashMap<String, String> {
        let homes = self.sources.iter().filter_map(|source| {
            let (folders, _) = source.path.rsplit_once(['/', '\\'])?;
            Some((Spellings::get().in_path(&source.path[..=folders.len()]).last()?, source.node.as_deref()?))
        });
        let homes: BTreeSet<(&str, &str)> = homes.collect();
        let is_alone = |(folder, node)| homes.iter().filter(|other| other.0 == folder || other.1 == node).count() == 1;
        let own = homes.iter().filter(|&&home| Spellings::get().is_kept(home.1) && is_alone(home));
        own.map(|&(folder, node)| (folder.to_owned(), node.to_owned())).collect()
    }

    fn learn_names(&mut self, aliases: &mut Aliases) {
        let mut seen = RecentTexts::default();
        self.visit_strings(&mut |field, text| {
            if matches!(field, Field::Node | Field::Capture(_)) || seen.is_new(text) {
                learn_names(field, text, aliases);
            }
        });
    }

    /// Comes after the other names, because a client or a host called `billing-1` is no partition.
    fn learn_topics_of_partitions(&mut self, aliases: &mut Aliases) {
        let mut seen = RecentTexts::default();
        self.visit_strings(&mut |field, text| {
            if may_name_partitions(field) && seen.is_new(text) {
                learn_topics_of_partitions(field, text, aliases);
            }
        });
    }
}

/// Saves searching a text again. Nothing new is learned from one that it has forgotten.
#[derive(Default)]
struct RecentTexts(HashSet<String>);

impl RecentTexts {
    const MOST: usize = 20_000;

    fn is_new(&mut self, text: &str) -> bool {
        if self.0.len() == Self::MOST {
            self.0.clear();
        }
        !self.0.contains(text) && self.0.insert(text.to_owned())
    }
}

/// The names that are known so far, which start with those of a report.
pub(crate) struct Redaction {
    aliases: Aliases,
    folder: String,
    homes: HashMap<String, String>,
    prose: String,
}

impl Redaction {
    /// Adds the names in a text that is not in the report.
    pub(crate) fn learn(&mut self, field: Field, text: &str) {
        learn_names(field, text, &mut self.aliases);
        if may_name_partitions(field) {
            learn_topics_of_partitions(field, text, &mut self.aliases);
        }
    }

    pub(crate) fn finish(self) -> Redactor {
        Redactor { replacer: self.aliases.into_replacer(&self.homes, &self.prose), folder: self.folder }
    }
}

/// Puts the aliases in.
pub(crate) struct Redactor {
    replacer: Replacer,
    /// Where the logs were kept is the reader's business, not the incident's.
    folder: String,
}

impl Redactor {
    pub(crate) fn replace(&self, field: Field, text: &str) -> String {
        match field {
            Field::Path => self.replacer.replace(text.strip_prefix(&self.folder).unwrap_or(text), true),
            Field::Line => self.replacer.replace(without_cut_word(text), false),
            _ => self.replacer.replace(text, false),
        }
    }
}

fn learn_names(field: Field, text: &str, aliases: &mut Aliases) {
    let spellings = Spellings::get();
    let mut learn = |kind, name: &str| aliases.learn(kind, name);
    match field {
        Field::Node => learn(name::CLIENT, text),
        Field::Capture(capture) => spellings.in_capture(capture, text, &mut learn),
        Field::Path => {
            spellings.in_text(text, &mut learn);
            spellings.in_path(text).for_each(|part| learn(FOLDER, part));
        }
        Field::Line | Field::Message | Field::Command => spellings.in_text(text, &mut learn),
        Field::Text => spellings.in_text(text, &mut |kind, name| {
            // In a rule's sentence, a word after "topic: " or "host: " is only the next word.
            if !(name.chars().all(char::is_alphabetic) && text.contains(&format!(": {name}"))) {
                learn(kind, name);
            }
        }),
    }
}

fn may_name_partitions(field: Field) -> bool {
    matches!(field, Field::Line | Field::Message | Field::Text | Field::Capture(_))
}

fn learn_topics_of_partitions(field: Field, text: &str, aliases: &mut Aliases) {
    for partition in partitions::find(text) {
        // A sentence or a capture can start with a node's or a thread's name.
        let is_quoted = matches!(field, Field::Line | Field::Message) || !text.starts_with(partition.written);
        if is_quoted && !aliases.knows(partition.written) {
            aliases.learn(name::TOPIC, partition.topic);
        }
    }
}

/// The names among captures and their values, by kind.
pub(crate) fn private_names<'a>(captures: impl Iterator<Item = (&'a str, &'a str)>) -> BTreeMap<String, Vec<String>> {
    let mut names: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for (capture, value) in captures {
        Spellings::get().in_capture(capture, value, &mut |kind, name| {
            names.entry(kind).or_default().insert(name);
        });
    }
    names.into_iter().map(|(kind, names)| (kind.to_owned(), names.into_iter().map(str::to_owned).collect())).collect()
}

/// A long line is cut short, maybe in the middle of a name, whose first half no search would find.
fn without_cut_word(line: &str) -> &str {
    const SURELY_WHOLE: usize = 300;
    if line.len() < SURELY_WHOLE {
        line
    } else {
        line.trim_end_matches(|c: char| c.is_alphanumeric() || "._-".contains(c))
    }
}
