//! What the terminal, the postmortem and the page all say of a fleet.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;

use crate::report::words::{self, Folder, count, some_of};
use crate::report::{Incident, Report, Severity, Source, SourceKind};
use crate::words::all_of;

/// The name that is shown for the logs that could be tied to no cluster.
pub const UNPLACED: &str = "unplaced";

const MOST_NAMES: usize = 4;

/// One cluster in a line.
#[non_exhaustive]
pub struct ClusterRow<'a> {
    /// [`Report::of_cluster`] takes it.
    pub name: &'a str,
    /// The number and the severity of its most important incident, if it has one.
    pub worst: Option<(usize, Severity)>,
    /// That incident, or else what its logs come to.
    pub text: String,
}

impl Report {
    /// A row for each cluster, the worst first.
    pub fn cluster_rows(&self) -> Vec<ClusterRow<'_>> {
        let mut rows = Vec::new();
        for cluster in self.parts() {
            let (name, numbers) = (cluster.name.as_deref().unwrap_or(UNPLACED), self.numbers_of(cluster));
            let worst = numbers.first().map(|&number| (number, &self.incidents[number - 1]));
            let errors = cluster.unexplained.as_ref().map_or(0, |unexplained| unexplained.errors);
            let text = match worst {
                Some((_, incident)) if numbers.len() == 1 => words::incident_in_a_line(self, incident),
                Some((_, incident)) => {
                    format!(
                        "{}; {}",
                        words::incident_in_a_line(self, incident),
                        count(numbers.len() - 1, "more incident")
                    )
                }
                None if cluster.overview.as_ref().is_some_and(|it| it.window_is_empty) => {
                    "no records in that time".to_owned()
                }
                None if errors > 0 => format!("no known failure, but {} that no rule explains", count(errors, "error")),
                None if self.standing.iter().any(|it| it.cluster == cluster.name) => {
                    "only standing conditions".to_owned()
                }
                None => "nothing found".to_owned(),
            };
            rows.push(ClusterRow { name, worst: worst.map(|(number, incident)| (number, incident.severity)), text });
        }
        rows.sort_by_key(|row| row.worst.map_or(usize::MAX, |(number, _)| number));
        rows
    }

    /// A sentence for each of the most important failures that began in several clusters at once.
    pub fn coincidences(&self) -> impl Iterator<Item = String> {
        let by_key: HashMap<&str, (usize, &Incident)> =
            (1..).zip(&self.incidents).map(|(number, incident)| (&*incident.key, (number, incident))).collect();
        let mut told = BTreeSet::new();
        (1..).zip(&self.incidents).filter_map(move |(number, incident)| {
            let others = incident.coincides_with.iter().filter_map(|key| by_key.get(&**key).copied());
            let all: Vec<_> = std::iter::once((number, incident)).chain(others).collect();
            if all.len() < 2 || told.contains(&number) {
                return None;
            }
            told.extend(all.iter().map(|&(number, _)| number));
            self.coincidence(&all)
        })
    }

    fn coincidence(&self, all: &[(usize, &Incident)]) -> Option<String> {
        let clusters = all.iter().filter_map(|(_, incident)| incident.cluster.as_ref());
        let mut rules = all.iter().filter_map(|(_, incident)| Some(&self.finding(incident.root)?.rule));
        let what = rules.all_equal_value().map_or("Failures", String::as_str);
        Some(format!(
            "{what} began within a minute of {} in {}. Look at what they share, such as ZooKeeper, the network or a \
             rollout; the logs show only that the times agree.",
            all[0].1.start?.to_the_second(),
            some_of(&clusters.collect::<Vec<_>>(), MOST_NAMES),
        ))
    }

    /// Says which files were tied to no cluster, and which to several.
    pub fn placement_notes(&self) -> Vec<String> {
        let folder = Folder::of(self);
        let mut notes = Vec::new();
        let unplaced = self.sources.iter().filter(|source| source.clusters.is_empty());
        let unplaced: Vec<_> = unplaced.map(|source| name_of(source, &folder)).collect();
        if self.unplaced.is_some() {
            notes.push(format!(
                "Nothing shows the cluster of {}. Such logs are diagnosed apart, as \"{UNPLACED}\"; --cluster GLOB=NAME \
                 places them.",
                some_of(&unplaced, MOST_NAMES)
            ));
        }
        let shared = self.sources.iter().filter(|source| source.clusters.len() > 1);
        let shared =
            shared.map(|source| (source.clusters.iter().cloned().sorted().collect_vec(), name_of(source, &folder)));
        for (clusters, files) in shared.into_group_map().into_iter().sorted() {
            notes.push(format!("Shared by {}: {}.", all_of(&clusters, "and"), some_of(&files, MOST_NAMES)));
        }
        notes
    }

    /// Warns if one broker seems to have run in two places at once, as it does when clusters that log no id are mixed.
    pub fn mixed_clusters_warning(&self) -> Option<String> {
        let is_of_a_broker = |source: &&Source| {
            let is_a_server = |node: &String| ["broker-", "controller-"].iter().any(|role| node.starts_with(role));
            source.kind == SourceKind::Log && source.node_guess.is_none() && source.node.iter().any(is_a_server)
        };
        let dated = self.sources.iter().filter(is_of_a_broker).filter_map(|source| {
            let log = (&source.clusters, &source.node, source.path.rsplit(['/', '\\']).next(), &source.stream);
            Some((log, source.first?.as_millisecond(), source.last?.as_millisecond(), source))
        });
        // Copies of one file, taken at different times, begin or end alike.
        let (earlier, later) = (dated.sorted_by_key(|&(log, first, ..)| (log, first)).tuple_windows())
            .find(|(a, b)| a.0 == b.0 && a.1 < b.1 && b.1 < a.2 && a.2 != b.2)?;
        let [earlier_name, later_name] = [earlier.3, later.3].map(|source| name_of(source, &Folder::of(self)));
        Some(format!(
            "{} has two logs of the same time, {earlier_name} and {later_name}. If they are of different clusters, this \
             report mixes those up: part them with --cluster GLOB=NAME.",
            later.3.node.as_ref()?
        ))
    }
}

fn name_of(source: &Source, folder: &Folder) -> String {
    let path = folder.shorten(&source.path);
    source.stream.as_ref().map_or(path.to_owned(), |stream| format!("{stream} in {path}"))
}
