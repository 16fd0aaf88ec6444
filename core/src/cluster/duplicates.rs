//! Counts an event once when several files hold it, as a console copy and `server.log` do.

use super::order::{Ordered, TimedSignal};
use super::signal;
use super::who::{Nodes, Role, Statement, Writers};

/// A signal with a statement of its own, which can be changed without touching those that share it.
#[derive(Clone, Copy)]
struct Candidate {
    signal: TimedSignal,
    statement: Statement,
}

/// Copies have the same time, so each millisecond is looked at on its own.
pub(super) fn remove(mut ordered: Ordered) -> Ordered {
    let Ordered { signals, statements, writers, .. } = &mut ordered;
    debug_assert!(signals.is_sorted_by_key(|signal| signal.time));
    let mut candidates: Vec<Candidate> = Vec::new();
    let (mut kept, mut start) = (0, 0);
    while start < signals.len() {
        let time = signals[start].time;
        let end = start + signals[start..].iter().take_while(|signal| signal.time == time).count();
        let (first, last) = (signals[start].who, signals[end - 1].who);
        if first.statement == last.statement || statements.of(first).source == statements.of(last).source {
            signals.copy_within(start..end, kept);
            kept += end - start;
        } else {
            candidates.clear();
            for &signal in &signals[start..end] {
                candidates.push(Candidate { signal, statement: statements.of(signal.who) });
            }
            share_writers(&mut candidates, writers);
            for Candidate { mut signal, statement } in originals(&mut candidates) {
                if statement != statements.of(signal.who) {
                    signal.who.statement = statements.store(statement);
                }
                signals[kept] = signal;
                kept += 1;
            }
        }
        start = end;
    }
    signals.truncate(kept);
    ordered
}

impl Candidate {
    /// The copies of one event agree in this.
    fn event(&self) -> impl Ord + use<> {
        (self.statement.writer, self.statement.kind, self.signal.text_hash, self.statement.broker)
    }

    /// The copies of one event on one machine agree in this, even if only some of them show their writer.
    fn text_in_place(&self, writers: &Writers) -> impl Ord + use<> {
        (writers.origins[self.statement.source].place, self.statement.kind, self.signal.text_hash)
    }

    fn lacks_writer(&self, nodes: &Nodes) -> bool {
        !nodes.has_id(self.statement.writer) && nodes.role(self.statement.writer) != Role::Client
    }
}

/// Identical lines also recur within one file, so the file that has the most of them is the one that counts.
fn originals(candidates: &mut [Candidate]) -> Vec<Candidate> {
    candidates.sort_by_key(|candidate| (candidate.event(), candidate.statement.source));
    let mut originals = Vec::new();
    for copies in candidates.chunk_by(|a, b| a.event() == b.event()) {
        let by_source = copies.chunk_by(|a, b| a.statement.source == b.statement.source);
        originals.extend(by_source.max_by_key(|in_source| in_source.len()).unwrap_or_default());
    }
    originals.sort_by_key(|original: &Candidate| signal::tie_break(original.signal.line, original.statement));
    originals
}

/// One of a machine's files can leave open who wrote a line, where another tells.
fn share_writers(candidates: &mut [Candidate], writers: &Writers) {
    let nodes = &writers.nodes;
    if !candidates.iter().any(|candidate| candidate.lacks_writer(nodes)) {
        return;
    }
    candidates.sort_by_key(|it| (it.text_in_place(writers), it.lacks_writer(nodes), nodes.role(it.statement.writer)));
    for copies in candidates.chunk_by_mut(|a, b| a.text_in_place(writers) == b.text_in_place(writers)) {
        let (best, client) = (copies[0].statement, copies[0].signal.who.client);
        for copy in copies.iter_mut().filter(|copy| copy.lacks_writer(nodes) && copy.statement.source != best.source) {
            let own = &mut copy.statement;
            if own.broker == Some(own.writer) {
                own.broker = best.broker;
            }
            (own.writer, copy.signal.who.client) = (best.writer, client);
        }
    }
}
