//! Tells clusters apart without having their digests in one place.
//!
//! Which cluster a log is of can depend on any other log. So each digest gives a small [`Outline`], the outlines of all
//! are planned together, and each [`ClusterPlan`] says which digests to bring together and what to take from them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::assign::{Assignment, Lines};
use super::names::{self, Label};
use super::survey::{self, Survey, Traits};
use crate::cluster::logs::SourceId;
use crate::input::StreamName;
use crate::scan::Selection;
use crate::{ClusterName, Digest, RuleSet};

/// What a digest says of the clusters that its logs are of. It can be serialized to pass between workers of one build.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outline {
    /// These are the traits of its sources, serialized, as they borrow their text.
    sources: Vec<u8>,
    /// These are the paths of its problems.
    problems: Vec<Arc<str>>,
}

impl Outline {
    pub(crate) fn new(digest: &Digest, rules: &RuleSet) -> Self {
        // Writing to memory cannot fail.
        let sources = postcard::to_stdvec(&survey::sources(digest, &digest.lists, rules)).unwrap_or_default();
        Self { sources, problems: digest.problems.iter().map(|problem| problem.path.clone()).collect() }
    }

    fn sources(&self) -> Vec<Traits<'_>> {
        postcard::from_bytes(&self.sources).unwrap_or_default()
    }
}

/// Which logs make up one cluster. It can be serialized to pass between workers of one build.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ClusterPlan {
    pub(crate) label: Label,
    digests: BTreeSet<usize>,
    sources: BTreeMap<(Arc<str>, StreamName), Lines>,
    problems: BTreeSet<Arc<str>>,
}

impl ClusterPlan {
    /// The logs that could be tied to no cluster have none, nor has a lone cluster that logs no id.
    pub fn name(&self) -> Option<&str> {
        self.label.name.as_deref()
    }

    /// The positions, among the outlines, of the digests that have some of its logs.
    pub fn digests(&self) -> impl Iterator<Item = usize> {
        self.digests.iter().copied()
    }

    /// Leaves out what those digests have of other clusters.
    pub(crate) fn select(&self, mut digest: Digest) -> Digest {
        digest.problems.retain(|problem| self.problems.contains(&problem.path));
        let lines =
            Vec::from_iter(digest.chunks.iter().map(|it| self.sources.get(&(it.path.clone(), it.stream.clone()))));
        if lines.iter().all(|lines| matches!(lines, Some(Lines::All))) {
            return digest;
        }
        let mut selection = Selection::new(&digest);
        for ((chunk, ranges), lines) in digest.chunks.iter().zip(digest.ranges()).zip(lines) {
            if let Some(lines) = lines {
                selection.add((chunk, digest.lists.of(&ranges)), |_, it| lines.include(it.captures));
            }
        }
        let mut selected = selection.finish();
        selected.problems = digest.problems;
        selected
    }
}

/// There is at least one plan. They are sorted by name, and the one without a name is the last.
pub(crate) fn plan(outlines: &[Outline], given: &[ClusterName]) -> Vec<ClusterPlan> {
    let sources = outlines.iter().enumerate().flat_map(|(at, it)| it.sources().into_iter().map(move |own| (at, own)));
    let sources = sources.sorted_by(|(_, a), (_, b)| (&a.path, &a.stream).cmp(&(&b.path, &b.stream)));
    let (holders, sources): (Vec<usize>, Vec<Traits>) = sources.unzip();
    let survey = Survey::new(sources);
    let mut plans = Vec::new();
    for (label, members) in clusters(&survey, given) {
        let mut plan = ClusterPlan { label, ..ClusterPlan::default() };
        for (source, lines) in members {
            let Traits { path, stream, .. } = &survey.sources[source];
            plan.digests.insert(holders[source.index()]);
            plan.sources.insert((path.clone(), stream.clone()), lines);
        }
        plans.push(plan);
    }
    for (position, outline) in outlines.iter().enumerate() {
        for path in &outline.problems {
            let has_file = |plan: &ClusterPlan| {
                let mut later = plan.sources.range((path.clone(), StreamName::default())..);
                later.next().is_some_and(|((own, _), _)| own == path)
            };
            let holder = plans.iter().position(has_file).unwrap_or(0);
            plans[holder].digests.insert(position);
            plans[holder].problems.insert(path.clone());
        }
    }
    plans
}

fn clusters(survey: &Survey, given: &[ClusterName]) -> Vec<(Label, Vec<(SourceId, Lines)>)> {
    let whole = |label| vec![(label, survey.sources.indices().map(|source| (source, Lines::All)).collect())];
    let ids = survey.sources.iter().flat_map(|traits| traits.own_ids.keys().chain(traits.seen_ids.keys()));
    if let Some(label) = Label::of_the_only_cluster(ids.copied().collect(), given) {
        return whole(label);
    }
    let assignment = Assignment::new(survey, given);
    let mut labels = names::label(survey, &assignment);
    if labels.len() < 2 {
        return whole(labels.pop().map(|(_, label)| label).unwrap_or_default());
    }
    let members = |group| assignment.sources_of(group).map(|it| (it, assignment.lines_for(it, group))).collect();
    labels.into_iter().map(|(group, label)| (label, members(group))).collect()
}
