//! Joins a text's lines into records.

use std::sync::OnceLock;

use super::{Head, Record, Shape, heads, line_ends};

/// Where the lines of a text are. Each method must be given that same text.
pub(crate) struct Lines {
    ends: Vec<usize>,
    /// They are read by the thread that wants the records, which need not be the one that read the text.
    heads: OnceLock<Vec<Option<Head>>>,
}

impl Lines {
    pub(crate) fn new(text: &[u8]) -> Self {
        Self { ends: line_ends::find(text), heads: OnceLock::new() }
    }

    /// This leaves out a last line that has no line feed.
    pub(crate) fn whole(&self) -> u64 {
        self.ends.len() as u64
    }

    /// The text's first line has the number `first`.
    pub(crate) fn records<'a>(&'a self, text: &'a [u8], first: u64) -> impl Iterator<Item = Record<'a>> {
        let ends = &self.ends[..];
        let start = |line: usize| line.checked_sub(1).map_or(0, |before| ends[before] + 1);
        let end = |line: usize| ends.get(line).copied().unwrap_or(text.len());
        let text_of = move |line: usize| &text[start(line)..end(line)];
        let lines = ends.len() + usize::from(start(ends.len()) < text.len());
        let (heads, mut next) = (&self.heads.get_or_init(|| heads::read((0..lines).map(text_of)))[..], 0);
        std::iter::from_fn(move || {
            let (own, head) = (next, heads.get(next)?.as_ref());
            let opening = text_of(own);
            next += 1;
            while heads.get(next).is_some_and(Option::is_none)
                && (head.is_some() || Shape::of(opening).is_continued_by(text_of(next)))
            {
                next += 1;
            }
            let (text, line) = (&text[start(own)..end(next - 1)], first + own as u64);
            // A lone stamp is a viewer's column, in the viewer's zone. It counts only where a record has no time of its own.
            let dates_the_next = || matches!(heads.get(next), Some(Some(below)) if below.stamp.is_none());
            let head = head.filter(|head| !head.is_all_of(text) || dates_the_next());
            Some(Record { text, start: start(own), line, head, first_line_length: opening.len() })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(text: &str) -> Vec<(u64, &str)> {
        let lines = Lines::new(text.as_bytes());
        let records = lines.records(text.as_bytes(), 1);
        records.map(|record| (record.line, &text[record.start..][..record.text.len()])).collect()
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
