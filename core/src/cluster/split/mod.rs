//! Splits a digest by cluster. This comes before all else, as two clusters have brokers of the same ids.
//!
//! `survey` reads what each source says of where it belongs, `assign` makes clusters of that, and `names` finds what to
//! call them.

mod assign;
mod names;
mod survey;
mod union;

use std::collections::BTreeSet;

use rayon::prelude::*;

use self::assign::{Assignment, GroupId};
use self::survey::Survey;
use crate::captures::Captures;
use crate::scan::Selection;
use crate::{ClusterName, Digest, RuleSet};

/// The logs of one cluster, or those that could be tied to none.
pub(crate) struct Part {
    pub label: Label,
    pub digest: Digest,
}

/// The part of the logs that belong to no cluster has an empty label, as has a lone cluster that logs no id.
#[derive(Clone, Default)]
pub(crate) struct Label {
    pub name: Option<String>,
    /// A cluster that was wiped has several. The latest comes first.
    pub ids: Vec<String>,
}

/// There is at least one part. They are sorted by name, and the one without a name is the last.
pub(crate) fn split(mut digest: Digest, rules: &RuleSet, given: &[ClusterName]) -> Vec<Part> {
    digest.tell_imports_apart();
    let ids = survey::all_ids(&digest, rules);
    if ids.len() < 2 && given.is_empty() {
        let label =
            Label { name: ids.first().map(|&id| id.to_owned()), ids: ids.into_iter().map(str::to_owned).collect() };
        return vec![Part { label, digest }];
    }
    let survey = Survey::new(&digest, rules);
    let assignment = Assignment::new(&survey, given);
    let mut labels = names::label(&survey, &assignment);
    if labels.len() < 2 {
        let label = labels.pop().map(|(_, label)| label).unwrap_or_default();
        return vec![Part { label, digest }];
    }
    let mut parts: Vec<Part> = (labels.into_par_iter())
        .map(|(group, label)| Part { label, digest: select(&digest, &survey, &assignment, group) })
        .collect();
    let paths: Vec<BTreeSet<_>> =
        parts.iter().map(|part| part.digest.chunks.iter().map(|chunk| chunk.path.clone()).collect()).collect();
    for problem in digest.problems {
        let part = paths.iter().position(|paths| paths.contains(&problem.path)).unwrap_or(0);
        parts[part].digest.problems.push(problem);
    }
    parts
}

fn select(digest: &Digest, survey: &Survey, assignment: &Assignment, group: Option<GroupId>) -> Digest {
    let mut selection = Selection::new(digest);
    for source in assignment.sources_of(group) {
        let is_shared = assignment.groups_of(source).len() > 1;
        for &chunk in &survey.sources[source].chunks {
            selection.add((&digest.chunks[chunk], &survey.ranges[chunk]), |_, message| {
                !is_shared || group.is_none_or(|group| assignment.concerns(source, Captures(&message.captures), group))
            });
        }
    }
    selection.finish()
}
