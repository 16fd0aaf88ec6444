//! Keeps the first of a source's quotes with each key, whichever chunk had the others.

use std::ops::Range;

use hashbrown::HashTable;
use index_vec::IndexVec;

use crate::scan::{KeyedQuote, Quote, QuoteId, Relocation};

/// Takes for each source the quotes of its chunks in the order of their lines, each with what points them at the texts
/// of all threads. Returns the kept quotes, and for each of the given ones the id of the one that stands for it.
pub(super) fn keep(
    mut quotes: Vec<KeyedQuote>,
    sources: impl Iterator<Item = Vec<(Relocation, Range<usize>)>>,
) -> (IndexVec<QuoteId, Quote>, Vec<QuoteId>) {
    let mut firsts = vec![QuoteId::new(0); quotes.len()];
    for chunks in sources {
        // A source can have millions, so this holds only their positions. A key is a hash already.
        let mut by_key = HashTable::with_capacity(chunks.iter().map(|(_, own)| own.len()).sum());
        for (relocation, own) in chunks {
            for position in own {
                quotes[position].quote = relocation.apply(quotes[position].quote);
                let (key, key_of) = (quotes[position].key, |id: &QuoteId| quotes[id.index()].key);
                firsts[position] = *by_key.entry(key, |id| key_of(id) == key, key_of).or_insert(position.into()).get();
            }
        }
    }
    let (kept, new_ids) = without_others(quotes, &firsts);
    firsts.iter_mut().for_each(|first| *first = new_ids[first.index()]);
    (kept, firsts)
}

/// Returns the first quotes, and the new id of each by its old position.
fn without_others(quotes: Vec<KeyedQuote>, firsts: &[QuoteId]) -> (IndexVec<QuoteId, Quote>, Vec<QuoteId>) {
    let (mut new_ids, mut last, mut count) = (Vec::with_capacity(quotes.len()), None, 0_usize);
    let kept = quotes.into_iter().filter_map(|KeyedQuote { quote, .. }| {
        // A line that matches several kinds has one quote under several keys.
        let is_kept = firsts[new_ids.len()] == new_ids.len() && last.replace(quote) != Some(quote);
        count += usize::from(is_kept);
        new_ids.push(QuoteId::new(count.saturating_sub(1)));
        is_kept.then_some(quote)
    });
    let mut kept = Vec::from_iter(kept);
    kept.shrink_to_fit();
    (kept.into(), new_ids)
}
