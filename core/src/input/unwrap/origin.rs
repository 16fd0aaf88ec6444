//! The way back from unwrapped text to the lines of its file.

use std::borrow::Cow;

use super::json::{self, Parser};
use super::{Span, colour, dialect, prefix};
use crate::record::{Head, Record, first_line};

/// How much of a line is kept to quote it.
pub(crate) const QUOTED: usize = 400;
/// How much of that is shown when what was logged comes later in it.
const OPENING: usize = 72;
const ELISION: &str = " … ";

pub(crate) fn without_colours(quote: &str) -> String {
    String::from_utf8_lossy(&colour::strip(quote.as_bytes())).into_owned()
}

/// A quote without its wrappers, for where there is room for only a part of it.
pub(crate) fn logged_part(quote: &str) -> String {
    let quote = without_colours(
        quote.split_once(ELISION).filter(|(opening, _)| opening.len() <= OPENING).map_or(quote, |(_, rest)| rest),
    );
    let dialect = dialect::of(&[quote.as_bytes()]).unwrap_or_default();
    let text = prefix::peeled(quote.as_bytes(), dialect).text;
    let mut logged = text.to_vec();
    if json::opens_object(text) {
        Parser::new(QUOTED).read_text(text, 0, &mut |fields, from| {
            if let Some(message) = fields.message(from) {
                logged = message.value.of(&fields.bytes).to_vec();
            }
        });
    }
    String::from_utf8_lossy(&logged).into_owned()
}

/// What is known of an unwrapped chunk beside its text.
#[derive(Default)]
pub(crate) struct Origins {
    /// For each line of the chunk, its number in the file and the text from its start there.
    lines: Vec<(u64, Span)>,
    originals: Vec<u8>,
    /// Each record's start in the text, its position in `lines`, and its head.
    records: Vec<(usize, usize, Option<Head>)>,
    /// The lines at these positions, which are in order, have other words than the file and are never quoted.
    restated: Vec<usize>,
}

impl Origins {
    /// Leaves room for about as much again.
    pub(super) fn take(&mut self) -> Self {
        fn alike<T>(list: &[T]) -> Vec<T> {
            Vec::with_capacity(list.len() + list.len() / 8)
        }
        let (lines, originals, records) = (alike(&self.lines), alike(&self.originals), alike(&self.records));
        std::mem::replace(self, Self { lines, originals, records, restated: Vec::new() })
    }

    pub(super) fn open_record(&mut self, start: usize, head: Option<Head>) {
        self.records.push((start, self.lines.len(), head));
    }

    /// Lines that come from one line of the file share its text.
    pub(super) fn add_line(&mut self, number: u64, original: &[u8]) {
        let original = &original[..original.len().min(QUOTED)];
        let shared = self.lines.last().filter(|(last, span)| *last == number && span.of(&self.originals) == original);
        self.lines.push(shared.copied().unwrap_or_else(|| (number, Span::push(&mut self.originals, original))));
    }

    pub(super) fn add_restated_line(&mut self, number: u64, original: &[u8]) {
        self.restated.push(self.lines.len());
        self.add_line(number, original);
    }

    pub(in crate::input) fn len(&self) -> usize {
        self.lines.len()
    }

    pub(super) fn size(&self) -> usize {
        self.originals.len() + size_of_val(&self.lines[..]) + size_of_val(&self.records[..])
    }

    pub(in crate::input) fn records<'a>(&'a self, text: &'a [u8], first_line: u64) -> impl Iterator<Item = Record<'a>> {
        let ends = self.records.iter().skip(1).map(|&(start, line, _)| (start, line));
        self.records.iter().zip(ends.chain([(text.len(), self.len())])).map(
            move |((start, line, head), (end, next_line))| {
                let (text, number) = (&text[*start..end - 1], first_line + *line as u64);
                if next_line == line + 1 {
                    Record::of_one_line(text, *start, number, head.as_ref())
                } else {
                    Record::new(text, *start, number, head.as_ref())
                }
            },
        )
    }

    pub(in crate::input) fn move_down(&mut self, lines: u64) {
        self.lines.iter_mut().for_each(|(number, _)| *number += lines);
    }

    pub(in crate::input) fn number(&self, position: usize) -> u64 {
        self.lines[position].0
    }

    pub(in crate::input) fn is_restated(&self, position: usize) -> bool {
        self.restated.binary_search(&position).is_ok()
    }

    /// The line as the file has it. If the start of that does not show `text`, then `text` follows its first bytes.
    pub(in crate::input) fn quote(&self, position: usize, text: &[u8]) -> Cow<'_, [u8]> {
        let original = self.lines[position].1.of(&self.originals);
        if self.is_restated(position) {
            return Cow::Borrowed(original);
        }
        let original = first_line(original);
        let message =
            &text[Head::parse(text).filter(|head| head.stamp.is_none()).map_or(0, |head| head.message_start)..];
        let telling =
            message.trim_ascii().split(|byte| b"\"\t({".contains(byte)).next().unwrap_or_default().trim_ascii_end();
        let telling = &telling[..telling.len().min(24)];
        let shown = colour::strip(original);
        // For so short a text, preparing a faster search takes longer than this one.
        let starts =
            telling.first().map(|&first| memchr::memchr_iter(first, &shown[..shown.len().min(2 * OPENING + 1)]));
        if original.len() < OPENING || starts.is_none_or(|mut starts| starts.any(|at| shown[at..].starts_with(telling)))
        {
            return Cow::Borrowed(original);
        }
        let opening = original[..OPENING].utf8_chunks().next().map_or("", |chunk| chunk.valid());
        Cow::Owned([opening.as_bytes(), ELISION.as_bytes(), text.trim_ascii_start()].concat())
    }
}
