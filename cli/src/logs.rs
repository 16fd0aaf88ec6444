//! From the paths on the command line to a report.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use ksleuth_core::report::words::some_of;
use ksleuth_core::report::{Report, Time, UNPLACED};
use ksleuth_core::{Analyzer, Digest, Input, Options, RuleSet};
use ksleuth_files::{TRUNCATED, load_rules};

use crate::args::Logs;
use crate::inputs::Found;
use crate::progress::Progress;
use crate::{baseline, inputs, interrupt, terminal};

pub(crate) const NO_LOG: &str = "no log could be read";

/// More would push the answer off the screen; the report lists them all.
const MOST_WARNINGS: usize = 5;
const MOST_CLUSTERS: usize = 30;

pub(crate) fn analyze(args: &Logs, baseline: &[PathBuf], options: Options) -> anyhow::Result<Report> {
    let rules = start(args)?;
    let options = with_baseline(options, baseline, args, &rules)?;
    let (analyzer, files) = rayon::join(|| Analyzer::new(&rules, options), || inputs::find(&args.paths));
    let report = analyzer.finish(read(args, &files, |inputs| analyzer.scan(inputs))?);
    warn_of(args, &report);
    ensure!(!report.sources.is_empty(), NO_LOG);
    chosen_cluster(args, report)
}

pub(crate) fn with_baseline(
    mut options: Options,
    paths: &[PathBuf],
    args: &Logs,
    rules: &RuleSet,
) -> anyhow::Result<Options> {
    if !paths.is_empty() {
        options.baseline = Some(baseline::read(paths, args, rules)?);
    }
    Ok(options)
}

/// The report on the cluster of `--only`, or else all of it.
pub(crate) fn chosen_cluster(args: &Logs, report: Report) -> anyhow::Result<Report> {
    let Some(wanted) = &args.only else { return Ok(report) };
    let names = report.clusters.iter().filter_map(|cluster| cluster.name.as_deref());
    let names: Vec<_> = names.chain(report.unplaced.as_ref().map(|_| UNPLACED)).collect();
    report.of_cluster(wanted).with_context(|| match &names[..] {
        [] => format!("there is no cluster `{wanted}`: these logs do not say which they are of"),
        names => format!("there is no cluster `{wanted}`: these logs are of {}", some_of(names, MOST_CLUSTERS)),
    })
}

pub(crate) fn warn_of(args: &Logs, report: &Report) {
    warn(args, problems(report), report.overview.last);
    let paths = Vec::from_iter(report.sources.iter().map(|source| source.path.as_str()));
    warn_of_idle_globs(args, &paths);
    let streams = report.sources.iter().filter_map(|source| source.stream.as_deref());
    for glob in args.clusters.iter().filter_map(|it| it.unmatched_glob(paths.iter().copied().chain(streams.clone()))) {
        terminal::warning(&format!("--cluster: `{glob}` matches no file that was read"));
    }
    report.mixed_clusters_warning().inspect(|warning| terminal::warning(warning));
}

/// Starts the threads and loads the rules. The process ends soon after, which frees the compiled regexes faster.
pub(crate) fn start(args: &Logs) -> anyhow::Result<ManuallyDrop<RuleSet>> {
    if let Some(threads) = args.threads {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads.get())
            .build_global()
            .context("cannot start the threads")?;
    }
    Ok(ManuallyDrop::new(load_rules(&args.rules.folders)?))
}

/// Scans the files under a progress bar.
pub(crate) fn read(args: &Logs, files: &[Found], scan: impl FnOnce(Vec<Input>) -> Digest) -> anyhow::Result<Digest> {
    let progress = Progress::new(files.iter().map(Found::size).sum());
    let digest = scan(files.iter().map(|file| file.input(&progress)).collect());
    drop(progress);
    if interrupt::has_come() {
        terminal::warning("interrupted, so this covers only what the pipe had given by then");
    }
    if args.debug {
        terminal::show_debug_log()?;
    }
    Ok(digest)
}

/// A file's path, whether a part of it was read, and why the rest was not.
type Problem<'a> = (&'a str, bool, &'a str);

fn problems(report: &Report) -> impl Iterator<Item = Problem<'_>> {
    let skipped = report.skipped.iter().map(|file| (&*file.path, false, &*file.reason));
    skipped.chain(report.sources.iter().flat_map(|file| file.problems.iter().map(|it| (&*file.path, true, &**it))))
}

/// `last` is the time at which the logs end.
pub(crate) fn warn<'a>(args: &Logs, problems: impl Iterator<Item = Problem<'a>>, last: Option<Time>) {
    for warning in file_warnings(&args.paths, problems) {
        terminal::warning(&warning);
    }
    if args.tz.is_some() && last.is_some_and(|time| !time.has_zone()) {
        terminal::warning("--tz has no effect, as the logs' own zone is unknown; give that with --input-tz");
    }
}

pub(crate) fn warn_of_idle_globs(args: &Logs, paths: &[&str]) {
    for glob in args.input_tz.iter().filter_map(|zone| zone.unmatched_glob(paths.iter().copied())) {
        terminal::warning(&format!("--input-tz: `{glob}` matches no file that was read"));
    }
}

fn file_warnings<'a>(typed_paths: &[PathBuf], problems: impl Iterator<Item = Problem<'a>>) -> Vec<String> {
    let problems =
        problems.map(|(path, is_read, reason)| (path, if is_read { "partly read" } else { "skipped" }, reason));
    // Each truncated file is named, as nothing in it will show later that records were lost.
    let (mut shown, mut others): (Vec<_>, Vec<_>) = problems.partition(|(_, _, reason)| reason.contains(TRUNCATED));
    // A path that the user typed matters more than a stray file in a folder.
    others.sort_by_key(|(path, ..)| !typed_paths.iter().any(|typed| typed == Path::new(path)));
    shown.extend(others.iter().take(MOST_WARNINGS));
    let mut warnings: Vec<_> =
        shown.iter().map(|(path, outcome, reason)| format!("{path}: {outcome}: {reason}")).collect();
    if others.len() > MOST_WARNINGS {
        let more = others.len() - MOST_WARNINGS;
        warnings.push(format!("{more} more files were skipped or partly read; --all lists them"));
    }
    warnings
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_truncated_file_is_named_however_many_others_are_skipped() {
        let folder = tempfile::tempdir().unwrap();
        let (paths, log) = ([folder.path().to_owned()], folder.path().join("server.log"));
        for number in 0..2 * MOST_WARNINGS {
            fs::write(folder.path().join(format!("{number}.jar")), "").unwrap();
        }
        let line = "[2024-03-05 06:07:08,090] ERROR java.lang.OutOfMemoryError: Java heap space\n";
        fs::write(&log, line.repeat(2)).unwrap();
        let files = inputs::find(&paths);
        fs::write(&log, line).unwrap();

        let (rules, progress) = (RuleSet::load(&[]).unwrap(), Progress::new(0));
        let inputs = files.iter().map(|file| file.input(&progress)).collect();
        let report = Analyzer::new(&rules, Options::default()).analyze(inputs);
        assert_eq!(report.findings[0].rule, "jvm-heap-oom");
        assert_eq!(report.sources[0].problems, [TRUNCATED]);
        assert_eq!(file_warnings(&paths, problems(&report))[0], format!("{}: partly read: {TRUNCATED}", log.display()));
    }
}
