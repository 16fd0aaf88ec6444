//! Finds a report's line again in the input that it came from.

use std::io::{self, BufRead, Read};
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::{Buffered, Input, Limits, Problem, container, text};
use crate::secrets::mask_secrets;

const LONGEST_LINE: u64 = 16 << 10;

/// Consecutive lines of one file.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Excerpt {
    /// The number of the first line, counted from 1.
    pub first_line: u64,
    /// Without line ends, with secrets masked, and cut short at 16 KiB.
    pub lines: Vec<String>,
}

impl Input<'_> {
    /// Whether a report's path is this input, or a file inside it.
    #[doc(hidden)]
    pub fn holds(&self, path: &str) -> bool {
        leads_to(&self.path, path)
    }

    /// Those of `lines` that exist in the file that a report calls `path`, such as `bundle.tgz!/b1/server.log`.
    /// Reads no further than it must.
    #[doc(hidden)]
    pub fn excerpt(self, path: &str, lines: RangeInclusive<u64>, limits: &Limits) -> io::Result<Excerpt> {
        let mut search = Search { path, lines, found: None, problem: None };
        container::walk(self, limits, &mut search);
        match (search.found, search.problem) {
            (Some(excerpt), _) => Ok(excerpt),
            (None, Some(Problem { path, reason })) => Err(io::Error::other(format!("{path}: {reason}"))),
            (None, None) => Err(io::Error::new(io::ErrorKind::NotFound, format!("{path}: not in this input"))),
        }
    }
}

fn leads_to(outer: &str, path: &str) -> bool {
    path.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(container::SEPARATOR))
}

struct Search<'a> {
    path: &'a str,
    lines: RangeInclusive<u64>,
    found: Option<Excerpt>,
    problem: Option<Problem>,
}

impl container::Visitor for Search<'_> {
    fn wants(&self, path: &str) -> bool {
        leads_to(path, self.path)
    }

    fn is_done(&self) -> bool {
        self.found.is_some()
    }

    fn file(&mut self, path: &Arc<str>, content: &mut Buffered) -> io::Result<()> {
        if **path != *self.path {
            return Ok(());
        }
        text::decode(content, |text| {
            let first_line = (*self.lines.start()).max(1);
            for _ in 1..first_line {
                if text.skip_until(b'\n')? == 0 {
                    break;
                }
            }
            let excerpt = self.found.insert(Excerpt { first_line, lines: Vec::new() });
            for _ in first_line..=*self.lines.end() {
                let mut line = Vec::new();
                if !text.skip_nuls()? {
                    break;
                }
                let read = text.take(LONGEST_LINE).read_until(b'\n', &mut line);
                excerpt.lines.push(mask_secrets(String::from_utf8_lossy(line.trim_ascii_end()).into_owned()));
                if read? > 0 && !line.ends_with(b"\n") {
                    text.skip_until(b'\n')?;
                }
            }
            Ok(())
        })
    }

    fn problem(&mut self, problem: Problem) {
        if self.wants(&problem.path) {
            self.problem.get_or_insert(problem);
        }
    }
}
