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
use std::sync::{Mutex, MutexGuard, PoisonError};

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
    let memos = (0..rayon::current_num_threads()).map(|_| Mutex::new(Memo::new(matcher))).collect();
    let shared = Shared { memos, digest: Mutex::default(), waiting: AtomicUsize::new(0) };
    inputs.into_par_iter().with_max_len(1).for_each(|input| {
        rayon::in_place_scope(|scope| input::read(input, options, &mut Dispatcher { shared: &shared, scope }));
    });
    let memos = shared.memos.into_iter().map(|memo| memo.into_inner().unwrap_or_else(PoisonError::into_inner));
    let tables = memos.map(Memo::into_table).collect();
    Digest { tables, ..shared.digest.into_inner().unwrap_or_else(PoisonError::into_inner) }
}

struct Shared<'a> {
    /// One for each thread, so never waited for.
    memos: Vec<Mutex<Memo<'a>>>,
    digest: Mutex<Digest>,
    /// Chunks that are queued for any thread to take.
    waiting: AtomicUsize,
}

impl Shared<'_> {
    fn digest(&self) -> MutexGuard<'_, Digest> {
        self.digest.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn scan(&self, chunk: Chunk) {
        let thread = rayon::current_thread_index().unwrap_or(0) % self.memos.len();
        let mut memo = self.memos[thread].lock().unwrap_or_else(PoisonError::into_inner);
        let piece = piece::scan(&mut memo, &chunk);
        let mut digest = self.digest();
        let share = digest.kept.append(&mut memo.kept);
        digest.pieces.push(Piece { table: thread, share, ..piece });
    }
}

/// Offers a few chunks to idle threads and scans the rest itself, which bounds the memory and splits a large
/// file between threads only when they have nothing else to read.
struct Dispatcher<'a, 'scope, 'r> {
    shared: &'scope Shared<'r>,
    scope: &'a rayon::Scope<'scope>,
}

impl Sink for Dispatcher<'_, '_, '_> {
    fn chunk(&mut self, chunk: Chunk) {
        let shared = self.shared;
        if shared.waiting.load(Ordering::Relaxed) >= CHUNKS_AHEAD * (rayon::current_num_threads() - 1) {
            return shared.scan(chunk);
        }
        shared.waiting.fetch_add(1, Ordering::Relaxed);
        self.scope.spawn(move |_| {
            shared.waiting.fetch_sub(1, Ordering::Relaxed);
            shared.scan(chunk);
        });
    }

    fn problem(&mut self, problem: Problem) {
        self.shared.digest().problems.push(problem);
    }
}
