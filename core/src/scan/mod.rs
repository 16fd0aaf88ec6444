//! Reduces chunks of text to a [`Digest`], in parallel. Collects signals and draws no conclusion from them.

mod activity;
mod digest;
mod fields;
mod gc_lines;
mod kept;
mod matcher;
mod memo;
mod piece;
mod quote;
mod unexplained;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

pub(crate) use self::activity::Run;
pub use self::digest::Digest;
pub(crate) use self::digest::{Piece, RawGist};
pub(crate) use self::fields::Fields;
pub(crate) use self::gc_lines::{GcLine, GcLines};
pub(crate) use self::kept::{Kept, RawSignal, Share};
pub(crate) use self::matcher::Matcher;
use self::memo::Memo;
pub(crate) use self::quote::Quote;
use crate::Options;
use crate::input::{self, Chunk, Input, Problem, Sink};

/// For each other thread. With fewer it runs out of work while the reader scans a chunk of its own.
const CHUNKS_AHEAD: usize = 8;

pub(crate) fn scan(matcher: &Matcher, inputs: Vec<Input>, options: &Options) -> Digest {
    let worker = |_| Mutex::new(Worker { memo: Memo::new(matcher), unsent: Digest::default() });
    let workers = (0..rayon::current_num_threads()).map(worker).collect();
    let shared = Shared { workers, digest: Mutex::default(), waiting: AtomicUsize::new(0), files: AtomicUsize::new(0) };
    let read = |input| {
        rayon::in_place_scope(|scope| input::read(input, options, &mut Dispatcher { shared: &shared, scope, file: 0 }));
    };
    // A lone input would otherwise be read on the caller's thread, which makes one thread more than there are cores.
    rayon::scope(|_| inputs.into_par_iter().with_max_len(1).for_each(read));
    let mut digest = shared.digest.into_inner().unwrap_or_else(PoisonError::into_inner);
    digest.files = shared.files.into_inner();
    for worker in shared.workers {
        let Worker { memo, mut unsent } = worker.into_inner().unwrap_or_else(PoisonError::into_inner);
        digest.take_pieces(&mut unsent);
        digest.tables.push(memo.into_table());
    }
    digest
}

struct Worker<'a> {
    memo: Memo<'a>,
    /// The pieces that it finished while another thread held the digest. Sleeping on that lock leaves a core idle.
    unsent: Digest,
}

struct Shared<'a> {
    /// One for each thread, so never waited for.
    workers: Vec<Mutex<Worker<'a>>>,
    digest: Mutex<Digest>,
    /// Chunks that are queued for any thread to take.
    waiting: AtomicUsize,
    files: AtomicUsize,
}

impl Shared<'_> {
    fn scan(&self, chunk: &Chunk, file: usize) {
        let thread = rayon::current_thread_index().unwrap_or(0) % self.workers.len();
        let Worker { memo, unsent } = &mut *self.workers[thread].lock().unwrap_or_else(PoisonError::into_inner);
        let piece = piece::scan(memo, chunk);
        unsent.pieces.push(Piece { file, table: thread, share: unsent.kept.append(&mut memo.kept), ..piece });
        if let Ok(mut digest) = self.digest.try_lock() {
            digest.take_pieces(unsent);
        }
    }
}

/// Offers a few chunks to idle threads and scans the rest itself, which bounds the memory and splits a large
/// file between threads only when they have nothing else to read.
struct Dispatcher<'a, 'scope, 'r> {
    shared: &'scope Shared<'r>,
    scope: &'a rayon::Scope<'scope>,
    file: usize,
}

impl Sink for Dispatcher<'_, '_, '_> {
    fn start_file(&mut self) {
        self.file = self.shared.files.fetch_add(1, Ordering::Relaxed);
    }

    fn chunk(&mut self, chunk: Chunk) {
        let (shared, file) = (self.shared, self.file);
        if shared.waiting.load(Ordering::Relaxed) >= CHUNKS_AHEAD * (rayon::current_num_threads() - 1) {
            return shared.scan(&chunk, file);
        }
        shared.waiting.fetch_add(1, Ordering::Relaxed);
        let reader = rayon::current_thread_index();
        self.scope.spawn(move |_| {
            shared.waiting.fetch_sub(1, Ordering::Relaxed);
            shared.scan(&chunk, file);
            if rayon::current_thread_index() != reader {
                chunk.text.reuse_later();
            }
        });
    }

    fn problem(&mut self, problem: Problem) {
        self.shared.digest.lock().unwrap_or_else(PoisonError::into_inner).problems.push(problem);
    }
}
