//! Numbers the values of each capture, so that signals are compared without reading their text.

use std::num::NonZeroU32;
use std::sync::OnceLock;

use foldhash::HashMap;
use itertools::Itertools;

use super::logs::{CapturesId, Catalog};

/// Stands for one value of a capture, within that capture's column.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ValueId(NonZeroU32);

impl ValueId {
    pub(crate) fn raw(self) -> u32 {
        self.0.get()
    }
}

/// A column with values in fewer than one of so many sets is a map, which then takes less memory.
const SPARSE: usize = 16;

/// The values of one capture, by the id of the set that they are in.
#[derive(Clone, Copy)]
pub(crate) struct Column<'c>(&'c Values);

enum Values {
    Dense(Vec<Option<ValueId>>),
    Sparse(HashMap<CapturesId, ValueId>),
}

impl Column<'_> {
    #[inline]
    pub(crate) fn get(self, captures: CapturesId) -> Option<ValueId> {
        match self.0 {
            Values::Dense(values) => *values.get(captures.index())?,
            Values::Sparse(values) => values.get(&captures).copied(),
        }
    }
}

/// Each column is filled when it is first asked for.
pub(super) struct Columns(HashMap<Box<str>, OnceLock<Values>>);

impl Columns {
    pub(super) fn new(catalog: &Catalog) -> Self {
        Self(catalog.captures.names().unique().map(|name| (name.into(), OnceLock::new())).collect())
    }

    pub(super) fn get(&self, catalog: &Catalog, name: &str) -> Column<'_> {
        static EMPTY: Values = Values::Dense(Vec::new());
        Column(self.0.get(name).map_or(&EMPTY, |column| column.get_or_init(|| fill(catalog, name))))
    }
}

fn fill(catalog: &Catalog, name: &str) -> Values {
    let mut ids: HashMap<&str, ValueId> = HashMap::default();
    let values = catalog.captures.values(name).map(|(captures, value)| {
        let next = ValueId(NonZeroU32::MIN.saturating_add(ids.len() as u32));
        (captures, *ids.entry(value).or_insert(next))
    });
    if catalog.captures.count(|own| own == name) * SPARSE < catalog.captures.len() {
        return Values::Sparse(values.collect());
    }
    let mut column = vec![None; catalog.captures.len()];
    values.for_each(|(captures, value)| column[captures.index()] = Some(value));
    Values::Dense(column)
}
