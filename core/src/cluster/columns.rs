//! Gives the values of one capture in a form in which signals are quickly compared.

use std::sync::OnceLock;

use foldhash::HashMap;
use itertools::Itertools;

use crate::captures::ValueHash;
use crate::scan::{MessageId, MessageList, Places};

/// The values of one capture, by the message that they are in.
#[derive(Clone, Copy)]
pub(crate) struct Column<'c> {
    messages: &'c MessageList,
    /// There are none if no message has the capture.
    places: Option<&'c Places>,
}

impl Column<'_> {
    #[inline]
    pub(crate) fn get(self, message: MessageId) -> Option<ValueHash> {
        self.places?.get(self.messages, message)
    }

    #[inline]
    pub(crate) fn has(self, message: MessageId) -> bool {
        self.places.is_some_and(|places| places.has(self.messages, message))
    }
}

/// Each column is made when it is first asked for.
pub(super) struct Columns(HashMap<Box<str>, OnceLock<Places>>);

impl Columns {
    pub(super) fn new(messages: &MessageList) -> Self {
        let names = messages.forms().iter().flat_map(|form| form.captures.slots()).map(|(name, _)| name);
        Self(names.unique().map(|name| (name.into(), OnceLock::new())).collect())
    }

    pub(super) fn get<'c>(&'c self, messages: &'c MessageList, name: &str) -> Column<'c> {
        let places = self.0.get(name).map(|places| places.get_or_init(|| Places::new(messages, name)));
        Column { messages, places }
    }
}
