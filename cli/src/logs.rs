//! From the paths on the command line to a report.

use std::fs::{self, File};
use std::io::Read;
use std::mem::ManuallyDrop;
use std::path::Path;

use anyhow::{Context, ensure};
use ksleuth_core::report::Report;
use ksleuth_core::{Analyzer, Options};

use crate::args::Logs;
use crate::progress::Progress;
use crate::{inputs, rules, terminal};

/// More would push the answer off the screen; the report lists them all.
const MOST_WARNINGS: usize = 5;

/// The path of a saved report, if that is what was given in place of logs.
pub(crate) fn saved_report(args: &Logs) -> anyhow::Result<Option<&Path>> {
    let is_saved = |path: &Path| {
        let mut start = Vec::new();
        // Looking into a pipe would take its first bytes away.
        path.is_file()
            && File::open(path).and_then(|file| file.take(256).read_to_end(&mut start)).is_ok()
            && Report::is_saved(&start)
    };
    let Some(path) = args.paths.iter().find(|path| is_saved(path)) else { return Ok(None) };
    ensure!(
        args.paths.len() == 1,
        "{}: is a saved report, which cannot be read along with other files",
        path.display()
    );
    let affects_analysis = args.tz.is_some() || !args.input_tz.is_empty() || !args.rules.folders.is_empty();
    ensure!(!affects_analysis, "{}: is a saved report; --tz, --input-tz and --rules need the logs", path.display());
    Ok(Some(path))
}

pub(crate) fn open(path: &Path) -> anyhow::Result<Report> {
    let json = fs::read(path).with_context(|| format!("{}: cannot read it", path.display()))?;
    Report::from_json(&json).with_context(|| path.display().to_string())
}

pub(crate) fn analyze(args: &Logs, options: Options) -> anyhow::Result<Report> {
    if let Some(threads) = args.threads {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads.get())
            .build_global()
            .context("cannot start the threads")?;
    }
    let rules = rules::load(&args.rules.folders)?;
    let files = inputs::find(&args.paths);
    let progress = Progress::new(files.iter().map(inputs::Found::size).sum());
    // The process ends soon after, which frees the compiled regexes faster.
    let (rules, inputs) = (ManuallyDrop::new(rules), files.into_iter().map(|file| file.into_input(&progress)));
    let report = Analyzer::new(&rules, options).analyze(inputs.collect());
    drop(progress);
    warn(args, &report);
    ensure!(!report.sources.is_empty(), "no log could be read");
    Ok(report)
}

fn warn(args: &Logs, report: &Report) {
    let skipped = report.skipped.iter().map(|file| (&file.path, "skipped", &file.reason));
    let partly_read =
        report.sources.iter().flat_map(|file| file.problems.iter().map(|problem| (&file.path, "partly read", problem)));
    let mut problems: Vec<_> = skipped.chain(partly_read).collect();
    // A path that the user typed matters more than a stray file in a folder.
    problems.sort_by_key(|(path, ..)| !args.paths.iter().any(|typed| typed == Path::new(path)));
    for (path, outcome, reason) in problems.iter().take(MOST_WARNINGS) {
        terminal::warning(&format!("{path}: {outcome}: {reason}"));
    }
    if problems.len() > MOST_WARNINGS {
        terminal::warning(&format!(
            "{} more files were skipped or partly read; --all lists them",
            problems.len() - MOST_WARNINGS
        ));
    }
    if args.tz.is_some() && report.overview.last.is_some_and(|time| !time.has_zone()) {
        terminal::warning("--tz has no effect, as the logs' own zone is unknown; give that with --input-tz");
    }
}
