//! Where a result goes: standard output, or the file of `--output`.

use std::io::{self, BufWriter, Cursor, Write};
use std::path::{Path, PathBuf};

use anstream::AutoStream;
use anyhow::{Context, bail, ensure};
use ksleuth_core::report::TextStyle;
use same_file::Handle;
use walkdir::WalkDir;

use crate::args::{Format, Logs, TimelineFormat};
use crate::{replace, terminal};

pub(crate) struct Output<'a>(Option<&'a Path>);

impl<'a> Output<'a> {
    /// Fails now for what would fail after a long analysis.
    pub(crate) fn new(path: Option<&'a Path>, logs: &Logs, baseline: &[PathBuf]) -> anyhow::Result<Self> {
        let Some(path) = path.filter(|&path| path != Path::new("-")) else { return Ok(Self(None)) };
        let (name, folder) = (path.display(), path.parent().filter(|folder| !folder.as_os_str().is_empty()));
        ensure!(!path.is_dir(), "{name}: is a folder; --output needs a file's name");
        ensure!(folder.is_none_or(Path::is_dir), "{name}: cannot be written, as its folder does not exist");
        ensure!(
            !is_an_input(path, logs, baseline),
            "{name}: is one of the inputs, which are never overwritten; write the report elsewhere"
        );
        Ok(Self(Some(path)))
    }

    pub(crate) fn report_format(&self, given: Option<Format>) -> anyhow::Result<Format> {
        Ok(match (given, self.suffix().as_str()) {
            (Some(format), _) => format,
            (None, "json") => Format::Json,
            (None, "md" | "markdown") => Format::Markdown,
            (None, "html" | "htm") => Format::Html,
            (None, "digest") => Format::Digest,
            (None, "csv") => bail!(
                "only `ksleuth timeline` writes .csv; for a report \
                 use .md, .html, .json or .txt, or give --format"
            ),
            (None, _) => Format::Text,
        })
    }

    pub(crate) fn timeline_format(&self, given: Option<TimelineFormat>) -> anyhow::Result<TimelineFormat> {
        Ok(match (given, self.suffix().as_str()) {
            (Some(format), _) => format,
            (None, "json") => TimelineFormat::Json,
            (None, "csv") => TimelineFormat::Csv,
            (None, suffix @ ("md" | "markdown" | "html" | "htm")) => bail!(
                "only `ksleuth analyze` writes .{suffix}; for a timeline \
                 use .csv, .json or .txt, or give --format"
            ),
            (None, _) => TimelineFormat::Text,
        })
    }

    /// In lower case, and empty if there is none.
    fn suffix(&self) -> String {
        self.0.and_then(Path::extension).unwrap_or_default().to_string_lossy().to_lowercase()
    }

    pub(crate) fn is_a_file(&self) -> bool {
        self.0.is_some()
    }

    pub(crate) fn style(&self) -> TextStyle {
        if self.0.is_some() { TextStyle::default() } else { terminal::style() }
    }

    pub(crate) fn write(&self, text: &str) -> anyhow::Result<()> {
        match self.0 {
            Some(path) => replace::write(path, &mut Cursor::new(text)).with_context(|| cannot_write(path)),
            None => terminal::print(text),
        }
    }

    /// Like [`Output::stream`], for a result that is not text.
    pub(crate) fn stream_bytes(
        &self,
        produce: impl FnOnce(&mut dyn Write) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        if self.is_a_file() { self.stream(produce) } else { buffered(io::stdout().lock(), produce) }
    }

    /// For a result that need not fit in memory. `produce` has to pass on the writer's errors.
    pub(crate) fn stream(&self, produce: impl FnOnce(&mut dyn Write) -> anyhow::Result<()>) -> anyhow::Result<()> {
        let Some(path) = self.0 else {
            return match buffered(AutoStream::always(io::stdout().lock()), produce) {
                // A reader that has seen enough, as `head` has, is no error.
                Err(error) if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) => Ok(()),
                outcome => outcome,
            };
        };
        // A file without a name leaves nothing behind, however the program ends. The result's disk is the one with room.
        let beside = std::path::absolute(path).and_then(|path| tempfile::tempfile_in(path.parent().unwrap_or(&path)));
        let mut draft = beside.or_else(|_| tempfile::tempfile()).with_context(|| cannot_write(path))?;
        buffered(&mut draft, produce).with_context(|| cannot_write(path))?;
        replace::write(path, &mut draft).with_context(|| cannot_write(path))
    }
}

fn buffered(out: impl Write, produce: impl FnOnce(&mut dyn Write) -> anyhow::Result<()>) -> anyhow::Result<()> {
    let mut out = BufWriter::with_capacity(64 << 10, out);
    produce(&mut out)?;
    Ok(out.flush()?)
}

fn cannot_write(path: &Path) -> String {
    format!("{}: cannot write to it", path.display())
}

/// Compares the files themselves, as a link or a redirection gives a file a second name.
fn is_an_input(path: &Path, logs: &Logs, baseline: &[PathBuf]) -> bool {
    // Opening a pipe could block, and writing to one or to a device destroys nothing.
    let Some(output) = path.is_file().then(|| Handle::from_path(path).ok()).flatten() else { return false };
    let is_output = |handle: io::Result<Handle>| handle.is_ok_and(|handle| handle == output);
    logs.paths.iter().chain(&logs.rules.folders).chain(baseline).any(|input| {
        let mut entries = WalkDir::new(input).follow_links(true).into_iter().flatten();
        (input == Path::new("-") && is_output(Handle::stdin()))
            || entries.any(|entry| entry.file_type().is_file() && is_output(Handle::from_path(entry.path())))
    })
}
