//! Shrinks a record to what is worth keeping of its trace, in one form for all languages.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::clues::Clues;
use super::frame::{self, Frame};
use super::{lines, regex, shorten};
use crate::secrets::mask_secrets;
use crate::words::text_of;

/// Each frame that is kept starts with this. On its own, it stands for frames of which none was kept.
pub(super) const FRAME: &str = "\tat ";
const MOST_FRAMES: usize = 3;
const LONGEST_FRAME: usize = 200;
const LONGEST_LINE: usize = 1200;
/// Of a text with more lines, the first and the last half of this many stay, as the innermost cause is at one end.
const MOST_LINES: usize = 48;

/// The signs that a line holds a whole trace, with its line ends escaped by JSON or by syslog.
static ESCAPED: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"(?:\\n|#012)(?:(?:\\t|#011|\s)+(?:at |File \\?"|from |/)|Caused by: )"#));
/// Where a line end was lost in a paste, or where Spring and .NET go on with a cause in the same line.
static INLINE: LazyLock<Regex> =
    LazyLock::new(|| regex(r" at [\w$/]+\.[\w$./<>`]+\(| Caused by: |; nested exception is | ---> "));
static OF_INLINE: Clues<4> = Clues::new([" at ", " Caused by: ", "; nested exception is ", " ---> "]);

/// Takes a record from the start of its message on.
pub(crate) fn condense(record: &[u8]) -> String {
    let text = text_of(record);
    let text = unfold(&text);
    let mut out = String::with_capacity(text.len().min(LONGEST_LINE));
    let mut frames = Frames::default();
    let mut lines = lines(&text).peekable();
    while let Some(line) = lines.next() {
        if frames.are_enough() && is_jvm_frame(line.as_bytes()) {
            continue;
        }
        if let Some(frame) = Frame::read(line, lines.peek().unwrap_or(&"")) {
            if frame.has_second_line {
                lines.next();
            }
            frames.add(frame);
        } else if !(line.trim_ascii().is_empty() || frame::is_filler(line) || frames.is_source_code(line)) {
            std::mem::take(&mut frames).write(&mut out);
            out.extend([line.trim_ascii_end(), "\n"]);
        }
    }
    frames.write(&mut out);
    bounded(out)
}

/// Copies a record with one made-up frame for each run of the JVM's, for those who want only its messages.
pub(crate) fn without_jvm_frames(record: &[u8], out: &mut Vec<u8>) {
    const STAND_IN: &[u8] = b"\tat a.B.c()\n";
    out.clear();
    let mut start = 0;
    for end in memchr::memchr_iter(b'\n', record).chain([record.len()]) {
        let line = &record[std::mem::replace(&mut start, end + 1)..end];
        if !is_jvm_frame(line) {
            out.extend_from_slice(line);
            out.push(b'\n');
        } else if !out.ends_with(STAND_IN) {
            out.extend_from_slice(STAND_IN);
        }
    }
}

/// Whether the line is one frame in the usual form. After a space, there could be a cause whose line end was lost.
fn is_jvm_frame(line: &[u8]) -> bool {
    let Some(call @ [_, ..]) = line.trim_ascii_end().strip_prefix(FRAME.as_bytes()) else { return false };
    memchr::memchr_iter(b' ', call).all(|space| call[space..].starts_with(b" ~["))
}

/// Gives each frame and each cause a line of its own.
fn unfold(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    if memchr::memchr2(b'\\', b'#', text.as_bytes()).is_some()
        && (text.contains("\\n") || text.contains("#012"))
        && ESCAPED.is_match(&text)
    {
        for (escape, character) in
            [("\\r", ""), ("\\n", "\n"), ("\\t", "\t"), ("\\\"", "\""), ("#012", "\n"), ("#011", "\t")]
        {
            text = text.replace(escape, character).into();
        }
    }
    if !OF_INLINE.any_is_in(&text) {
        return text;
    }
    let (mut unfolded, mut done) = (String::new(), 0);
    for joint in INLINE.find_iter(&text) {
        let before = text[..joint.start()].trim_end_matches([' ', '\t']);
        if !(before.is_empty() || before.ends_with('\n')) {
            let opening = if joint.as_str().starts_with(" at ") { joint.as_str() } else { "Caused by: " };
            unfolded.extend([&text[done..joint.start()], "\n", opening]);
            done = joint.end();
        }
    }
    if done == 0 { text } else { (unfolded + &text[done..]).into() }
}

/// One run of frames.
#[derive(Default)]
struct Frames<'a> {
    has_any: bool,
    is_python: bool,
    kept: Vec<Cow<'a, str>>,
}

impl<'a> Frames<'a> {
    fn add(&mut self, frame: Frame<'a>) {
        (self.has_any, self.is_python) = (true, frame.is_python);
        if (frame.is_python || self.kept.len() < MOST_FRAMES) && !frame.is_platform() {
            self.kept.insert(if frame.is_python { 0 } else { self.kept.len() }, frame.name);
            self.kept.truncate(MOST_FRAMES);
        }
    }

    fn are_enough(&self) -> bool {
        !self.is_python && self.kept.len() == MOST_FRAMES
    }

    /// Python shows the code under each frame.
    fn is_source_code(&self, line: &str) -> bool {
        self.is_python && line.starts_with("    ")
    }

    fn write(self, out: &mut String) {
        if self.has_any && self.kept.is_empty() {
            out.extend([FRAME, "\n"]);
        }
        for mut name in self.kept {
            if name.len() > LONGEST_FRAME {
                shorten(name.to_mut(), LONGEST_FRAME);
            }
            out.extend([FRAME, &name, "\n"]);
        }
    }
}

fn bounded(text: String) -> String {
    let count = memchr::memchr_iter(b'\n', text.as_bytes()).count();
    if count <= MOST_LINES && (text.len() <= LONGEST_LINE || text.lines().all(|line| line.len() <= LONGEST_LINE)) {
        return text;
    }
    // What shows that a line is secret can be in a part that is left out.
    let mut out = String::new();
    for (number, line) in mask_secrets(text).lines().enumerate() {
        if number < MOST_LINES / 2 || number + MOST_LINES / 2 >= count {
            let mut line = line.to_owned();
            shorten(&mut line, LONGEST_LINE);
            out.extend([&line, "\n"]);
        }
    }
    out
}
