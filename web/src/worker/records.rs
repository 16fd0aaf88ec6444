//! The records of all files for the Logs tab: what is asked, what is answered, and how a worker finds it.

use ksleuth_core::raw::{Histogram, Index, Level, Query, Record};
use ksleuth_core::report::Time;
use ksleuth_core::{Input, OptionError, Options};
use serde::{Deserialize, Serialize};

/// The page parses this many between two frames.
const MOST_ROWS: usize = 20_000;
const LONGEST_ROW: usize = 400;

/// As the user typed it. An empty text leaves nothing out.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct RecordQuery {
    pub cluster: String,
    pub from: String,
    pub to: String,
    pub node: String,
    pub level: Option<Level>,
    pub search: String,
    pub is_regex: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct RecordList {
    pub rows: Vec<Row>,
    /// How many records fit, if all were read.
    pub total: Option<usize>,
    pub histogram: Option<Histogram>,
    /// All that wrote records, whatever the query.
    pub nodes: Vec<String>,
    /// Why some records are missing.
    pub problems: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Row {
    pub time: Option<Time>,
    pub node: Option<String>,
    pub level: Option<Level>,
    pub path: String,
    pub line: u64,
    /// The start of its first line.
    pub text: String,
    pub further_lines: usize,
}

pub(super) fn list(
    index: &Index,
    inputs: impl Fn() -> Vec<Input<'static>>,
    asked: &RecordQuery,
) -> Result<RecordList, OptionError> {
    let listing = index.list(inputs, &query(index, asked)?, &Options::default(), MOST_ROWS);
    let mut problems: Vec<_> = listing.problems.iter().map(|file| format!("{}: {}", file.path, file.reason)).collect();
    if !(asked.from.is_empty() && asked.to.is_empty()) {
        problems.extend(index.undated_paths().iter().map(|path| format!("{path}: left out, as it has no dates")));
    }
    Ok(RecordList {
        rows: listing.records.iter().map(row).collect(),
        total: listing.total,
        histogram: listing.histogram,
        nodes: index.nodes().into_iter().map(str::to_owned).collect(),
        problems,
    })
}

fn query(index: &Index, asked: &RecordQuery) -> Result<Query, OptionError> {
    let instant = |text: &str| (!text.is_empty()).then(|| text.parse().map(|moment| index.instant(moment))).transpose();
    let mut query = Query::default();
    query.set_period(instant(&asked.from)?, instant(&asked.to)?);
    query.nodes.extend(Some(asked.node.clone()).filter(|node| !node.is_empty()));
    query.level = asked.level;
    match asked.search.as_str() {
        "" => {}
        pattern if asked.is_regex => query.set_patterns(&[pattern])?,
        text => query.set_text(text)?,
    }
    Ok(query)
}

fn row(record: &Record) -> Row {
    let mut lines = record.message().lines();
    let first = lines.next().unwrap_or_default();
    Row {
        time: record.time,
        node: record.node.as_deref().map(str::to_owned),
        level: record.level,
        path: record.path.to_string(),
        line: record.line,
        text: first[..first.floor_char_boundary(LONGEST_ROW)].to_owned(),
        further_lines: lines.count(),
    }
}
