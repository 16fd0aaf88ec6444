//! Takes the secrets out of a digest, before it leaves the machine.

use foldhash::HashMap;
use rayon::prelude::*;

use super::digest::Digest;
use super::summary::Tables;
use crate::captures::{Captures, CapturesBuilder};
use crate::name;
use crate::secrets::{MASK, mask_secrets};

pub(super) fn without_secrets(mut digest: Digest) -> Digest {
    let has_secret: Vec<_> = digest.tables.iter().map(|tables| tables.quote_texts.find(holds_a_secret)).collect();
    // A value can be a secret only by the words before it, which its line has and its capture does not.
    let mut lines_with_secrets: HashMap<String, String> = HashMap::default();
    for (chunk, ranges) in digest.chunks.iter().zip(digest.ranges()) {
        let Tables { messages, quote_texts: texts } = &mut digest.tables[chunk.tables];
        let quotes = &mut digest.lists.quotes[ranges.quotes];
        let has_secret = &has_secret[chunk.tables.index()];
        for signal in &digest.lists.signals[ranges.signals] {
            let quote = quotes[signal.quote.index()].quote;
            if has_secret(quote) {
                let captures = messages.get(signal.content).captures.0.to_owned();
                lines_with_secrets.entry(captures).or_insert_with(|| texts.whole(quote));
            }
        }
        for keyed in quotes.iter_mut().filter(|keyed| has_secret(keyed.quote)) {
            keyed.quote = texts.rewrite(keyed.quote, mask_secrets);
        }
    }
    for tables in &mut digest.tables {
        let unmasked = std::mem::take(&mut tables.messages);
        let masked = Vec::from_par_iter((0..unmasked.len()).into_par_iter().map(|position| {
            let captures = unmasked.get(position.into()).captures;
            masked_captures(captures, lines_with_secrets.get(captures.0).map(String::as_str))
        }));
        for (message, masked) in unmasked.iter().zip(masked) {
            tables.messages.push(message.with(masked.captures()));
        }
    }
    for text in digest.lists.samples.iter_mut().filter_map(|line| line.text.as_mut()) {
        *text = mask_secrets(text.to_string()).into();
    }
    for problem in &mut digest.problems {
        problem.reason = mask_secrets(std::mem::take(&mut problem.reason));
    }
    // This leaves the texts behind that were rewritten.
    digest.compacted()
}

fn holds_a_secret(text: &str) -> bool {
    mask_secrets(text.to_owned()) != text
}

fn masked_captures(captures: Captures, line: Option<&str>) -> CapturesBuilder {
    let line = line.map(|line| (line, mask_secrets(line.to_owned())));
    let mut masked = CapturesBuilder::default();
    for (capture, value) in captures.iter() {
        let alone = mask_secrets(value.to_owned());
        let setting = captures.get(name::SETTING).filter(|_| capture == name::VALUE);
        let is_secret_in_its_line =
            line.as_ref().is_some_and(|(before, after)| before.contains(value) && !after.contains(value))
                || setting.is_some_and(|setting| holds_a_secret(&format!("{setting}={value}")));
        masked.offer(capture, if alone == value && is_secret_in_its_line { MASK } else { &alone });
    }
    masked
}
