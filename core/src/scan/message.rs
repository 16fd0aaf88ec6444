//! What the rules make of records, apart from when and where those were logged. Repeats share one message.

use std::ops::Range;

use index_vec::IndexVec;
use serde::{Deserialize, Serialize};

use crate::captures::Captures;
use crate::rule::Kind;

index_vec::define_index_type! {
    pub(crate) struct MessageId = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}

/// Its captures `C` are text during the scan, and an id once all files share one table of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Message<C> {
    pub kind: Kind,
    /// This is the position of the `[[match]]` that fitted, among those of its kind.
    pub wording: u16,
    /// The record was logged as a warning or worse.
    pub is_alarming: bool,
    pub captures: C,
}

impl<C> Message<C> {
    pub(crate) fn with<D>(&self, captures: D) -> Message<D> {
        Message { kind: self.kind, wording: self.wording, is_alarming: self.is_alarming, captures }
    }
}

/// The messages of one thread. Their captures are in one text, as the later steps read them in this order many times.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct MessageList {
    /// Each has the end of its captures, which follow those of the one before it.
    messages: IndexVec<MessageId, Message<usize>>,
    text: String,
}

impl MessageList {
    pub(super) fn push(&mut self, message: Message<Captures>) -> MessageId {
        self.text.push_str(message.captures.0);
        self.messages.push(message.with(self.text.len()))
    }

    /// A list that was garbled on its way gives no captures.
    pub(crate) fn get(&self, id: MessageId) -> Message<Captures<'_>> {
        let message = self.locate(id);
        message.with(Captures(self.text.get(message.captures.clone()).unwrap_or_default()))
    }

    /// The message, with the place that its captures have in the text.
    pub(crate) fn locate(&self, id: MessageId) -> Message<Range<usize>> {
        let start = self.messages.raw[..id.index()].last().map_or(0, |before| before.captures);
        self.messages[id].with(start..self.messages[id].captures)
    }

    /// This leaves only the messages' places.
    pub(crate) fn take_text(&mut self) -> String {
        std::mem::take(&mut self.text)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Message<Captures<'_>>> {
        self.messages.indices().map(|id| self.get(id))
    }

    pub(crate) fn len(&self) -> usize {
        self.messages.len()
    }

    /// The messages of these kinds keep only what their captures tell.
    pub(crate) fn reduce_to_hints(&mut self, is_reduced: impl Fn(Kind) -> bool) {
        for message in self.messages.iter_mut().filter(|message| is_reduced(message.kind)) {
            (message.kind, message.wording, message.is_alarming) = (Kind::HINT, 0, false);
        }
    }

    pub(super) fn size(&self) -> usize {
        size_of_val(&self.messages.raw[..]) + self.text.len()
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.messages.shrink_to_fit();
        self.text.shrink_to_fit();
    }
}
