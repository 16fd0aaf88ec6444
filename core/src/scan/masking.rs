//! Takes the secrets out of a digest, before it leaves the machine.

use foldhash::HashMap;
use index_vec::IndexVec;
use rayon::prelude::*;

use super::digest::Digest;
use super::message::{MessageId, MessageList};
use super::summary::{Tables, TablesId};
use crate::captures::{Captures, CapturesBuilder};
use crate::name;
use crate::secrets::{MASK, mask_secrets};

pub(super) fn without_secrets(mut digest: Digest) -> Digest {
    let has_secret: Vec<_> = digest.tables.iter().map(|tables| tables.quote_texts.find(holds_a_secret)).collect();
    // A value can be a secret only by the words before it, which its line has and its capture does not.
    let mut lines_with_secrets: HashMap<u64, String> = HashMap::default();
    for (chunk, ranges) in digest.chunks.iter().zip(digest.ranges()) {
        let Tables { messages, quote_texts: texts } = &mut digest.tables[chunk.tables];
        let quotes = &mut digest.lists.quotes[ranges.quotes];
        let has_secret = &has_secret[chunk.tables.index()];
        for signal in &digest.lists.signals[ranges.signals] {
            let quote = quotes[signal.quote.index()].quote;
            if has_secret(quote) {
                let captures = messages.captures(signal.message).hash();
                lines_with_secrets.entry(captures).or_insert_with(|| texts.whole(quote));
            }
        }
        for keyed in quotes.iter_mut().filter(|keyed| has_secret(keyed.quote)) {
            keyed.quote = texts.rewrite(keyed.quote, mask_secrets);
        }
    }
    let new_ids: IndexVec<TablesId, _> =
        digest.tables.iter_mut().map(|tables| mask_messages(&mut tables.messages, &lines_with_secrets)).collect();
    for (chunk, ranges) in digest.chunks.iter().zip(digest.ranges()) {
        for signal in &mut digest.lists.signals[ranges.signals] {
            signal.message = new_ids[chunk.tables].get(&signal.message).copied().unwrap_or(signal.message);
        }
    }
    for text in digest.lists.samples.iter_mut().filter_map(|line| line.text.as_mut()) {
        *text = mask_secrets(text.to_string()).into();
    }
    for problem in &mut digest.problems {
        problem.reason = mask_secrets(std::mem::take(&mut problem.reason));
    }
    // This leaves the texts and the messages behind that were rewritten.
    digest.compacted()
}

/// Adds a masked copy of each message that has a secret, and returns the new ids by the old.
fn mask_messages(
    messages: &mut MessageList,
    lines_with_secrets: &HashMap<u64, String>,
) -> HashMap<MessageId, MessageId> {
    let unmasked = messages.clone();
    let masked = Vec::from_par_iter(Vec::from_iter(unmasked.ids()).into_par_iter().filter_map(|id| {
        let captures = unmasked.captures(id);
        Some((id, masked_captures(captures, lines_with_secrets.get(&captures.hash()).map(String::as_str))?))
    }));
    masked.into_iter().map(|(id, captures)| (id, messages.push(unmasked.get(id).with(&captures)))).collect()
}

fn holds_a_secret(text: &str) -> bool {
    mask_secrets(text.to_owned()) != text
}

/// There are none if they have no secret.
fn masked_captures<'a>(captures: Captures<'a>, line: Option<&str>) -> Option<CapturesBuilder<'a>> {
    let line = line.map(|line| (line, mask_secrets(line.to_owned())));
    let mut masked = None;
    for (capture, value) in captures.iter() {
        let alone = mask_secrets(value.to_owned());
        let setting = captures.get(name::SETTING).filter(|_| capture == name::VALUE);
        let is_secret_in_its_line =
            line.as_ref().is_some_and(|(before, after)| before.contains(value) && !after.contains(value))
                || setting.is_some_and(|setting| holds_a_secret(&format!("{setting}={value}")));
        if alone != value || is_secret_in_its_line {
            let changed = masked.get_or_insert_with(|| captures.to_builder());
            changed.replace(capture, if alone == value { MASK } else { &alone });
        }
    }
    masked
}
