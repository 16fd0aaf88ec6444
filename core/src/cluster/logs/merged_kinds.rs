//! Gives all threads' unexplained records the signatures that one thread would have ended with.

use foldhash::HashMap;
use index_vec::IndexVec;

use super::capture_sets::CapturesId;
use super::catalog::Catalog;
use super::stages::Joined;
use crate::captures::{Captures, CapturesBuilder};
use crate::name;
use crate::scan::{MessageId, quote_slot};
use crate::signature::{Budget, Signature};

pub(super) fn apply(mut joined: Joined) -> Joined {
    let mut budget = Budget::default();
    let signatures = || joined.catalog.captures.values(name::SIGNATURE).filter_map(|(_, text)| Signature::parse(text));
    for signature in signatures() {
        budget.add(&signature);
    }
    if signatures().all(|signature| budget.merged(&signature).is_none()) {
        return joined;
    }
    let new_ids = merge_captures(&mut joined.catalog, &budget);
    let (mut first_with_content, mut merged) = (HashMap::default(), IndexVec::<MessageId, _>::new());
    for (id, message) in joined.messages.iter_mut_enumerated() {
        message.captures = new_ids[message.captures];
        let captures = joined.catalog.captures.get(message.captures);
        merged.push(match signature(captures) {
            Some(own) if own.is_merged() => {
                Some((*first_with_content.entry(*message).or_insert(id), quote_slot(captures)))
            }
            _ => None,
        });
    }
    // Which of the later records have a quote of their own depends on when their thread began to merge.
    for source in joined.catalog.sources.indices() {
        let mut first_quotes = HashMap::default();
        joined.signals.update(source, |signal| {
            if let Some((message, slot)) = merged[signal.content] {
                let key = (message, slot.map(|length| signal.time.wall() / length));
                (signal.content, signal.quote) = (message, *first_quotes.entry(key).or_insert(signal.quote));
            }
        });
    }
    joined
}

fn signature(captures: Captures<'_>) -> Option<Signature<'_>> {
    Signature::parse(captures.get(name::SIGNATURE)?)
}

/// Two sets can become one, so every set gets a new id.
fn merge_captures(catalog: &mut Catalog, budget: &Budget) -> IndexVec<CapturesId, CapturesId> {
    let mut new_ids = IndexVec::new();
    for mut encoded in std::mem::take(&mut catalog.captures).into_encoded() {
        if let Some(merged) = signature(Captures(&encoded)).and_then(|signature| budget.merged(&signature)) {
            let (mut changed, merged) = (CapturesBuilder::default(), merged.to_string());
            for (name, value) in Captures(&encoded).iter() {
                changed.offer(name, if name == name::SIGNATURE { &merged } else { value });
            }
            encoded = changed.captures().0.into();
        }
        new_ids.push(catalog.captures.store(encoded));
    }
    new_ids
}
