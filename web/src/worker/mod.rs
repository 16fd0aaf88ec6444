//! Both ends of a Web Worker.
//!
//! A worker lives for one job. All that must last, such as a file's digest, goes back to the page as a `Blob`, which
//! the browser passes on without a copy. So ending a worker is always safe: that cancels its job and frees its memory.

mod handle;
mod parts;
mod protocol;
mod reader;
mod records;
mod server;

pub(crate) use self::handle::{Launcher, Worker};
pub(crate) use self::protocol::{Article, Depth, Export, Format, Recipe, Request, RuleSource, Zones};
pub(crate) use self::records::{RecordList, RecordQuery, Row};
pub(crate) use self::server::serve;
