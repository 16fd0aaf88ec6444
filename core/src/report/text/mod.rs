//! The report for a terminal: the answer on the first screen, and the rest on request.

pub(super) mod baseline;
mod fleet;
mod incident;
pub(super) mod kinds;
mod page;
mod rest;
mod unexplained;
pub(super) mod words;

pub(crate) use self::page::Page;
use self::words::{Folder, NoIncident};
use super::{Incident, Report};

const SCREEN_LINES: usize = 70;

/// How text is laid out.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TextStyle {
    /// In columns.
    pub width: usize,
    /// Whether to use ANSI colours.
    pub colour: bool,
}

impl Default for TextStyle {
    fn default() -> Self {
        Self { width: 110, colour: false }
    }
}

/// How much of a report to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Detail {
    /// The most important incident and a line on each of the next few: about one screen.
    Answer,
    /// One incident in full, counted from 1.
    Incident(usize),
    /// Every incident, finding, setting and file.
    Everything,
}

impl Report {
    /// The report as text for a terminal.
    pub fn to_text(&self, detail: Detail, style: TextStyle) -> String {
        let text = self.lay_out(detail, style, false);
        if detail == Detail::Answer && text.lines().count() > SCREEN_LINES {
            self.lay_out(detail, style, true)
        } else {
            text
        }
    }

    fn lay_out(&self, detail: Detail, style: TextStyle, is_crowded: bool) -> String {
        if self.is_fleet() {
            return fleet::lay_out(self, detail, style, is_crowded);
        }
        let mut writer = Writer {
            report: self,
            fleet: None,
            numbers: (1..=self.incidents.len()).collect(),
            folder: Folder::of(self),
            page: Page::new(style),
            is_brief: detail == Detail::Answer,
            is_crowded,
        };
        writer.overview();
        writer.body(detail);
        writer.page.finish()
    }
}

struct Writer<'a> {
    /// It is on one cluster.
    report: &'a Report,
    /// This is the report that it was taken out of.
    fleet: Option<&'a Report>,
    /// These are the numbers by which the user knows its incidents.
    numbers: Vec<usize>,
    folder: Folder<'a>,
    page: Page,
    is_brief: bool,
    /// The answer has too many lines with all of its usual timeline and advice.
    is_crowded: bool,
}

impl<'a> Writer<'a> {
    fn overview(&mut self) {
        if !self.folder.0.is_empty() {
            self.page.line(&[(Page::BOLD, self.folder.0)]);
        }
        self.page.indented(0, Page::PLAIN, &words::overview(self.report));
    }

    fn body(&mut self, detail: Detail) {
        let numbered = self.numbers.clone().into_iter().zip(&self.report.incidents);
        match detail {
            _ if self.report.incidents.is_empty() => self.nothing_found(),
            Detail::Answer => numbered.take(1).for_each(|(number, incident)| self.incident(number, incident)),
            Detail::Everything => numbered.for_each(|(number, incident)| self.incident(number, incident)),
            Detail::Incident(wanted) => {
                let chosen = numbered.filter(|&(number, _)| number == wanted);
                return chosen.for_each(|(number, incident)| self.incident(number, incident));
            }
        }
        self.rest();
    }

    fn nothing_found(&mut self) {
        let (title, text) = match NoIncident::of(self.report) {
            _ if self.report.overview.window_is_empty => ("NO RECORDS", words::EMPTY_WINDOW.to_owned()),
            _ if !self.report.standing.is_empty() => ("NO INCIDENT", words::ONLY_STANDING.to_owned()),
            NoIncident::NoLogs => {
                ("NO KAFKA LOGS", "Nothing here looks like a log of Kafka, ZooKeeper, a client or a JVM.".to_owned())
            }
            NoIncident::Unexplained(records) => {
                ("NO KNOWN FAILURE", format!("But the logs hold {records} that no rule explains."))
            }
            NoIncident::NothingFound => ("NOTHING FOUND", words::nothing_found(self.report).to_owned()),
        };
        self.page.heading(title, &text);
    }

    fn room_for(&self, entries: usize) -> usize {
        if self.is_crowded { entries.div_ceil(2) } else { entries }
    }

    fn title_of(&self, rule: &str) -> &'a str {
        self.report.rules.get(rule).map_or("", |rule| &rule.title)
    }

    /// Incidents with the same key are one failure that came back.
    fn recurrence_key(&self, incident: &Incident) -> Option<(&'a str, Option<&'a str>)> {
        self.report.finding(incident.root).map(|root| (root.failure(), root.node.as_deref()))
    }
}
