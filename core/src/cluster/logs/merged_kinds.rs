//! Gives all threads' unexplained records the signatures that one thread would have ended with.

use foldhash::HashMap;
use rayon::prelude::*;

use super::capture_sets::{CaptureSets, CapturesId};
use super::stages::Joined;
use crate::captures::CapturesBuilder;
use crate::name;
use crate::rule::Kind;
use crate::scan::quote_slot;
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
    let captures = &mut joined.catalog.captures;
    let new_ids = captures.change(changes(captures, &budget));
    let is_merged = |&(_, text): &(CapturesId, &str)| Signature::parse(text).is_some_and(|own| own.is_merged());
    let slots: HashMap<CapturesId, _> =
        captures.values(name::SIGNATURE).filter(is_merged).map(|(id, _)| (id, quote_slot(captures.get(id)))).collect();
    let (mut first_with_content, mut merged) = (HashMap::default(), HashMap::default());
    for (id, message) in joined.messages.iter_mut_enumerated() {
        message.captures = new_ids[message.captures];
        if message.kind == Kind::UNEXPLAINED
            && let Some(&slot) = slots.get(&message.captures)
        {
            merged.insert(id, (*first_with_content.entry(*message).or_insert(id), slot));
        }
    }
    // Which of the later records have a quote of their own depends on when their thread began to merge.
    joined.signals.chunks_mut().into_par_iter().for_each(|of_a_source| {
        let mut first_quotes = HashMap::default();
        for signal in of_a_source.into_iter().flatten() {
            if let Some(&(message, slot)) = merged.get(&signal.content) {
                let key = (message, slot.map(|length| signal.time.wall() / length));
                (signal.content, signal.quote) = (message, *first_quotes.entry(key).or_insert(signal.quote));
            }
        }
    });
    joined
}

/// The sets whose signature the budget merges further than their thread did, as they are with that.
fn changes(sets: &CaptureSets, budget: &Budget) -> Vec<(CapturesId, Box<str>)> {
    let mut changes = Vec::new();
    for (id, own) in sets.values(name::SIGNATURE) {
        let merged = Signature::parse(own).and_then(|own| budget.merged(&own)).map(|merged| merged.text());
        if let Some(merged) = merged.filter(|merged| merged != own) {
            let mut changed = CapturesBuilder::default();
            for (name, value) in sets.get(id).iter() {
                changed.offer(name, if name == name::SIGNATURE { &merged } else { value });
            }
            changes.push((id, changed.captures().0.into()));
        }
    }
    changes
}
