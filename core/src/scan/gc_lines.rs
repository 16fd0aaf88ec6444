//! The lines of a GC log that say something of a pause. There are millions, so they are kept serialized.

use serde::{Deserialize, Serialize};

use crate::gc::Fragment;
use crate::time::Stamp;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct GcLine<'a> {
    pub stamp: Stamp,
    pub line: u32,
    pub fragment: Fragment,
    /// Only of notable lines.
    pub text: Option<&'a str>,
}

/// Those of one chunk.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct GcLines(Vec<u8>);

impl GcLines {
    pub(crate) fn push(&mut self, line: &GcLine) {
        // Writing to a vector cannot fail.
        self.0 = postcard::to_extend(line, std::mem::take(&mut self.0)).unwrap_or_default();
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        self.0.shrink_to_fit();
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each with the position by which `at` finds it again.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (u32, GcLine<'_>)> {
        let mut rest = self.0.as_slice();
        std::iter::from_fn(move || {
            let (position, line) = ((self.0.len() - rest.len()) as u32, postcard::take_from_bytes(rest).ok()?);
            rest = line.1;
            Some((position, line.0))
        })
    }

    pub(crate) fn at(&self, position: u32) -> Option<GcLine<'_>> {
        postcard::from_bytes(self.0.get(position as usize..)?).ok()
    }

    pub(crate) fn restamp(&mut self, change: impl Fn(Stamp) -> Stamp) {
        for (_, line) in std::mem::take(self).iter() {
            self.push(&GcLine { stamp: change(line.stamp), ..line });
        }
    }
}
