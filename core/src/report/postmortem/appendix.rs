//! What a doubting reader checks: the evidence, the other incidents, and the files.

use indexmap::IndexMap;

use super::document::{Block, Line, Span};
use super::phrases::listed;
use super::{Case, Writer};
use crate::report::text::words::{count, length, number, period, status};
use crate::report::{Confidence, Incident, Source, Time};

const MOST_QUOTES: usize = 4;
const MOST_ROWS: usize = 30;
const MOST_PROBLEMS: usize = 10;

impl Writer<'_> {
    pub(super) fn evidence(&mut self, case: &Case) {
        self.section("Evidence");
        for stage in &case.stages {
            let records =
                count(stage.findings.iter().map(|finding| finding.count).fold(0, usize::saturating_add), "record");
            let heading = format!("Step {}: {} ({records}).", stage.number, self.report.title(&stage.lead.rule));
            self.paragraph(heading);
            // One line from each of several findings says more than several from one.
            let each = MOST_QUOTES.div_ceil(stage.findings.len());
            let lines = stage.findings.iter().flat_map(|finding| finding.evidence.iter().take(each)).take(MOST_QUOTES);
            let quotes = lines.map(|line| (self.folder.place(&line.path, line.line), line.text.trim().to_owned()));
            self.blocks.push(Block::Quotes(quotes.collect()));
        }
    }

    pub(super) fn other_incidents(&mut self, number: usize) {
        if self.report.incidents.len() > 1 {
            self.section("Other incidents in these logs");
            self.incident_table(Some(number));
        }
    }

    pub(super) fn incident_table(&mut self, without: Option<usize>) {
        let report = self.report;
        let row = |(number, incident): (usize, &Incident)| {
            let root = report.finding(incident.root)?;
            let node = root.node.as_ref().map(|node| format!(" ({node})")).unwrap_or_default();
            let doubt = if incident.confidence == Confidence::Unknown { "; cause unknown" } else { "" };
            let lasted = length(incident.start, incident.end).map(|length| format!("{length}, ")).unwrap_or_default();
            Some(vec![
                Line::of(number.to_string()),
                Line::of(incident.start.map(Time::to_the_second).unwrap_or_default()),
                Line::default().with(Span::Tag(incident.severity.to_string())),
                Line::of(format!("{}{node}{doubt}", report.title(&root.rule))),
                Line::of(format!("{lasted}{}", status(incident.status))),
            ])
        };
        let mut incidents = (1..).zip(&report.incidents).filter(|&(number, _)| Some(number) != without);
        let rows = incidents.by_ref().take(if without.is_some() { MOST_ROWS / 2 } else { usize::MAX }).filter_map(row);
        self.blocks.push(Block::Table(&["No.", "Began", "Severity", "What failed", "Outcome"], rows.collect()));
        if let more @ 1.. = incidents.count() {
            self.note(format!("And {} more.", number(more)));
        }
    }

    pub(super) fn files(&mut self) {
        let report = self.report;
        self.section("Files read");
        let records = report.sources.iter().map(|source| source.records).fold(0, u64::saturating_add);
        let within = if self.folder.0.is_empty() {
            Line::default()
        } else {
            Line::of(", in ").with(Span::Code(self.folder.0.to_owned()))
        };
        let mut line = Line::of(format!("{} with {}", count(report.file_count(), "file"), count(records, "record")));
        line.0.extend(within.0);
        self.blocks.push(Block::Paragraph(line.then(".")));

        let row = |(name, sources): (&&str, &Vec<&Source>)| {
            let name = if let [only] = sources.as_slice() {
                self.folder.shorten(&only.path).to_owned()
            } else {
                format!("{name}*")
            };
            let mut nodes: Vec<_> = sources.iter().filter_map(|source| source.node.as_ref()).collect();
            nodes.sort();
            nodes.dedup();
            let first = sources.iter().filter_map(|source| source.first).min_by_key(|time| time.as_millisecond());
            let last = sources.iter().filter_map(|source| source.last).max_by_key(|time| time.as_millisecond());
            let files = if sources.len() > 1 { format!(" ({})", count(sources.len(), "file")) } else { String::new() };
            let records = sources.iter().map(|source| source.records).fold(0, u64::saturating_add);
            vec![
                Line::default().with(Span::Place(name)).then(files),
                Line::of(listed(&nodes, 2)),
                Line::of(number(records)),
                Line::of(period(first, last).unwrap_or_default()),
            ]
        };
        let rows = self.grouped_sources().iter().map(row).collect();
        self.blocks.push(Block::Table(&["File", "Written by", "Records", "Covers"], rows));
        self.unread();
    }

    /// Each file alone if they are few, or else a log with its rotations, or else a whole folder.
    fn grouped_sources(&self) -> IndexMap<&str, Vec<&Source>> {
        let ends: [fn(&str) -> Option<usize>; 3] = [
            |_| None,
            |path| Some(path.rfind(".log")? + ".log".len()),
            |path| Some(path.rfind(['/', '\\']).map_or(0, |separator| separator + 1)),
        ];
        let mut groups: IndexMap<&str, Vec<&Source>> = IndexMap::new();
        for end in ends {
            groups.clear();
            for source in &self.report.sources {
                let path = self.folder.shorten(&source.path);
                groups.entry(&path[..end(path).unwrap_or(path.len())]).or_default().push(source);
            }
            if groups.len() <= MOST_ROWS {
                break;
            }
        }
        groups
    }

    fn unread(&mut self) {
        let report = self.report;
        let partly =
            report.sources.iter().flat_map(|file| file.problems.iter().map(|why| (&file.path, "partly read", why)));
        let mut problems = partly.chain(report.skipped.iter().map(|file| (&file.path, "skipped", &file.reason)));
        let item = |(path, outcome, why): (&String, _, &String)| {
            Line::default()
                .with(Span::Code(self.folder.shorten(path).to_owned()))
                .then(format!(" was {outcome}: {why}."))
        };
        let mut items: Vec<_> = problems.by_ref().take(MOST_PROBLEMS).map(item).collect();
        if let more @ 1.. = problems.count() {
            items.push(Line::of(format!("{} more were skipped or partly read.", number(more))));
        }
        if !items.is_empty() {
            self.blocks.push(Block::List(items));
        }
    }
}
