//! Masks the secrets in every string of a report.

use rayon::prelude::*;

use super::Report;
use super::fields::Field;
use crate::secrets::mask_secrets;

impl Report {
    /// Commands are left as they are: their values were masked before they were quoted, and masking them again
    /// could unbalance the quotes.
    pub(crate) fn without_secrets(mut self) -> Self {
        let mut strings = Vec::new();
        self.visit_strings(&mut |field, text| strings.extend((field != Field::Command).then_some(text)));
        strings.into_par_iter().for_each(|text| *text = mask_secrets(std::mem::take(text)));
        self
    }
}
