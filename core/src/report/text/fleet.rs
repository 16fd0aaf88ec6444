//! Several clusters for a terminal: a row for each, and then the report of the one that matters most.

use itertools::Itertools;
use textwrap::core::display_width;

use super::words::{self, Folder, count, not_shown, severity_style, some_of};
use super::{Detail, Page, TextStyle, Writer};
use crate::report::{Cluster, Report, UNPLACED};

const BRIEF_ROWS: usize = 10;
const BRIEF_COINCIDENCES: usize = 2;
const WIDEST_NAME: usize = 28;

pub(super) fn lay_out(fleet: &Report, detail: Detail, style: TextStyle, is_crowded: bool) -> String {
    let mut page = Page::new(style);
    let folder = Folder::of(fleet);
    if !folder.0.is_empty() {
        page.line(&[(Page::BOLD, folder.0)]);
    }
    page.indented(0, Page::PLAIN, &words::fleet_overview(fleet));
    if !matches!(detail, Detail::Incident(_)) {
        rows(&mut page, fleet, detail == Detail::Answer);
    }
    let shown: Vec<&Cluster> = match detail {
        Detail::Answer => Vec::from_iter(fleet.part_with(1)),
        Detail::Incident(number) => Vec::from_iter(fleet.part_with(number)),
        Detail::Everything => fleet.parts().collect(),
    };
    if shown.is_empty() {
        page.blank();
        let skipped = format!("Skipped: {}. ", count(fleet.skipped.len(), "file"));
        let skipped = if fleet.skipped.is_empty() { "" } else { &skipped };
        page.indented(0, Page::DIM, &format!("{skipped}More: --only NAME for one cluster, --all for everything"));
    }
    for (position, &cluster) in shown.iter().enumerate() {
        let mut report = fleet.of_part(cluster);
        if position + 1 < shown.len() {
            report.skipped.clear();
        }
        page.heading(&format!("CLUSTER {}", cluster.name.as_deref().unwrap_or(UNPLACED)), "");
        page.indented(0, Page::PLAIN, &words::overview(&report));
        let mut writer = Writer {
            report: &report,
            fleet: Some(fleet),
            numbers: fleet.numbers_of(cluster),
            folder: Folder(folder.0),
            page,
            is_brief: detail == Detail::Answer,
            is_crowded,
        };
        writer.body(detail);
        page = writer.page;
    }
    page.finish()
}

fn rows(page: &mut Page, fleet: &Report, is_brief: bool) {
    let (troubled, quiet): (Vec<_>, Vec<_>) = fleet.cluster_rows().into_iter().partition(|row| row.worst.is_some());
    let shown = troubled.len().min(if is_brief { BRIEF_ROWS } else { usize::MAX });
    let has_room = !is_brief || shown + quiet.len() <= BRIEF_ROWS;
    let rows: Vec<_> = troubled[..shown].iter().chain(quiet.iter().filter(|_| has_room)).collect();
    let width = rows.iter().map(|row| display_width(row.name)).max().unwrap_or(0).min(WIDEST_NAME);
    page.heading("CLUSTERS", &not_shown(troubled.len() - shown));
    for row in rows {
        let (number, severity) = row.worst.map(|(number, it)| (number.to_string(), it.to_string())).unwrap_or_default();
        let style = row.worst.map_or(Page::PLAIN, |(_, severity)| severity_style(severity));
        page.paragraph(
            (style, &format!("  {number:3} {severity:9}{:width$}  ", row.name)),
            (Page::PLAIN, &row.text),
            "",
        );
    }
    if !has_room {
        for (text, names) in quiet.iter().map(|row| (&row.text, row.name)).into_group_map().into_iter().sorted() {
            page.indented(6, Page::PLAIN, &format!("{}: {text}", some_of(&names, BRIEF_ROWS)));
        }
    }
    for note in fleet.placement_notes() {
        page.indented(2, Page::DIM, &note);
    }
    for sentence in fleet.coincidences().take(if is_brief { BRIEF_COINCIDENCES } else { usize::MAX }) {
        page.heading("AT THE SAME TIME", &sentence);
    }
}
