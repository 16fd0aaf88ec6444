//! Runs commands in turn on a warm cache, and takes medians.

use std::fmt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use wait4::Wait4;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Run {
    wall: Duration,
    peak_bytes: u64,
}

impl fmt::Display for Run {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:.2?}, {} MB", self.wall, self.peak_bytes >> 20)
    }
}

/// Until the last of the copies has ended.
fn at_once(command: &[&str], copies: usize) -> anyhow::Result<Run> {
    let (program, args) = command.split_first().context("no command")?;
    let start = Instant::now();
    let children: Vec<_> =
        (0..copies).map(|_| Command::new(program).args(args).stdout(Stdio::null()).spawn()).collect();
    let mut peak_bytes = 0;
    for child in children {
        let used = child.with_context(|| format!("cannot run {program}"))?.wait4()?;
        ensure!(used.status.success(), "`{}` failed", command.join(" "));
        peak_bytes = used.rusage.maxrss.max(peak_bytes);
    }
    Ok(Run { wall: start.elapsed(), peak_bytes })
}

/// For each round, a run of each command.
pub(super) struct Rounds(Vec<Vec<Run>>);

/// Each command comes with how many copies of it run at once. A first round warms the cache.
pub(super) fn in_turn<const N: usize>(commands: [(&[&str], usize); N], times: usize) -> anyhow::Result<Rounds> {
    // On Linux a child's peak starts at that of its parent, which may just have built a large input. This resets it.
    let _ = std::fs::write("/proc/self/clear_refs", "5");
    let round = || commands.iter().map(|&(command, copies)| at_once(command, copies)).collect::<anyhow::Result<_>>();
    round()?;
    Ok(Rounds((0..times).map(|_| round()).collect::<anyhow::Result<_>>()?))
}

impl Rounds {
    /// The median ratio of two commands' times, which a noisy machine disturbs less than either.
    pub(super) fn ratio(&self, of: usize, to: usize) -> f64 {
        let mut ratios: Vec<_> = self.0.iter().map(|runs| runs[of].wall.div_duration_f64(runs[to].wall)).collect();
        ratios.sort_by(f64::total_cmp);
        ratios[ratios.len() / 2]
    }

    /// The median time and the highest peak of one command.
    pub(super) fn typical(&self, command: usize) -> Run {
        let mut runs: Vec<_> = self.0.iter().map(|runs| runs[command]).collect();
        runs.sort();
        Run { wall: runs[runs.len() / 2].wall, peak_bytes: runs.iter().map(|run| run.peak_bytes).max().unwrap_or(0) }
    }
}

pub(super) fn alone(command: &[&str], times: usize) -> anyhow::Result<Run> {
    Ok(in_turn([(command, 1)], times)?.typical(0))
}

/// The ratio of the two times, and our own run.
pub(super) fn beside(ours: &[&str], theirs: &[&str], times: usize) -> anyhow::Result<(f64, Run)> {
    let rounds = in_turn([(ours, 1), (theirs, 1)], times)?;
    Ok((rounds.ratio(0, 1), rounds.typical(0)))
}
