//! The postmortem: what the logs show, in the order that SRE teams know, with blanks for what only people know.
//!
//! Its words are written once, as a `Document`, which `markdown` and `html` spell.

mod aftermath;
mod appendix;
mod cause;
mod chat;
mod document;
mod factors;
mod fleet;
mod harm;
mod html;
mod markdown;
mod opening;
mod phrases;
mod sequence;
mod summary;

use foldhash::HashMap;

use self::document::{Block, Document, Line, Title};
use super::chain::{self, Stage};
use super::text::words::{Folder, count};
use super::{Detail, Finding, Incident, Report, View};

const PICTURE_WIDTH: f64 = 860.0;
/// Of all incidents together. A browser cannot open a page with thousands of pictures.
const MOST_DRAWN: usize = 50;

impl Report {
    /// The postmortem as Markdown. [`Detail::Answer`] is that of the first incident.
    pub fn to_markdown(&self, detail: Detail) -> String {
        markdown::render(&compose(self, detail, false))
    }

    /// The postmortem as one HTML file. Its pictures are complete only if the report is detailed.
    pub fn to_html(&self, detail: Detail) -> String {
        html::render(&compose(self, detail, true))
    }
}

type Alike<'a> = HashMap<(&'a str, Option<&'a str>), Vec<(usize, &'a Incident)>>;

struct Writer<'a> {
    report: &'a Report,
    folder: Folder<'a>,
    /// The numbered incidents, by the rule and node of their roots.
    alike: Alike<'a>,
    blocks: Vec<Block>,
    /// That of an incident's sections.
    level: usize,
}

/// The incident that is being written about.
struct Case<'a> {
    number: usize,
    incident: &'a Incident,
    root: &'a Finding,
    stages: Vec<Stage<'a>>,
    /// Only where there are pictures to draw.
    view: Option<View>,
}

fn cases(report: &Report, detail: Detail, with_pictures: bool) -> Vec<Case<'_>> {
    let is_wanted = |number| match detail {
        Detail::Answer => number == 1,
        Detail::Incident(wanted) => number == wanted,
        Detail::Everything => true,
    };
    let case = |(number, incident): (usize, _)| {
        let is_drawn = with_pictures && (detail != Detail::Everything || number <= MOST_DRAWN);
        let view = View::of_incident(report, number, PICTURE_WIDTH).filter(|_| is_drawn);
        Some(Case {
            number,
            incident,
            stages: chain::stages(report, incident),
            root: report.finding(incident.root)?,
            view,
        })
    };
    (1..).zip(&report.incidents).filter(|&(number, _)| is_wanted(number)).filter_map(case).collect()
}

fn compose(report: &Report, detail: Detail, with_pictures: bool) -> Document {
    if report.is_fleet() {
        return fleet::document(report, detail, with_pictures);
    }
    let cases = cases(report, detail, with_pictures);
    let mut alike = Alike::default();
    for (number, incident) in (1..).zip(&report.incidents) {
        let Some(root) = report.finding(incident.root) else { continue };
        alike.entry((root.failure(), root.node.as_deref())).or_default().push((number, incident));
    }
    let mut writer = Writer { report, alike, folder: Folder::of(report), blocks: Vec::new(), level: 2 };
    let title = match cases.as_slice() {
        [] => {
            writer.no_incident(View::of_report(report, PICTURE_WIDTH).filter(|_| with_pictures));
            Title { what: "No incident found".to_owned(), details: Vec::new() }
        }
        [case] => {
            writer.facts(case);
            writer.preface();
            writer.case(case);
            writer.other_incidents(case.number);
            writer.title(case)
        }
        _ => {
            writer.preface();
            writer.incident_table(None);
            writer.level = 3;
            for case in &cases {
                let heading = format!("Incident {}: {}", case.number, writer.title(case).in_full());
                writer.blocks.push(Block::Heading(2, Line::of(heading)));
                writer.facts(case);
                writer.case(case);
            }
            writer.level = 2;
            Title { what: count(cases.len(), "incident"), details: Vec::new() }
        }
    };
    writer.baseline();
    writer.files();
    Document { title, blocks: writer.blocks }
}

impl Writer<'_> {
    fn case(&mut self, case: &Case) {
        self.summary(case);
        self.impact(case);
        self.root_cause(case);
        self.contributing_factors(case);
        self.timeline(case);
        self.recovery(case);
        self.action_items(case);
        self.not_shown(case);
        self.evidence(case);
    }

    fn section(&mut self, title: &str) {
        self.blocks.push(Block::Heading(self.level, Line::of(title)));
    }

    fn subsection(&mut self, title: &str) {
        self.blocks.push(Block::Heading(self.level + 1, Line::of(title)));
    }

    fn paragraph(&mut self, text: impl AsRef<str>) {
        self.blocks.push(Block::Paragraph(Line::of(text)));
    }

    fn note(&mut self, text: impl AsRef<str>) {
        self.blocks.push(Block::Note(Line::of(text)));
    }

    fn list(&mut self, sentences: &[String]) {
        if !sentences.is_empty() {
            self.blocks.push(Block::List(sentences.iter().map(|text| Line::of(phrases::sentence(text))).collect()));
        }
    }
}
