//! What a reader in a hurry gets: the title, the facts, the summary and the impact.

use super::document::{Block, Line, Span, Title};
use super::harm::{self, Extent};
use super::phrases::{clock, zone};
use super::{Case, Writer, summary};
use crate::own_output::SIGNATURE;
use crate::report::reach::Reach;
use crate::report::text::words::{
    EMPTY_WINDOW, NoIncident, ONLY_STANDING, cluster, count, nothing_found, some_of, status,
};
use crate::report::{Confidence, Report, View};

/// A document is no place for more. The terminal and the page list them all.
const MOST_HIT: usize = 30;

impl Writer<'_> {
    pub(super) fn title(&self, Case { incident, .. }: &Case) -> Title {
        let date = incident.start.map(|start| start.date().to_string());
        Title { what: harm::headline(self.report, incident), details: date.into_iter().collect() }
    }

    pub(super) fn facts(&mut self, Case { incident, root, .. }: &Case) {
        let tag = |word: String| Line::default().with(Span::Tag(word));
        let extent = Extent::of(incident);
        let began = extent.start.map(|start| {
            let failure = incident.start.filter(|_| extent.begins_before(incident));
            let failure = failure.map(|time| format!(", with the first failure logged at {}", clock(time, incident)));
            let zone = zone(start).map(|zone| format!(" {zone}")).unwrap_or_default();
            format!("{}{zone}{}", start.to_the_second(), failure.unwrap_or_default())
        });
        let on = root.node.as_ref().map(|node| format!(" on {node}")).unwrap_or_default();
        let cause = match incident.confidence {
            Confidence::Unknown => Line::of("not found in these logs"),
            known => {
                let word = if known == Confidence::Confirmed { "confirmed" } else { "likely" };
                let rule = Line::default().with(Span::Code(root.rule.clone()));
                rule.then(format!("{on}, ")).with(Span::Tag(word.to_owned()))
            }
        };
        let facts = [
            ("Began", began.map(Line::of)),
            ("Duration", extent.duration().map(Line::of)),
            ("Status", Some(Line::of(status(incident.status)))),
            ("Root cause", Some(cause)),
            ("Severity", Some(tag(incident.severity.to_string()))),
            ("Cluster", cluster(self.report).map(Line::of)),
        ];
        self.blocks.push(Block::Facts(facts.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()));
    }

    pub(super) fn preface(&mut self) {
        self.note(preface(self.report));
    }

    pub(super) fn summary(&mut self, case: &Case) {
        self.section("Summary");
        self.paragraph(summary::story(case));
        self.paragraph(Vec::from_iter([summary::cause(case)].into_iter().chain(self.recurrence(case))).join(" "));
        if let Some(view) = &case.view {
            let caption = "Each node during the incident. The numbers are the steps under Root cause, and the ticks are other events.";
            self.blocks.push(Block::Figure(self.report.lane_picture(view), Line::of(caption)));
        }
    }

    fn recurrence(&self, Case { number, root, .. }: &Case) -> Option<String> {
        let alike = self.alike.get(&(root.failure(), root.node.as_deref()))?;
        let other = alike.iter().find(|&(other, _)| other != number)?;
        Some(match other.1.start.filter(|_| alike.len() == 2) {
            Some(start) => format!("The same failure also occurred on {} at {}.", start.date(), start.time_of_day()),
            None => format!("The same failure occurred {} in these logs.", count(alike.len(), "time")),
        })
    }

    pub(super) fn impact(&mut self, case: &Case) {
        self.section("Impact");
        let mut sentences = case.incident.impact.clone();
        if sentences.is_empty() {
            sentences.push("These logs give no measure of what clients lost or waited for.".to_owned());
        }
        if let Some(loss) = &case.incident.data_loss {
            let signs = sentences.iter().fold(loss.text.clone(), |signs, said| signs.replace(said, ""));
            let lead = if loss.suspected { "Signs of lost records: " } else { "" };
            sentences.extend((!signs.trim().is_empty()).then(|| format!("{lead}{}", signs.trim())));
        }
        let hit = Reach::of(self.report, case.incident).lists();
        sentences.extend(hit.iter().map(|(kind, names)| format!("{kind} that were hit: {}", some_of(names, MOST_HIT))));
        self.list(&sentences);
        if let Some(picture) = case.view.as_ref().and_then(|view| self.report.replication_picture(view)) {
            self.blocks.push(Block::Figure(
                picture,
                Line::of(
                    "Partitions by their recorded state. One whose leader hangs is offline only once that is noticed.",
                ),
            ));
        }
        let hint = "Who was affected, what they saw, and for how long. Logs cannot tell.";
        self.blocks.push(Block::Blank("customer impact", hint));
    }

    pub(super) fn no_incident(&mut self, view: Option<View>) {
        let report = self.report;
        self.preface();
        self.section("Summary");
        self.paragraph(why_no_incident(report));
        if let Some(view) = view {
            self.blocks
                .push(Block::Figure(report.lane_picture(&view), Line::of("Each node over the time of the logs.")));
        }
        self.unexplained(None);
        if !report.settings.is_empty() {
            self.section("Settings to review");
            self.settings(report.settings.iter());
        }
    }
}

pub(super) fn preface(report: &Report) -> String {
    let aliases = if report.redacted { " Names and addresses are replaced with aliases." } else { "" };
    format!(
        "{SIGNATURE} from the logs alone, and blameless: it describes systems, not people. What it infers \
         is marked as inferred, and what only people know is left to be filled in.{aliases}"
    )
}

pub(super) fn why_no_incident(report: &Report) -> String {
    match NoIncident::of(report) {
        _ if report.overview.window_is_empty => EMPTY_WINDOW.to_owned(),
        _ if !report.standing.is_empty() => ONLY_STANDING.to_owned(),
        NoIncident::NoLogs => "Nothing here looks like a log of Kafka, ZooKeeper, a client or a JVM.".to_owned(),
        NoIncident::NothingFound => nothing_found(report).to_owned(),
        NoIncident::Unexplained(records) => {
            format!("These logs hold no known failure, but {records} that no rule explains.")
        }
    }
}
