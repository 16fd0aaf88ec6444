//! Splits text into records: a line that opens one, and the lines that continue it. Knows nothing of rules.

mod head;
mod heads;
mod level;
pub(crate) mod line_ends;
mod placement;
mod shape;
pub(crate) mod stamp;

pub(crate) use self::head::Head;
pub use self::level::Level;
pub(crate) use self::shape::Shape;

/// One logged event, with its stack trace or config dump.
pub(crate) struct Record<'a> {
    /// Without the last line end.
    pub text: &'a [u8],
    /// Where `text` starts in the text that was split.
    pub start: usize,
    pub line: u64,
    /// `None` for text that has neither a stamp nor a level.
    pub head: Option<Head>,
    first_line_length: usize,
}

impl<'a> Record<'a> {
    pub(crate) fn new(text: &'a [u8], start: usize, line: u64, head: Option<Head>) -> Self {
        Self { text, start, line, head, first_line_length: first_line(text).len() }
    }

    pub(crate) fn of_one_line(text: &'a [u8], start: usize, line: u64, head: Option<Head>) -> Self {
        Self { text, start, line, head, first_line_length: text.len() }
    }

    pub(crate) fn first_line(&self) -> &'a [u8] {
        &self.text[..self.first_line_length]
    }

    pub(crate) fn level(&self) -> Option<Level> {
        self.head.as_ref()?.level
    }

    /// All that follows the stamp and the level.
    pub(crate) fn message(&self) -> &'a [u8] {
        self.text.get(self.head.as_ref().map_or(0, |head| head.message_start)..).unwrap_or_default()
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

/// The records of `text`, which has these `line_ends` and whose first line has the number `line`.
pub(crate) fn records<'a>(text: &'a [u8], line_ends: &[usize], first: u64) -> impl Iterator<Item = Record<'a>> {
    let start = |line: usize| line.checked_sub(1).map_or(0, |before| line_ends[before] + 1);
    let end = |line: usize| line_ends.get(line).copied().unwrap_or(text.len());
    let text_of = move |line: usize| &text[start(line)..end(line)];
    let lines = line_ends.len() + usize::from(start(line_ends.len()) < text.len());
    let (heads, mut next) = (heads::read((0..lines).map(text_of)), 0);
    std::iter::from_fn(move || {
        let (own, head) = (next, heads.get(next)?);
        let opening = text_of(own);
        next += 1;
        while heads.get(next).is_some_and(Option::is_none)
            && (head.is_some() || Shape::of(opening).is_continued_by(text_of(next)))
        {
            next += 1;
        }
        let (text, line) = (&text[start(own)..end(next - 1)], first + own as u64);
        Some(Record { text, start: start(own), line, head: head.clone(), first_line_length: opening.len() })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(text: &str) -> Vec<(u64, &str)> {
        records(text.as_bytes(), &line_ends::find(text.as_bytes()), 1)
            .map(|record| (record.line, str::from_utf8(record.text).unwrap()))
            .collect()
    }

    #[test]
    fn a_stack_trace_belongs_to_its_record() {
        let failure = "[2024-01-02 03:04:05,006] ERROR failed\njava.io.IOException: no\n\tat a.B.c(B.java:1)";
        let next = "[2024-01-02 03:04:06,000] INFO fine";
        assert_eq!(split(&format!("{failure}\n{next}\n")), [(1, failure), (4, next)]);
    }

    #[test]
    fn text_without_stamps_is_split_by_its_shape() {
        let trace = "a.Failure: no\nat a.B.c(B.java:1)\nCaused by: a.Other\n  detail";
        assert_eq!(split(&format!("{trace}\nsomething else")), [(1, trace), (5, "something else")]);
    }

    #[test]
    fn the_traces_of_other_languages_stay_whole() {
        let python = "Traceback (most recent call last):\n  File \"a.py\", line 1, in f\n    g()\nKeyError: 'a'\n\n\
            During handling of the above exception, another exception occurred:\n\n\
            Traceback (most recent call last):\n  File \"a.py\", line 3, in f\nkafka.errors.Gone";
        let go = "panic: no\n\ngoroutine 1 [running]:\nmain.(*C).Put(...)\n\t/a.go:3\ncreated by main.main\n\t/a.go:9";
        let ruby = "a.rb:7:in 'send': lost (Lost)\n\tfrom a.rb:9:in '<main>'\nb.rb:3:in 'read': closed (IOError)";
        for trace in [python, go, ruby, "thread 'main' panicked at a.rs:2:5:\nNo broker"] {
            assert_eq!(split(&format!("{trace}\n[main] INFO next"))[0], (1, trace));
        }
        assert_eq!(split(&format!("{python}\nThe end came")).len(), 2);
    }
}
