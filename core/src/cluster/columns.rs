//! Numbers the values of each capture, so that lines are compared without reading their text.

use std::num::NonZeroU32;
use std::sync::OnceLock;

use foldhash::HashMap;

use super::Logs;
use crate::captures::Captures;

/// For each set of captures, a number that stands for its value under one name.
#[derive(Clone, Copy, Default)]
pub(crate) struct Column<'c>(&'c [Option<NonZeroU32>]);

impl Column<'_> {
    pub(crate) fn get(self, captures: u32) -> Option<u32> {
        Some(self.0.get(captures as usize)?.as_ref()?.get())
    }
}

/// Each is filled when it is first asked for.
pub(super) struct Columns(HashMap<Box<str>, OnceLock<Vec<Option<NonZeroU32>>>>);

impl Columns {
    pub(super) fn new(logs: &Logs) -> Self {
        let mut columns = HashMap::default();
        for (name, _) in logs.all_captures().flat_map(Captures::iter) {
            if !columns.contains_key(name) {
                columns.insert(name.into(), OnceLock::new());
            }
        }
        Self(columns)
    }

    pub(super) fn get(&self, logs: &Logs, name: &str) -> Column<'_> {
        let fill = || {
            let mut numbers: HashMap<&str, NonZeroU32> = HashMap::default();
            let mut number = |value| {
                let next = NonZeroU32::MIN.saturating_add(numbers.len() as u32);
                *numbers.entry(value).or_insert(next)
            };
            logs.all_captures().map(|captures| captures.get(name).map(&mut number)).collect()
        };
        self.0.get(name).map_or(Column::default(), |column| Column(column.get_or_init(fill)))
    }
}
