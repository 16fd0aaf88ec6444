//! Counts an event once when several files hold it, as a console copy and `server.log` do.

use foldhash::HashMap;

use super::logs::push;
use super::signal::Gist;
use super::source::Source;
use super::{Logs, Nodes, Role};
use crate::scan::RawSignal;

/// The signals must be in time order.
pub(super) fn remove(Logs { raw, gists, sources, .. }: &mut Logs, nodes: &Nodes) {
    let signals = &mut raw.signals;
    let mut changed: HashMap<Gist, u32> = HashMap::default();
    let mut moment: Vec<(RawSignal, Gist)> = Vec::new();
    let (mut kept, mut start) = (0, 0);
    while start < signals.len() {
        let stamp = signals[start].stamp;
        let end = start + signals[start..].iter().take_while(|signal| signal.stamp == stamp).count();
        let source = |position: usize| gists[signals[position].gist as usize].source;
        if end == start + 1 || source(start) == source(end - 1) {
            signals.copy_within(start..end, kept);
            kept += end - start;
        } else {
            moment.clear();
            moment.extend(signals[start..end].iter().map(|&signal| (signal, gists[signal.gist as usize])));
            share_writers(&mut moment, sources, nodes);
            for (mut signal, gist) in originals(&mut moment) {
                if gist != gists[signal.gist as usize] {
                    signal.gist = *changed.entry(gist).or_insert_with(|| push(gists, gist));
                }
                signals[kept] = signal;
                kept += 1;
            }
        }
        start = end;
    }
    signals.truncate(kept);
}

/// Identical lines also recur within one file, so the file that has the most of them is the one that counts.
fn originals(moment: &mut [(RawSignal, Gist)]) -> Vec<(RawSignal, Gist)> {
    let event = |(signal, gist): &(RawSignal, Gist)| (gist.writer, gist.kind, signal.hash, gist.broker);
    moment.sort_by_key(|line| (event(line), line.1.source));
    let mut originals: Vec<_> = (moment.chunk_by(|a, b| event(a) == event(b)))
        .filter_map(|copies| copies.chunk_by(|a, b| a.1.source == b.1.source).max_by_key(|in_file| in_file.len()))
        .flatten()
        .copied()
        .collect();
    originals.sort_by_key(|(signal, gist)| (gist.source, signal.line));
    originals
}

/// One of a machine's files can leave open who wrote a line, where another tells.
fn share_writers(moment: &mut [(RawSignal, Gist)], sources: &[Source], nodes: &Nodes) {
    let is_open = |gist: &Gist| nodes.id(gist.writer).is_none() && nodes.role(gist.writer) != Role::Client;
    if !moment.iter().any(|(_, gist)| is_open(gist)) {
        return;
    }
    let text = |(signal, gist): &(RawSignal, Gist)| (sources[gist.source as usize].place, gist.kind, signal.hash);
    moment.sort_by_key(|line| (text(line), is_open(&line.1), nodes.role(line.1.writer)));
    for copies in moment.chunk_by_mut(|a, b| text(a) == text(b)) {
        let (_, best) = copies[0];
        for (_, copy) in copies.iter_mut().filter(|(_, copy)| is_open(copy) && copy.source != best.source) {
            if copy.broker == Some(copy.writer) {
                copy.broker = best.broker;
            }
            (copy.writer, copy.client) = (best.writer, best.client);
        }
    }
}
