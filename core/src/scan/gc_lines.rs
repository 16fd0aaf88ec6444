//! The lines of GC logs that say something of a pause. There are millions, so they are kept serialized.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::gc::Fragment;
use crate::time::{ShortStamp, Stamp};

const STAMP_BYTES: usize = 8;
/// The stamp, and the length of the rest. These have a fixed size so that a stamp can be changed in place.
const HEAD_BYTES: usize = STAMP_BYTES + 2;

#[derive(Clone, Debug)]
pub(crate) struct GcLine<'a> {
    pub stamp: Stamp,
    pub line: u32,
    pub fragment: Fragment,
    /// Only of notable lines.
    pub text: Option<&'a str>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct GcLines {
    pub(super) bytes: Vec<u8>,
}

impl GcLines {
    pub(super) fn push(&mut self, GcLine { stamp, line, fragment, text }: GcLine) {
        // A quote is far shorter.
        let mut room = [0; 2048];
        if let Ok(rest) = postcard::to_slice(&(line, fragment, text), &mut room) {
            self.bytes.extend(ShortStamp::from(stamp).to_bytes());
            self.bytes.extend((rest.len() as u16).to_le_bytes());
            self.bytes.extend(&*rest);
        }
    }

    /// The stamp of the line at this position, and where its rest is.
    fn head(&self, position: usize) -> Option<(Stamp, Range<usize>)> {
        let &[stamp @ .., low, high] = self.bytes.get(position..)?.first_chunk::<HEAD_BYTES>()?;
        let rest = position + HEAD_BYTES;
        Some((ShortStamp::from_bytes(stamp).into(), rest..rest + usize::from(u16::from_le_bytes([low, high]))))
    }

    pub(crate) fn at(&self, position: usize) -> Option<GcLine<'_>> {
        let (stamp, rest) = self.head(position)?;
        let (line, fragment, text) = postcard::from_bytes(self.bytes.get(rest)?).ok()?;
        Some(GcLine { stamp, line, fragment, text })
    }

    pub(crate) fn bytes_of(&self, share: Range<usize>) -> &[u8] {
        &self.bytes[share]
    }

    /// Each with its position.
    pub(crate) fn within(&self, share: Range<usize>) -> impl Iterator<Item = (usize, GcLine<'_>)> {
        let positions = std::iter::successors(Some(share.start), |&position| Some(self.head(position)?.1.end));
        positions.take_while(move |&position| position < share.end).filter_map(|at| Some((at, self.at(at)?)))
    }

    pub(crate) fn restamp(&mut self, mut share: Range<usize>, change: impl Fn(Stamp) -> Stamp) {
        while let Some((stamp, rest)) = self.head(share.start).filter(|_| !share.is_empty()) {
            self.bytes[share.start..][..STAMP_BYTES].copy_from_slice(&ShortStamp::from(change(stamp)).to_bytes());
            share.start = rest.end;
        }
    }
}
