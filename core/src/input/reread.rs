//! Reads some chunks of the inputs a second time.
//!
//! A chunk of a plain file is read where it stands. Any other input is cut into chunks as it was the first time, as far
//! as the last one that is wanted. Either way a chunk is known by its text, so a file that was rotated since, or another
//! one of its name, cannot pass for it.

use std::io::{self, SeekFrom};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::container::leads_to;
use super::{Buffer, Chunk, Input, Opened, Problem, ReadSeek, Sink, StreamName, read_opened};
use crate::Options;

const CHANGED: &str = "it has changed since it was analyzed, or can no longer be read";

/// Finds a chunk again, and tells whether it is still the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Bookmark {
    pub first_line: u64,
    /// Where the chunk starts in the input, if it stands there as it is.
    pub offset: Option<u64>,
    pub length: usize,
    fingerprint: u64,
}

impl Bookmark {
    /// The last chunk of a file that is still being written can have grown.
    fn fits(&self, text: &[u8]) -> bool {
        text.get(..self.length).is_some_and(|text| fingerprint(text) == self.fingerprint)
    }
}

/// Both ends have stamps, and hashing all that lies between them would slow every scan.
fn fingerprint(text: &[u8]) -> u64 {
    let end = text.len().min(1024);
    xxh3_64_with_seed(&text[text.len() - end..], xxh3_64(&text[..end]))
}

impl Chunk {
    pub(crate) fn bookmark(&self) -> Bookmark {
        let (first_line, offset) = (self.first_line, self.offset);
        Bookmark { first_line, offset, length: self.text.len(), fingerprint: fingerprint(&self.text) }
    }
}

/// A chunk to read again, with whatever its reader wants to be told along with it.
pub(crate) struct Wanted<'a, T> {
    path: &'a Arc<str>,
    stream: &'a StreamName,
    bookmark: &'a Bookmark,
    context: T,
    is_found: AtomicBool,
}

impl<'a, T> Wanted<'a, T> {
    pub(crate) fn new(path: &'a Arc<str>, stream: &'a StreamName, bookmark: &'a Bookmark, context: T) -> Self {
        Self { path, stream, bookmark, context, is_found: false.into() }
    }

    fn key(&self) -> (&str, &StreamName, u64) {
        (self.path, self.stream, self.bookmark.first_line)
    }

    fn is_missing(&self) -> bool {
        !self.is_found.load(Ordering::Relaxed)
    }
}

/// Calls `found` once for each chunk, in no order and on rayon's threads. Returns a problem for each file in which one
/// was missing.
pub(crate) fn reread<T: Sync>(
    inputs: Vec<Input>,
    mut wanted: Vec<Wanted<T>>,
    options: &Options,
    found: &(dyn Fn(&Chunk, &T) + Sync),
) -> Vec<Problem> {
    wanted.sort_by(|a, b| a.key().cmp(&b.key()));
    inputs.into_par_iter().with_max_len(1).for_each(|input| Search { wanted: &wanted, found }.read(input, options));
    let mut paths: Vec<_> = wanted.iter().filter(|chunk| chunk.is_missing()).map(|chunk| chunk.path).collect();
    paths.dedup();
    paths.into_iter().map(|path| Problem { path: path.clone(), reason: CHANGED.to_owned() }).collect()
}

struct Search<'a, T> {
    /// They are sorted.
    wanted: &'a [Wanted<'a, T>],
    found: &'a (dyn Fn(&Chunk, &T) + Sync),
}

impl<'a, T> Search<'a, T> {
    fn read(mut self, Input { path, open }: Input, options: &Options) {
        if self.is_done(&path) {
            return;
        }
        let mut opened = open();
        if let Ok(Opened::Seekable(file)) = &mut opened
            && self.read_in_place(&path, file).is_none()
            && let Err(error) = file.rewind()
        {
            opened = Err(error);
        }
        read_opened(path, || opened, options, &mut self);
    }

    /// The chunks that are still missing from the file or archive at `path`.
    fn missing_in(&self, path: &str) -> impl Iterator<Item = &'a Wanted<'a, T>> {
        let from = &self.wanted[self.wanted.partition_point(|chunk| **chunk.path < *path)..];
        let near = &from[..from.partition_point(|chunk| chunk.path.starts_with(path))];
        near.iter().filter(move |chunk| chunk.is_missing() && leads_to(path, chunk.path))
    }

    /// Gives up at the first chunk that is not where its bookmark says.
    fn read_in_place(&self, path: &str, file: &mut dyn ReadSeek) -> Option<()> {
        for wanted @ Wanted { bookmark, .. } in self.missing_in(path) {
            let text = read_at(file, bookmark.offset?, bookmark.length).ok().filter(|text| bookmark.fits(text))?;
            self.hand_over(wanted, &Chunk::plain(wanted.path, bookmark.first_line, bookmark.offset, text));
        }
        Some(())
    }

    fn hand_over(&self, wanted: &Wanted<T>, chunk: &Chunk) {
        if !wanted.is_found.swap(true, Ordering::Relaxed) {
            (self.found)(chunk, &wanted.context);
        }
    }
}

fn read_at(file: &mut dyn ReadSeek, offset: u64, length: usize) -> io::Result<Buffer> {
    file.seek(SeekFrom::Start(offset))?;
    let mut text = Buffer::new();
    text.fill(file, length)?;
    Ok(text)
}

impl<T> Sink for Search<'_, T> {
    fn is_done(&self, path: &str) -> bool {
        self.missing_in(path).next().is_none()
    }

    fn chunk(&mut self, chunk: Chunk) {
        let key = (&*chunk.path, &chunk.stream, chunk.first_line);
        let from = &self.wanted[self.wanted.partition_point(|wanted| wanted.key() < key)..];
        for wanted in from.iter().take_while(|wanted| wanted.key() == key) {
            if wanted.bookmark.fits(&chunk.text) {
                self.hand_over(wanted, &chunk);
            }
        }
    }

    /// The scan has told of it already, or else it leaves a chunk missing.
    fn problem(&mut self, _: Problem) {}
}
