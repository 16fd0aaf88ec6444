//! Numbers messages and captures by their first use in path and line order, whichever thread scanned that.

use foldhash::HashMap;
use index_vec::IndexVec;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::capture_sets::{CaptureSets, CapturesId, LayoutHash};
use super::stages::Messages;
use crate::scan::{Message, MessageId, MessageList, ScannedSignal, TablesId};

pub(super) struct Numbering {
    messages: MessageSet,
    /// Each thread's messages are listed from this position on.
    starts: IndexVec<TablesId, usize>,
    /// Each listed message has this id among those of all threads.
    ids: Vec<MessageId>,
}

/// No message has this id.
const UNUSED: MessageId = MessageId::from_raw_unchecked(u32::MAX);

impl Numbering {
    /// Takes the chunks in the order of their paths and lines, each with the thread that scanned it.
    pub(super) fn new<'a>(
        mut threads: IndexVec<TablesId, MessageList>,
        chunks: impl Iterator<Item = (TablesId, &'a [ScannedSignal])>,
        captures: &mut CaptureSets,
    ) -> Self {
        let (mut starts, mut hashed) = (IndexVec::new(), (Vec::new(), Vec::new()));
        for messages in &threads {
            let start = hashed.0.len();
            let sets = (0..messages.len()).into_par_iter().map(|own| (start + own, messages.get(own.into()).captures));
            hashed.par_extend(sets.map(|(at, set)| ((xxh3_64(set.0.as_bytes()), at as u32), LayoutHash::of(set))));
            starts.push(start);
        }
        let (alike, layouts) = (one_for_each_hash(hashed.0), hashed.1);
        let texts: IndexVec<TablesId, _> = threads.iter_mut().map(|own| captures.add_text(own.take_text())).collect();

        let (mut ids, mut messages) = (vec![UNUSED; alike.len()], MessageSet::default());
        let mut sets: Vec<Option<CapturesId>> = vec![None; alike.len()];
        for (thread, signals) in chunks {
            for own in signals.iter().map(|signal| signal.content) {
                let position = starts[thread] + own.index();
                if ids[position] == UNUSED {
                    let message = threads[thread].locate(own);
                    let new_set = || captures.push(texts[thread], message.captures.clone(), layouts[position]);
                    let set = *sets[alike[position] as usize].get_or_insert_with(new_set);
                    ids[position] = messages.store(message.with(set));
                }
            }
        }
        Self { messages, starts, ids }
    }

    pub(super) fn id(&self, thread: TablesId, own: MessageId) -> MessageId {
        self.ids[self.starts[thread] + own.index()]
    }

    pub(super) fn into_messages(self) -> Messages {
        self.messages.all
    }
}

/// Takes each position after its hash, and gives it the one that stands for all with that hash. A map of so many hashes
/// would wait for memory at each of them, and on one thread.
fn one_for_each_hash(mut hashes: Vec<(u64, u32)>) -> Vec<u32> {
    let mut chosen = Vec::from_iter(hashes.iter().map(|&(_, position)| position));
    hashes.par_sort_unstable_by_key(|&(hash, _)| hash);
    for alike in hashes.chunk_by(|a, b| a.0 == b.0) {
        alike[1..].iter().for_each(|&(_, position)| chosen[position as usize] = alike[0].1);
    }
    chosen
}

/// Most sets of captures are in just one message, which is then found without hashing.
#[derive(Default)]
struct MessageSet {
    all: Messages,
    first: IndexVec<CapturesId, MessageId>,
    further: HashMap<Message<CapturesId>, MessageId>,
}

impl MessageSet {
    /// Each set of captures must come here as soon as it is stored.
    fn store(&mut self, message: Message<CapturesId>) -> MessageId {
        match self.first.get(message.captures) {
            Some(&first) if self.all[first] == message => first,
            Some(_) => *self.further.entry(message).or_insert_with(|| self.all.push(message)),
            None => {
                self.first.push(self.all.next_idx());
                self.all.push(message)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Analyzer, Input, Options, RuleSet, cluster};

    #[test]
    fn equal_captures_get_one_id_however_often_the_scan_stored_them() {
        const GROUPS: usize = 2000;
        let line = |group| format!("[2024-03-05 06:07:08,090] INFO Stabilized group g{group} generation 1\n");
        let (log, rules) = ((0..GROUPS).chain(0..GROUPS).map(line).collect::<String>(), RuleSet::load(&[]).unwrap());
        let digest = Analyzer::new(&rules, Options::default()).scan(vec![Input::from_bytes("log", log.as_bytes())]);
        assert!(digest.tables.iter().map(|tables| tables.messages.len()).sum::<usize>() > GROUPS);

        let cluster = cluster::build(&rules, digest, &Options::default());
        let ids = cluster.signals.iter().map(|signal| signal.captures_id().index());
        assert!(ids.eq((0..GROUPS).chain(0..GROUPS)));
    }
}
