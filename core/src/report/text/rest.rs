//! What follows the first incident: the others, what no rule explains, and what was read.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;

use super::words::{count, extent, incident_in_a_line, not_shown, number, period, severity_style, some_of};
use super::{Page, Writer};
use crate::input::without_colours;
use crate::report::Incident;
use crate::report::series::pauses;

const BRIEF_INCIDENTS: usize = 4;

impl Writer<'_> {
    pub(super) fn rest(&mut self) {
        if self.is_brief {
            self.other_incidents();
            self.other_lines();
            self.standing();
            self.routine_in_brief();
            self.baseline();
            self.unexplained();
            self.notes();
        } else {
            self.standing();
            self.routine();
            self.baseline();
            self.unexplained();
            self.settings();
            self.gc();
            self.coverage();
            self.files();
        }
    }

    fn other_incidents(&mut self) {
        let mut recurring: IndexMap<_, Vec<(usize, &Incident)>> = IndexMap::new();
        for (number, incident) in self.numbers.iter().copied().zip(&self.report.incidents).skip(1) {
            recurring.entry(self.recurrence_key(incident)).or_default().push((number, incident));
        }
        // The headline counts the repeats of the first incident, so they get a row only where it leaves no gap.
        let first = self.report.incidents.first().and_then(|first| self.recurrence_key(first));
        let rows = self.numbers.iter().skip(1).zip(&recurring);
        let rows = rows.filter(|&(&next, (key, alike))| *key != first || alike[0].0 == next);
        let rows: Vec<_> = rows.map(|(_, (_, alike))| alike).take(BRIEF_INCIDENTS).collect();
        if rows.is_empty() {
            return;
        }
        let shown: usize = rows.iter().map(|alike| alike.len()).sum();
        self.page.heading("ALSO", &not_shown(self.report.incidents.len() - 1 - shown));
        for alike in rows {
            let (position, incident) = alike[0];
            let more = if alike.len() > 1 { format!("; {} in all", number(alike.len())) } else { String::new() };
            let lead = format!("  {position:<3} {:9}", incident.severity.to_string());
            let text = incident_in_a_line(self.report, incident) + &more;
            self.page.paragraph((severity_style(incident.severity), &lead), (Page::PLAIN, &text), "");
        }
    }

    fn standing(&mut self) {
        let standing = &self.report.standing;
        if standing.is_empty() {
            return;
        }
        let shown = standing.len().min(if self.is_brief { self.room_for(BRIEF_INCIDENTS) } else { usize::MAX });
        self.page
            .heading("STANDING", &format!("Steady all along, so no incident. {}", not_shown(standing.len() - shown)));
        for condition in &standing[..shown] {
            let text = format!("{} ({})", condition.summary.trim_end_matches('.'), extent(condition));
            let place = self.folder.place(&condition.example.path, condition.example.line);
            self.page.paragraph((Page::PLAIN, &format!("  {}: ", condition.rule)), (Page::PLAIN, &text), &place);
        }
    }

    /// With no incident to show, the small things are the answer.
    fn routine_in_brief(&mut self) {
        const MOST: usize = 6;
        if !self.report.incidents.is_empty() || self.report.findings.is_empty() {
            return;
        }
        let mut by_rule: IndexMap<&str, Vec<_>> = IndexMap::new();
        self.report.findings.iter().for_each(|finding| by_rule.entry(&finding.rule).or_default().push(finding));
        self.page.heading("ROUTINE OR BRIEF", "");
        for (rule, findings) in by_rule.iter().take(MOST) {
            let text = match findings.as_slice() {
                [only] => only.summary.clone(),
                _ => format!("{}, on {}", self.title_of(rule), count(findings.len(), "occasion")),
            };
            let place = findings[0].evidence.first().map(|line| self.folder.place(&line.path, line.line));
            self.page.paragraph(
                (Page::PLAIN, &format!("  {rule}: ")),
                (Page::PLAIN, &text),
                &place.unwrap_or_default(),
            );
        }
        if by_rule.len() > MOST {
            self.page.indented(2, Page::DIM, &format!("and {} more", by_rule.len() - MOST));
        }
    }

    fn routine(&mut self) {
        let held: BTreeSet<_> = self.report.incidents.iter().flat_map(|incident| &incident.findings).collect();
        let mut routine = self.report.findings.iter().filter(|finding| !held.contains(&finding.id)).peekable();
        if routine.peek().is_some() {
            self.page.heading("ROUTINE OR BRIEF", "");
        }
        for finding in routine {
            self.finding_row(finding);
            let place = finding.evidence.first().map(|line| self.folder.place(&line.path, line.line));
            self.page.paragraph((Page::PLAIN, "    "), (Page::PLAIN, &finding.summary), &place.unwrap_or_default());
        }
    }

    /// Each zone that stamps were taken to be in without saying so, with its most usual reason.
    fn inferred_zones(&self) -> Option<String> {
        let mut by_zone: BTreeMap<&str, BTreeMap<&str, usize>> = BTreeMap::new();
        for source in &self.report.sources {
            if let (Some(zone), Some(with_reason)) = (&source.unstated_zone, &source.zone) {
                *by_zone.entry(zone).or_default().entry(with_reason).or_default() += 1;
            }
        }
        if by_zone.len() > 1 {
            return Some(format!("Zones: {}; --all says why.", some_of(&Vec::from_iter(by_zone.keys()), 6)));
        }
        let (usual, _) = by_zone.values().next()?.iter().max_by_key(|&(_, sources)| sources)?;
        Some(format!("Zone: {usual}."))
    }

    fn assumptions(&self) -> Option<String> {
        let mut assumed = self.report.sources.iter().filter(|source| !source.assumptions.is_empty());
        let first = assumed.next()?;
        let more =
            if assumed.any(|other| other.path != first.path) { "; --all has the like for other files" } else { "" };
        Some(format!("{}: {}{more}.", self.folder.shorten(&first.path), first.assumptions.join("; ")))
    }

    fn notes(&mut self) {
        let report = self.report;
        let partly_read = report.sources.iter().filter(|source| !source.problems.is_empty()).count();
        let notes = [
            self.inferred_zones(),
            self.assumptions(),
            (!report.skipped.is_empty()).then(|| format!("Skipped: {}.", count(report.skipped.len(), "file"))),
            (partly_read > 0).then(|| format!("Partly read: {}.", count(partly_read, "file"))),
            (!report.settings.is_empty()).then(|| format!("{} to review.", count(report.settings.len(), "setting"))),
        ];
        let notes: Vec<_> = notes.into_iter().flatten().collect();
        self.page.blank();
        if !notes.is_empty() {
            self.page.indented(0, Page::DIM, &notes.join(" "));
        }
        if let Some(warning) = report.mixed_clusters_warning() {
            self.page.indented(0, Page::BOLD, &warning);
        }
        let more = match report.incidents.first().and_then(|incident| report.finding(incident.root)) {
            Some(root) if self.fleet.is_some() => {
                format!("More: --only NAME for another cluster, --incident N, --all, ksleuth explain {}", root.rule)
            }
            Some(root) => {
                format!("More: --incident N for one in full, --all for everything, ksleuth explain {}", root.rule)
            }
            None => "More: --all for every finding, setting and file".to_owned(),
        };
        self.page.indented(0, Page::DIM, &more);
    }

    fn settings(&mut self) {
        if !self.report.settings.is_empty() {
            self.page.heading("SETTINGS TO REVIEW", "");
        }
        for risk in &self.report.settings {
            let holders = risk.holders();
            let holders = if holders.is_empty() { String::new() } else { format!(" ({})", some_of(&holders, 4)) };
            self.page.indented(2, Page::BOLD, &format!("{}{holders}", risk.title));
            self.page.indented(4, Page::PLAIN, &risk.text);
            for line in &risk.evidence {
                let place = self.folder.place(&line.path, line.line);
                self.page.row((Page::PLAIN, "      "), (Page::DIM, &without_colours(&line.text)), &place);
            }
        }
    }

    fn gc(&mut self) {
        if !self.report.gc.is_empty() {
            self.page.heading("GC", "");
        }
        for gc in &self.report.gc {
            let name =
                gc.node.as_deref().or(gc.paths.first().map(|path| self.folder.shorten(path))).unwrap_or_default();
            self.page.indented(2, Page::PLAIN, &format!("{name}: {}", pauses(gc)));
        }
    }

    fn coverage(&mut self) {
        if !self.report.coverage.is_empty() {
            self.page.heading("TIME COVERED", "");
        }
        for node in &self.report.coverage {
            let gaps = node.gaps.iter().filter_map(|gap| period(Some(gap.start), Some(gap.end)));
            let gaps = some_of(&gaps.collect::<Vec<_>>(), 3);
            let gaps = if gaps.is_empty() { gaps } else { format!(", with nothing from {gaps}") };
            let text = format!("{}{gaps}", period(Some(node.first), Some(node.last)).unwrap_or_default());
            self.page.paragraph((Page::PLAIN, &format!("  {}: ", node.node)), (Page::PLAIN, &text), "");
        }
    }

    fn files(&mut self) {
        self.page.heading("FILES", "");
        for source in &self.report.sources {
            let facts = [
                source.stream.clone(),
                source.node.clone(),
                Some(count(source.records, "record")),
                period(source.first, source.last),
            ];
            let facts: Vec<_> =
                facts.into_iter().flatten().chain(source.zone.as_ref().map(|zone| format!("zone {zone}"))).collect();
            self.page.line(&[
                (Page::PLAIN, "  "),
                (Page::PLAIN, self.folder.shorten(&source.path)),
                (Page::DIM, &format!("  {}", facts.join(", "))),
            ]);
            source.assumptions.iter().for_each(|assumption| self.page.indented(4, Page::DIM, assumption));
            source
                .problems
                .iter()
                .for_each(|problem| self.page.indented(4, Page::BOLD, &format!("partly read: {problem}")));
        }
        for skipped in &self.report.skipped {
            self.page.indented(
                2,
                Page::PLAIN,
                &format!("{}  skipped: {}", self.folder.shorten(&skipped.path), skipped.reason),
            );
        }
    }
}
