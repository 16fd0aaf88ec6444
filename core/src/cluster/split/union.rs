//! Sets of cluster ids that stand for one cluster.

use std::collections::BTreeSet;

#[derive(Default)]
pub(super) struct IdSets<'d>(Vec<BTreeSet<&'d str>>);

impl<'d> IdSets<'d> {
    /// Says that these ids are of one cluster.
    pub(super) fn join(&mut self, ids: impl IntoIterator<Item = &'d str>) {
        let mut joined: BTreeSet<&str> = ids.into_iter().collect();
        let touched: Vec<_> = self.0.extract_if(.., |set| !set.is_disjoint(&joined)).collect();
        joined.extend(touched.into_iter().flatten());
        if !joined.is_empty() {
            self.0.push(joined);
        }
    }

    pub(super) fn into_sorted(mut self) -> Vec<BTreeSet<&'d str>> {
        self.0.sort();
        self.0
    }
}
