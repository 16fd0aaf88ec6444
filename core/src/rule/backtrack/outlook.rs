//! Rules out most places in a text by their next few bytes.

/// For each byte, bit `n` says whether it can be the `n`th from here.
#[derive(Debug)]
pub(super) struct Outlook(pub [u8; 256]);

impl Outlook {
    pub(super) const LENGTH: usize = u8::BITS as usize;
    const LAST_BIT: u8 = 1 << (Self::LENGTH - 1);

    pub(super) fn can_open_with(&self, byte: u8) -> bool {
        self.0[usize::from(byte)] & 1 == 1
    }

    /// It looks at only three bytes, which is quicker for a single place.
    #[inline]
    pub(super) fn admits(&self, text: &[u8], at: usize) -> bool {
        match text[at..].first_chunk().map(|next| next.map(|byte| self.0[usize::from(byte)])) {
            Some([first, second, third]) => first & second >> 1 & third >> 2 & 1 == 1,
            None => true,
        }
    }

    /// The first place from `from` on that it does not rule out. The end of the text is one.
    #[inline]
    pub(super) fn next(&self, text: &[u8], from: usize) -> usize {
        // Bit `n` says that the last `n + 1` bytes do not fit. A block leaves one verdict for each of its bytes.
        let (mut misfits, mut at) = (u32::MAX, from);
        while let Some(block) = text[at..].first_chunk::<{ Self::LENGTH }>() {
            let own = block.iter().fold(0, |own, &byte| own << 1 | u32::from(!self.0[usize::from(byte)]));
            misfits = misfits << Self::LENGTH | own;
            let ends = (!misfits >> (Self::LENGTH - 1)) as u8;
            if ends != 0 {
                return at + ends.leading_zeros() as usize + 1 - Self::LENGTH;
            }
            at += Self::LENGTH;
        }
        let mut fitting = !misfits as u8;
        let last = text[at..].iter().position(|&byte| {
            fitting = (fitting << 1 | 1) & self.0[usize::from(byte)];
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
        // Bit `n` says whether the bytes from here on fit as the `n`th and those after it.
        let step_back = |fitting: u8, &byte: &u8| (fitting >> 1 | Self::LAST_BIT) & self.0[usize::from(byte)];
        let mut fitting = text[last..text.len().min(last + Self::LENGTH)].iter().rfold(u8::MAX, step_back);
        let found = text[first..last].iter().rposition(|byte| {
            fitting = step_back(fitting, byte);
            fitting & 1 == 1
        });
        Some(first + found?)
    }
}
