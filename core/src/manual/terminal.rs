//! Lays Markdown out for a terminal. Prose is wrapped afresh, and code is not, so that it survives being copied.

use std::mem::take;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use crate::report::{Page, TextStyle};

pub(super) fn render(markdown: &str, style: TextStyle) -> String {
    let mut layout = Layout::new(style);
    for (event, range) in Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter() {
        match event {
            Event::Start(Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. }) => {
                layout.link_notes.push(link_note(link_type, &dest_url));
            }
            Event::Start(Tag::Emphasis | Tag::Strong | Tag::TableCell) => {}
            Event::Start(block) => layout.start_block(&block, follows_blank_line(&markdown[..range.start])),
            Event::End(tag) => layout.end(tag),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => layout.text.push_str(&text),
            Event::Code(code) => layout.text.extend(["`", &code, "`"]),
            Event::HardBreak => layout.write_prose(),
            Event::SoftBreak => layout.text.push(' '),
            _ => {}
        }
    }
    layout.page.finish()
}

/// What follows a link's text. A link to a runbook becomes the id that `ksleuth explain` takes.
fn link_note(link_type: LinkType, target: &str) -> String {
    if matches!(link_type, LinkType::Autolink | LinkType::Email) {
        return String::new();
    }
    match target.strip_suffix(".md") {
        Some(id) if !id.contains('/') => format!(" (see `{id}`)"),
        _ => format!(" ({target})"),
    }
}

fn follows_blank_line(before: &str) -> bool {
    let text = before.trim_end();
    !text.is_empty() && before[text.len()..].matches('\n').count() > 1
}

struct Layout {
    page: Page,
    /// The text of the present block, which is written when the block ends.
    text: String,
    /// What starts the next line: the marks of the items that it opens, and blanks under those that it continues.
    lead: String,
    /// The length that `lead` had before each open item or quotation.
    outer_leads: Vec<usize>,
    /// The next number of each open list. A list of bullets has none.
    numbers: Vec<Option<u64>>,
    link_notes: Vec<String>,
    column_names: Vec<String>,
    cells: Vec<String>,
    needs_blank_line: bool,
}

impl Layout {
    fn new(style: TextStyle) -> Self {
        Self {
            page: Page::new(style),
            text: String::new(),
            lead: String::new(),
            outer_leads: Vec::new(),
            numbers: Vec::new(),
            link_notes: Vec::new(),
            column_names: Vec::new(),
            cells: Vec::new(),
            needs_blank_line: false,
        }
    }

    fn start_block(&mut self, block: &Tag, follows_blank_line: bool) {
        // The text of an item in a tight list is in no paragraph, so only the next block ends it.
        self.write_prose();
        self.needs_blank_line |= follows_blank_line;
        match block {
            Tag::List(first_number) => self.numbers.push(*first_number),
            Tag::Item => {
                let mark = self.next_mark();
                self.indent(&mark);
            }
            Tag::TableRow => self.indent("- "),
            Tag::BlockQuote(_) => self.indent("  "),
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Link | TagEnd::Image => self.text.extend(self.link_notes.pop()),
            TagEnd::Paragraph => self.write_prose(),
            TagEnd::Heading(_) => {
                let lead = self.start_line();
                self.page.line(&[(Page::PLAIN, &lead), (Page::BOLD, &take(&mut self.text))]);
            }
            TagEnd::CodeBlock => self.write_lines("    ", Page::COMMAND),
            TagEnd::HtmlBlock => self.write_lines("", Page::PLAIN),
            TagEnd::List(_) => drop(self.numbers.pop()),
            TagEnd::Item | TagEnd::BlockQuote(_) => self.outdent(),
            TagEnd::TableCell => self.cells.push(take(&mut self.text)),
            TagEnd::TableHead => self.column_names = take(&mut self.cells),
            TagEnd::TableRow => {
                self.write_row();
                self.outdent();
            }
            _ => {}
        }
    }

    fn next_mark(&mut self) -> String {
        let Some(Some(number)) = self.numbers.last_mut() else { return "- ".to_owned() };
        let mark = format!("{number}. ");
        *number += 1;
        mark
    }

    fn indent(&mut self, mark: &str) {
        self.outer_leads.push(self.lead.len());
        self.lead.push_str(mark);
    }

    fn outdent(&mut self) {
        self.write_prose();
        self.lead.truncate(self.outer_leads.pop().unwrap_or_default());
    }

    /// Returns the lead of a new line. An item's mark is shown only once.
    fn start_line(&mut self) -> String {
        if take(&mut self.needs_blank_line) {
            self.page.blank();
        }
        let blanks = " ".repeat(self.lead.len());
        std::mem::replace(&mut self.lead, blanks)
    }

    fn write_prose(&mut self) {
        if !self.text.is_empty() {
            let lead = self.start_line();
            self.page.paragraph((Page::PLAIN, &lead), (Page::PLAIN, &take(&mut self.text)), "");
        }
    }

    fn write_lines(&mut self, margin: &str, style: anstyle::Style) {
        for line in take(&mut self.text).lines() {
            let lead = self.start_line() + margin;
            self.page.line(&[(Page::PLAIN, &lead), (style, line)]);
        }
    }

    /// Cells hold sentences and commands, which columns would cut up. So a row is an item with a line for each cell.
    fn write_row(&mut self) {
        for (name, cell) in self.column_names.clone().iter().zip(take(&mut self.cells)) {
            if cell.is_empty() {
                continue;
            }
            let is_only_code = cell.starts_with('`') && cell.ends_with('`') && cell.matches('`').count() == 2;
            self.text = if name.is_empty() { cell } else { format!("{name}: {cell}") };
            if is_only_code {
                self.write_lines("", Page::PLAIN);
            } else {
                self.write_prose();
            }
        }
    }
}
