//! Gives records the aliases that their report has.

use super::Record;
use crate::report::{Field, Redaction, Redactor, Report};

/// The names that redaction replaces.
///
/// A line can use a name without saying what it is, and a later one say so. So every record has to be learnt from before
/// the first is redacted.
pub struct Names(Redaction, ClusterAliases);

type ClusterAliases = foldhash::HashMap<String, String>;

impl Names {
    /// Starts with the names in a report, which should be a detailed one.
    pub fn new(mut report: Report) -> Self {
        Self(report.start_redaction(), report.cluster_aliases())
    }

    /// Adds the names in a record.
    pub fn learn(&mut self, record: &Record) {
        if let Some(node) = &record.node {
            self.0.learn(Field::Node, node);
        }
        for line in record.text.lines() {
            self.0.learn(Field::Message, line);
        }
    }

    /// Gives each name its alias.
    pub fn finish(self) -> Aliases {
        Aliases(self.0.finish(), self.1)
    }
}

/// An alias for each of the [`Names`].
pub struct Aliases(Redactor, ClusterAliases);

impl Aliases {
    /// The record with aliases in its text, its node and its path.
    pub fn redact(&self, record: &Record) -> Record<'static> {
        Record {
            node: record.node.as_ref().map(|node| self.0.replace(Field::Node, node).into()),
            cluster: record.cluster.as_deref().and_then(|name| self.1.get(name)).map(|alias| alias.clone().into()),
            path: self.0.replace(Field::Path, &record.path).into(),
            text: self.0.replace(Field::Message, &record.text),
            ..*record
        }
    }
}
