//! The postmortem of logs that are of several clusters. Each cluster's incidents are told from its own report.

use super::compose;
use super::document::{Block, Document, Line, Title};
use crate::report::text::words::count;
use crate::report::{Detail, Report, UNPLACED};

pub(super) fn document(fleet: &Report, detail: Detail, with_pictures: bool) -> Document {
    if let Some((report, detail)) = chosen(fleet, detail) {
        let mut document = compose(&report, detail, with_pictures);
        document.title.details.insert(0, name_of(&report));
        document.blocks.extend(all_clusters(fleet));
        return document;
    }
    let mut blocks = vec![Block::Note(Line::of(super::opening::preface(fleet)))];
    blocks.extend(all_clusters(fleet));
    for cluster in fleet.parts().filter(|cluster| !fleet.numbers_of(cluster).is_empty()) {
        let report = fleet.of_part(cluster);
        let own = compose(&report, Detail::Everything, with_pictures);
        blocks.push(Block::Heading(2, Line::of(format!("{}: {}", name_of(&report), own.title.in_full()))));
        blocks.extend(own.blocks.into_iter().map(|block| match block {
            Block::Heading(level, text) => Block::Heading(level + 1, text),
            other => other,
        }));
    }
    let what = format!("{} in {}", count(fleet.incidents.len(), "incident"), count(fleet.clusters.len(), "cluster"));
    Document { title: Title { what, details: Vec::new() }, blocks }
}

/// The report of the cluster that has the one incident which `detail` chooses, and that incident's number there.
pub(super) fn chosen(fleet: &Report, detail: Detail) -> Option<(Report, Detail)> {
    let number = match detail {
        Detail::Answer => 1,
        Detail::Incident(number) => number,
        Detail::Everything => return None,
    };
    let cluster = fleet.part_with(number)?;
    let position = fleet.numbers_of(cluster).iter().position(|&other| other == number)?;
    Some((fleet.of_part(cluster), Detail::Incident(position + 1)))
}

pub(super) fn name_of(report: &Report) -> String {
    let name = report.clusters.first().and_then(|cluster| cluster.name.as_ref());
    name.map_or(format!("{UNPLACED} logs"), |name| format!("cluster {name}"))
}

fn all_clusters(fleet: &Report) -> Vec<Block> {
    let rows = fleet.cluster_rows().into_iter().map(|row| {
        let severity = row.worst.map(|(_, severity)| severity.to_string()).unwrap_or_default();
        vec![Line::of(row.name), Line::of(severity), Line::of(row.text)]
    });
    let table = Block::Table(&["Cluster", "Severity", "Most important incident"], rows.collect());
    let notes = fleet.coincidences().take(super::MOST_DRAWN).chain(fleet.placement_notes());
    let heading = Block::Heading(2, Line::of("All clusters in these logs"));
    [heading, table].into_iter().chain(notes.map(|note| Block::Paragraph(Line::of(note)))).collect()
}
