//! One incident: what happened, why, when, and what to do.

use itertools::Itertools;

use super::words::{self, count, length, not_shown, outcome, period, severity_style};
use super::{Page, Writer};
use crate::input::without_colours;
use crate::report::reach::Reach;
use crate::report::{Confidence, Finding, Incident, Risk, key_parts};

impl<'a> Writer<'a> {
    pub(super) fn incident(&mut self, number: usize, incident: &'a Incident) {
        let Some(root) = self.report.finding(incident.root) else { return };
        self.headline(number, incident);
        self.cause(incident, root);
        self.alternatives(incident);
        self.changes(incident);
        if !self.is_brief {
            self.reach(incident);
        }
        self.timeline(incident);
        self.advice(incident);
        self.list("NOT THE CAUSE", &incident.not_the_cause);
        self.list("NOT SEEN", &incident.not_seen);
        if !self.is_brief {
            self.evidence(incident);
        }
    }

    fn headline(&mut self, number: usize, incident: &Incident) {
        let incidents = &self.report.incidents;
        let key = self.recurrence_key(incident);
        let times = incidents.iter().filter(|other| self.recurrence_key(other) == key).count();
        let when = period(incident.start, incident.end).map(|period| match length(incident.start, incident.end) {
            Some(length) => format!("{period} ({length})"),
            None => period,
        });
        let recurs = (times > 1).then(|| format!("one of {} like it", words::number(times)));
        let facts: Vec<_> = when.into_iter().chain([outcome(self.report, incident)]).chain(recurs).collect();
        self.page.blank();
        self.page.line(&[
            (
                Page::BOLD,
                &format!("INCIDENT {number} of {}  ", words::number(self.fleet.unwrap_or(self.report).incidents.len())),
            ),
            (severity_style(incident.severity), &incident.severity.to_string()),
            (Page::PLAIN, &format!("  {}", facts.join(", "))),
        ]);
        if let Some(harm) = key_parts::harm(self.report, incident) {
            self.page.indented(2, Page::PLAIN, &with_reason(harm));
        }
        let impact = incident.impact.iter().take(if self.is_brief { key_parts::IMPACT } else { usize::MAX });
        for (lead, sentence) in std::iter::once("  Impact: ").chain(std::iter::repeat("          ")).zip(impact) {
            self.page.paragraph((Page::BOLD, lead), (Page::PLAIN, sentence), "");
        }
    }

    fn list(&mut self, title: &str, sentences: &[String]) {
        match sentences {
            [] => {}
            _ if self.is_brief => {
                self.page.heading(title, &sentences[..sentences.len().min(key_parts::LIST)].join(" "))
            }
            _ => {
                self.page.heading(title, "");
                sentences.iter().for_each(|sentence| self.page.indented(2, Page::PLAIN, sentence));
            }
        }
    }

    fn cause(&mut self, incident: &Incident, root: &Finding) {
        let on = root.node.as_ref().map(|node| format!(" on {node}")).unwrap_or_default();
        match incident.confidence {
            _ if root.rule == crate::name::UNKNOWN_ERROR => {
                self.page.heading("BEST LEAD", &format!("{}{on}", root.rule))
            }
            Confidence::Confirmed => self.page.heading("CAUSE", &format!("{}{on} (confirmed)", root.rule)),
            Confidence::Likely => {
                self.page.heading("CAUSE", &format!("{}{on} (likely: {})", root.rule, words::doubt(incident)))
            }
            Confidence::Unknown => {
                self.page.heading("CAUSE NOT FOUND", &format!("Traced back as far as {}{on}, a symptom.", root.rule))
            }
        }
        self.page.indented(2, Page::PLAIN, &with_reason(root));
        self.first_record(incident, root);
        if let Some(suspect) = &incident.suspect {
            self.page.paragraph((Page::BOLD, "  Suspect: "), (Page::PLAIN, suspect), "");
        }
        if let Some(look_next) = &incident.look_next {
            self.page.paragraph((Page::BOLD, "  Look next: "), (Page::PLAIN, look_next), "");
        }
        if let Some(rule) = self.report.rules.get(&root.rule).filter(|_| !self.is_brief) {
            for paragraph in rule.explanation.split("\n\n") {
                self.page.blank();
                self.page.indented(2, Page::PLAIN, &paragraph.replace('\n', " "));
            }
        }
    }

    fn alternatives(&mut self, incident: &Incident) {
        for alternative in incident.alternatives.iter().take(if self.is_brief { 1 } else { usize::MAX }) {
            self.page.heading("OR", &alternative.reason);
            if let Some(check) = &alternative.check {
                self.page.paragraph((Page::BOLD, "  To tell: "), (Page::PLAIN, check), "");
            }
            for line in alternative.command.iter().flat_map(|command| command.lines()) {
                self.page.line(&[(Page::PLAIN, "    "), (Page::COMMAND, line)]);
            }
        }
    }

    fn changes(&mut self, incident: &Incident) {
        if incident.changes.is_empty() {
            return;
        }
        let shown = incident.changes.len().min(if self.is_brief { self.room_for(key_parts::LIST) } else { usize::MAX });
        self.page.heading("CHANGED JUST BEFORE", &not_shown(incident.changes.len() - shown));
        for change in incident.changes[..shown].iter().rev() {
            let lead = change.time.map_or("  ".to_owned(), |time| format!("  {}  ", time.time_of_day()));
            let place = self.folder.place(&change.path, change.line);
            self.page.paragraph((Page::PLAIN, &lead), (Page::PLAIN, change.text.trim_end_matches('.')), &place);
        }
    }

    fn reach(&mut self, incident: &Incident) {
        let lists = Reach::of(self.report, incident).lists();
        if !lists.is_empty() {
            self.page.heading("WHO WAS HIT", "As far as its lines and effects name them.");
        }
        for (kind, names) in lists {
            self.page.paragraph((Page::BOLD, &format!("  {kind:9} ")), (Page::PLAIN, &names.join(", ")), "");
        }
        if let Some(loss) = &incident.data_loss {
            self.page.heading("DATA LOSS", &loss.text);
        }
    }

    fn timeline(&mut self, incident: &Incident) {
        if incident.timeline.len() < 2 {
            return;
        }
        let entries = match self.is_brief {
            true => key_parts::timeline(self.report, incident, self.room_for(key_parts::TIMELINE)),
            false => incident.timeline.iter().collect(),
        };
        let left_out = incident.timeline.len() - entries.len();
        self.page.heading("TIMELINE", &not_shown(left_out));
        let mut date = incident.start.map(|time| time.date());
        for entry in entries {
            if let Some(day) = entry.time.map(|time| time.date()).filter(|day| Some(day) != date.as_ref()) {
                self.page.indented(2, Page::DIM, &day.to_string());
                date = Some(day);
            }
            let lead = entry.time.map_or("  ".to_owned(), |time| format!("  {}  ", time.time_of_day()));
            let finding = self.report.finding(entry.finding).filter(|_| !entry.recovery);
            let repeats =
                finding.filter(|finding| finding.count > 3).map(|finding| match length(finding.first, finding.last) {
                    Some(length) => format!(" ({} in {length})", count(finding.count, "line")),
                    None => format!(" ({})", count(finding.count, "line")),
                });
            // The root's summary stands just above.
            let text = finding
                .filter(|finding| finding.id == incident.root)
                .map_or(&*entry.text, |root| self.title_of(&root.rule));
            let also = finding.filter(|_| self.is_brief).and_then(|finding| self.also_on(incident, finding));
            let text =
                format!("{}{}{}", text.trim_end_matches('.'), repeats.unwrap_or_default(), also.unwrap_or_default());
            let style = finding.map_or(Page::PLAIN, |finding| severity_style(finding.severity));
            self.page.paragraph((style, &lead), (Page::PLAIN, &text), &self.folder.place(&entry.path, entry.line));
            let link = incident.links.iter().find(|link| link.effect == entry.finding && !entry.recovery);
            if let Some(link) = link.filter(|link| !self.is_brief || link.cause == incident.root) {
                let lead = format!("{:width$}{}: ", "", if link.seen { "why" } else { "inferred" }, width = lead.len());
                self.page.paragraph((Page::DIM, &lead), (Page::DIM, &link.reason), "");
            }
        }
    }

    /// The other nodes with the same failure, whose entries the first screen leaves out.
    fn also_on(&self, incident: &Incident, shown: &Finding) -> Option<String> {
        const MOST: usize = 3;
        let onsets = incident.timeline.iter().filter_map(|entry| self.report.finding(entry.finding));
        let alike = onsets.filter(|other| other.rule == shown.rule && other.node != shown.node);
        let nodes: Vec<_> = alike.filter_map(|other| other.node.as_deref()).unique().collect();
        if nodes.is_empty() { None } else { Some(format!("; also {}", words::some_of(&nodes, MOST))) }
    }

    fn advice(&mut self, incident: &Incident) {
        let most = if self.is_brief { self.room_for(key_parts::ADVICE) } else { usize::MAX };
        let steps = key_parts::advice(self.report, incident, most);
        if steps.is_empty() {
            return;
        }
        let left_out = incident.advice.len() - steps.len();
        self.page.heading(
            "WHAT TO DO",
            &if left_out > 0 { format!("({} not shown)", count(left_out, "more step")) } else { String::new() },
        );
        for advice in steps {
            let lead = format!("  {:9} ", advice.step.to_string());
            let text = match advice.risk {
                Risk::ReadOnly => advice.text.clone(),
                risk => format!("[{risk}] {}", advice.text),
            };
            let style = if advice.risk == Risk::DataLoss { Page::BOLD } else { Page::PLAIN };
            self.page.paragraph((Page::BOLD, &lead), (style, &text), "");
            for line in advice.command.iter().flat_map(|command| command.lines()) {
                self.page.line(&[(Page::PLAIN, &" ".repeat(lead.len() + 2)), (Page::COMMAND, line)]);
            }
        }
    }

    fn evidence(&mut self, incident: &Incident) {
        self.page.heading("EVIDENCE", "");
        for finding in incident.findings.iter().filter_map(|&id| self.report.finding(id)) {
            self.finding_row(finding);
            for line in &finding.evidence {
                self.page.indented(4, Page::DIM, &self.folder.place(&line.path, line.line));
                self.page.line(&[(Page::PLAIN, "      "), (Page::PLAIN, without_colours(&line.text).trim())]);
            }
        }
    }

    pub(super) fn finding_row(&mut self, finding: &Finding) {
        let when = finding.first.map(|time| time.to_the_second() + "  ").unwrap_or_default();
        let on = finding.node.as_ref().map(|node| format!(" on {node}")).unwrap_or_default();
        self.page.line(&[
            (Page::PLAIN, &format!("  {when}")),
            (severity_style(finding.severity), &format!("{:9}", finding.severity.to_string())),
            (Page::PLAIN, &format!("{}{on}, {}", finding.rule, count(finding.count, "record"))),
        ]);
    }
}

fn with_reason(finding: &Finding) -> String {
    match &finding.because {
        Some(because) => format!("{} It matters because {}.", finding.summary, because.trim_end_matches('.')),
        None => finding.summary.clone(),
    }
}
