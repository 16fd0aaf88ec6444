//! Reduces chunks of text to a [`Digest`], in parallel. It collects signals and draws no conclusion from them.
//!
//! `dispatch` spreads the chunks over the threads. On each, `chunk` walks the records and asks the thread's `memo` what
//! the rules make of them, which runs the `matcher` only on a record that is unlike any before it. Each match becomes a
//! `draft` of a signal, whose `message` it shares with its repeats through the `message_table`. A cache is used only
//! while it has a `payoff`. A record that no rule knows has a `fallback`, and is kept as `unexplained` if it reports a
//! failure. What a chunk leaves is a `summary` with its counts, and items in the four `lists` that grow with the logs.
//! `select` copies a part of a digest, and `transport` makes a file of one, after `masking`.

mod activity;
mod capture_spans;
mod chunk;
mod digest;
mod dispatch;
mod draft;
mod fallback;
mod lists;
mod masking;
mod matcher;
mod memo;
mod message;
mod message_table;
mod payoff;
mod quote;
mod select;
mod stable_hash;
mod summary;
mod transport;
mod unexplained;

pub(crate) use self::activity::{Activity, Run};
pub(crate) use self::capture_spans::{CaptureSpans, Text};
pub use self::digest::Digest;
pub use self::dispatch::Share;
pub(crate) use self::dispatch::{Extent, scan};
pub(crate) use self::lists::{ListRanges, Lists, RawSignal, SampleLine, ScannedSignal};
pub(crate) use self::matcher::Matcher;
pub(crate) use self::message::{Message, MessageId, MessageList, NamedValues, Places};
pub(crate) use self::quote::{KeyedQuote, Quote, QuoteId, QuoteTexts, Relocation};
pub(crate) use self::select::Selection;
pub(crate) use self::summary::{ChunkSummary, FileId, StampBounds, TablesId};
pub(crate) use self::transport::write as write_digest;
pub(crate) use self::unexplained::quote_slot;
