//! Rules out most places in a text by their next few bytes.

use wide::u8x16;

const LANES: usize = size_of::<u8x16>();

#[derive(Debug)]
pub(super) struct Outlook {
    /// For each byte, bit `n` says whether it can be the `n`th from here.
    bits: [u8; 256],
    /// These let a search pass over many places at once. The two can be the same.
    anchors: Option<[Anchor; 2]>,
}

/// The byte at this distance is one of these, some of which can be the same.
#[derive(Clone, Copy, Debug)]
struct Anchor {
    distance: usize,
    bytes: [u8x16; 3],
}

impl Anchor {
    fn new(bits: &[u8; 256], distance: usize) -> Option<Self> {
        let mut fitting = (0..=u8::MAX).filter(|&byte| bits[usize::from(byte)] >> distance & 1 == 1);
        let first = fitting.next()?;
        let bytes = [first, fitting.next().unwrap_or(first), fitting.next().unwrap_or(first)].map(u8x16::splat);
        fitting.next().is_none().then_some(Self { distance, bytes })
    }

    #[inline(always)]
    fn fits(&self, window: &[u8; LANES + Outlook::LENGTH]) -> u8x16 {
        let lanes =
            u8x16::from_array(window[self.distance % Outlook::LENGTH..].first_chunk().copied().unwrap_or_default());
        lanes.simd_eq(self.bytes[0]) | lanes.simd_eq(self.bytes[1]) | lanes.simd_eq(self.bytes[2])
    }
}

impl Outlook {
    pub(super) const LENGTH: usize = u8::BITS as usize;
    const LAST_BIT: u8 = 1 << (Self::LENGTH - 1);

    pub(super) fn new(bits: [u8; 256]) -> Self {
        let mut anchors = (0..Self::LENGTH).filter_map(|distance| Anchor::new(&bits, distance));
        let anchors = anchors.next().map(|first| [first, anchors.next_back().unwrap_or(first)]);
        Self { bits, anchors }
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
        while let Some([near, far]) = &self.anchors
            && let Some(window) = text[from..].first_chunk()
        {
            let mut places = (near.fits(window) & far.fits(window)).to_bitmask();
            while places != 0 {
                let at = from + places.trailing_zeros() as usize;
                if self.admits(text, at) {
                    return at;
                }
                places &= places - 1;
            }
            from += LANES;
        }
        self.next_by_table(text, from)
    }

    fn next_by_table(&self, text: &[u8], mut from: usize) -> usize {
        // Bit `n` says that the last `n + 1` bytes do not fit. A block leaves one verdict for each of its bytes.
        let mut misfits = u32::MAX;
        while let Some(block) = text[from..].first_chunk::<{ Self::LENGTH }>() {
            let own = block.iter().fold(0, |own, &byte| own << 1 | u32::from(!self.bits[usize::from(byte)]));
            misfits = misfits << Self::LENGTH | own;
            let ends = (!misfits >> (Self::LENGTH - 1)) as u8;
            if ends != 0 {
                return from + ends.leading_zeros() as usize + 1 - Self::LENGTH;
            }
            from += Self::LENGTH;
        }
        let mut fitting = !misfits as u8;
        let last = text[from..].iter().position(|&byte| {
            fitting = (fitting << 1 | 1) & self.bits[usize::from(byte)];
            fitting & Self::LAST_BIT != 0
        });
        match last {
            Some(last) => from + last + 1 - Self::LENGTH,
            None => text.len() - (u8::BITS - fitting.leading_zeros()) as usize,
        }
    }

    /// The last place from `first` to `last` that it does not rule out.
    #[inline]
    pub(super) fn previous(&self, text: &[u8], first: usize, last: usize) -> Option<usize> {
        if self.admits(text, last) {
            return Some(last);
        }
        // Bit `n` says whether the bytes from here on fit as the `n`th and those after it.
        let step_back = |fitting: u8, &byte: &u8| (fitting >> 1 | Self::LAST_BIT) & self.bits[usize::from(byte)];
        let mut fitting = text[last..text.len().min(last + Self::LENGTH)].iter().rfold(u8::MAX, step_back);
        let found = text[first..last].iter().rposition(|byte| {
            fitting = step_back(fitting, byte);
            fitting & 1 == 1
        });
        Some(first + found?)
    }
}
