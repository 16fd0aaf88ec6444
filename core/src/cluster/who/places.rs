//! Groups sources by the machine that they are likely to come from, going by their paths.
//!
//! That is mostly their folder. But Strimzi, Cloudera, MSK and many people put all machines' logs in one folder and
//! tell them apart by name.

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use index_vec::IndexVec;
use indexmap::IndexSet;

use crate::cluster::logs::{Source, SourceId};

/// People call a machine one of these, followed by its number.
const MACHINES: [&str; 8] = ["b", "broker", "controller", "host", "kafka", "node", "zk", "zookeeper"];

index_vec::define_index_type! {
    /// The sources in one place mostly come from one machine.
    pub(crate) struct PlaceId = u32;
}

index_vec::define_index_type! {
    /// The rotations of one log are a series.
    pub(in crate::cluster) struct SeriesId = u32;
}

/// What a source's path says of where it was written.
pub(in crate::cluster) struct Location {
    pub place: PlaceId,
    pub series: SeriesId,
    /// Some platforms put the broker's id in the path.
    pub broker_id: Option<Box<str>>,
    /// It may be of the pod of this name: that which its wrapper gives, or else that of its file.
    pub pod: Box<str>,
}

struct Machine<'a> {
    folder: &'a str,
    name: &'a str,
    broker_id: Option<&'a str>,
}

/// For each folder and each of the `MACHINES`, these are the machines that its files are named after.
type NumberedMachines<'a> = HashMap<(&'a str, &'a str), HashSet<&'a str>>;

pub(in crate::cluster) fn locate(sources: &IndexVec<SourceId, Source>) -> IndexVec<SourceId, Location> {
    let mut machines = NumberedMachines::default();
    for (folder, file) in sources.iter().map(|source| split(&source.path)) {
        if let Some((word, machine)) = numbered(file) {
            machines.entry((folder, word)).or_default().insert(machine);
        }
    }
    let mut places: IndexSet<_, RandomState> = IndexSet::default();
    let mut series: IndexSet<_, RandomState> = IndexSet::default();
    let mut locations = IndexVec::new();
    for streams in sources.raw.chunk_by(Source::is_in_same_file_as) {
        let (folder, file) = split(&streams[0].path);
        let machine = by_platform(folder, file).unwrap_or_else(|| by_name(folder, file, &machines));
        let is_shared = has_several_machines(streams);
        for source in streams {
            let in_file = if is_shared { Some(&source.stream.machine) } else { None };
            // Files of one name cannot have been in one folder, and nothing says which other files were beside each.
            let namesake = source.namesake.map(|number| (file, number));
            let place = PlaceId::new(places.insert_full((machine.folder, machine.name, in_file, namesake)).0);
            let series = SeriesId::new(series.insert_full((place, stem(file), &source.stream.program)).0);
            let named = source.stream.machine.rsplit('/').next().filter(|name| !name.is_empty());
            let pod = named.unwrap_or_else(|| up_to_last_digit(stem(file))).into();
            locations.push(Location { place, series, broker_id: machine.broker_id.map(Box::from), pod });
        }
    }
    locations
}

fn has_several_machines(streams: &[Source]) -> bool {
    let mut machines = streams.iter().map(|source| &source.stream.machine).filter(|machine| !machine.is_empty());
    machines.next().is_some_and(|first| machines.any(|other| other != first))
}

/// A number in a file's name tells its machine only if other files in the folder have other numbers.
fn by_name<'a>(folder: &'a str, file: &'a str, machines: &NumberedMachines<'a>) -> Machine<'a> {
    let name = match numbered(file) {
        Some((word, name)) if machines[&(folder, word)].len() > 1 => name,
        _ => "",
    };
    Machine { folder: beside_logs(folder), name, broker_id: None }
}

fn split(path: &str) -> (&str, &str) {
    path.rsplit_once(['/', '\\']).unwrap_or(("", path))
}

/// A file's name without its suffixes, which rotations of one log share.
fn stem(file: &str) -> &str {
    let suffixes = [".log", ".out", ".txt", ".cfg"].into_iter().filter_map(|suffix| file.rfind(suffix));
    &file[..suffixes.max().unwrap_or(file.len())]
}

/// The log of the pod `prod-kafka-2` can be called `prod-kafka-2-kafka` or `prod-kafka-2-previous`.
fn up_to_last_digit(name: &str) -> &str {
    name.trim_end_matches(|c: char| !c.is_ascii_digit())
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn by_platform<'a>(folder: &'a str, file: &'a str) -> Option<Machine<'a>> {
    let (parent, folder_name) = split(folder);
    // MSK starts a folder every hour: `2024-03-05-06/Broker-2_06-05_1a2b3c4d.log.gz`.
    if let Some((id, _)) = file.strip_prefix("Broker-").and_then(|rest| rest.split_once('_'))
        && is_number(id)
    {
        let is_hour = folder_name.split('-').all(is_number);
        return Some(Machine { folder: if is_hour { parent } else { folder }, name: id, broker_id: Some(id) });
    }
    // Strimzi's pods end in their node's id: `reports/logs/prod-kafka-2.log` and `reports/configs/prod-kafka-2.cfg`.
    if split(parent).1 == "reports" && ["logs", "podlogs", "configs"].contains(&folder_name) {
        let pod = up_to_last_digit(stem(file));
        let (_, id) = pod.rsplit_once('-')?;
        return if is_number(id) { Some(Machine { folder: parent, name: pod, broker_id: Some(id) }) } else { None };
    }
    // Cloudera names the host: `kafka-broker-HOST.log` and `zookeeper-cmf-zookeeper-SERVER-HOST.log`.
    let host = stem(file).strip_prefix("kafka-broker-").or_else(|| Some(stem(file).split_once("-SERVER-")?.1))?;
    if host.contains('.') { Some(Machine { folder, name: host, broker_id: None }) } else { None }
}

/// `HOST/logs`, `HOST/configs` and `HOST/diagnostics` are one place.
fn beside_logs(folder: &str) -> &str {
    let (parent, name) = split(folder);
    if ["logs", "config", "configs", "diagnostics"].contains(&name) {
        &folder[..folder.len().min(parent.len() + 1)]
    } else {
        folder
    }
}

/// Finds `kafka` and `kafka-2` in `prod-kafka-2-gc.log`. A number that is long, or could be a year, is a date.
fn numbered(file: &str) -> Option<(&str, &str)> {
    let file = stem(file);
    let word_starts = std::iter::once(0).chain(file.match_indices(['-', '_', '.']).map(|(at, _)| at + 1));
    for start in word_starts {
        let after_word = file[start..].trim_start_matches(|c: char| c.is_ascii_alphabetic());
        let word = &file[start..file.len() - after_word.len()];
        let from_number = after_word.strip_prefix(['-', '_']).unwrap_or(after_word);
        let after_number = from_number.trim_start_matches(|c: char| c.is_ascii_digit());
        let digits = from_number.len() - after_number.len();
        let is_date = digits > 4 || (digits == 4 && from_number.starts_with("20"));
        if digits > 0 && !is_date && MACHINES.iter().any(|machine| word.eq_ignore_ascii_case(machine)) {
            return Some((word, &file[start..file.len() - after_number.len()]));
        }
    }
    None
}
