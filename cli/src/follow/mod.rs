//! `ksleuth --follow`. `watch` feeds the logs to the core's follower, and `screen` shows what that finds.

mod growing_file;
mod screen;
mod watch;

use std::thread;
use std::time::{Duration, Instant};

use anyhow::ensure;
use ksleuth_core::Analyzer;
use ksleuth_core::follow::{Follower, News};

use self::screen::Screen;
use self::watch::Watch;
use crate::args::{Analyze, Format};
use crate::output::Output;
use crate::{Verdict, analyze, interrupt, logs, terminal};

/// Looking for news, and diagnosing mere routine, each take at most about one part in so many of the time.
const IDLENESS: u32 = 100;
const SHORTEST_NAP: Duration = Duration::from_millis(250);
/// A line is told of within one nap, one wait and one diagnosis.
const LONGEST_NAP: Duration = Duration::from_millis(1500);
const LONGEST_WAIT: Duration = Duration::from_millis(1500);

pub(crate) fn run(args: &Analyze, output: &Output, format: Format) -> anyhow::Result<Verdict> {
    ensure!(
        format != Format::Digest && (output.is_a_file() || matches!(format, Format::Text | Format::Json)),
        "--follow prints text or JSON; with -o it can write its last report as Markdown or HTML too"
    );
    interrupt::catch()?;
    interrupt::catch_termination()?;
    let rules = logs::start(&args.logs)?;
    let mut options = logs::with_baseline(analyze::options(args, format), &args.baseline, &args.logs, &rules)?;
    options.incidents_in_full = None;
    let analyzer = Analyzer::new(&rules, options);
    let mut follower = Follower::new(&analyzer);
    let mut watch = Watch::start(&args.logs.paths, &mut follower)?;

    let mut screen = Screen::open(args.format)?;
    follow(&mut watch, &mut follower, &mut screen)?;
    let (report, notices) = follower.finish();
    let is_json = screen.close(&notices)?;
    logs::warn_of(&args.logs, &report);
    if is_json && !output.is_a_file() {
        // Each line of standard output is a notice, and its reader has most likely had the Ctrl-C too.
        terminal::tell(&report.to_text(analyze::detail(args, &report)?, Default::default()));
        return Ok(analyze::verdict(args, &report));
    }
    analyze::show(args, report, output, format)
}

/// Goes on until Ctrl-C, the end of all inputs, or the end of whoever reads the notices.
fn follow(watch: &mut Watch, follower: &mut Follower, screen: &mut Screen) -> anyhow::Result<()> {
    let (mut updated, mut cost) = (Instant::now(), Duration::ZERO);
    loop {
        let (is_last, polled) = (interrupt::has_come(), Instant::now());
        let is_behind = watch.poll(follower);
        if !is_behind && (is_last || watch.has_ended()) {
            return Ok(());
        }
        let nap = (polled.elapsed() * IDLENESS).clamp(SHORTEST_NAP, LONGEST_NAP);
        // The files are not read to the same time while there is more to read, which could pass for a failure.
        let is_due =
            if is_behind { updated.elapsed() > 2 * LONGEST_WAIT } else { is_due(follower.news(), updated, cost) };
        if is_due || follower.is_full() {
            let started = Instant::now();
            let (report, notices) = follower.update();
            (updated, cost) = (Instant::now(), started.elapsed());
            if is_last | !screen.update(&report, &notices)? {
                return Ok(());
            }
        }
        screen.redraw()?;
        if !is_behind && !watch.wait_for_pipes(follower, nap) {
            thread::sleep(nap);
        }
    }
}

/// The last update ended at `updated`, and took `cost`.
fn is_due(news: News, updated: Instant, cost: Duration) -> bool {
    match news {
        News::Nothing => false,
        News::Routine => updated.elapsed() >= (cost * IDLENESS).max(LONGEST_WAIT),
        _ => updated.elapsed() >= (cost * 4).min(LONGEST_WAIT),
    }
}
