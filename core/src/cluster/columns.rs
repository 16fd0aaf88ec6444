//! Numbers the values of each capture, so that signals are compared without reading their text.

use std::num::NonZeroU32;
use std::sync::OnceLock;

use foldhash::HashMap;

use super::logs::{CapturesId, Catalog};
use crate::captures::Captures;

/// Stands for one value of a capture, within that capture's column.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ValueId(NonZeroU32);

impl ValueId {
    pub(crate) fn raw(self) -> u32 {
        self.0.get()
    }
}

/// The values of one capture, by the id of the set that they are in.
#[derive(Clone, Copy, Default)]
pub(crate) struct Column<'c>(&'c [Option<ValueId>]);

impl Column<'_> {
    pub(crate) fn get(self, captures: CapturesId) -> Option<ValueId> {
        *self.0.get(captures.index())?
    }
}

/// Each column is filled when it is first asked for.
pub(super) struct Columns(HashMap<Box<str>, OnceLock<Vec<Option<ValueId>>>>);

impl Columns {
    pub(super) fn new(catalog: &Catalog) -> Self {
        let mut columns = HashMap::default();
        for (name, _) in catalog.captures.iter().flat_map(Captures::iter) {
            if !columns.contains_key(name) {
                columns.insert(name.into(), OnceLock::new());
            }
        }
        Self(columns)
    }

    pub(super) fn get(&self, catalog: &Catalog, name: &str) -> Column<'_> {
        self.0.get(name).map_or(Column::default(), |column| Column(column.get_or_init(|| fill(catalog, name))))
    }
}

fn fill(catalog: &Catalog, name: &str) -> Vec<Option<ValueId>> {
    let mut ids: HashMap<&str, ValueId> = HashMap::default();
    let mut column = Vec::with_capacity(catalog.captures.iter().len());
    for captures in catalog.captures.iter() {
        let next = ValueId(NonZeroU32::MIN.saturating_add(ids.len() as u32));
        column.push(captures.get(name).map(|value| *ids.entry(value).or_insert(next)));
    }
    column
}
