//! `ksleuth --format digest`.

use std::io::{self, IsTerminal};

use anyhow::{bail, ensure};
use ksleuth_core::Analyzer;

use crate::args::Analyze;
use crate::output::Output;
use crate::{Verdict, inputs, logs, saved};

pub(crate) fn run(args: &Analyze, output: &Output) -> anyhow::Result<Verdict> {
    if let Some(flag) = flag_of_a_diagnosis(args) {
        bail!("{flag} has no effect on a digest; give it where the digests are diagnosed");
    }
    ensure!(output.is_a_file() || !io::stdout().is_terminal(), "a digest is not text; write it to a file with -o");
    let options = args.logs.options();
    if let Some((path, _)) = saved::among(&args.logs.paths, &options.limits)? {
        bail!("{}: is a saved report; a digest needs the logs", path.display());
    }
    let rules = logs::start(&args.logs)?;
    let analyzer = Analyzer::new(&rules, options);
    let digest = logs::read(&args.logs, &inputs::find(&args.logs.paths), |inputs| analyzer.scan(inputs))?;
    let paths = digest.paths();
    logs::warn(&args.logs, digest.problems().map(|(path, reason)| (path, paths.contains(path), reason)), None);
    ensure!(!paths.is_empty(), logs::NO_LOG);
    let origin = args.origin.clone().unwrap_or_else(|| gethostname::gethostname().to_string_lossy().into_owned());
    output.stream_bytes(|out| Ok(analyzer.write_digest(digest, &origin, out)?))?;
    Ok(Verdict::Pass)
}

/// Ignoring one of these would leave the user believing that it was applied.
fn flag_of_a_diagnosis(args: &Analyze) -> Option<&'static str> {
    let flags = [
        ("--redact", args.sharing.redact),
        ("--since", args.logs.since.is_some()),
        ("--until", args.logs.until.is_some()),
        ("--around", args.around.is_some()),
        ("--tz", args.logs.tz.is_some()),
        ("--input-tz", !args.logs.input_tz.is_empty()),
        ("--cluster", !args.logs.clusters.is_empty()),
        ("--only", args.logs.only.is_some()),
        ("--baseline", !args.baseline.is_empty()),
        ("--fail-on", args.fail_on.is_some()),
        ("--fail-on-silence", args.fail_on_silence.is_some()),
    ];
    flags.into_iter().find(|&(_, is_given)| is_given).map(|(flag, _)| flag)
}
