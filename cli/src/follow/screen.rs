//! Shows what is being followed: the current answer on a terminal, and a line for each notice anywhere else.

use std::io::{self, IsTerminal};

use itertools::Itertools;
use ksleuth_core::follow::Notice;
use ksleuth_core::report::{Detail, Report};
use textwrap::core::display_width;

use crate::args::Format;
use crate::terminal;

/// These switch to the terminal's second screen, on which long lines are cut, and back.
const ENTER: &str = "\x1b[?1049h\x1b[?7l";
const LEAVE: &str = "\x1b[?7h\x1b[?1049l";
const HOME: &str = "\x1b[H";
const CLEAR_LINE: &str = "\x1b[K";
const CLEAR_BELOW: &str = "\x1b[J";

const LATEST_NOTICES: usize = 3;

pub(super) enum Screen {
    JsonLines,
    TextLines,
    Answer(Answer),
}

#[derive(Default)]
pub(super) struct Answer {
    notices: Vec<String>,
    report: String,
    drawn: String,
}

impl Screen {
    pub(super) fn open(format: Option<Format>) -> anyhow::Result<Self> {
        let can_draw = io::stdout().is_terminal() && std::env::var_os("TERM").is_none_or(|kind| kind != "dumb");
        Ok(match format {
            Some(Format::Json) => Self::JsonLines,
            _ if can_draw => {
                terminal::offer(ENTER)?;
                Self::Answer(Answer { report: "Nothing has been logged yet.".to_owned(), ..Answer::default() })
            }
            Some(Format::Text) => Self::TextLines,
            _ if io::stdout().is_terminal() => Self::TextLines,
            _ => Self::JsonLines,
        })
    }

    /// Returns whether anyone is still reading.
    pub(super) fn update(&mut self, report: &Report, notices: &[Notice]) -> anyhow::Result<bool> {
        let Self::Answer(answer) = self else { return self.print(notices) };
        answer.notices.extend(notices.iter().map(|notice| notice.headline() + "\n"));
        answer.notices.drain(..answer.notices.len().saturating_sub(LATEST_NOTICES));
        answer.report = report.to_text(Detail::Answer, terminal::style());
        Ok(true)
    }

    fn print(&self, notices: &[Notice]) -> anyhow::Result<bool> {
        let spell = if matches!(self, Self::JsonLines) { Notice::to_json } else { Notice::to_text };
        terminal::offer(&notices.iter().map(spell).collect::<String>())
    }

    /// Writes nothing unless the answer or the terminal's size has changed.
    pub(super) fn redraw(&mut self) -> anyhow::Result<()> {
        let Self::Answer(answer) = self else { return Ok(()) };
        let size = terminal_size::terminal_size_of(io::stdout());
        let (width, height) = size.map_or((80, 24), |(width, height)| (usize::from(width.0), usize::from(height.0)));
        let text =
            format!("Following. Ctrl-C ends with the whole report.\n{}\n{}", answer.notices.concat(), answer.report);
        let drawing = drawing(&text, width, height);
        if drawing != answer.drawn {
            terminal::offer(&drawing)?;
            answer.drawn = drawing;
        }
        Ok(())
    }

    /// Returns whether standard output has had JSON.
    pub(super) fn close(self, notices: &[Notice]) -> anyhow::Result<bool> {
        if !matches!(self, Self::Answer(_)) {
            self.print(notices)?;
        }
        Ok(matches!(self, Self::JsonLines))
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        if matches!(self, Self::Answer(_)) {
            // A terminal that is gone needs no restoring.
            let _ = terminal::offer(LEAVE);
        }
    }
}

/// Without wrapping, the cursor stays on the last column of a full line. What is written next replaces the character
/// there, and clearing from there would take it away.
fn drawing(text: &str, width: usize, height: usize) -> String {
    let cut_mark = |line| if display_width(line) > width { ">" } else { "" };
    let lines = text.lines().map(|line| format!("{CLEAR_LINE}{line}{}", cut_mark(line)));
    format!("{HOME}{}", lines.chain([CLEAR_BELOW.to_owned()]).take(height).join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_line_keeps_its_last_column_and_a_cut_line_is_marked() {
        assert_eq!(drawing("a:12\nmore", 4, 1), format!("{HOME}{CLEAR_LINE}a:12"));
        assert_eq!(drawing("a:123", 4, 9), format!("{HOME}{CLEAR_LINE}a:123>\n{CLEAR_BELOW}"));
    }
}
