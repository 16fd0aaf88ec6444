//! `ksleuth analyze`.

use std::num::NonZeroUsize;

use anyhow::ensure;
use ksleuth_core::report::{Detail, Report};
use ksleuth_core::{DetailsFor, Options};

use crate::args::{Analyze, Format};
use crate::output::Output;
use crate::{Verdict, digest, follow, logs, saved, terminal, times};

pub(crate) fn run(args: &Analyze) -> anyhow::Result<Verdict> {
    let output = Output::new(args.sharing.output.as_deref(), &args.logs, &args.baseline)?;
    let format = output.report_format(args.format.or(args.brief.then_some(Format::Json)))?;
    ensure!(!args.brief || format == Format::Json, "--brief is for JSON; --format chat is the short form in words");
    ensure!(args.origin.is_none() || format == Format::Digest, "--origin is for --format digest");
    match format {
        _ if args.follow => follow::run(args, &output, format),
        Format::Digest => digest::run(args, &output),
        _ => show(args, report(args, format)?, &output, format),
    }
}

pub(crate) fn show(args: &Analyze, mut report: Report, output: &Output, format: Format) -> anyhow::Result<Verdict> {
    if args.sharing.redact {
        report = report.redact();
    }
    let rendered = match format {
        Format::Text => report.to_text(detail(args, &report)?, output.style()),
        Format::Markdown => report.to_markdown(detail(args, &report)?),
        Format::Html => report.to_html(detail(args, &report)?),
        Format::Chat => report.to_chat(detail(args, &report)?),
        Format::Json if args.brief => report.to_brief_json(),
        Format::Json | Format::Digest => {
            if args.incident.is_some() {
                terminal::warning("--incident has no effect, as JSON always has every incident");
            }
            if !args.detailed {
                report.drop_details();
            }
            report.to_json()
        }
    };
    output.write(&rendered)?;
    let verdict = verdict(args, &report);
    // The process is about to end, which frees it faster.
    std::mem::forget(report);
    Ok(verdict)
}

/// Names the servers that are silent, as the report does not.
pub(crate) fn verdict(args: &Analyze, report: &Report) -> Verdict {
    let of_incidents = report.incidents.iter().map(|incident| incident.severity);
    let gravest = of_incidents.chain(report.findings.iter().map(|finding| finding.severity)).max();
    let silences = args.fail_on_silence.map(|longest| report.silences(times::ago(0), longest)).unwrap_or_default();
    silences.iter().for_each(|silence| terminal::warning(silence));
    let fails = args.fail_on.is_some_and(|least| gravest >= Some(least)) || !silences.is_empty();
    if fails { Verdict::Fail } else { Verdict::Pass }
}

pub(crate) fn options(args: &Analyze, format: Format) -> Options {
    let mut options = args.logs.options();
    options.around = args.around;
    // A detailed report knows every name in the logs, which redaction needs.
    options.detailed = args.detailed || args.sharing.redact || format == Format::Html;
    if !args.detailed {
        options.details_for = DetailsFor::Document;
    }
    if (args.brief || matches!(format, Format::Text | Format::Chat)) && !args.all && !options.detailed {
        options.incidents_in_full = Some(args.incident.map_or(1, NonZeroUsize::get));
    }
    options
}

fn report(args: &Analyze, format: Format) -> anyhow::Result<Report> {
    let Some((path, report)) = saved::open(&args.logs)? else {
        return logs::analyze(&args.logs, &args.baseline, options(args, format));
    };
    ensure!(args.fail_on_silence.is_none(), "{}: is a saved report; --fail-on-silence needs the logs", path.display());
    let has_times = args.logs.since.or(args.logs.until).or(args.around).is_some();
    ensure!(!has_times, "{}: is a saved report; --since, --until and --around need the logs", path.display());
    ensure!(args.baseline.is_empty(), "{}: is a saved report; --baseline needs the logs", path.display());
    let saved_plain = format!("{}: was saved without --detailed", path.display());
    if report.events.is_none() && args.sharing.redact && !report.redacted {
        terminal::warning(&format!("{saved_plain}, so --redact knows fewer of the names in it"));
    }
    if report.events.is_none() && format == Format::Html {
        terminal::warning(&format!("{saved_plain}, so the pictures show only its findings"));
    }
    Ok(report)
}

pub(crate) fn detail(args: &Analyze, report: &Report) -> anyhow::Result<Detail> {
    let Some(number) = args.incident else { return Ok(if args.all { Detail::Everything } else { Detail::Answer }) };
    let incidents = report.incidents.len();
    ensure!(number.get() <= incidents, "there is no incident {number}: the logs hold {incidents}");
    Ok(Detail::Incident(number.get()))
}
