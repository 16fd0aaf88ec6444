//! An incident in a few lines, to paste in a chat.

use super::document::Line;
use super::opening::why_no_incident;
use super::phrases::{sentence, zone};
use super::{Case, cases, fleet, harm, markdown, summary};
use crate::own_output::CHAT_OPENING;
use crate::report::text::words::{count, status};
use crate::report::{Detail, Report, Risk, Status, Step, key_parts};

impl Report {
    /// A few lines on each incident that `detail` chooses. Their only markup is code spans, which chats share.
    pub fn to_chat(&self, detail: Detail) -> String {
        let mut messages = if self.is_fleet() { of_fleet(self, detail) } else { messages(self, detail) };
        match self.incidents.len() - messages.len() {
            _ if messages.is_empty() => messages.push(vec![why_no_incident(self)]),
            0 => {}
            others => messages.push(vec![format!("These logs hold {}.", count(others, "more incident"))]),
        }
        let spell = |lines: &Vec<String>| lines.iter().map(|line| markdown::line(&Line::of(line)) + "\n").collect();
        messages.iter().map(spell).collect::<Vec<String>>().join("\n")
    }
}

fn messages(report: &Report, detail: Detail) -> Vec<Vec<String>> {
    cases(report, detail, false).iter().map(|case| message(report, case)).collect()
}

fn of_fleet(all: &Report, detail: Detail) -> Vec<Vec<String>> {
    let reports = match fleet::chosen(all, detail) {
        None if detail == Detail::Everything => all.parts().map(|cluster| (all.of_part(cluster), detail)).collect(),
        chosen => Vec::from_iter(chosen),
    };
    let mut told = Vec::new();
    for (report, detail) in reports {
        for mut lines in messages(&report, detail) {
            lines[0] += &format!(" ({})", fleet::name_of(&report));
            told.push(lines);
        }
    }
    told
}

fn message(report: &Report, case: &Case) -> Vec<String> {
    let incident = case.incident;
    let headline = harm::headline(report, incident);
    let zone = incident.start.and_then(zone).map(|zone| format!(" Times are in {zone}.")).unwrap_or_default();
    let story = summary::story(case);
    let impact = incident.impact.iter().filter(|said| !story.contains(*said)).take(key_parts::LIST);
    let impact = Vec::from_iter(impact.map(String::as_str)).join(" ");
    let mut lines = vec![
        format!("{CHAT_OPENING}{}, {}): {headline}", incident.severity, status(incident.status)),
        format!("{story} {}{zone}", summary::cause(case)),
    ];
    lines.extend((!impact.is_empty()).then(|| format!("Impact: {impact}")));
    lines.extend(incident.data_loss.iter().map(|loss| match loss.suspected {
        true => "Data loss: the logs show signs of it.".to_owned(),
        false => format!("Data loss: {}", loss.text),
    }));
    let is_due = |step| incident.status != Status::Recovered || matches!(step, Step::Fix | Step::Prevent);
    // What can lose data needs the whole advice around it.
    let next = incident.advice.iter().find(|advice| is_due(advice.step) && advice.risk != Risk::DataLoss);
    let next = (incident.look_next.iter().map(|logs| format!("Look next: {}", sentence(logs))))
        .chain(next.map(|advice| format!("Next: {}", sentence(&advice.text))));
    lines.extend(next.take(1));
    lines
}
