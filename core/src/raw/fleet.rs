//! The index of logs that are of several clusters.

use std::collections::{BTreeMap, BTreeSet};

use super::Index;
use crate::report::UNPLACED;
use crate::time::TimeRange;

impl Index {
    /// Makes one of the indexes of several clusters, each with its name. There must be at least one. Times are shown in
    /// the zone of the first.
    pub(crate) fn merge(mut parts: Vec<(Option<String>, Self)>) -> Self {
        if parts.len() == 1 {
            return parts.swap_remove(0).1;
        }
        let (sources, nodes, span, problems, clusters) = Default::default();
        let mut all = Self { sources, nodes, zone: parts[0].1.zone.clone(), span, problems, clusters };
        let (mut ranks, mut places) = (BTreeMap::new(), 0);
        for (name, part) in parts {
            let name = name.unwrap_or_else(|| UNPLACED.to_owned());
            let (nodes_before, places_before) =
                (all.nodes.last_key_value().map_or(0, |(id, _)| id.index() + 1), places);
            for mut source in part.sources {
                source.place += places_before;
                source.writers.renumber(nodes_before);
                places = places.max(source.place.index() + 1);
                // A source that several clusters share is read once.
                let file =
                    (source.path.clone(), source.stream.clone(), source.chunks.first().map(|it| it.scanned.bookmark));
                let rank = *ranks.entry(file).or_insert_with(|| all.sources.push(source));
                all.sources[rank].clusters.push(name.clone());
            }
            all.nodes.extend(part.nodes.into_iter().map(|(id, node)| (id + nodes_before, node)));
            all.span = (all.span.into_iter().chain(part.span))
                .reduce(|a, b| TimeRange { first: a.first.min(b.first), last: a.last.max(b.last) });
            all.problems.extend(part.problems);
            all.clusters.insert(name, (part.zone, part.span));
        }
        all
    }

    /// The index of the cluster of this name alone, or of the [`UNPLACED`] logs. Any other name changes nothing.
    #[must_use]
    pub fn of_cluster(mut self, name: &str) -> Self {
        let Some((zone, span)) = self.clusters.remove(name) else { return self };
        self.sources.retain(|source| source.clusters.iter().any(|own| own == name));
        self.sources.iter_mut().for_each(|source| source.clusters.clear());
        let writers: BTreeSet<_> = self.sources.iter().flat_map(|source| source.writers.all().flatten()).collect();
        self.nodes.retain(|id, _| writers.contains(id));
        Self { zone, span, clusters: BTreeMap::new(), ..self }
    }
}
