//! Holds many short texts, of which few are ever read again, in packed blocks. They need not be valid UTF-8.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use index_vec::IndexVec;
use lz4_flex::block::{compress_into, get_maximum_output_size};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

/// Reading one text unpacks its whole block, but a smaller one would have few repeats to pack.
const BLOCK_SIZE: usize = 60 << 10;
/// The first blocks stay as they are, which in most logs is all of them.
const PLAIN_BLOCKS: usize = 16;
/// Packed blocks share allocations of this size. With one for each, the allocator would ask the system for every page.
const SHELF_SIZE: usize = 512 << 10;
/// A report goes through the time, and so through one block of each busy log at once.
const UNPACKED_BLOCKS: usize = 128;

index_vec::define_index_type! {
    pub(crate) struct TextId = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct TextStore {
    /// Each text starts at this byte of its block, and reaches to the next text or to the block's end.
    starts: IndexVec<TextId, u16>,
    /// Each comes after the id of its first text.
    blocks: Vec<(TextId, Block)>,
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
        #[serde(skip)]
        lent: OnceLock<Vec<u8>>,
    },
}

fn new_number() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

thread_local! {
    /// These blocks were unpacked lately. Each comes after its number, which also gives its position.
    static UNPACKED: RefCell<Vec<(u64, Vec<u8>)>> = RefCell::new(vec![(0, Vec::new()); UNPACKED_BLOCKS]);
}

impl TextStore {
    pub(crate) fn push(&mut self, text: &[u8]) -> TextId {
        if !matches!(self.blocks.last(), Some((_, Block::Plain(open))) if open.len() + text.len() <= BLOCK_SIZE) {
            let room = if self.blocks.len() > PLAIN_BLOCKS { self.pack_last_block() } else { None };
            self.blocks.push((self.starts.next_idx(), Block::Plain(room.unwrap_or_default())));
        }
        let mut start = 0;
        if let Some((_, Block::Plain(open))) = self.blocks.last_mut() {
            start = open.len();
            // Doubling alone would leave a full block with room to spare.
            open.reserve_exact((start + text.len()).next_power_of_two().min(BLOCK_SIZE).saturating_sub(start));
            open.extend_from_slice(text);
        }
        self.starts.push(start as u16)
    }

    /// Returns the room that its text had.
    fn pack_last_block(&mut self) -> Option<ByteBuf> {
        let (_, block) = self.blocks.last_mut()?;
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
        let (shelf, bytes) = (shelf as u32, start as u32..end as u32);
        *block = Block::Packed { length, shelf, bytes, number: new_number(), lent: OnceLock::new() };
        Some(room)
    }

    pub(crate) fn get(&self, id: TextId) -> Cow<'_, [u8]> {
        match self.block_of(id) {
            Some(packed @ Block::Packed { number, .. }) => UNPACKED.with_borrow_mut(|unpacked| {
                let (known, text) = &mut unpacked[*number as usize % UNPACKED_BLOCKS];
                if known != number {
                    (*known, *text) = (*number, packed.unpacked(&self.shelves).unwrap_or_default());
                }
                self.cut_out(id, text).to_owned().into()
            }),
            _ => self.lend(id).into(),
        }
    }

    /// Like `get`, but the text's block stays unpacked for as long as the store lives.
    pub(crate) fn lend(&self, id: TextId) -> &[u8] {
        match self.block_of(id) {
            None => &[],
            Some(Block::Plain(text)) => self.cut_out(id, text),
            Some(packed @ Block::Packed { lent, .. }) => {
                self.cut_out(id, lent.get_or_init(|| packed.unpacked(&self.shelves).unwrap_or_default()))
            }
        }
    }

    /// A store that was garbled on its way can have none.
    fn block_of(&self, id: TextId) -> Option<&Block> {
        self.blocks[..self.blocks.partition_point(|(first, _)| *first <= id)].last().map(|(_, block)| block)
    }

    fn cut_out<'a>(&self, id: TextId, block: &'a [u8]) -> &'a [u8] {
        let is_last = self.blocks.binary_search_by_key(&(id + 1), |(first, _)| *first).is_ok();
        let end = self.starts.get(id + 1).filter(|_| !is_last).map_or(block.len(), |&next| next.into());
        block.get(self.starts[id].into()..end).unwrap_or_default()
    }

    pub(crate) fn len(&self) -> usize {
        self.starts.len()
    }

    /// Another packer does better on the texts themselves.
    pub(crate) fn unpack_all(&mut self) {
        for (_, block) in &mut self.blocks {
            if matches!(block, Block::Packed { .. }) {
                *block = Block::Plain(block.unpacked(&self.shelves).unwrap_or_default().into());
            }
        }
        self.shelves.clear();
    }

    pub(crate) fn append(&mut self, mut other: Self) {
        for (first, block) in &mut other.blocks {
            *first = TextId::from_raw(first.raw().saturating_add(self.starts.len() as u32));
            if let Block::Packed { shelf, .. } = block {
                *shelf = shelf.saturating_add(self.shelves.len() as u32);
            }
        }
        self.starts.extend(other.starts);
        self.blocks.extend(other.blocks);
        self.shelves.extend(other.shelves);
    }

    pub(crate) fn size(&self) -> usize {
        let sizes = self.blocks.iter().map(|(_, block)| match block {
            Block::Plain(text) => text.capacity(),
            Block::Packed { bytes, .. } => bytes.len(),
        });
        sizes.sum::<usize>() + size_of_val(&self.starts.raw[..])
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        if let Some((_, Block::Plain(open))) = self.blocks.last_mut() {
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
            assert_eq!(all.lend((position + 1).into()), texts[position].as_bytes());
        }
    }
}
