//! Finds values in many messages. Each name is looked up once for each form, and not for each message.

use index_vec::IndexVec;
use smallvec::SmallVec;

use super::{Form, FormId, MessageId, MessageList};
use crate::captures::{Slot, ValueHash, ValueId};

impl MessageList {
    /// The messages whose form is wanted, in no order.
    pub(crate) fn of_forms<F: Fn(&Form) -> bool>(&self, is_wanted: F) -> impl Iterator<Item = MessageId> + use<'_, F> {
        let is_wanted = self.by_form(is_wanted);
        let all = is_wanted.contains(&true).then(|| self.ids());
        all.into_iter().flatten().filter(move |&id| is_wanted[self.form_id(id)])
    }

    /// Each message that has a value under this name, with that value. They come in no order.
    pub(crate) fn values<'a>(&'a self, name: &str) -> impl Iterator<Item = (MessageId, &'a str)> {
        let messages = self.of_forms(move |form| form.captures.slot(name).is_some());
        messages.filter_map(move |id| Some((id, self.captures(id).get(name)?)))
    }

    /// Says of a message whether it has a value under a wanted name.
    pub(crate) fn has_any<F: Fn(&str) -> bool>(&self, is_wanted: F) -> impl Fn(MessageId) -> bool + use<'_, F> {
        let has_any = self.by_form(|form| form.captures.slots().any(|(name, _)| is_wanted(name)));
        move |id| has_any[self.form_id(id)]
    }

    /// Whether any message has a value under this name.
    pub(crate) fn has_name(&self, name: &str) -> bool {
        self.forms.iter().any(|form| form.captures.slot(name).is_some())
    }

    fn by_form<T>(&self, of_form: impl Fn(&Form) -> T) -> IndexVec<FormId, T> {
        self.forms.iter().map(of_form).collect()
    }
}

/// Where the messages of one list have the value of one capture.
pub(crate) struct Places(IndexVec<FormId, Place>);

#[derive(Clone, Copy)]
enum Place {
    Nowhere,
    Fixed(ValueHash),
    Own(usize),
}

impl Places {
    pub(crate) fn new(messages: &MessageList, name: &str) -> Self {
        Self(messages.by_form(|form| match form.captures.slot(name) {
            None => Place::Nowhere,
            Some(Slot::Fixed(value)) => Place::Fixed(ValueHash::of(value)),
            Some(&Slot::Own(position)) => Place::Own(position),
        }))
    }

    #[inline]
    pub(crate) fn has(&self, messages: &MessageList, id: MessageId) -> bool {
        !matches!(self.0[messages.form_id(id)], Place::Nowhere)
    }

    #[inline]
    pub(crate) fn get(&self, messages: &MessageList, id: MessageId) -> Option<ValueHash> {
        match self.0[messages.form_id(id)] {
            Place::Nowhere => None,
            Place::Fixed(hash) => Some(hash),
            Place::Own(position) => {
                Some(ValueHash::of(messages.values.get(ValueId(messages.words[id.index() + 1 + position]))))
            }
        }
    }
}

/// Where the messages of one list have the values of several captures.
pub(crate) struct NamedValues<'a> {
    messages: &'a MessageList,
    /// Each form has a hash of the names and of its fixed values, and the positions of the others.
    by_form: IndexVec<FormId, (u64, SmallVec<[usize; 4]>)>,
}

impl<'a> NamedValues<'a> {
    pub(crate) fn new(messages: &'a MessageList, is_wanted: impl Fn(&str) -> bool) -> Self {
        let by_form = messages.by_form(|form| {
            let (mut hash, mut positions) = (0, SmallVec::new());
            for (name, slot) in form.captures.slots().filter(|(name, _)| is_wanted(name)) {
                hash = ValueHash::of(name).after(hash);
                match *slot {
                    Slot::Fixed(ref value) => hash = ValueHash::of(value).after(!hash),
                    Slot::Own(position) => positions.push(position),
                }
            }
            (hash, positions)
        });
        Self { messages, by_form }
    }

    /// Messages with the same key have the same values, and most that have the same values have the same key. It reads
    /// no text.
    #[inline]
    pub(crate) fn key(&self, id: MessageId) -> u64 {
        let (hash, positions) = &self.by_form[self.messages.form_id(id)];
        let own = &self.messages.words[id.index() + 1..];
        positions.iter().fold(*hash, |hash, &position| ValueHash(own[position].into()).after(hash))
    }
}
