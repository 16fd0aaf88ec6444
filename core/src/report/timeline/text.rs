//! A timeline for a terminal.

use std::io::{self, Write};

use textwrap::core::display_width;

use super::{Event, Timeline, written};
use crate::report::text::words::{Folder, count, length, number, severity_style};
use crate::report::{Page, Severity, TextStyle};
use crate::time::{MINUTE, Millis};
use crate::words::span_in_words;

const SILENCE: Millis = 5 * MINUTE;
const WIDEST_GAP: usize = 200;
const WIDEST_NODE: usize = 16;

impl Timeline<'_> {
    /// A line for each event, never wrapped so that it can be searched, under a heading for each day, with long silences marked.
    pub fn to_text(&self, style: TextStyle) -> String {
        written(|out| self.write_text(style, out))
    }

    /// Like [`Timeline::to_text`], without holding all of it in memory.
    ///
    /// # Errors
    ///
    /// Those of `out`.
    pub fn write_text(&self, style: TextStyle, out: &mut dyn Write) -> io::Result<()> {
        let (mut page, folder) = (Page::new(style), Folder::of(self.report));
        let nodes = self.events.iter().map(|event| display_width(&event.cluster_and_node()));
        let node_width =
            nodes.max().unwrap_or(0).min(if self.report.is_fleet() { 2 * WIDEST_NODE } else { WIDEST_NODE });
        let (mut day, mut latest) = (None, None);
        for event in &self.events {
            if let Some((first, last)) = event.span() {
                if let Some(quiet) = latest.map(|latest| first - latest).filter(|&quiet| quiet >= SILENCE) {
                    page.indented(14, Page::DIM, &format!("... nothing for {} ...", span_in_words(quiet)));
                }
                latest = latest.max(Some(last));
            }
            if let Some(time) = event.first {
                let heading = format!("{} {}", time.date(), time.offset().as_deref().unwrap_or("(zone unknown)"));
                if day.as_ref() != Some(&heading) {
                    page.line(&[(Page::BOLD, &heading)]);
                    day = Some(heading);
                }
            }
            let time = event.first.map(|time| format!("{}  ", time.to_the_millisecond())).unwrap_or_default();
            let severity = if event.severity == Severity::Info { String::new() } else { event.severity.to_string() };
            let lead = format!("{time}{severity:9}{:node_width$}  ", event.cluster_and_node());
            let (text, place) = (with_repeats(event), folder.place(&event.path, event.line));
            let used: usize = [&lead, &text, &place].map(|part| display_width(part)).iter().sum();
            let gap = " ".repeat(style.width.saturating_sub(used).clamp(2, WIDEST_GAP));
            page.line(&[(severity_style(event.severity), &lead), (Page::PLAIN, &(text + &gap)), (Page::DIM, &place)]);
            out.write_all(std::mem::replace(&mut page, Page::new(style)).finish().as_bytes())?;
        }
        Ok(())
    }
}

fn with_repeats(event: &Event) -> String {
    let text = event.text.trim_end_matches('.');
    if event.count < 2 {
        return text.to_owned();
    }
    let over = length(event.first, event.last).map(|length| format!(" over {length}")).unwrap_or_default();
    let on = match event.partitions.len() {
        0 | 1 => String::new(),
        partitions => format!(", {}", count(partitions, "partition")),
    };
    format!("{text} (x{}{over}{on})", number(event.count))
}
