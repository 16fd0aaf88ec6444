//! Bounds how many partitions, groups and other subjects are told apart.

use foldhash::HashSet;
use index_vec::IndexVec;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::capture_sets::{CaptureSets, CapturesId};
use super::catalog::SubjectLimit;
use super::stages::Joined;
use crate::captures::CapturesBuilder;
use crate::name;

const SUBJECTS: [&str; 6] = [name::PARTITION, name::TOPIC, name::GROUP, name::CLIENT, name::BROKER, name::WRITER];

/// The first subjects by path and line keep their names. Records that name later ones still count, as if they named
/// none.
pub(super) fn apply(mut joined: Joined, most: usize) -> Joined {
    let captures = &joined.catalog.captures;
    if captures.count(|name| SUBJECTS.contains(&name)) <= most || different_subjects(captures) <= most {
        return joined;
    }
    let mut names = Names { admitted: HashSet::default(), most };
    let Some(first_over) = captures.iter().position(|set| !set.iter().all(|pair| names.admit(pair))) else {
        return joined;
    };
    joined.catalog.subject_limit = first_use(&joined, CapturesId::new(first_over), most);

    // Two sets can become one, so every set gets a new id.
    let mut new_ids: IndexVec<CapturesId, CapturesId> = IndexVec::new();
    for set in std::mem::take(&mut joined.catalog.captures).iter() {
        let mut kept = CapturesBuilder::default();
        for (name, value) in set.iter().filter(|&pair| names.admit(pair)) {
            kept.offer(name, value);
        }
        new_ids.push(joined.catalog.captures.store(kept.captures()));
    }
    for message in &mut joined.messages {
        message.captures = new_ids[message.captures];
    }
    joined
}

fn different_subjects(captures: &CaptureSets) -> usize {
    let sets = (0..captures.len()).into_par_iter().map(|set| captures.get(set.into()));
    let found = sets.fold(HashSet::default, |mut found, set| {
        found.extend(set.iter().filter_map(subject));
        found
    });
    let all = found.reduce(HashSet::default, |mut all, more| {
        all.extend(more);
        all
    });
    all.len()
}

/// The hash of a capture's value, if that is a subject.
fn subject((name, value): (&str, &str)) -> Option<u64> {
    SUBJECTS.contains(&name).then(|| xxh3_64(value.as_bytes()))
}

struct Names {
    admitted: HashSet<u64>,
    most: usize,
}

impl Names {
    /// Says whether a capture is kept, which a subject is if it is known or there is still room for it.
    fn admit(&mut self, capture: (&str, &str)) -> bool {
        let Some(hash) = subject(capture) else { return true };
        self.admitted.contains(&hash) || (self.admitted.len() < self.most && self.admitted.insert(hash))
    }
}

fn first_use(joined: &Joined, captures: CapturesId, most: usize) -> Option<SubjectLimit> {
    for (id, source) in joined.catalog.sources.iter_enumerated() {
        if let Some(signal) = joined.signals.of(id).find(|signal| joined.messages[signal.content].captures == captures)
        {
            return Some(SubjectLimit { source: id, file_line: source.file_line(signal.line), most });
        }
    }
    None
}
