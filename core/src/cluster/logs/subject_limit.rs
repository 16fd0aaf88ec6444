//! Bounds how many partitions, groups and other subjects are told apart.

use foldhash::{HashMap, HashSet};

use super::catalog::SubjectLimit;
use super::stages::Joined;
use crate::captures::ValueHash;
use crate::name;
use crate::scan::{MessageList, Places};

const SUBJECTS: [&str; 6] = [name::PARTITION, name::TOPIC, name::GROUP, name::CLIENT, name::BROKER, name::WRITER];

/// The first subjects by path and line keep their names. Records that name later ones still count, as if they named
/// none.
pub(super) fn apply(mut joined: Joined, most: usize) -> Joined {
    if !has_more_subjects(&joined.catalog.messages, most) {
        return joined;
    }
    let Joined { catalog, signals, .. } = &mut joined;
    let (old, mut new_ids) = (std::mem::take(&mut catalog.messages), HashMap::default());
    let mut names = Names { admitted: HashSet::default(), most, has_refused: false };
    for (id, source) in catalog.sources.iter_enumerated() {
        signals.update(id, |signal| {
            signal.message = *new_ids.entry(signal.message).or_insert_with(|| {
                let message = old.get(signal.message);
                let mut captures = message.captures.to_builder();
                captures.retain(|name, value| !SUBJECTS.contains(&name) || names.admit(value));
                catalog.messages.push(message.with(&captures))
            });
            if names.has_refused && catalog.subject_limit.is_none() {
                catalog.subject_limit =
                    Some(SubjectLimit { source: id, file_line: source.file_line(signal.line), most });
            }
        });
    }
    joined
}

fn has_more_subjects(messages: &MessageList, most: usize) -> bool {
    if messages.most_values() <= most {
        return false;
    }
    let (columns, mut subjects) = (SUBJECTS.map(|name| Places::new(messages, name)), HashSet::default());
    messages.ids().any(|id| {
        subjects.extend(columns.iter().filter_map(|column| column.get(messages, id)));
        subjects.len() > most
    })
}

struct Names {
    admitted: HashSet<ValueHash>,
    most: usize,
    has_refused: bool,
}

impl Names {
    /// Says whether a subject is kept, which it is if it is known or there is still room for it.
    fn admit(&mut self, subject: ValueHash) -> bool {
        let is_kept =
            self.admitted.contains(&subject) || (self.admitted.len() < self.most && self.admitted.insert(subject));
        self.has_refused |= !is_kept;
        is_kept
    }
}
