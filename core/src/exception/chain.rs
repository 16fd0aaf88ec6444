//! Walks the lines of a condensed record, and puts its exceptions in order from the outermost to the innermost.

use super::condense::FRAME;
use super::header::{self, Header};
use super::{Exception, Trace, lines, logger};

/// The JVM, Node and .NET open the line of a cause in these ways.
const CAUSED_BY: [&str; 5] = ["Caused by: ", "[cause]: ", "cause: ", "originalError: ", "---> "];
const TRACEBACK: &str = "Traceback (most recent call last):";
/// Python says one of these between two tracebacks of one chain.
const PYTHON_LINKS: [&str; 2] = ["The above exception was the direct cause", "During handling of the above exception"];
/// A message takes this many further lines. More are a listing.
const MOST_FURTHER_LINES: usize = 4;

pub(super) fn read(condensed: &str) -> Trace {
    let mut reader = Reader::default();
    let mut lines = lines(condensed).peekable();
    while let Some(line) = lines.next() {
        if let Some(name) = line.strip_prefix(FRAME) {
            reader.add_frame(name);
        } else if line.trim_ascii().ends_with(TRACEBACK) && lines.peek().is_some_and(|next| next.starts_with(FRAME)) {
            reader.add_text(line.trim_ascii().trim_end_matches(TRACEBACK), false);
            return python(reader.trace, lines);
        } else if !reader.add_line(line, lines.peek().is_some_and(|next| next.starts_with(FRAME))) {
            break;
        }
    }
    without_repeats(reader.trace)
}

#[derive(Default)]
struct Reader {
    trace: Trace,
    /// The message that is being read has taken this many lines.
    lines_taken: usize,
    /// The exceptions so far were only mentioned in the logged message, so a trace below it replaces them.
    is_mention: bool,
    /// The last exception has had its frames, which ends its message.
    is_in_frames: bool,
    /// The frames so far are those of an outer exception. They stay unless an inner one has frames of its own.
    has_outer_frames: bool,
    /// Lines that are indented this far belong to a suppressed exception.
    suppressed_indent: Option<usize>,
    chain_indent: usize,
}

impl Reader {
    fn add_frame(&mut self, name: &str) {
        self.is_in_frames = true;
        if self.suppressed_indent.is_none() && !name.is_empty() {
            if std::mem::take(&mut self.has_outer_frames) {
                self.trace.frames.clear();
            }
            self.trace.frames.push(name.to_owned());
        }
    }

    /// Returns false at a line that opens another trace.
    fn add_line(&mut self, line: &str, is_above_frames: bool) -> bool {
        let text = line.trim_ascii_start();
        let indent = line.len() - text.len();
        let cause = CAUSED_BY.iter().find_map(|opening| text.strip_prefix(opening));
        match self.suppressed_indent {
            Some(suppressed) if cause.is_none() || (indent >= suppressed && suppressed > self.chain_indent) => {}
            _ if text.starts_with("Suppressed: ") => self.suppressed_indent = Some(indent),
            _ => {
                self.suppressed_indent = None;
                if let Some(cause) = cause {
                    self.add_cause(cause, text.starts_with("Caused"));
                } else if self.is_in_frames && !self.trace.chain.is_empty() {
                    return self.add_after_frames(text);
                } else {
                    if self.trace.chain.is_empty() || self.is_mention {
                        self.chain_indent = indent;
                    }
                    self.add_text(text, is_above_frames);
                }
            }
        }
        true
    }

    /// Node also calls a property `cause` that holds no error.
    fn add_cause(&mut self, text: &str, is_sure: bool) {
        let mut header = header::read(text, is_sure);
        if header.chain.is_empty() && is_sure {
            header.chain.push(Exception { class: None, message: text.to_owned() });
        }
        self.add_exceptions(header);
    }

    /// Ruby lists a cause like any other exception, and Node an error's properties.
    fn add_after_frames(&mut self, text: &str) -> bool {
        let header = header::read(text, false);
        if header.frame.is_some() && !text.starts_with("thread '") {
            self.add_exceptions(header);
            return true;
        }
        !text.starts_with("Wrapped by: ") && (header.chain.is_empty() || !header.lead.is_empty())
    }

    /// Takes a line above the first frames, which can hold the logged message, an exception, or more of either.
    fn add_text(&mut self, line: &str, is_above_frames: bool) {
        let is_of_the_log = self.trace.chain.is_empty() || self.is_mention;
        let mut text = line;
        if is_of_the_log {
            let (logger, message) = logger::split(line, self.lines_taken == 0);
            self.trace.logger = self.trace.logger.take().or(logger.map(str::to_owned));
            text = message;
        }
        let header = header::read(text, is_above_frames && is_of_the_log);
        if !is_of_the_log && (header.chain.is_empty() || !header.lead.is_empty()) {
            if let Some(innermost) = self.trace.chain.last_mut() {
                append(&mut innermost.message, text, &mut self.lines_taken);
            }
            return;
        }
        let is_mention = !header.lead.is_empty() && !is_above_frames;
        if is_of_the_log {
            let logged = if is_mention { text } else { header::without_joint(header.lead) };
            append(&mut self.trace.message, logged, &mut self.lines_taken);
        }
        if !header.chain.is_empty() {
            if self.is_mention {
                self.trace.chain.clear();
            }
            self.add_exceptions(header);
            self.is_mention = is_mention;
        }
    }

    fn add_exceptions(&mut self, header: Header) {
        if header.chain.is_empty() {
            return;
        }
        self.trace.chain.extend(header.chain);
        (self.lines_taken, self.is_mention, self.has_outer_frames) = (1, false, true);
        if let Some(frame) = header.frame {
            self.add_frame(frame);
        }
        self.is_in_frames = false;
    }
}

fn append(message: &mut String, line: &str, lines_taken: &mut usize) {
    if *lines_taken <= MOST_FURTHER_LINES && !line.is_empty() && !line.starts_with("note: run with") {
        message.extend([if message.is_empty() { "" } else { " " }, line]);
    }
    *lines_taken += 1;
}

/// Python prints the innermost exception first, and each below its frames. `lines` follow the first `Traceback`.
fn python<'a>(logged: Trace, lines: impl Iterator<Item = &'a str>) -> Trace {
    let mut trace = Trace { chain: Vec::new(), frames: Vec::new(), ..logged };
    let (mut is_below_frames, mut is_linked, mut has_its_frames) = (false, false, false);
    for line in lines {
        if let Some(name) = line.strip_prefix(FRAME) {
            is_below_frames = true;
            if !has_its_frames && !name.is_empty() {
                trace.frames.push(name.to_owned());
            }
            continue;
        }
        let text = line.trim_ascii();
        if PYTHON_LINKS.iter().any(|link| text.starts_with(link)) {
            is_linked = true;
        } else if text == TRACEBACK && !std::mem::take(&mut is_linked) {
            break;
        } else if is_below_frames {
            let header = header::read(text, true);
            if header.lead.is_empty() {
                trace.chain.splice(0..0, header.chain);
                (is_below_frames, has_its_frames) = (false, !trace.frames.is_empty());
            }
        }
    }
    without_repeats(trace)
}

/// An exception that only wraps another repeats that one's class and message as its own message, or has none.
fn without_repeats(mut trace: Trace) -> Trace {
    let mut kept: Vec<Exception> = Vec::new();
    for exception in trace.chain.into_iter().rev() {
        let adds_nothing = kept.iter().any(|inner| inner.message.starts_with(&exception.message));
        if !adds_nothing {
            kept.push(exception);
        }
    }
    kept.reverse();
    trace.chain = kept;
    trace
}
