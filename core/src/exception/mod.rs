//! Reads what a record says went wrong: its message, its logger, and its chain of exceptions. Knows nothing of Kafka.
//!
//! The scan calls [`condense`], which brings the traces of all languages into the form that the JVM prints and drops
//! most of their frames. That text is small enough to keep. [`Trace::parse`] reads it later, for the few records that
//! a report shows: `header` finds the exceptions in one line, `chain` puts them in order, `field` reads the errors of
//! languages that have no exceptions, and `logger` separates the message from what the layout put around it.

mod chain;
mod clues;
mod condense;
mod field;
mod frame;
mod header;
mod logger;
#[cfg(test)]
mod tests;

use std::fmt;

use regex::Regex;

pub(crate) use self::condense::{condense, without_jvm_frames};

/// A message is cut at this many bytes. Those that are longer end in a dump of data.
const LONGEST_MESSAGE: usize = 700;
const CUT: &str = " […]";

/// What one record says went wrong.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Trace {
    /// This is what was logged above the trace. It is empty for a bare trace.
    pub message: String,
    pub logger: Option<String>,
    /// The outermost exception comes first.
    pub chain: Vec<Exception>,
    /// These are the deepest few frames that are not the language's own, the deepest first.
    pub frames: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Exception {
    /// An error of Go or Rust has none.
    pub class: Option<String>,
    pub message: String,
}

impl Trace {
    /// Takes what [`condense`] wrote. Secrets must have been masked, as the parts lose the names that show them.
    pub(crate) fn parse(condensed: &str) -> Self {
        let mut trace = chain::read(condensed);
        if trace.chain.is_empty() {
            trace.chain = field::wrapped_errors(&trace.message);
        }
        field::drop_repeat(&mut trace.message);
        shorten(&mut trace.message, LONGEST_MESSAGE);
        for exception in &mut trace.chain {
            shorten(&mut exception.message, LONGEST_MESSAGE);
        }
        trace
    }

    pub(crate) fn innermost(&self) -> Option<&Exception> {
        self.chain.last()
    }
}

impl Exception {
    fn new(class: &str, message: &str) -> Self {
        Self { class: Some(class.to_owned()), message: message.trim().to_owned() }
    }

    /// The same exception with its class's package left out.
    pub(crate) fn unqualified(&self) -> Self {
        let class = self.class.as_deref().and_then(|class| class.rsplit('.').next());
        Self { class: class.map(str::to_owned), message: self.message.clone() }
    }
}

impl fmt::Display for Exception {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write(formatter, self.class.as_deref(), &self.message)
    }
}

/// As the JVM prints an exception.
pub(crate) fn write(formatter: &mut fmt::Formatter<'_>, class: Option<&str>, message: &str) -> fmt::Result {
    match (class, message) {
        (Some(class), "") => write!(formatter, "{class}"),
        (Some(class), message) => write!(formatter, "{class}: {message}"),
        (None, message) => write!(formatter, "{message}"),
    }
}

/// Cuts between two words, because half of a name would escape redaction.
pub(crate) fn shorten(text: &mut String, longest: usize) {
    if text.len() > longest {
        let kept = &text[..text.floor_char_boundary(longest)];
        let end = kept.trim_end_matches(|c: char| c.is_alphanumeric() || "._-".contains(c)).trim_end().len();
        text.truncate(if end > 0 { end } else { kept.len() });
        text.push_str(CUT);
    }
}

/// Like `str::lines`, but vectorised.
fn lines(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let Some(end) = memchr::memchr(b'\n', text.as_bytes()) else {
            return Some(std::mem::take(&mut text)).filter(|last| !last.is_empty());
        };
        let line = &text[..end];
        text = &text[end + 1..];
        Some(line.strip_suffix('\r').unwrap_or(line))
    })
}

/// `\w` and `\b` are ASCII here, which compiles and runs several times faster.
fn regex(source: &str) -> Regex {
    let source = source.replace(r"\w", "[[:word:]]").replace(r"\b", r"(?-u:\b)");
    Regex::new(&source.replace(r"\s", "[[:space:]]").replace(r"\d", "[0-9]")).expect("the tests compile each pattern")
}
