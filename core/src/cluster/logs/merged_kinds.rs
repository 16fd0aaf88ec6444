//! Gives all threads' unexplained records the signatures that one thread would have ended with.

use foldhash::HashMap;
use itertools::Itertools;
use rayon::prelude::*;

use super::stages::Joined;
use crate::name;
use crate::rule::Kind;
use crate::scan::{MessageId, MessageList, quote_slot};
use crate::signature::{Budget, Signature};

pub(super) fn apply(mut joined: Joined) -> Joined {
    let messages = &mut joined.catalog.messages;
    let Some(changes) = changes(messages) else { return joined };
    for (id, signature) in changes {
        messages.replace(id, name::SIGNATURE, &signature);
    }
    let (mut first_with_content, mut merged) = (HashMap::default(), HashMap::default());
    for (id, signature) in messages.values(name::SIGNATURE) {
        let message = messages.get(id);
        if message.kind == Kind::UNEXPLAINED && Signature::parse(signature).is_some_and(|own| own.is_merged()) {
            let first = *first_with_content.entry(message.with(message.captures.hash())).or_insert(id);
            merged.insert(id, (first, quote_slot(signature)));
        }
    }
    // Which of the later records have a quote of their own depends on when their thread began to merge.
    joined.signals.chunks_mut().into_par_iter().for_each(|of_a_source| {
        let mut first_quotes = HashMap::default();
        for signal in of_a_source.into_iter().flatten() {
            if let Some(&(message, slot)) = merged.get(&signal.message) {
                let key = (message, slot.map(|length| signal.time.wall() / length));
                (signal.message, signal.quote) = (message, *first_quotes.entry(key).or_insert(signal.quote));
            }
        }
    });
    joined
}

/// The messages whose signature the budget of all threads merges further than that of their own did, each with the new
/// one. There is no list if that budget merges nothing.
fn changes(messages: &MessageList) -> Option<Vec<(MessageId, String)>> {
    let texts = messages.values(name::SIGNATURE).map(|(_, text)| text).unique().sorted_unstable();
    let signatures = Vec::from_iter(texts.filter_map(|text| Some((text, Signature::parse(text)?))));
    let mut budget = Budget::default();
    for (_, signature) in &signatures {
        budget.add(signature);
    }
    let merged: HashMap<_, _> =
        signatures.iter().filter_map(|(text, own)| Some((*text, budget.merged(own)?.text()))).collect();
    let changed = |(id, own)| Some((id, merged.get(own).filter(|&merged| merged != own)?.clone()));
    (!merged.is_empty()).then(|| messages.values(name::SIGNATURE).filter_map(changed).collect())
}
