//! Reads the inputs on rayon's threads, and shares their chunks out among those.

use std::io::{self, BufRead};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use index_vec::IndexVec;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::chunk::Scanner;
use super::digest::Digest;
use super::matcher::Matcher;
use super::summary::{FileId, TablesId};
use super::transport;
use crate::input::{self, Chunk, Input, Problem, Sink};
use crate::{Options, RuleSet};

/// A reader queues this many chunks for each other thread. With fewer, that thread would run out of work while the
/// reader scans a chunk of its own.
const CHUNKS_AHEAD: usize = 8;

/// The part of its inputs that a scan is given, or is to take.
#[derive(Clone, Copy, Default)]
pub(crate) struct Extent {
    /// The inputs are the rest of files that have so many lines before that.
    pub lines_before: u64,
    pub share: Share,
}

/// One of the equal parts into which workers that have no memory in common divide an input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Share {
    position: u8,
    last: u8,
}

impl Share {
    /// The shares of so many workers. There is at least one, and there are at most 256.
    pub fn all(workers: usize) -> impl ExactSizeIterator<Item = Self> {
        let last = u8::try_from(workers.saturating_sub(1)).unwrap_or(u8::MAX);
        (0..=last).map(move |position| Self { position, last })
    }

    /// Whether it is the one that has the input's problems.
    pub fn is_first(self) -> bool {
        self.position == 0
    }

    fn takes(self, chunk: usize) -> bool {
        chunk % (usize::from(self.last) + 1) == usize::from(self.position)
    }
}

pub(crate) fn scan(matcher: &Matcher, inputs: Vec<Input>, extent: Extent, options: &Options) -> Digest {
    let shared = Shared::new(matcher, inputs.len(), extent);
    // Without the scope, a lone input would be read on the caller's thread, which is one more than there are cores.
    rayon::scope(|_| inputs.into_par_iter().with_max_len(1).for_each(|input| shared.read(input, options)));
    shared.into_digest()
}

/// What the threads of one scan have in common.
struct Shared<'r> {
    rules: &'r RuleSet,
    extent: Extent,
    /// Each thread has its own worker, so these locks are never waited for.
    workers: IndexVec<TablesId, Mutex<Worker<'r>>>,
    digest: Mutex<Digest>,
    /// These came as inputs.
    imported: Mutex<Digest>,
    unread_inputs: AtomicUsize,
    queued_chunks: AtomicUsize,
    opened_files: AtomicUsize,
}

struct Worker<'r> {
    scanner: Scanner<'r>,
    /// This holds the results that came while another thread had the digest, as waiting would leave a core idle.
    unsent: Digest,
}

impl<'r> Shared<'r> {
    fn new(matcher: &'r Matcher<'r>, inputs: usize, extent: Extent) -> Self {
        let mut workers = IndexVec::new();
        for _ in 0..rayon::current_num_threads() {
            let scanner = Scanner::new(matcher, workers.next_idx());
            workers.push(Mutex::new(Worker { scanner, unsent: Digest::default() }));
        }
        Self {
            rules: matcher.rules,
            extent,
            workers,
            digest: Mutex::default(),
            imported: Mutex::default(),
            unread_inputs: inputs.into(),
            queued_chunks: 0.into(),
            opened_files: 0.into(),
        }
    }

    fn read(&self, input: Input, options: &Options) {
        self.unread_inputs.fetch_sub(1, Ordering::Relaxed);
        rayon::in_place_scope(|scope| {
            input::read(input, options, &mut Dispatcher { shared: self, scope, file: FileId::new(0), chunks: 0 });
        });
    }

    fn scan(&self, chunk: &Chunk, file: FileId) {
        let thread = TablesId::new(rayon::current_thread_index().unwrap_or(0) % self.workers.len());
        let Worker { scanner, unsent } = &mut *lock(&self.workers[thread]);
        let summary = scanner.scan(chunk, file, &mut unsent.lists);
        unsent.chunks.push(summary);
        if let Ok(mut digest) = self.digest.try_lock() {
            digest.take_chunks(unsent);
        }
    }

    fn into_digest(self) -> Digest {
        let mut digest = self.digest.into_inner().unwrap_or_else(PoisonError::into_inner);
        digest.files = self.opened_files.into_inner();
        for worker in self.workers {
            let Worker { scanner, mut unsent } = worker.into_inner().unwrap_or_else(PoisonError::into_inner);
            digest.take_chunks(&mut unsent);
            digest.tables.push(scanner.into_tables());
        }
        if self.extent.share.is_first() {
            digest.merge(self.imported.into_inner().unwrap_or_else(PoisonError::into_inner));
        } else {
            digest.problems.clear();
        }
        digest
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Offers a few chunks to idle threads and scans the rest itself. That bounds the memory, and splits a large file
/// between threads only when they have nothing else to read.
struct Dispatcher<'a, 'scope, 'r> {
    shared: &'scope Shared<'r>,
    scope: &'a rayon::Scope<'scope>,
    file: FileId,
    /// The input has given this many.
    chunks: usize,
}

impl Sink for Dispatcher<'_, '_, '_> {
    fn start_file(&mut self) {
        self.file = FileId::new(self.shared.opened_files.fetch_add(1, Ordering::Relaxed));
    }

    fn chunk(&mut self, mut chunk: Chunk) {
        let (shared, file) = (self.shared, self.file);
        self.chunks += 1;
        if !shared.extent.share.takes(self.chunks) {
            return;
        }
        chunk.move_down(shared.extent.lines_before);
        // A chunk that waits for a busy thread drops out of the cache.
        if shared.unread_inputs.load(Ordering::Relaxed) > 0
            || shared.queued_chunks.load(Ordering::Relaxed) >= CHUNKS_AHEAD * (rayon::current_num_threads() - 1)
        {
            return shared.scan(&chunk, file);
        }
        shared.queued_chunks.fetch_add(1, Ordering::Relaxed);
        self.scope.spawn(move |_| {
            shared.queued_chunks.fetch_sub(1, Ordering::Relaxed);
            shared.scan(&chunk, file);
        });
    }

    fn digest(&mut self, path: &Arc<str>, content: &mut dyn BufRead) -> io::Result<()> {
        let digest = transport::read(path, content, self.shared.rules)?;
        lock(&self.shared.imported).merge(digest);
        Ok(())
    }

    fn problem(&mut self, problem: Problem) {
        lock(&self.shared.digest).problems.push(problem);
    }
}
