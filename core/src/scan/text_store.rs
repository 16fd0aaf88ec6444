//! Holds many short texts, of which few are ever read again, in packed blocks. They need not be valid UTF-8.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use index_vec::IndexVec;
use lz4_flex::block::{compress_into, get_maximum_output_size};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

/// Reading one text unpacks its whole block.
const BLOCK_SIZE: usize = 4 << 10;
/// The first blocks stay as they are, which in most logs is all of them.
const PLAIN_BLOCKS: usize = 256;
/// Packed blocks share allocations of this size. With one for each, the allocator would ask the system for every page.
const SHELF_SIZE: usize = 512 << 10;

index_vec::define_index_type! {
    pub(super) struct TextId = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct TextStore {
    /// Each text has its block, and its bytes in that.
    places: IndexVec<TextId, (u32, Range<u32>)>,
    blocks: Vec<Block>,
    shelves: Vec<ByteBuf>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Block {
    Plain(ByteBuf),
    Packed {
        length: u16,
        shelf: u32,
        bytes: Range<u32>,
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
    static UNPACKED: RefCell<(u64, Vec<u8>)> = const { RefCell::new((0, Vec::new())) };
}

impl TextStore {
    pub(super) fn push(&mut self, text: &[u8]) -> TextId {
        if !matches!(self.blocks.last(), Some(Block::Plain(open)) if open.len() + text.len() <= BLOCK_SIZE) {
            let room = if self.blocks.len() > PLAIN_BLOCKS { self.pack_last_block() } else { None };
            self.blocks.push(Block::Plain(room.unwrap_or_else(|| ByteBuf::with_capacity(BLOCK_SIZE))));
        }
        let mut start = 0;
        if let Some(Block::Plain(open)) = self.blocks.last_mut() {
            start = open.len();
            open.extend_from_slice(text);
        }
        self.places.push((self.blocks.len() as u32 - 1, start as u32..(start + text.len()) as u32))
    }

    /// Returns the room that its text had.
    fn pack_last_block(&mut self) -> Option<ByteBuf> {
        let block = self.blocks.last_mut()?;
        let Block::Plain(text) = block else { return None };
        let (length, most) = (u16::try_from(text.len()).ok()?, get_maximum_output_size(text.len()));
        if self.shelves.last().is_none_or(|shelf| shelf.len() + most > shelf.capacity()) {
            self.shelves.push(ByteBuf::with_capacity(SHELF_SIZE));
        }
        let (shelf, packed) = self.shelves.iter_mut().enumerate().next_back()?;
        let start = packed.len();
        packed.resize(start + most, 0);
        let end = start + compress_into(text, &mut packed[start..]).ok()?;
        packed.truncate(end);
        let mut room = std::mem::take(text);
        room.clear();
        *block = Block::Packed { length, shelf: shelf as u32, bytes: start as u32..end as u32, number: new_number() };
        Some(room)
    }

    /// A store that was garbled on its way gives empty texts.
    pub(super) fn get(&self, id: TextId) -> Cow<'_, [u8]> {
        let (block, Range { start, end }) = self.places[id].clone();
        let place = start as usize..end as usize;
        match self.blocks.get(block as usize) {
            None => Cow::default(),
            Some(Block::Plain(text)) => text.get(place).unwrap_or_default().into(),
            Some(packed @ Block::Packed { number, .. }) => UNPACKED.with_borrow_mut(|(known, text)| {
                if known != number {
                    (*known, *text) = (*number, packed.unpacked(&self.shelves).unwrap_or_default());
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
            if matches!(block, Block::Packed { .. }) {
                *block = Block::Plain(block.unpacked(&self.shelves).unwrap_or_default().into());
            }
        }
        self.shelves.clear();
    }

    pub(super) fn append(&mut self, mut other: Self) {
        let before = self.blocks.len() as u32;
        self.places.extend(other.places.into_iter().map(|(block, place)| (block.saturating_add(before), place)));
        for block in &mut other.blocks {
            if let Block::Packed { shelf, .. } = block {
                *shelf = shelf.saturating_add(self.shelves.len() as u32);
            }
        }
        self.blocks.extend(other.blocks);
        self.shelves.extend(other.shelves);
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
        self.shelves.last_mut().into_iter().for_each(|shelf| shelf.shrink_to_fit());
    }
}

impl Block {
    fn unpacked(&self, shelves: &[ByteBuf]) -> Option<Vec<u8>> {
        let Self::Packed { length, shelf, bytes, .. } = self else { return None };
        let packed = shelves.get(*shelf as usize)?.get(bytes.start as usize..bytes.end as usize)?;
        lz4_flex::decompress(packed, (*length).into()).ok()
    }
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
            own.push(text.as_bytes());
        }
        assert!(2 * own.size() < texts.iter().map(String::len).sum::<usize>());
        all.push(b"another's");
        all.append(postcard::from_bytes(&postcard::to_stdvec(&own).unwrap()).unwrap());
        for position in (0..texts.len()).step_by(9).rev() {
            assert_eq!([own.get(position.into()), all.get((position + 1).into())], [texts[position].as_bytes(); 2]);
        }
    }
}
