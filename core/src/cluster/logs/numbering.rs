//! Numbers messages and captures by their first use in path and line order, whichever thread scanned that.

use foldhash::HashMap;
use index_vec::IndexVec;
use rayon::prelude::*;

use super::capture_sets::{CaptureSets, CapturesId, Fingerprint};
use super::stages::Messages;
use crate::scan::{Message, MessageId, MessageList, ScannedSignal, TablesId};

pub(super) struct Numbering {
    messages: MessageSet,
    /// Each thread's messages have these ids among those of all threads.
    ids: IndexVec<TablesId, IndexVec<MessageId, MessageId>>,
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
        let fingerprints: IndexVec<TablesId, _> = threads.iter().map(fingerprints).collect();
        let texts: IndexVec<TablesId, _> = threads.iter_mut().map(|own| captures.add_text(own.take_text())).collect();
        captures.reserve(threads.iter().map(MessageList::len).sum());
        let mut ids: IndexVec<TablesId, _> =
            threads.iter().map(|own| index_vec::index_vec![UNUSED; own.len()]).collect();
        let (mut messages, mut new) = (MessageSet::default(), Vec::new());
        for (thread, signals) in chunks {
            let ids = &mut ids[thread];
            // In a loop of their own, the lookups for the new messages wait for memory at the same time.
            new.extend(signals.iter().map(|signal| signal.content).filter(|&own| ids[own] == UNUSED));
            for own in new.drain(..) {
                let message = threads[thread].locate(own);
                let set = captures.store_part(texts[thread], message.captures.clone(), fingerprints[thread][own]);
                ids[own] = messages.store(message.with(set));
            }
        }
        Self { messages, ids }
    }

    pub(super) fn id(&self, thread: TablesId, own: MessageId) -> MessageId {
        self.ids[thread][own]
    }

    pub(super) fn into_messages(self) -> Messages {
        self.messages.all
    }
}

fn fingerprints(messages: &MessageList) -> IndexVec<MessageId, Fingerprint> {
    let ids = (0..messages.len()).into_par_iter().map(MessageId::new);
    Vec::from_par_iter(ids.map(|id| Fingerprint::of(messages.get(id).captures))).into()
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
