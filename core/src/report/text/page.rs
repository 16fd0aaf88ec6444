//! Lines for a terminal: wrapped, styled, and with nothing from a log that the terminal would act on.

use std::fmt::Write;

use anstyle::Style;
use itertools::Itertools;
use textwrap::core::{Word, display_width};

use super::TextStyle;
use crate::words::printable;

/// Splits at spaces, but not at the one in `3.8 s`.
fn words_with_their_units(line: &str) -> Box<dyn Iterator<Item = Word<'_>> + '_> {
    let is_unit = |before: &str, rest: &str| {
        let word = rest.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
        before.trim_end().ends_with(|c: char| c.is_ascii_digit()) && ["ms", "s", "min", "h", "MB"].contains(&word)
    };
    let starts = line.match_indices(' ').map(|(space, _)| space + 1).filter(move |&start| {
        let (before, rest) = line.split_at(start);
        !(rest.is_empty() || rest.starts_with(' ') || is_unit(before, rest))
    });
    let bounds = std::iter::once(0).chain(starts).chain([line.len()]);
    Box::new(bounds.tuple_windows().map(|(start, end)| Word::from(&line[start..end])))
}

pub(crate) struct Page {
    out: String,
    width: usize,
    colour: bool,
}

impl Page {
    pub(crate) const PLAIN: Style = Style::new();
    pub(crate) const BOLD: Style = Style::new().bold();
    pub(crate) const DIM: Style = Style::new().dimmed();
    pub(crate) const COMMAND: Style = anstyle::AnsiColor::Cyan.on_default();

    pub(crate) fn new(style: TextStyle) -> Self {
        Self { out: String::new(), width: style.width.max(40), colour: style.colour }
    }

    pub(crate) fn finish(self) -> String {
        self.out
    }

    fn push(&mut self, style: Style, text: &str) {
        let style = if self.colour { style } else { Self::PLAIN };
        // Writing to a string cannot fail.
        let _ = write!(self.out, "{style}{}{style:#}", printable(text));
    }

    pub(crate) fn blank(&mut self) {
        self.out.push('\n');
    }

    /// One line, never wrapped: a command must survive being copied.
    pub(crate) fn line(&mut self, parts: &[(Style, &str)]) {
        parts.iter().for_each(|&(style, text)| self.push(style, text));
        self.blank();
    }

    pub(crate) fn heading(&mut self, title: &str, note: &str) {
        self.blank();
        self.paragraph(
            (Self::BOLD, &format!("{title}{}", if note.is_empty() { "" } else { "  " })),
            (Self::PLAIN, note),
            "",
        );
    }

    /// `text` wrapped, hanging from the end of `lead`, and `tail` at the right margin of its last line.
    pub(crate) fn paragraph(&mut self, lead: (Style, &str), (style, text): (Style, &str), tail: &str) {
        let lead_width = display_width(lead.1);
        let indent = " ".repeat(lead_width.min(self.width / 3));
        let (text, first_indent) = (printable(text), " ".repeat(lead_width));
        let options = textwrap::Options::new(self.width).initial_indent(&first_indent).subsequent_indent(&indent);
        let options = options.break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation);
        let options = options.word_separator(textwrap::WordSeparator::Custom(words_with_their_units));
        let mut column = lead_width;
        self.push(lead.0, lead.1);
        for (number, line) in textwrap::wrap(&text, options).iter().enumerate() {
            if number > 0 {
                self.blank();
            }
            self.push(style, if number == 0 { line.get(lead_width..).unwrap_or_default() } else { line });
            column = display_width(line);
        }
        if !tail.is_empty() {
            if column + 2 + display_width(tail) > self.width {
                self.blank();
                column = 0;
            }
            self.out.push_str(&" ".repeat(self.width.saturating_sub(column + display_width(tail))));
            self.push(Self::DIM, tail);
        }
        self.blank();
    }

    pub(crate) fn indented(&mut self, indent: usize, style: Style, text: &str) {
        self.paragraph((Self::PLAIN, &" ".repeat(indent)), (style, text), "");
    }

    /// One line, with `text` cut short to fit between `lead` and `tail`.
    pub(crate) fn row(&mut self, lead: (Style, &str), (style, text): (Style, &str), tail: &str) {
        let margin = if tail.is_empty() { 0 } else { display_width(tail) + 2 };
        let room = self.width.saturating_sub(display_width(lead.1) + margin).max(self.width / 3);
        let mut text = printable(text.trim()).into_owned();
        if display_width(&text) > room {
            text = text.chars().take(room - 3).chain("...".chars()).collect();
        }
        let gap = " ".repeat(if tail.is_empty() { 0 } else { room.saturating_sub(display_width(&text)) + 2 });
        self.line(&[lead, (style, &text), (Self::PLAIN, &gap), (Self::DIM, tail)]);
    }
}

#[cfg(test)]
mod tests {
    use super::words_with_their_units;

    #[test]
    fn a_number_keeps_its_unit_but_no_other_word() {
        let words: Vec<_> = words_with_their_units("for  3.8 s, then 2 more in 5 min.").map(|word| word.word).collect();
        assert_eq!(words, ["for", "3.8 s,", "then", "2", "more", "in", "5 min."]);
    }
}
