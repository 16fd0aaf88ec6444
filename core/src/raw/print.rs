//! Writes records one at a time, for a terminal, a script or a spreadsheet.

use std::io::{self, Write};

use anstyle::Style;
use textwrap::core::display_width;

use super::{Index, Level, Record};
use crate::own_output::RAW_CSV_HEADER;
use crate::record::Head;
use crate::report::words::{Folder, in_cluster};
use crate::report::{Page, Severity, TextStyle, Time, csv_rows, severity_style};
use crate::time::DAY;
use crate::words::printable;

const WIDEST_NODE: usize = 16;

/// How records are written.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Format {
    /// Under a heading for each day, and never wrapped, so that it can be searched.
    Text(TextStyle),
    /// One JSON object a line.
    Json,
    /// RFC 4180, with a header. No cell is a formula.
    Csv,
}

/// Writes records in the order in which it is given them.
pub struct Printer<'a, W> {
    out: W,
    format: Format,
    folder: Folder<'a>,
    node_width: usize,
    /// What the last heading said, if there was one.
    day: Option<Day>,
}

/// A day and its zone, or nothing for the records that have no date.
type Day = Option<(i64, Option<i16>)>;

impl<'a, W: Write> Printer<'a, W> {
    /// Writes the header, if the format has one. `out` should be buffered.
    pub fn new(index: &'a Index, format: Format, mut out: W) -> io::Result<Self> {
        if matches!(format, Format::Csv) {
            write!(out, "{RAW_CSV_HEADER}\r\n")?;
        }
        let node_width = index.nodes().into_iter().map(display_width).max().unwrap_or(1).min(WIDEST_NODE);
        let node_width = node_width + index.clusters.keys().map(|name| display_width(name) + 1).max().unwrap_or(0);
        Ok(Self { out, format, folder: index.folder(), node_width, day: None })
    }

    /// Writes one record.
    pub fn print(&mut self, record: &Record) -> io::Result<()> {
        match self.format {
            Format::Text(style) => self.print_text(record, style),
            Format::Json => {
                serde_json::to_writer(&mut self.out, record)?;
                writeln!(self.out)
            }
            Format::Csv => self.out.write_all(csv_rows([cells(record)].into_iter())?.as_bytes()),
        }
    }

    /// Passes on all that has been written so far.
    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    fn print_text(&mut self, record: &Record, style: TextStyle) -> io::Result<()> {
        let [bold, dim, of_level] = [Page::BOLD, Page::DIM, level_style(record.level)]
            .map(|wanted| if style.colour { wanted } else { Page::PLAIN });
        let day = record.time.map(|Time(stamp)| (stamp.wall / DAY, stamp.offset));
        if self.day.replace(day) != Some(day) {
            writeln!(self.out, "{bold}{}{bold:#}", heading(record.time))?;
        }
        if let Some(time) = record.time {
            write!(self.out, "{}  ", time.to_the_millisecond())?;
        }
        let (node, width) =
            (in_cluster(record.cluster.as_deref(), record.node.as_deref().or(Some("-"))), self.node_width);
        let node = printable(&node);
        let level = record.level.map_or("-", Level::name).to_uppercase();
        let (message, place) = (record.message(), self.folder.place(&record.path, record.line));
        let mut lines = message.split('\n');
        let (first, place) = (printable(lines.next().unwrap_or_default()), printable(&place));
        writeln!(self.out, "{of_level}{node:width$}  {level:5}{of_level:#}  {first}  {dim}{place}{dim:#}")?;
        // The indent keeps a line of a log from passing for a record.
        lines.try_for_each(|line| writeln!(self.out, "    {}", printable(&line.replacen('\t', "    ", 1))))
    }
}

impl Record<'_> {
    /// The text without the stamp and the level that it opens with. Beside the record's time, a stamp in another zone
    /// would mislead.
    pub fn message(&self) -> &str {
        let text = self.text.as_str();
        let Some(head) = Head::parse(text.lines().next().unwrap_or_default().as_bytes()) else { return text };
        let mut rest = text;
        if head.stamp.is_some() {
            let (before, after) = (text.get(..head.stamp_span.start), text.get(head.stamp_span.end..));
            rest = match (before, after) {
                _ if self.time.is_none() => return text,
                (Some(""), Some(after)) => after.strip_prefix(": ").unwrap_or(after),
                (Some("["), Some(after)) if let Some(after) = after.strip_prefix(']') => after,
                _ => return text,
            };
        }
        let rest = rest.trim_start_matches(' ');
        match (rest.split_once(' '), self.level) {
            (Some((word, message)), Some(level)) if word.eq_ignore_ascii_case(level.name()) => {
                message.trim_start_matches(' ')
            }
            _ => rest,
        }
    }
}

fn heading(time: Option<Time>) -> String {
    match time {
        Some(time) => format!("{} {}", time.date(), time.offset().as_deref().unwrap_or("(zone unknown)")),
        None => "Without a date".to_owned(),
    }
}

fn level_style(level: Option<Level>) -> Style {
    severity_style(match level {
        Some(Level::Warn) => Severity::Warning,
        Some(Level::Error) => Severity::Error,
        Some(Level::Fatal) => Severity::Critical,
        _ => Severity::Info,
    })
}

fn cells(record: &Record) -> [String; 6] {
    [
        record.time.map(|time| time.to_string()).unwrap_or_default(),
        in_cluster(record.cluster.as_deref(), record.node.as_deref()),
        record.level.map(Level::name).unwrap_or_default().to_owned(),
        record.path.to_string(),
        record.line.to_string(),
        record.text.clone(),
    ]
}
