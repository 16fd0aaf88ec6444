//! Holds many short texts, of which few are ever read again, in packed blocks.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use index_vec::IndexVec;
use serde::{Deserialize, Serialize};

/// Reading one text unpacks its whole block.
const BLOCK_SIZE: usize = 4 << 10;
/// The first blocks stay as they are, which in most logs is all of them.
const PLAIN_BLOCKS: usize = 256;

index_vec::define_index_type! {
    pub(super) struct TextId = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct TextStore {
    /// Each text has its block, and its bytes in that.
    places: IndexVec<TextId, (u32, Range<u32>)>,
    blocks: Vec<Block>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Block {
    Plain(String),
    Packed {
        length: u16,
        #[serde(with = "serde_bytes")]
        bytes: Box<[u8]>,
        /// No block with other bytes has the same number.
        #[serde(skip, default = "new_number")]
        number: u64,
    },
}

fn new_number() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

thread_local! {
    /// This is the block that was unpacked last, after its number. Texts are often read in their order.
    static UNPACKED: RefCell<(u64, String)> = const { RefCell::new((0, String::new())) };
}

impl TextStore {
    pub(super) fn push(&mut self, text: &str) -> TextId {
        if !matches!(self.blocks.last(), Some(Block::Plain(open)) if open.len() + text.len() <= BLOCK_SIZE) {
            if self.blocks.len() > PLAIN_BLOCKS {
                self.blocks.last_mut().into_iter().for_each(Block::pack);
            }
            self.blocks.push(Block::Plain(String::with_capacity(BLOCK_SIZE)));
        }
        let mut start = 0;
        if let Some(Block::Plain(open)) = self.blocks.last_mut() {
            start = open.len();
            open.push_str(text);
        }
        self.places.push((self.blocks.len() as u32 - 1, start as u32..(start + text.len()) as u32))
    }

    /// A store that was garbled on its way gives empty texts.
    pub(super) fn get(&self, id: TextId) -> Cow<'_, str> {
        let (block, Range { start, end }) = self.places[id].clone();
        let place = start as usize..end as usize;
        match self.blocks.get(block as usize) {
            None => "".into(),
            Some(Block::Plain(text)) => text.get(place).unwrap_or_default().into(),
            Some(Block::Packed { length, bytes, number }) => UNPACKED.with_borrow_mut(|(known, text)| {
                if known != number {
                    (*known, *text) = (*number, unpack(bytes, *length));
                }
                text.get(place).unwrap_or_default().to_owned().into()
            }),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.places.len()
    }

    /// Another packer does better on the texts themselves.
    pub(super) fn unpack_all(&mut self) {
        for block in &mut self.blocks {
            if let Block::Packed { length, bytes, .. } = block {
                *block = Block::Plain(unpack(bytes, *length));
            }
        }
    }

    pub(super) fn append(&mut self, other: Self) {
        let before = self.blocks.len() as u32;
        self.places.extend(other.places.into_iter().map(|(block, place)| (block.saturating_add(before), place)));
        self.blocks.extend(other.blocks);
    }

    pub(super) fn size(&self) -> usize {
        let sizes = self.blocks.iter().map(|block| match block {
            Block::Plain(text) => text.capacity(),
            Block::Packed { bytes, .. } => bytes.len(),
        });
        sizes.sum::<usize>() + size_of_val(&self.places.raw[..])
    }

    pub(super) fn shrink_to_fit(&mut self) {
        if let Some(Block::Plain(open)) = self.blocks.last_mut() {
            open.shrink_to_fit();
        }
    }
}

impl Block {
    fn pack(&mut self) {
        if let Self::Plain(text) = self
            && let Ok(length) = u16::try_from(text.len())
        {
            *self =
                Self::Packed { length, bytes: lz4_flex::compress(text.as_bytes())[..].into(), number: new_number() };
        }
    }
}

fn unpack(bytes: &[u8], length: u16) -> String {
    lz4_flex::decompress(bytes, length.into()).ok().and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_text_comes_back_from_less_room_than_it_took() {
        let texts: Vec<_> =
            (0..60_000).map(|n| format!("é{n} ").repeat(if n % 9000 == 0 { 20_000 } else { n % 30 })).collect();
        let (mut own, mut all) = (TextStore::default(), TextStore::default());
        for text in &texts {
            own.push(text);
        }
        assert!(2 * own.size() < texts.iter().map(String::len).sum::<usize>());
        all.push("another's");
        all.append(postcard::from_bytes(&postcard::to_stdvec(&own).unwrap()).unwrap());
        for position in (0..texts.len()).step_by(9).rev() {
            assert_eq!([own.get(position.into()), all.get((position + 1).into())], [&*texts[position]; 2]);
        }
    }
}
