//! Standard output and standard error.

use std::io::{self, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use anyhow::Context;
use ksleuth_core::report::{TextStyle, printable};

/// Longer lines are hard to read, however wide the window.
const WIDEST: usize = 140;

pub(crate) fn style() -> TextStyle {
    let mut style = TextStyle::default();
    style.colour = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
    if let Some((width, _)) = terminal_size::terminal_size_of(io::stdout()) {
        style.width = usize::from(width.0).min(WIDEST);
    }
    style
}

/// A reader that has seen enough, as `head` has, is no error.
pub(crate) fn print(text: &str) -> anyhow::Result<()> {
    offer(text).map(drop)
}

/// Like [`print`], and returns whether anyone is still reading.
pub(crate) fn offer(text: &str) -> anyhow::Result<bool> {
    let mut stdout = AutoStream::always(io::stdout().lock());
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        outcome => outcome.map(|()| true).context("cannot write to standard output"),
    }
}

/// Other crates log too, so only our own target is let through.
pub(crate) fn show_debug_log() -> anyhow::Result<()> {
    let mut logger = env_logger::Builder::new();
    logger
        .filter_module("ksleuth", log::LevelFilter::Debug)
        .format(|out, line| writeln!(out, "debug: {}", line.args()));
    logger.try_init().map_err(|error| anyhow::anyhow!("cannot start the debug log: {error}"))
}

/// Prints to standard error what is no complaint.
pub(crate) fn tell(text: &str) {
    let _ = write!(anstream::stderr(), "{text}");
}

pub(crate) fn warning(message: &str) {
    complain(AnsiColor::Yellow.on_default().bold(), "warning", &printable(message));
}

pub(crate) fn error(message: &str) {
    let lines: Vec<_> = message.lines().map(printable).collect();
    complain(AnsiColor::Red.on_default().bold(), "error", &lines.join("\n"));
}

fn complain(style: Style, label: &str, message: &str) {
    // If standard error is closed too, there is nobody left to tell.
    let _ = writeln!(anstream::stderr(), "{style}{label}:{style:#} {message}");
}
