//! Opens archives and compression, to any nesting within the limits, and hands each file inside to a visitor.

mod budget;
mod codec;
mod inflate;
mod tar;
mod xz;
mod zip;
mod zip_stream;
mod zstd;

use std::io::{self, Read, SeekFrom};
use std::sync::Arc;

use foldhash::HashMap;

use self::budget::Budget;
use self::codec::Codec;
use super::{Buffered, Input, Opened, Problem};
use crate::Limits;

/// Stands between an archive's path and an entry's.
pub(super) const SEPARATOR: &str = "!/";
pub(super) const DATA_FILE: &str = "a Kafka data file, not a log";
const JAVA_LIBRARY: &str = "a Java library";
const CUT_SHORT: &str = "the archive is cut short";

/// Whether `path` is `outer`, or a file inside it.
pub(super) fn leads_to(outer: &str, path: &str) -> bool {
    path.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(SEPARATOR))
}

/// The path of the input that holds a file.
pub(crate) fn outermost(path: &str) -> &str {
    path.split_once(SEPARATOR).map_or(path, |(outer, _)| outer)
}

pub(super) fn is_packed(start: &[u8]) -> bool {
    let start = &start[..start.len().min(tar::BLOCK)];
    tar::is_header(start) || start.starts_with(zip_stream::ENTRY) || Codec::of(start).is_some()
}

pub(super) trait Visitor {
    /// Whether to open the file or archive at `path`.
    fn wants(&self, _path: &str) -> bool {
        true
    }

    fn is_done(&self) -> bool {
        false
    }

    /// Says that all files from here on are compressed or in an archive.
    fn start_unpacking(&mut self) {}

    /// Content that is no container. An error becomes a problem of that path.
    fn file(&mut self, path: &Arc<str>, content: &mut Buffered) -> io::Result<()>;

    fn problem(&mut self, problem: Problem);
}

pub(super) fn walk(Input { path, open }: Input, limits: &Limits, visitor: &mut dyn Visitor) {
    walk_opened(path, open, limits, visitor);
}

/// Like `walk`, for a reader that need not be sent to another thread.
pub(super) fn walk_opened<'a>(
    path: Arc<str>,
    open: impl FnOnce() -> io::Result<Opened<'a>>,
    limits: &Limits,
    visitor: &mut dyn Visitor,
) {
    let budget = Budget::new(limits);
    let mut walk = Walk { budget: &budget, visitor, depth: 0 };
    walk.attempt(&path, |walk| match open()? {
        Opened::Stream(reader) => walk.content(&path, &mut Buffered::new(&mut budget.stored(reader))),
        Opened::Seekable(mut reader) => {
            {
                let mut stored = budget.stored(&mut reader);
                let mut content = Buffered::new(&mut stored);
                if !content.peek(4).starts_with(zip_stream::ENTRY) {
                    return walk.content(&path, &mut content);
                }
            }
            budget.set_size(reader.seek(SeekFrom::End(0))?);
            walk.deeper(|walk| zip::read(walk, &path, &mut *reader))
        }
    });
}

struct Walk<'a> {
    budget: &'a Budget<'a>,
    visitor: &'a mut dyn Visitor,
    depth: usize,
}

impl Walk<'_> {
    fn attempt(&mut self, path: &Arc<str>, read: impl FnOnce(&mut Self) -> io::Result<()>) {
        if !self.visitor.wants(path) {
            return;
        }
        let outcome = match unwanted_by_name(path) {
            Some(reason) => Err(io::Error::other(reason)),
            None => read(self),
        };
        if let Err(error) = outcome {
            self.visitor.problem(Problem { path: path.clone(), reason: error.to_string() });
        }
    }

    fn content(&mut self, path: &Arc<str>, content: &mut Buffered) -> io::Result<()> {
        let start = content.peek(tar::BLOCK);
        if tar::is_header(start) {
            self.deeper(|walk| tar::read(walk, path, content))
        } else if start.starts_with(zip_stream::ENTRY) {
            self.deeper(|walk| zip_stream::read(walk, path, content))
        } else if let Some(codec) = Codec::of(start) {
            self.deeper(|walk| {
                let mut decoder = codec.decoder(content, walk.budget.limits);
                walk.expanded(path, &mut decoder)
            })
        } else {
            self.visitor.file(path, content)
        }
    }

    fn expanded(&mut self, path: &Arc<str>, decoder: &mut dyn Read) -> io::Result<()> {
        self.content(path, &mut Buffered::new(&mut self.budget.expanded(decoder)))
    }

    fn deeper(&mut self, read: impl FnOnce(&mut Self) -> io::Result<()>) -> io::Result<()> {
        let most = self.budget.limits.archive_depth;
        if self.depth >= most {
            return Err(io::Error::other(format!("packed more than {most} layers deep (limit: --max-archive-depth)")));
        }
        self.visitor.start_unpacking();
        self.depth += 1;
        let outcome = read(self);
        self.depth -= 1;
        outcome
    }

    /// Reads an archive with `read`, and says how far that came if it fails.
    fn archive(&mut self, path: &str, read: impl FnOnce(&mut Self, &mut Entries) -> io::Result<()>) -> io::Result<()> {
        let mut entries = Entries { archive: path, budget: self.budget, seen: HashMap::default(), last: None };
        match (read(self, &mut entries), entries.last) {
            (Err(error), Some(last)) => Err(io::Error::other(format!("anything after {last}: {error}"))),
            (Ok(()), None) => Err(io::Error::other("the archive holds no files")),
            (outcome, _) => outcome,
        }
    }
}

/// Gives each file of one archive a path of its own.
struct Entries<'a> {
    archive: &'a str,
    budget: &'a Budget<'a>,
    seen: HashMap<u64, usize>,
    last: Option<String>,
}

impl Entries<'_> {
    const LONGEST_NAME: usize = 512;

    /// Counts an entry against the limits. A folder has no path.
    fn admit(&mut self, name: &[u8], is_folder: bool) -> io::Result<Option<Arc<str>>> {
        self.budget.count_entry()?;
        if is_folder || name.ends_with(b"/") || name.ends_with(b"\\") {
            return Ok(None);
        }
        let name = String::from_utf8_lossy(&name[name.len().saturating_sub(Self::LONGEST_NAME)..]);
        let parts: Vec<_> = name.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
        let name = self.unused_name(parts.join("/"));
        Ok(Some(format!("{}{SEPARATOR}{}", self.archive, self.last.insert(name)).into()))
    }

    /// Appending to an archive leaves both versions of a file in it. The later one gets a number.
    fn unused_name(&mut self, mut name: String) -> String {
        loop {
            let count = self.seen.entry(xxhash_rust::xxh3::xxh3_64(name.as_bytes())).or_default();
            *count += 1;
            if *count == 1 {
                return name;
            }
            name = format!("{name} ({count})");
        }
    }
}

/// Files that can be empty, or open like an archive, and yet are never logs.
fn unwanted_by_name(path: &str) -> Option<&'static str> {
    let (stem, suffix) = path.rsplit(['/', '\\']).next()?.split_once('.')?;
    let is_offset = stem.len() == 20 && stem.starts_with("00") && stem.bytes().all(|byte| byte.is_ascii_digit());
    let kind = suffix.trim_end_matches(".deleted");
    if is_offset && matches!(kind, "log" | "index" | "timeindex" | "txnindex" | "snapshot") {
        return Some(DATA_FILE);
    }
    matches!(suffix.rsplit('.').next(), Some("jar" | "war")).then_some(JAVA_LIBRARY)
}

/// An entry's bytes, which fail instead of ending early.
struct Exact<R> {
    reader: R,
    left: u64,
}

impl<R: Read> Read for Exact<R> {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        match self.reader.by_ref().take(self.left).read(target)? {
            0 if self.left > 0 && !target.is_empty() => Err(io::Error::other(CUT_SHORT)),
            read => {
                self.left -= read as u64;
                Ok(read)
            }
        }
    }
}
