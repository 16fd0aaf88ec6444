//! Finds the servers that have stopped logging. A dead broker or log shipper leaves no line to match.

use super::{Cluster, Report};
use crate::Moment;
use crate::words::span_in_words;

impl Report {
    /// A sentence for each server whose newest record is more than `longest` milliseconds before `now`. Where the logs
    /// name no server of a cluster, its newest record of any kind counts.
    pub fn silences(&self, now: Moment, longest: i64) -> Vec<String> {
        let mut sentences = Vec::new();
        for cluster in self.parts() {
            let tag = cluster.name.as_ref().filter(|_| self.is_fleet());
            let servers =
                self.coverage.iter().filter(|node| node.server && (!self.is_fleet() || node.cluster == cluster.name));
            let mut newest: Vec<_> = servers.map(|node| (node.node.as_str(), Some(node.last))).collect();
            if newest.is_empty() && (tag.is_some() || !self.is_fleet()) {
                newest.push(("the cluster", self.overview_of(cluster).last));
            }
            for (node, last) in newest {
                let node = tag.map_or(node.to_owned(), |cluster| format!("{cluster}: {node}"));
                let Some(last) = last else {
                    sentences.push(format!("{node} has no record with a date, so nothing shows that it is logging"));
                    continue;
                };
                let age = -last.since(now);
                if age > longest {
                    let zone = last.offset().unwrap_or_else(|| "(taken to be in this machine's zone)".to_owned());
                    let last = last.to_the_second();
                    sentences
                        .push(format!("{node} has logged nothing for {}, since {last} {zone}", span_in_words(age)));
                }
            }
        }
        sentences
    }

    fn overview_of<'a>(&'a self, cluster: &'a Cluster) -> &'a super::Overview {
        cluster.overview.as_ref().unwrap_or(&self.overview)
    }
}
