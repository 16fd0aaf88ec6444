//! What is told when an incident opens, changes or closes.

use serde::Serialize;

use crate::report::{Finding, Incident, printable, words};

/// What has become of an incident.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Change {
    /// It is new, or was closed and has come back.
    Opened,
    /// Its severity, status, cause or kinds of finding are others now.
    Updated,
    /// It has recovered or its lines have stopped, or it no longer stands.
    Closed,
}

/// A change of one incident.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Notice {
    /// What has become of it.
    pub change: Change,
    /// Its `key` is the same in all its notices. The ids of its findings hold only within this one.
    pub incident: Incident,
    /// The findings that it refers to.
    pub findings: Vec<Finding>,
    /// Whether it is closed because later lines show that it was no incident of its own.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub withdrawn: bool,
    /// The key of the incident that its findings are now part of, if it is withdrawn for that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub merged_into: Option<String>,
}

impl Notice {
    /// One line of JSON.
    pub fn to_json(&self) -> String {
        // This fails only for a map whose keys are not strings, and a notice has none.
        serde_json::to_string(self).unwrap_or_default() + "\n"
    }

    /// One line for people.
    pub fn to_text(&self) -> String {
        format!("{}  [{}]\n", self.headline(), printable(&self.incident.key))
    }

    /// That line without the incident's key and the line end.
    pub fn headline(&self) -> String {
        let Self { incident, .. } = self;
        let change = match self.change {
            Change::Opened => "opened",
            Change::Updated => "updated",
            Change::Closed => "closed",
        };
        let root = self.findings.iter().find(|finding| finding.id == incident.root);
        let name = root.map(|root| words::name_of_root(root, incident)).unwrap_or_default();
        let outcome = match &self.merged_into {
            Some(key) => format!("now a part of {key}"),
            None if self.withdrawn => "withdrawn by later lines".to_owned(),
            None => words::status(incident.status).to_owned(),
        };
        let when = words::period(incident.start, incident.end).map(|period| period + "  ").unwrap_or_default();
        let line = format!("{change:8} {:9}{when}{name}, {outcome}", incident.severity.to_string());
        printable(&line).to_string()
    }
}
