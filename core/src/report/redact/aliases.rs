//! Gives each name an alias, and puts the aliases in.

use std::cmp::Reverse;
use std::net::IpAddr;

use aho_corasick::AhoCorasick;
use foldhash::HashMap;
use indexmap::IndexMap;

use super::partitions::Partition;
use super::spellings::{ADDRESS, FOLDER, HOST, Spellings};
use crate::name;

pub(super) struct Aliases {
    /// Each name's kind, in the order in which they were met, which the aliases are numbered in.
    kinds: IndexMap<String, &'static str>,
    /// An old Kafka's version looks like an address.
    versions: Vec<String>,
}

impl Aliases {
    pub(super) fn new(versions: &[String]) -> Self {
        Self { kinds: IndexMap::new(), versions: versions.to_vec() }
    }

    pub(super) fn learn(&mut self, kind: &'static str, name: &str) {
        if let Some(known) = self.kinds.get_mut(name) {
            // A folder is often named after a host or a client.
            *known = if *known == FOLDER { kind } else { *known };
        } else if kind == ADDRESS {
            if !name.starts_with("0.") && !self.versions.iter().any(|version| version == name) {
                self.kinds.insert(name.to_owned(), kind);
            }
        } else if !Spellings::get().is_kept(name) {
            self.kinds.insert(name.to_owned(), kind);
        }
    }

    pub(super) fn learn_topic_of(&mut self, partition: &Partition) {
        if !self.kinds.contains_key(partition.written) {
            self.learn(name::TOPIC, partition.topic);
        }
    }

    /// A folder in `homes` is called after the server whose logs it has. `prose` is text that no log had a part in.
    pub(super) fn into_replacer(self, homes: &HashMap<String, String>, prose: &str) -> Replacer {
        let mut counts: HashMap<&str, usize> = HashMap::default();
        let mut entries: IndexMap<String, Alias> = IndexMap::new();
        for (name, &kind) in &self.kinds {
            let count = counts.entry(kind).or_default();
            let mut numbered = std::iter::repeat_with(|| {
                *count += 1;
                format!("{kind}{count}")
            });
            // That a client was sent to its own machine is often the whole story.
            let is_loopback = name.parse::<IpAddr>().is_ok_and(|address| address.is_loopback());
            let telling =
                homes.get(name).filter(|_| kind == FOLDER).cloned().or(is_loopback.then(|| "loopback".into()));
            let text = telling.or_else(|| numbered.find(|alias| !self.kinds.contains_key(alias))).unwrap_or_default();
            let is_a_word = kind == FOLDER && name.chars().all(char::is_alphabetic);
            entries.insert(name.clone(), Alias { text, only_in_paths: is_a_word });
        }
        for (name, &kind) in &self.kinds {
            let short =
                name.split('.').next().filter(|short| kind == HOST && short.contains(|c: char| !c.is_alphabetic()));
            // A command spells a name that has quotes in it in another way.
            let quoted = shlex::try_quote(name).ok().filter(|quoted| !quoted.contains(name.as_str()));
            let spellings = short.filter(|short| !Spellings::get().is_kept(short)).into_iter().chain(quoted.as_deref());
            for spelling in spellings {
                let alias = entries[name].clone();
                entries.entry(spelling.to_owned()).or_insert(alias);
            }
            // A client that is called `collector` must not rename the garbage collector.
            let phrase = format!("the {name}");
            if prose
                .match_indices(&phrase)
                .any(|(at, _)| !prose[at + phrase.len()..].starts_with(char::is_alphanumeric))
            {
                entries.insert(phrase.clone(), Alias { text: phrase, only_in_paths: false });
            }
        }
        Replacer { names: AhoCorasick::new(entries.keys()).ok(), aliases: entries.into_values().collect() }
    }
}

#[derive(Clone)]
struct Alias {
    text: String,
    /// A folder called `incident` must not change that word in sentences.
    only_in_paths: bool,
}

pub(super) struct Replacer {
    names: Option<AhoCorasick>,
    aliases: Vec<Alias>,
}

impl Replacer {
    pub(super) fn replace(&self, text: &str, is_path: bool) -> String {
        // There were too many names to search for, so nothing can be shown.
        let Some(names) = &self.names else { return "[redacted]".to_owned() };
        let mut found: Vec<_> = (names.find_overlapping_iter(text))
            .filter(|name| {
                let (before, after) = (text[..name.start()].chars().next_back(), text[name.end()..].chars().next());
                let sides = [before, after].map(|side| side.unwrap_or(' '));
                let is_in_path = is_path || sides.iter().any(|side| matches!(side, '/' | '\\'));
                !sides.iter().any(char::is_ascii_alphanumeric)
                    && (is_in_path || !self.aliases[name.pattern()].only_in_paths)
            })
            .collect();
        found.sort_unstable_by_key(|name| (name.start(), Reverse(name.end())));
        let (mut out, mut done) = (String::new(), 0);
        for name in found {
            if name.start() >= done {
                out.extend([&text[done..name.start()], &self.aliases[name.pattern()].text]);
                done = name.end();
            }
        }
        out + &text[done..]
    }
}
