//! Splits text into records: a line that opens one, and the lines that continue it. Knows nothing of rules.

mod head;
mod heads;
mod level;
mod line_ends;
mod lines;
mod placement;
mod shape;
pub(crate) mod stamp;

pub(crate) use self::head::Head;
pub use self::level::Level;
pub(crate) use self::lines::Lines;
pub(crate) use self::shape::Shape;

/// One logged event, with its stack trace or config dump.
pub(crate) struct Record<'a> {
    /// Without the last line end.
    pub text: &'a [u8],
    /// Where `text` starts in the text that was split.
    pub start: usize,
    pub line: u64,
    /// `None` for text that has neither a stamp nor a level.
    pub head: Option<&'a Head>,
    first_line_length: usize,
}

impl<'a> Record<'a> {
    pub(crate) fn new(text: &'a [u8], start: usize, line: u64, head: Option<&'a Head>) -> Self {
        Self { text, start, line, head, first_line_length: first_line(text).len() }
    }

    pub(crate) fn of_one_line(text: &'a [u8], start: usize, line: u64, head: Option<&'a Head>) -> Self {
        Self { text, start, line, head, first_line_length: text.len() }
    }

    pub(crate) fn first_line(&self) -> &'a [u8] {
        &self.text[..self.first_line_length]
    }

    pub(crate) fn level(&self) -> Option<Level> {
        self.head?.level
    }

    /// All that follows the stamp and the level.
    pub(crate) fn message(&self) -> &'a [u8] {
        self.text.get(self.head.map_or(0, |head| head.message_start)..).unwrap_or_default()
    }

    pub(crate) fn lines(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        lines(self.text)
    }

    /// Whether the byte at `offset` was printed by the JVM as a thread died. That goes to standard error without a stamp,
    /// so it only seems to continue the record above.
    pub(crate) fn is_uncaught_at(&self, offset: usize) -> bool {
        const OPENING: &[u8] = b"\nException in thread \"";
        let until = self.text.len().min(offset + OPENING.len());
        offset > self.first_line_length && memchr::memmem::find(&self.text[..until], OPENING).is_some()
    }

    /// The number and text of the line that holds the byte at `offset` of `text`.
    pub(crate) fn line_at(&self, offset: usize) -> (u64, &'a [u8]) {
        if offset <= self.first_line_length {
            return (self.line, self.first_line());
        }
        let before = &self.text[..offset];
        let start = memchr::memrchr(b'\n', before).map_or(0, |end| end + 1);
        (self.line + count_lines(before), first_line(&self.text[start..]))
    }
}

/// Like `split`, but vectorised.
pub(crate) fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\n', text).chain([text.len()]);
    ends.map(move |end| &text[std::mem::replace(&mut start, end + 1)..end])
}

pub(crate) fn count_lines(text: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', text).count() as u64
}

pub(crate) fn first_line(text: &[u8]) -> &[u8] {
    &text[..memchr::memchr(b'\n', text).unwrap_or(text.len())]
}
