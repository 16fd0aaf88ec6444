//! Stores the messages of one thread, and those that repeat once.

use std::num::NonZeroU32;

use foldhash::HashMap;
use index_vec::IndexVec;

use super::matcher::Matcher;
use super::message::{FormId, Message, MessageId, MessageList};
use super::payoff::Payoff;
use super::{stable_hash, unexplained};
use crate::captures::CapturesBuilder;
use crate::name;
use crate::rule::Kind;
use crate::time::Millis;

/// A message, with what it takes long to work out from it.
#[derive(Clone, Copy)]
pub(super) struct Stored {
    pub message: MessageId,
    /// Lines with the same hash can stand in for each other as evidence, if they are close in time.
    pub subject_hash: u64,
    /// A finding can quote such a line, so it needs a quote in each time slot of this length.
    pub quote_slot: Option<NonZeroU32>,
}

/// What holds for all messages of one form.
struct FormTraits {
    /// Says of each capture whether it can decide which finding a line belongs to.
    is_subject: Vec<bool>,
    quote_slot: Option<NonZeroU32>,
}

/// Of a kind that seldom repeats, some messages are stored twice.
pub(super) struct MessageTable<'r> {
    matcher: &'r Matcher<'r>,
    pub messages: MessageList,
    traits: IndexVec<FormId, FormTraits>,
    /// Finds a stored message by the hash of its content.
    by_hash: HashMap<u64, Stored>,
    /// Each rule and each event has one, and the last is for all other kinds.
    payoffs: Vec<Payoff>,
}

impl<'r> MessageTable<'r> {
    pub(super) fn new(matcher: &'r Matcher<'r>) -> Self {
        let (messages, traits, by_hash) = Default::default();
        Self { matcher, messages, traits, by_hash, payoffs: vec![Payoff::default(); matcher.rules.kinds().len() + 1] }
    }

    pub(super) fn store(&mut self, message: Message<&CapturesBuilder>) -> Stored {
        let form_hash = message.form_hash();
        let hash = message.captures.hash(form_hash);
        let payoff = message.kind.index().min(self.matcher.rules.kinds().len());
        if !self.payoffs[payoff].is_worth_a_try_for(hash) {
            return self.push(message, form_hash, hash);
        }
        if let Some(&known) = self.by_hash.get(&hash) {
            self.payoffs[payoff].note_hit();
            return known;
        }
        let stored = self.push(message, form_hash, hash);
        self.by_hash.insert(hash, stored);
        stored
    }

    fn push(&mut self, new: Message<&CapturesBuilder>, form_hash: u64, hash: u64) -> Stored {
        let Message { kind, wording, captures, .. } = new;
        let form = self.messages.store_form(new, form_hash);
        if form == self.traits.next_idx() {
            let is_subject = captures.layout().slots().map(|(name, _)| self.matcher.is_a_subject(name)).collect();
            self.traits.push(FormTraits { is_subject, quote_slot: self.matcher.shortest_gap(kind).and_then(slot) });
        }
        let message = self.messages.push_of_form(form, captures);
        if kind == Kind::UNEXPLAINED {
            let quote_slot = captures.get(name::SIGNATURE).and_then(unexplained::quote_slot).and_then(slot);
            return Stored { message, subject_hash: hash, quote_slot };
        }
        let FormTraits { ref is_subject, quote_slot } = self.traits[form];
        let subjects = captures.hashes().zip(is_subject).filter(|&(_, &is_subject)| is_subject);
        let of_subjects = subjects.fold(0, |hash, (value, _)| value.after(hash));
        Stored {
            message,
            subject_hash: stable_hash::of_numbers([kind.index(), wording.into()], of_subjects),
            quote_slot,
        }
    }
}

/// The table is smaller with this type. A slot that is shorter than it need be only costs further quotes.
fn slot(length: Millis) -> Option<NonZeroU32> {
    NonZeroU32::new(u32::try_from(length).unwrap_or(u32::MAX))
}
