//! The records themselves, from all files, in time order on the report's one clock.
//!
//! ```
//! use ksleuth_core::{Analyzer, Input, Options, RuleSet, raw};
//!
//! let a = "2024-03-05T06:07:08.090+0100 WARN second\n\tat a.B.c(B.java:1)";
//! let b = "2024-03-05T09:07:07.000+0400 INFO first";
//! let inputs = || vec![Input::from_bytes("a.log", a.as_bytes()), Input::from_bytes("b.log", b.as_bytes())];
//! let (rules, options) = (RuleSet::load(&[])?, Options::default());
//! let analyzer = Analyzer::new(&rules, options.clone());
//! let index = analyzer.index(analyzer.scan(inputs()));
//!
//! let entries = std::sync::Mutex::new(Vec::new());
//! index.read(inputs(), &raw::Query::default(), &options, &|found| entries.lock().unwrap().extend(found));
//! let mut entries = entries.into_inner().unwrap();
//! entries.sort();
//! assert!(index.record(entries.remove(1)).text.ends_with("second\n\tat a.B.c(B.java:1)"));
//! # Ok::<(), ksleuth_core::RuleError>(())
//! ```
//!
//! A record's node and zone are known only when every file has been seen, and no scan keeps the text. So the logs are
//! read twice. The analysis leaves an [`Index`], which says where each chunk is and what time it covers, and who wrote
//! each source by which clock. [`Index::read`] then reads the chunks that a [`Query`] touches, and hands out an [`Entry`]
//! for each record that fits. Sorting them is left to the front end, which alone knows whether it has a disk to do it
//! on; [`Index::split`] keeps that work small. [`Copies`] drops what a second file repeats, and a [`Printer`] writes the
//! rest. [`Index::list`] does all of that in memory, for the first records.

mod copies;
mod fleet;
mod index;
mod listing;
mod print;
mod query;
mod read;
mod redact;
mod split;
mod writers;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

pub use self::copies::Copies;
pub use self::index::Index;
pub use self::listing::{Histogram, Listing};
pub use self::print::{Format, Printer};
pub use self::query::Query;
pub use self::read::Entry;
pub use self::redact::{Aliases, Names};
pub use crate::record::Level;
use crate::report::Time;

/// One logged event, as it is shown.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Record<'a> {
    /// A record without a stamp has the time of the one above it. In a file without dates it has none.
    pub time: Option<Time>,
    /// The node that wrote it, where the logs show that.
    pub node: Option<Cow<'a, str>>,
    /// The name of its cluster, where the logs are of several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cluster: Option<Cow<'a, str>>,
    /// The lines of a GC log have none.
    pub level: Option<Level>,
    /// Its file, as a report names it.
    pub path: Cow<'a, str>,
    /// It starts on this line of the file, counted from 1.
    pub line: u64,
    /// All its lines, without any wrapper, and with secrets masked.
    pub text: String,
}
