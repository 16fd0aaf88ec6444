//! Names an incident by its first alarming line, which later lines do not change, unlike its root or its end.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::diagnose::{Episodes, Incident};
use crate::name;
use crate::time::{civil, is_dated};

/// These tell lines of one millisecond apart. The rule does not, as a later line can make another of it.
const OWN_WORDS: [&str; 5] = [name::WRITER, name::MYID, name::CLIENT, name::GROUP, name::PARTITION];

/// It has no path and no zone in it, and its time is as the line has it. So it is the same wherever the logs are read.
pub(super) fn of(incident: &Incident, episodes: &Episodes) -> String {
    let serious = incident.members.iter().map(|&member| &episodes[member]).filter(|episode| episode.is_serious());
    let first = serious.min_by_key(|episode| episode.first_signal().time).unwrap_or(&episodes[incident.root]);
    let (cluster, signal) = (first.cluster(), first.first_signal());
    let written = cluster.clock.as_written(signal.source(), signal.time);
    let said = OWN_WORDS.map(|capture| cluster.captures(signal).get(capture).unwrap_or_default()).join(" ");
    let hash = xxh3_64_with_seed(said.as_bytes(), written.cast_unsigned()) as u32;
    if is_dated(written) {
        format!("{}-{hash:08x}", civil(written).strftime("%Y%m%d-%H%M%S"))
    } else {
        format!("{hash:08x}")
    }
}
