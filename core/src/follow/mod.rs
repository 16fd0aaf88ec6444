//! Diagnoses logs that are still being written, and says what has changed.
//!
//! ```
//! use ksleuth_core::follow::{Change, Follower};
//! use ksleuth_core::{Analyzer, Options, RuleSet};
//!
//! let rules = RuleSet::load(&[])?;
//! let analyzer = Analyzer::new(&rules, Options::default());
//! let mut follower = Follower::new(&analyzer);
//! let log = follower.open("server.log");
//! follower.append(log, b"[2024-03-05 06:07:08,090] ERROR java.lang.OutOfMemoryError: Java heap space\n");
//!
//! let (_report, notices) = follower.update();
//! assert_eq!(notices[0].change, Change::Opened);
//! # Ok::<(), ksleuth_core::RuleError>(())
//! ```
//!
//! The `window` keeps the digests of the newest text, in segments, and each update diagnoses them all again. Of an
//! older segment only a `residue` stays, which says who writes the log and with which settings. The `tracker` compares
//! each report with what has been told. The front end watches the files, and decides when to update.

mod notice;
mod residue;
mod tracker;
mod window;

pub use self::notice::{Change, Notice};
use self::tracker::Tracker;
pub use self::window::LogId;
use self::window::Window;
use crate::report::{Report, Status};
use crate::{Analyzer, Input, input};

/// The digests in the window take about this many bytes. A diagnosis needs a few times as much.
const WINDOW_SIZE: usize = 16 << 20;

/// Whether a file that begins with these bytes can be given in parts. Any other has to be given whole.
pub fn can_follow(start: &[u8]) -> bool {
    input::is_plain_text(start)
}

/// A moving window on some logs.
pub struct Follower<'a> {
    analyzer: &'a Analyzer<'a>,
    window: Window<'a>,
    tracker: Tracker,
    has_ongoing: bool,
}

impl<'a> Follower<'a> {
    /// The analyzer's options must ask for all incidents in full.
    pub fn new(analyzer: &'a Analyzer<'a>) -> Self {
        Self::with_window_size(analyzer, WINDOW_SIZE)
    }

    /// Like [`Follower::new`], with room for so many bytes of digests.
    pub fn with_window_size(analyzer: &'a Analyzer<'a>, size: usize) -> Self {
        Self { analyzer, window: Window::new(analyzer, size), tracker: Tracker::default(), has_ongoing: false }
    }

    /// Begins a log, which is empty so far.
    pub fn open(&mut self, path: &str) -> LogId {
        self.window.open(path)
    }

    /// Adds what was written to a log. It may end in the middle of a line.
    pub fn append(&mut self, log: LogId, bytes: &[u8]) {
        self.window.append(log, bytes);
    }

    /// Says that a log's file was rotated to another name.
    pub fn rename(&mut self, log: LogId, path: &str) {
        self.window.rename(log, path);
    }

    /// Says that nothing more will be written to a log.
    pub fn close(&mut self, log: LogId) {
        self.window.close(log);
    }

    /// Adds a file that will not grow, such as an archive.
    pub fn add_whole(&mut self, input: Input) {
        self.window.add_whole(input);
    }

    /// Whether so much has come that there must be an update before more is added, to keep the memory bounded.
    pub fn is_full(&self) -> bool {
        self.window.is_full()
    }

    /// Makes room without an update, so that the oldest text is never diagnosed. That suits what was there at the start.
    pub fn skip_oldest(&mut self) {
        self.window.evict();
    }

    /// What the logs have got since the last update.
    pub fn news(&mut self) -> News {
        match self.window.news() {
            News::Routine if self.has_ongoing => News::Notable,
            news => news,
        }
    }

    /// Diagnoses the window, and says which incidents have opened, changed or closed since the last update.
    pub fn update(&mut self) -> (Report, Vec<Notice>) {
        self.diagnose(false)
    }

    /// Like [`Follower::update`], but it takes in unfinished lines, and tells of even the smallest changes.
    pub fn finish(mut self) -> (Report, Vec<Notice>) {
        self.window.close_all();
        self.diagnose(true)
    }

    fn diagnose(&mut self, is_last: bool) -> (Report, Vec<Notice>) {
        let mut report = self.analyzer.finish(self.window.digest());
        let notices = self.tracker.compare(&mut report, self.window.horizon(), is_last);
        self.has_ongoing = report.incidents.iter().any(|incident| incident.status == Status::Ongoing);
        self.window.note_update(report.overview.last.map(|time| time.as_millisecond()), self.tracker.first_lines());
        self.window.evict();
        (report, notices)
    }
}

/// How much an update is called for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum News {
    /// Nothing was written.
    Nothing,
    /// Only lines that mean nothing by themselves. They can still show that a failure has stopped.
    Routine,
    /// Lines that could open, change or close an incident.
    Notable,
}
