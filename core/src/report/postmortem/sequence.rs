//! The incident's timeline, and how it ended.

use indexmap::IndexMap;

use super::document::{Block, Line, Span};
use super::phrases::{clause, clock, listed, sentence, zone};
use super::{Case, Writer};
use crate::report::text::words::{count, length, number};
use crate::report::{Finding, Happening, Severity, Status};

/// More entries of one kind than this are folded into the first.
const MOST_ALIKE: usize = 3;

impl Writer<'_> {
    pub(super) fn timeline(&mut self, Case { incident, .. }: &Case) {
        self.section("Timeline");
        if let Some(start) = incident.start {
            let zone = zone(start).unwrap_or("the logs' own time, whose zone they do not give".to_owned());
            self.note(format!("Times are on {}, in {zone}. Each entry was seen at the line given.", start.date()));
        }
        let entries = incident.timeline.iter().filter_map(|entry| Some((entry, self.report.finding(entry.finding)?)));
        let mut alike: IndexMap<_, Vec<_>> = IndexMap::new();
        for (position, (entry, finding)) in entries.enumerate() {
            alike.entry((&finding.rule, entry.recovery)).or_default().push((position, entry, finding));
        }
        let runs = alike.values().flat_map(|all| all.chunks(if all.len() > MOST_ALIKE { all.len() } else { 1 }));
        let mut runs: Vec<_> = runs.collect();
        runs.sort_by_key(|run| run[0].0);
        let row = |run: &[(usize, &Happening, &Finding)]| {
            let ((_, entry, finding), more) = (run[0], &run[1..]);
            let mut text = sentence(&entry.text);
            if let Some(over) = length(finding.first, finding.last).filter(|_| !entry.recovery && finding.count > 3) {
                text += &format!(" Logged {} over {over}.", count(finding.count, "time"));
            }
            if let Some((_, last, _)) = more.last() {
                let until = last.time.map(|time| format!(", the last at {}", clock(time, incident)));
                text += &format!(" {} more like it followed{}.", number(more.len()), until.unwrap_or_default());
            }
            vec![
                Line::of(entry.time.map(|time| clock(time, incident)).unwrap_or_default()),
                Line::default().with(Span::Tag(if entry.recovery {
                    "recovery".into()
                } else {
                    finding.severity.to_string()
                })),
                Line::of(text),
                Line::default().with(Span::Place(self.folder.place(&entry.path, entry.line))),
            ]
        };
        self.blocks
            .push(Block::Table(&["Time", "Kind", "What happened", "Source"], runs.into_iter().map(row).collect()));
    }

    pub(super) fn recovery(&mut self, Case { incident, stages, .. }: &Case) {
        self.section("Recovery");
        let recoveries = incident.timeline.iter().filter(|entry| entry.recovery);
        let mut signs = recoveries.filter_map(|entry| {
            let at = entry.time.map(|time| format!(" at {}", clock(time, incident))).unwrap_or_default();
            Some((at, clause(&entry.text, self.report.finding(entry.finding)?)))
        });
        let last = signs.next_back();
        let first = signs.next().filter(|first| last.as_ref().is_some_and(|last| last.0 != first.0));
        let verdict = match incident.status {
            Status::Recovered if last.is_some() => None,
            Status::Recovered => Some("The logs show that the incident is over."),
            Status::Stopped => Some("The failure's lines stopped while the logs went on."),
            Status::Ongoing => Some("The failure was still repeating where the logs end, so it may not be over."),
            Status::Unresolved => Some("The logs do not show a full recovery, so the incident may not be over."),
        };
        let mut sentences: Vec<_> = verdict.map(str::to_owned).into_iter().collect();
        sentences.extend(last.map(|(at, sign)| match (first, verdict) {
            (Some((began, first)), None) => format!("Recovery began{began}: {first} Its last sign came{at}: {sign}"),
            (None, None) => format!("The logs show the recovery{at}: {sign}"),
            (_, Some(_)) => format!("The last sign of a partial recovery came{at}: {sign}"),
        }));
        let open = stages.iter().filter(|stage| {
            stage.findings.iter().any(|finding| finding.severity > Severity::Info && finding.recovered.is_none())
        });
        let open: Vec<_> = open.map(|stage| stage.number.to_string()).collect();
        if matches!(incident.status, Status::Ongoing | Status::Unresolved) && (1..stages.len()).contains(&open.len()) {
            let steps = if open.len() == 1 { "step" } else { "steps" };
            sentences.push(format!("No line marks the end of {steps} {} of the chain.", listed(&open, usize::MAX)));
        }
        self.paragraph(sentences.join(" "));
        let hint = "How the incident was noticed, who was called, and what they did.";
        self.blocks.push(Block::Blank("detection and response", hint));
    }
}
