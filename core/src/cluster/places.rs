//! Groups sources by the machine that they are likely to come from, going by their paths.
//!
//! That is mostly their folder. But Strimzi, Cloudera, MSK and many people put all machines' logs in one folder and
//! tell them apart by name.

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;

use super::source::Source;

/// What people call a machine, before its number.
const MACHINES: [&str; 8] = ["b", "broker", "controller", "host", "kafka", "node", "zk", "zookeeper"];

pub(super) fn assign(sources: &mut [Source]) {
    let paths: Vec<_> = sources.iter().map(|source| source.path.clone()).collect();
    let mut numbers: HashMap<(&str, &str), HashSet<&str>> = HashMap::default();
    for (folder, file) in paths.iter().map(|path| split(path)) {
        if let Some((word, machine)) = numbered(file) {
            numbers.entry((folder, word)).or_default().insert(machine);
        }
    }
    let mut places: IndexSet<_, RandomState> = IndexSet::default();
    let mut series: IndexSet<_, RandomState> = IndexSet::default();
    let mut paths = paths.iter();
    for streams in sources.chunk_by_mut(|a, b| (&a.path, a.namesake) == (&b.path, b.namesake)) {
        let (folder, file) = split(paths.nth(streams.len() - 1).map_or("", |path| path));
        let among_others = numbered(file).filter(|&(word, _)| numbers[&(folder, word)].len() > 1);
        let Home { folder, machine, broker } = by_platform(folder, file).unwrap_or(Home {
            folder: beside_logs(folder),
            machine: among_others.map_or("", |(_, machine)| machine),
            broker: None,
        });
        let mut machines = streams.iter().map(|source| &source.stream.machine).filter(|machine| !machine.is_empty());
        let is_shared = machines.next().is_some_and(|first| machines.any(|other| other != first));
        for source in streams {
            let in_file = is_shared.then(|| source.stream.machine.clone());
            source.place =
                places.insert_full((folder, machine, in_file, source.namesake.map(|number| (file, number)))).0 as u32;
            source.series = series.insert_full((source.place, stem(file), source.stream.program.clone())).0 as u32;
            source.broker_by_path = broker.map(Box::from);
        }
    }
}

struct Home<'a> {
    folder: &'a str,
    machine: &'a str,
    /// The id of the broker on that machine, if it has one.
    broker: Option<&'a str>,
}

fn split(path: &str) -> (&str, &str) {
    path.rsplit_once(['/', '\\']).unwrap_or(("", path))
}

/// A file's name without its suffixes, which rotations of one log share.
fn stem(file: &str) -> &str {
    let suffixes = [".log", ".out", ".txt", ".cfg"].into_iter().filter_map(|suffix| file.rfind(suffix));
    &file[..suffixes.max().unwrap_or(file.len())]
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn by_platform<'a>(folder: &'a str, file: &'a str) -> Option<Home<'a>> {
    let (parent, folder_name) = split(folder);
    // MSK starts a folder every hour: `2024-03-05-06/Broker-2_06-05_1a2b3c4d.log.gz`.
    if let Some((id, _)) =
        file.strip_prefix("Broker-").and_then(|rest| rest.split_once('_')).filter(|(id, _)| is_number(id))
    {
        let is_hour = folder_name.split('-').all(is_number);
        return Some(Home { folder: if is_hour { parent } else { folder }, machine: id, broker: Some(id) });
    }
    // Strimzi's pods end in their node's id: `reports/logs/prod-kafka-2.log` and `reports/configs/prod-kafka-2.cfg`.
    if split(parent).1 == "reports" && ["logs", "podlogs", "configs"].contains(&folder_name) {
        let pod = stem(file).trim_end_matches(|c: char| !c.is_ascii_digit());
        let broker = pod.rsplit_once('-').map(|(_, id)| id).filter(|id| is_number(id));
        return broker.map(|_| Home { folder: parent, machine: pod, broker });
    }
    // Cloudera's `kafka-broker-HOST.log` and `zookeeper-cmf-zookeeper-SERVER-HOST.log`.
    let host = stem(file).strip_prefix("kafka-broker-").or_else(|| Some(stem(file).split_once("-SERVER-")?.1));
    host.filter(|host| host.contains('.')).map(|machine| Home { folder, machine, broker: None })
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

/// `kafka` and `kafka-2`, of `prod-kafka-2-gc.log`. A longer number, or one that others follow, is a date.
fn numbered(file: &str) -> Option<(&str, &str)> {
    let file = stem(file);
    let mut starts = std::iter::once(0).chain(file.match_indices(['-', '_', '.']).map(|(at, _)| at + 1));
    starts.find_map(|start| {
        let rest = file[start..].trim_start_matches(|c: char| c.is_ascii_alphabetic());
        let word = &file[start..file.len() - rest.len()];
        let number = rest.strip_prefix(['-', '_']).unwrap_or(rest);
        let after = number.trim_start_matches(|c: char| c.is_ascii_digit());
        let is_date = number.len() - after.len() > 4 || (number.starts_with("20") && number.len() - after.len() == 4);
        let is_machine = MACHINES.iter().any(|machine| word.eq_ignore_ascii_case(machine));
        (is_machine && after.len() < number.len() && !is_date).then(|| (word, &file[start..file.len() - after.len()]))
    })
}
