//! What stays of text that has left the window: the latest lines that say who writes a log, in which cluster, and with
//! which settings. A server logs most of that only when it starts.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::window::LogId;
use crate::captures::Captures;
use crate::rule::Kind;
use crate::scan::{ChunkSummary, Message, Selection};
use crate::{Digest, RuleSet, name};

/// These say who and where a writer is, beside the declared settings.
const IDENTITY: [&str; 8] =
    [name::WRITER, name::MYID, name::WORKER, name::ROLE, name::VERSION, name::MODE, name::PLATFORM, name::BOOTSTRAP];

/// For each name that files are written under, these are the residues of those files, the oldest first.
#[derive(Default)]
pub(super) struct Residues(BTreeMap<Arc<str>, Vec<(LogId, Digest)>>);

impl Residues {
    pub(super) fn iter(&self) -> impl Iterator<Item = (LogId, &Digest)> {
        self.0.values().flatten().map(|(log, digest)| (*log, digest))
    }

    /// A line takes the place of an earlier one that tells the same things.
    pub(super) fn add(&mut self, log: LogId, first_path: &Arc<str>, digest: &Digest, rules: &RuleSet) {
        // The files of an archive all have the empty first path.
        let topic = |chunk: &ChunkSummary, message: Message<Captures>| {
            let file = if first_path.is_empty() { &chunk.path } else { first_path };
            topic(message, rules).map(|topic| (file.clone(), chunk.stream.clone(), topic))
        };
        let mut latest = HashMap::default();
        for (chunk, ranges) in digest.chunks.iter().zip(digest.ranges()) {
            let signals = digest.lists.signals[ranges.signals].iter();
            let last_lines: HashMap<_, u32> = signals.map(|signal| (signal.message, signal.line)).collect();
            for (message, line) in last_lines {
                if let Some(topic) = topic(chunk, digest.tables[chunk.tables].messages.get(message)) {
                    latest.entry(topic).and_modify(|latest: &mut u32| *latest = line.max(*latest)).or_insert(line);
                }
            }
        }
        let lines: HashSet<u32> = latest.values().copied().collect();
        let residues = self.0.entry(first_path.clone()).or_default();
        for (_, older) in residues.iter_mut() {
            *older =
                select(older, |chunk, _, message| topic(chunk, message).is_some_and(|it| !latest.contains_key(&it)));
        }
        let mut own = select(digest, |chunk, line, message| {
            lines.contains(&line) && topic(chunk, message).is_some_and(|topic| latest.get(&topic) == Some(&line))
        });
        // An event without those around it, such as a start without its stop, would tell a false story.
        for tables in &mut own.tables {
            tables.messages.reduce_to_hints(|kind| !is_lasting(kind, rules));
        }
        residues.push((log, own));
        residues.retain(|(_, digest)| !digest.chunks.is_empty());
    }
}

fn select(digest: &Digest, is_wanted: impl Fn(&ChunkSummary, u32, Message<Captures>) -> bool) -> Digest {
    let mut selection = Selection::new(digest);
    for (chunk, ranges) in digest.chunks.iter().zip(digest.ranges()) {
        selection.add_only_signals((chunk, digest.lists.of(&ranges)), |signal, message| {
            is_wanted(chunk, signal.line, message)
        });
    }
    selection.finish()
}

/// What a record of this kind says holds for as long as its process runs.
fn is_lasting(kind: Kind, rules: &RuleSet) -> bool {
    let tells_the_cluster = |id: &str| [name::SERVER_CLUSTER_ID, name::CLIENT_CLUSTER_ID].contains(&id);
    kind == Kind::PROPERTIES || rules.event(kind).is_some_and(|event| event.dump || tells_the_cluster(&event.id))
}

/// A hash of which things a message tells of its writer, if it tells any. Each cluster id is a thing of its own.
fn topic(message: Message<Captures>, rules: &RuleSet) -> Option<u64> {
    let told = message.captures.iter().filter_map(|(capture, value)| match capture {
        name::CLUSTER_ID if is_lasting(message.kind, rules) => Some(value),
        _ if IDENTITY.contains(&capture) || rules.settings.contains_key(capture) => Some(capture),
        _ => None,
    });
    told.map(|word| xxh3_64_with_seed(word.as_bytes(), 0)).reduce(u64::wrapping_add)
}
