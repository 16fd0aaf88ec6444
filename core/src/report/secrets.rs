//! Masks the secrets in every string of a report.

use rayon::prelude::*;

use super::Report;
use super::fields::Field;
use crate::secrets::mask_secrets;

impl Report {
    /// Commands are left as they are: their values were masked before they were quoted, and masking them again
    /// could unbalance the quotes.
    pub(crate) fn without_secrets(mut self) -> Self {
        self.visit_in_batches(
            |field, _| field != Field::Command,
            |batch| batch.par_iter_mut().for_each(|(_, text)| **text = mask_secrets(std::mem::take(text))),
        );
        self
    }
}
