//! Splits a digest by cluster. This comes before all else, as two clusters have brokers of the same ids.
//!
//! `survey` reads what each source says of where it belongs, `assign` makes clusters of that, and `names` finds what to
//! call them. `plan` does the same for digests that are on different machines.

mod assign;
mod names;
mod plan;
mod survey;
mod union;

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rayon::prelude::*;

use self::assign::{Assignment, GroupId};
pub(crate) use self::names::Label;
pub(crate) use self::plan::plan;
pub use self::plan::{ClusterPlan, Outline};
use self::survey::Survey;
use crate::scan::{Lists, Selection};
use crate::{ClusterName, Digest, RuleSet};

/// The chunks are dealt out in this many rounds, so only that fraction of them stands in memory twice.
const ROUNDS: usize = 8;

/// The logs of one cluster, or those that could be tied to none.
pub(crate) struct Part {
    pub label: Label,
    pub digest: Digest,
}

/// There is at least one part. They are sorted by name, and the one without a name is the last.
pub(crate) fn split(mut digest: Digest, rules: &RuleSet, given: &[ClusterName]) -> Vec<Part> {
    digest.tell_imports_apart();
    if let Some(label) = Label::of_the_only_cluster(survey::all_ids(&digest, rules), given) {
        return vec![Part { label, digest }];
    }
    let lists = std::mem::take(&mut digest.lists);
    let survey = Survey::new(survey::sources(&digest, &lists, rules));
    let assignment = Assignment::new(&survey, given);
    let mut labels = names::label(&survey, &assignment);
    if labels.len() < 2 {
        let label = labels.pop().map(|(_, label)| label).unwrap_or_default();
        digest.lists = lists;
        return vec![Part { label, digest }];
    }
    let mut selections = deal_out(&digest, lists, &survey, &assignment);
    let mut parts = Vec::new();
    for (group, label) in labels {
        parts.push(Part { label, digest: selections.remove(&group).map(Selection::finish).unwrap_or_default() });
    }
    let paths: Vec<BTreeSet<_>> =
        parts.iter().map(|part| part.digest.chunks.iter().map(|chunk| chunk.path.clone()).collect()).collect();
    for problem in digest.problems {
        let part = paths.iter().position(|paths| paths.contains(&problem.path)).unwrap_or(0);
        parts[part].digest.problems.push(problem);
    }
    parts
}

/// It goes from the last chunk to the first and frees the lists behind it.
fn deal_out<'d>(
    digest: &'d Digest,
    mut lists: Lists,
    survey: &Survey,
    assignment: &Assignment,
) -> BTreeMap<Option<GroupId>, Selection<'d>> {
    let sources = survey.sources.iter_enumerated();
    let chunks = sources.flat_map(|(source, traits)| traits.chunks.iter().map(move |&chunk| (chunk, source)));
    let chunks: Vec<_> = chunks.sorted_unstable().rev().collect();
    let (ranges, mut selections, mut lines) = (digest.ranges(), BTreeMap::new(), BTreeMap::new());
    for round in chunks.chunks(chunks.len().div_ceil(ROUNDS).max(1)) {
        let mut dealt: BTreeMap<Option<GroupId>, Vec<_>> = BTreeMap::new();
        for &(chunk, source) in round {
            let groups = assignment.groups_of(source);
            for group in groups.iter().copied().map(Some).chain(groups.is_empty().then_some(None)) {
                selections.entry(group).or_insert_with(|| Selection::new(digest));
                lines.entry((source, group)).or_insert_with(|| assignment.lines_for(source, group));
                dealt.entry(group).or_default().push((chunk, source));
            }
        }
        selections.par_iter_mut().for_each(|(group, selection)| {
            for &(chunk, source) in dealt.get(group).into_iter().flatten() {
                let lines = &lines[&(source, *group)];
                selection.add((&digest.chunks[chunk], lists.of(&ranges[chunk])), |_, message| {
                    lines.include(message.captures)
                });
            }
        });
        round.last().inspect(|&&(chunk, _)| lists.free_from(&ranges[chunk]));
    }
    selections
}
