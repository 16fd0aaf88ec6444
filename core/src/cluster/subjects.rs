//! Bounds how many partitions, groups and other subjects are told apart.

use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::Logs;
use crate::captures::{Captures, CapturesBuilder};
use crate::input::Problem;
use crate::name;
use crate::words::count;

const SUBJECTS: [&str; 6] = [name::PARTITION, name::TOPIC, name::GROUP, name::CLIENT, name::BROKER, name::WRITER];

/// The first ones by path and line stay. Records that name later ones still count, as if they named none.
pub(super) fn limit(logs: &mut Logs, most: usize) {
    if logs.all_captures().len().saturating_mul(SUBJECTS.len()) <= most {
        return;
    }
    let mut known: HashSet<u64> = HashSet::default();
    let mut is_kept = |&(name, value): &(&str, &str)| {
        let hash = xxh3_64(value.as_bytes());
        !SUBJECTS.contains(&name) || known.contains(&hash) || (known.len() < most && known.insert(hash))
    };
    let Some(first) = logs.all_captures().position(|captures| !captures.iter().all(|pair| is_kept(&pair))) else {
        return;
    };
    let place = logs.sources.iter().find_map(|source| {
        let signal = source.signals(&logs.raw).find(|signal| logs.gist(signal).captures as usize == first)?;
        Some((source.path.clone(), source.file_line(signal.line)))
    });
    if let Some((path, line)) = place {
        let reason = format!(
            "from line {line} on, new topics, partitions, groups and clients go unnamed, as there are over {} (limit: --max-subjects)",
            count(most, "name"),
        );
        logs.problems.push(Problem { path, reason });
    }
    logs.rewrite_captures(|text| {
        let mut kept = CapturesBuilder::default();
        Captures(&text).iter().filter(&mut is_kept).for_each(|(name, value)| kept.offer(name, value));
        kept.captures().0.into()
    });
}
