//! Where in a record the captures of a wording are.

use std::ops::Range;

use crate::captures::CapturesBuilder;
use crate::rule::Wording;

#[derive(Default)]
pub(crate) struct Fields<'r>(Vec<(&'r str, Value<'r>)>);

enum Value<'r> {
    At(Range<usize>),
    Fixed(&'r str),
}

impl<'r> Fields<'r> {
    /// Whether the wording's regexes accept `text`. If so, its captures are added.
    pub(crate) fn apply(&mut self, wording: &'r Wording, text: &[u8]) -> bool {
        if wording.unless.as_ref().is_some_and(|unless| unless.is_match(text)) {
            return false;
        }
        if let Some(pattern) = &wording.pattern {
            let Ok(regex) = pattern.regex() else { return false };
            let Some(groups) = regex.captures(text) else { return false };
            let named = regex.capture_names().zip(groups.iter());
            self.0.extend(named.filter_map(|(name, group)| Some((name?, Value::At(group?.range())))));
        }
        self.0.extend(wording.set.iter().map(|(name, value)| (name.as_str(), Value::Fixed(value))));
        true
    }

    pub(super) fn overlaps(&self, span: &Range<usize>) -> bool {
        self.0.iter().any(|(_, value)| matches!(value, Value::At(own) if own.start < span.end && span.start < own.end))
    }

    /// `text` has the shape of the one that they were found in.
    pub(crate) fn write(&self, text: &[u8], captures: &mut CapturesBuilder) {
        for (name, value) in &self.0 {
            match value {
                Value::Fixed(value) => captures.offer(name, value),
                Value::At(range) => {
                    captures.offer(name, &String::from_utf8_lossy(text.get(range.clone()).unwrap_or_default()));
                }
            }
        }
    }
}
