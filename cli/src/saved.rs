//! A saved report that was given in place of logs.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use ksleuth_core::report::{OpenError, Report};
use ksleuth_core::{Input, Limits};

use crate::args::Logs;
use crate::logs;

/// The report and its path, or nothing if the paths are logs.
pub(crate) fn open(args: &Logs) -> anyhow::Result<Option<(&Path, Report)>> {
    let Some((path, report)) = among(&args.paths, &args.options().limits)? else { return Ok(None) };
    let affects_analysis = args.tz.is_some() || !args.input_tz.is_empty() || !args.rules.folders.is_empty();
    ensure!(!affects_analysis, "{}: is a saved report; --tz, --input-tz and --rules need the logs", path.display());
    ensure!(args.clusters.is_empty(), "{}: is a saved report; --cluster needs the logs", path.display());
    Ok(Some((path, logs::chosen_cluster(args, report)?)))
}

pub(crate) fn among<'a>(paths: &'a [PathBuf], limits: &Limits) -> anyhow::Result<Option<(&'a Path, Report)>> {
    // Looking into a pipe would take its first bytes away.
    let mut files = paths.iter().filter(|path| path.is_file());
    if paths.len() > 1 {
        // Unpacking the start of each file would be slow. The analysis skips a compressed report, with a warning.
        let Some(path) = files.find(|path| is_plain_report(path)) else { return Ok(None) };
        bail!("{}: is a saved report, which cannot be read along with other files", path.display());
    }
    let Some(path) = files.next() else { return Ok(None) };
    let name = path.to_string_lossy();
    let json = Input::seekable(&name, || File::open(path)).saved_report(limits);
    let json = json.map_err(|error| OpenError::Damaged(error.to_string())).with_context(|| name.to_string())?;
    let Some(json) = json else { return Ok(None) };
    Ok(Some((path, Report::from_json(&json).with_context(|| name.to_string())?)))
}

fn is_plain_report(path: &Path) -> bool {
    let mut start = Vec::new();
    File::open(path).and_then(|file| file.take(256).read_to_end(&mut start)).is_ok() && Report::is_saved(&start)
}
