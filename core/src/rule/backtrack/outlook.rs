//! Rules out most places in a text by their next few bytes.

use wide::u8x16;

const LANES: usize = size_of::<u8x16>();
/// A window has the next few bytes for each lane.
type Window = [u8; LANES + Outlook::LENGTH];

#[derive(Debug)]
pub(super) struct Outlook {
    /// For each byte, bit `n` says whether it can be the `n`th from here.
    bits: [u8; 256],
    /// They rule out a whole window of places at once.
    anchors: Option<[Anchor; 2]>,
}

/// At this distance, the text must have one of these bytes.
#[derive(Clone, Copy, Debug)]
struct Anchor {
    distance: usize,
    bytes: [u8x16; 3],
}

impl Outlook {
    pub(super) const LENGTH: usize = u8::BITS as usize;
    const LAST_BIT: u8 = 1 << (Self::LENGTH - 1);

    pub(super) fn new(bits: [u8; 256]) -> Self {
        let mut anchors = (0..Self::LENGTH).filter_map(|distance| {
            let bytes = (0..=u8::MAX).filter(|&byte| bits[usize::from(byte)] >> distance & 1 == 1);
            Some(Anchor { distance, bytes: super::at_most_three(bytes)?.map(u8x16::splat) })
        });
        Self { anchors: anchors.next().map(|first| [first, anchors.next_back().unwrap_or(first)]), bits }
    }

    pub(super) fn can_open_with(&self, byte: u8) -> bool {
        self.bits[usize::from(byte)] & 1 == 1
    }

    /// It looks at only three bytes, which is quicker for a single place.
    #[inline]
    pub(super) fn admits(&self, text: &[u8], at: usize) -> bool {
        match text[at..].first_chunk().map(|next| next.map(|byte| self.bits[usize::from(byte)])) {
            Some([first, second, third]) => first & second >> 1 & third >> 2 & 1 == 1,
            None => true,
        }
    }

    /// The first place from `from` on that it does not rule out. The end of the text is one.
    #[inline]
    pub(super) fn next(&self, text: &[u8], mut from: usize) -> usize {
        while let Some(anchors) = &self.anchors
            && let Some(window) = text[from..].first_chunk()
        {
            let mut lanes = candidates(anchors, window);
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize;
                if self.fits(window, lane) {
                    return from + lane;
                }
                lanes &= lanes - 1;
            }
            from += LANES;
        }
        // Bit `n` says that the last `n + 1` bytes do not fit. A block leaves one verdict for each of its bytes.
        let (mut misfits, mut at) = (u32::MAX, from);
        while let Some(block) = text[at..].first_chunk::<{ Self::LENGTH }>() {
            let own = block.iter().fold(0, |own, &byte| own << 1 | u32::from(!self.bits[usize::from(byte)]));
            misfits = misfits << Self::LENGTH | own;
            let ends = (!misfits >> (Self::LENGTH - 1)) as u8;
            if ends != 0 {
                return at + ends.leading_zeros() as usize + 1 - Self::LENGTH;
            }
            at += Self::LENGTH;
        }
        let mut fitting = !misfits as u8;
        let last = text[at..].iter().position(|&byte| {
            fitting = (fitting << 1 | 1) & self.bits[usize::from(byte)];
            fitting & Self::LAST_BIT != 0
        });
        match last {
            Some(last) => at + last + 1 - Self::LENGTH,
            None => text.len() - (u8::BITS - fitting.leading_zeros()) as usize,
        }
    }

    /// The last place from `first` to `last` that it does not rule out.
    #[inline]
    pub(super) fn previous(&self, text: &[u8], first: usize, last: usize) -> Option<usize> {
        if self.admits(text, last) {
            return Some(last);
        }
        // The places from `first` up to `end` are still open.
        let mut end = last;
        while let Some(anchors) = &self.anchors
            && let Some(start) = end.checked_sub(LANES).filter(|&start| start >= first)
        {
            let Some(window) = text[start..].first_chunk() else {
                let near_the_end = end - Self::LENGTH;
                if let Some(found) = self.previous_by_bytes(text, near_the_end, end) {
                    return Some(found);
                }
                end = near_the_end;
                continue;
            };
            let mut lanes = candidates(anchors, window);
            while let Some(lane) = lanes.checked_ilog2() {
                if self.fits(window, lane as usize) {
                    return Some(start + lane as usize);
                }
                lanes ^= 1 << lane;
            }
            end = start;
        }
        self.previous_by_bytes(text, first, end)
    }

    /// It leaves out `end` itself.
    #[inline]
    fn previous_by_bytes(&self, text: &[u8], first: usize, end: usize) -> Option<usize> {
        // Bit `n` says whether the bytes from here on fit as the `n`th and those after it.
        let step_back = |fitting: u8, &byte: &u8| (fitting >> 1 | Self::LAST_BIT) & self.bits[usize::from(byte)];
        let mut fitting = text[end..text.len().min(end + Self::LENGTH)].iter().rfold(u8::MAX, step_back);
        let found = text[first..end].iter().rposition(|byte| {
            fitting = step_back(fitting, byte);
            fitting & 1 == 1
        });
        Some(first + found?)
    }

    #[inline]
    fn fits(&self, window: &Window, lane: usize) -> bool {
        let next = window[lane % LANES..][..Self::LENGTH].iter().enumerate();
        next.fold(1, |fits, (distance, &byte)| fits & self.bits[usize::from(byte)] >> distance) == 1
    }
}

/// A bit for each lane that both anchors admit.
#[inline(always)]
fn candidates(anchors: &[Anchor; 2], window: &Window) -> u32 {
    let admits = |Anchor { distance, bytes: [first, second, third] }: &Anchor| {
        let there = window[distance % Outlook::LENGTH..].first_chunk().copied().unwrap_or_default();
        let there = u8x16::from_array(there);
        there.simd_eq(*first) | there.simd_eq(*second) | there.simd_eq(*third)
    };
    (admits(&anchors[0]) & admits(&anchors[1])).to_bitmask()
}
