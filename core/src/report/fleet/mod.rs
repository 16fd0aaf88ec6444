//! A report on several clusters. Each is diagnosed alone, `merge` makes one report of theirs, and
//! [`Report::of_cluster`] takes one out again, which is what the renderers show.

mod coincidence;
mod merge;
mod rows;

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

pub(crate) use self::merge::merge;
pub use self::rows::{ClusterRow, UNPLACED};
use super::{Comparison, History, Overview, Report, Unexplained};

/// One Kafka cluster in the logs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Cluster {
    /// The name that it was given, or that its paths suggest, or else its id. A lone cluster can have none.
    pub name: Option<String>,
    /// Its latest cluster id, if the logs have one.
    pub id: Option<String>,
    /// Its other ids, such as those from before it was wiped.
    pub former_ids: Vec<String>,
    /// The nodes whose own logs were read.
    pub nodes: Vec<String>,
    /// Its own, in a report on several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub overview: Option<Overview>,
    /// Its own, in a report on several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unexplained: Option<Unexplained>,
    /// Its own, in a report on several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Comparison>,
}

impl Report {
    /// Whether it is on several clusters, or on one and on logs that are not known to be of that.
    pub fn is_fleet(&self) -> bool {
        self.parts().nth(1).is_some()
    }

    /// The clusters, and then the logs that were tied to none.
    pub(crate) fn parts(&self) -> impl Iterator<Item = &Cluster> {
        self.clusters.iter().chain(&self.unplaced)
    }

    /// The report on the cluster of this name or id alone, or with [`UNPLACED`] on the logs that were tied to none.
    /// Its findings keep their ids, and its incidents count from 1 again.
    pub fn of_cluster(&self, wanted: &str) -> Option<Self> {
        let is_it = |cluster: &&Cluster| [&cluster.name, &cluster.id].into_iter().flatten().any(|it| it == wanted);
        let cluster = self.clusters.iter().find(is_it).or(self.unplaced.as_ref().filter(|_| wanted == UNPLACED))?;
        Some(if self.is_fleet() { self.of_part(cluster) } else { self.clone() })
    }

    /// The part that has this incident, counted from 1.
    pub(super) fn part_with(&self, number: usize) -> Option<&Cluster> {
        let incident = self.incidents.get(number.checked_sub(1)?)?;
        self.parts().find(|cluster| cluster.name == incident.cluster)
    }

    /// The numbers that a part's incidents have in the whole.
    pub(super) fn numbers_of(&self, cluster: &Cluster) -> Vec<usize> {
        let numbered = (1..).zip(&self.incidents);
        numbered.filter(|(_, incident)| incident.cluster == cluster.name).map(|(number, _)| number).collect()
    }

    pub(crate) fn of_part(&self, cluster: &Cluster) -> Self {
        fn own<T: Clone>(all: &[T], name: &Option<String>, of: fn(&T) -> &Option<String>) -> Vec<T> {
            all.iter().filter(|item| of(item) == name).cloned().collect()
        }
        let name = &cluster.name;
        let own_numbers: HashMap<usize, usize> = self.numbers_of(cluster).into_iter().zip(1..).collect();
        let mut unexplained = cluster.unexplained.clone().unwrap_or_else(|| self.unexplained.clone());
        for kind in &mut unexplained.top {
            kind.near_incident = kind.near_incident.and_then(|number| own_numbers.get(&number).copied());
        }
        let findings = own(&self.findings, name, |it| &it.cluster);
        let rules = findings.iter().filter_map(|finding| self.rules.get_key_value(&finding.rule));
        let rules: HashMap<_, _> = rules.collect();
        let is_own = |clusters: &[String]| name.as_ref().map_or(clusters.is_empty(), |name| clusters.contains(name));
        Self {
            schema: self.schema,
            redacted: self.redacted,
            overview: cluster.overview.clone().unwrap_or_else(|| self.overview.clone()),
            clusters: vec![Cluster { overview: None, unexplained: None, baseline: None, ..cluster.clone() }],
            unplaced: None,
            incidents: own(&self.incidents, name, |it| &it.cluster),
            standing: own(&self.standing, name, |it| &it.cluster),
            rules: rules.into_iter().map(|(id, text)| (id.clone(), text.clone())).collect(),
            findings,
            settings: own(&self.settings, name, |it| &it.cluster),
            unexplained,
            baseline: cluster.baseline.clone(),
            configuration: own(&self.configuration, name, |it| &it.cluster),
            gc: own(&self.gc, name, |it| &it.cluster),
            coverage: own(&self.coverage, name, |it| &it.cluster),
            sources: self.sources.iter().filter(|source| is_own(&source.clusters)).cloned().collect(),
            skipped: self.skipped.clone(),
            history: self.history.as_ref().map(|all| History {
                periods: own(&all.periods, name, |it| &it.cluster),
                partitions: own(&all.partitions, name, |it| &it.cluster),
                groups: own(&all.groups, name, |it| &it.cluster),
            }),
            events: self.events.as_ref().map(|all| own(all, name, |it| &it.cluster)),
            names: self.names.clone(),
        }
    }
}
