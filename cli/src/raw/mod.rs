//! `ksleuth timeline --raw`. It reads the logs once for their nodes and zones, and then the wanted parts again.

mod flags;
mod merge;
mod sorter;

use anyhow::{Context, bail, ensure};
use itertools::Itertools;
use ksleuth_core::raw::{Aliases, Format, Index, Names, Printer, Query};
use ksleuth_core::report::words::{count, period, some_of};
use ksleuth_core::report::{Report, Time, UNPLACED};
use ksleuth_core::{Analyzer, Options};

pub(crate) use self::flags::RawFlags;
use self::merge::Merge;
use crate::args::{Timeline, TimelineFormat};
use crate::inputs::{self, Found};
use crate::output::Output;
use crate::{Verdict, logs, saved, terminal};

const MOST_NAMES: usize = 8;

pub(crate) fn run(args: &Timeline) -> anyhow::Result<Verdict> {
    let output = Output::new(args.sharing.output.as_deref(), &args.logs, &[])?;
    let format = match output.timeline_format(args.format)? {
        TimelineFormat::Text => Format::Text(output.style()),
        TimelineFormat::Json => Format::Json,
        TimelineFormat::Csv => Format::Csv,
    };
    let options = options(args);
    if let Some((path, _)) = saved::among(&args.logs.paths, &options.limits)? {
        bail!("{}: is a saved report, which holds no records; --raw needs the logs", path.display());
    }
    let files: Vec<Found> = inputs::find(&args.logs.paths).into_iter().map(Found::into_rereadable).try_collect()?;
    let (index, report) = analyze(args, &files, &options)?;
    let (index, chosen) = match report.as_ref().filter(|_| args.logs.only.is_some()) {
        Some(all) => {
            let chosen = logs::chosen_cluster(&args.logs, all.clone())?;
            (
                index.of_cluster(chosen.clusters.first().and_then(|it| it.name.as_deref()).unwrap_or(UNPLACED)),
                Some(chosen),
            )
        }
        None => (index, None),
    };
    let query = query(args, &index, chosen.as_ref().or(report.as_ref()))?;
    let merge = Merge { index: &index, files: &files, options: &options, query: &query };
    let aliases = report.filter(|_| args.sharing.redact).map(|report| aliases(report, &merge)).transpose()?;

    output.stream(|out| {
        let (mut printer, mut is_empty) = (Printer::new(&index, format, out)?, true);
        let unread = merge.for_each(|record| {
            is_empty = false;
            let record = if let Some(aliases) = &aliases { aliases.redact(&record) } else { record };
            Ok(printer.print(&record)?)
        })?;
        printer.flush()?;
        unread.iter().for_each(|(path, reason)| terminal::warning(&format!("{path}: records are missing: {reason}")));
        if is_empty {
            terminal::warning(&why_empty(args, &index));
        }
        Ok(())
    })?;
    Ok(Verdict::Pass)
}

/// The period is left to the query, so that incidents have the numbers and names the aliases of the plain report.
fn options(args: &Timeline) -> Options {
    let mut options = args.logs.options();
    (options.since, options.until) = (None, None);
    // A detailed report knows every name in the logs, which redaction needs.
    options.detailed = args.sharing.redact;
    options.incidents_in_full = if args.sharing.redact { None } else { Some(1) };
    options
}

/// There is a report only if a flag needs it.
fn analyze(args: &Timeline, files: &[Found], options: &Options) -> anyhow::Result<(Index, Option<Report>)> {
    let rules = logs::start(&args.logs)?;
    let analyzer = Analyzer::new(&rules, options.clone());
    let digest = logs::read(&args.logs, files, |inputs| analyzer.scan(inputs))?;
    ensure!(!digest.has_imports(), "a digest holds no records; --raw needs the logs");
    let (index, report) =
        if args.logs.only.is_some() || args.sharing.redact || args.raw.incident.is_some() || args.logs.debug {
            let (report, index) = analyzer.finish_with_index(digest);
            (index, Some(report))
        } else {
            (analyzer.index(digest), None)
        };
    let paths = index.paths();
    let problems = index.problems().iter().map(|it| (&*it.path, paths.contains(&*it.path), &*it.reason));
    logs::warn(&args.logs, problems, index.span().and_then(|(_, last)| index.time(last)));
    logs::warn_of_idle_globs(&args.logs, &Vec::from_iter(paths.iter().copied()));
    ensure!(!paths.is_empty(), logs::NO_LOG);
    Ok((index, report))
}

fn query(args: &Timeline, index: &Index, report: Option<&Report>) -> anyhow::Result<Query> {
    let RawFlags { around, incident, window, level, ref grep, .. } = args.raw;
    let (first, last, reach) = match (around, incident.zip(report)) {
        (Some(moment), _) => (Some(moment), Some(moment), window),
        (None, Some((number, report))) => {
            let (start, end) = times_of_incident(report, number.get())?;
            (Some(start.into()), Some(end.into()), window)
        }
        (None, None) => (args.logs.since, args.logs.until, 0),
    };
    let mut query = Query::default();
    query.set_period(
        first.map(|first| index.instant(first).saturating_sub(reach)),
        last.map(|last| index.instant(last).saturating_add(reach)),
    );
    let undated = Vec::from_iter(index.undated_paths());
    if first.or(last).is_some() && !undated.is_empty() {
        terminal::warning(&format!(
            "left out {} without dates: {}",
            count(undated.len(), "file"),
            some_of(&undated, 3)
        ));
    }
    (query.nodes, query.level) = (args.node.clone(), level);
    query.set_patterns(grep).context("--grep")?;
    Ok(query)
}

fn times_of_incident(report: &Report, number: usize) -> anyhow::Result<(Time, Time)> {
    let Some(incident) = report.incidents.get(number - 1) else {
        bail!("there is no incident {number}: the logs hold {}", report.incidents.len());
    };
    let start = incident.start.with_context(|| format!("incident {number} has no time, as its lines have no date"))?;
    Ok((start, incident.end.unwrap_or(start)))
}

fn aliases(report: Report, merge: &Merge) -> anyhow::Result<Aliases> {
    let mut names = Names::new(report);
    merge.for_each(|record| {
        names.learn(&record);
        Ok(())
    })?;
    Ok(names.finish())
}

/// A time in another zone or a mistyped name is the usual reason, so this says what there is.
fn why_empty(args: &Timeline, index: &Index) -> String {
    let mut message = "no record fits".to_owned();
    let (first, last) = index.span().map_or((None, None), |(first, last)| (index.time(first), index.time(last)));
    if args.raw.around.or(args.logs.since).or(args.logs.until).is_some()
        && let Some(period) = period(first, last)
    {
        message += &format!("; the logs cover {period}");
    }
    match index.nodes().as_slice() {
        _ if args.node.is_empty() => message,
        [] => message + "; the logs do not show which nodes wrote them",
        nodes => message + &format!("; the nodes with logs are {}", some_of(nodes, MOST_NAMES)),
    }
}
