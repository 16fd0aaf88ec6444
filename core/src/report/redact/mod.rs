//! Replaces the names in a report with aliases, so that it can be shared and still be followed.
//!
//! First every string is searched for names. Then each name is replaced wherever it stands, also in lines that did
//! not say what it is.

mod aliases;
mod partitions;
mod spellings;

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use self::aliases::{Aliases, Replacer};
use self::partitions::Partition;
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
        self.visit_in_batches(
            |_, _| true,
            |batch| batch.par_iter_mut().for_each(|(field, text)| **text = redactor.replace(*field, text)),
        );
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
        let (mut for_names, mut for_partitions) = (Searched::default(), Searched::default());
        self.learn_names(&mut aliases, &mut for_names);
        for (kind, names) in &names {
            names.iter().for_each(|name| aliases.learn(spellings.kind(kind), name));
        }
        self.learn_topics_of_partitions(&mut aliases, &mut for_partitions);
        // Last, so that a name's alias does not depend on which events were kept.
        self.events = events;
        self.learn_names(&mut aliases, &mut for_names);
        self.learn_topics_of_partitions(&mut aliases, &mut for_partitions);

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

    /// The texts are searched in parallel, and their names learned in order, which the aliases are numbered in.
    fn learn_names(&mut self, aliases: &mut Aliases, searched: &mut Searched) {
        self.visit_in_batches(
            |field, text| searched.is_new(field, text),
            |batch| {
                let names = Vec::from_par_iter(batch.par_iter().flat_map_iter(|(field, text)| names_in(*field, text)));
                names.into_iter().for_each(|(kind, name)| aliases.learn(kind, name));
            },
        );
    }

    /// Comes after the other names, because a client or a host called `billing-1` is no partition.
    fn learn_topics_of_partitions(&mut self, aliases: &mut Aliases, searched: &mut Searched) {
        self.visit_in_batches(
            |field, text| may_name_partitions(field) && searched.is_new(field, text),
            |batch| {
                let all =
                    Vec::from_par_iter(batch.par_iter().flat_map_iter(|(field, text)| partitions_in(*field, text)));
                all.iter().for_each(|partition| aliases.learn_topic_of(partition));
            },
        );
    }
}

/// Saves searching a text again.
#[derive(Default)]
struct Searched(HashSet<u64>);

impl Searched {
    fn is_new(&mut self, field: Field, text: &str) -> bool {
        self.0.insert(FixedState::default().hash_one((field, text)))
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
        names_in(field, text).into_iter().for_each(|(kind, name)| self.aliases.learn(kind, name));
        if may_name_partitions(field) {
            partitions_in(field, text).iter().for_each(|partition| self.aliases.learn_topic_of(partition));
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

/// Each comes after its kind.
fn names_in<'t>(field: Field, text: &'t str) -> Vec<(&'static str, &'t str)> {
    let (spellings, mut names) = (Spellings::get(), Vec::new());
    let mut learn = |kind, name| names.push((kind, name));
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
    names
}

fn may_name_partitions(field: Field) -> bool {
    matches!(field, Field::Line | Field::Message | Field::Text | Field::Capture(_))
}

fn partitions_in<'t>(field: Field, text: &'t str) -> Vec<Partition<'t>> {
    let mut all = partitions::find(text);
    // A sentence or a capture can start with a node's or a thread's name.
    all.retain(|partition| matches!(field, Field::Line | Field::Message) || !text.starts_with(partition.written));
    all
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
