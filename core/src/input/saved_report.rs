//! Finds a saved report in an input, under whatever compression it has.

use std::io::{self, Read};
use std::sync::Arc;

use super::{Buffered, Input, Problem, container};
use crate::Limits;
use crate::own_output;

impl Input<'_> {
    /// The JSON for [`Report::from_json`](crate::report::Report::from_json), if this input is a saved report, which may
    /// be compressed or the only file of an archive. Of any other input it reads just the start.
    ///
    /// # Errors
    ///
    /// If it starts as a report does, and cannot be read to its end.
    pub fn saved_report(self, limits: &Limits) -> io::Result<Option<Vec<u8>>> {
        let mut search = Search::Starting;
        container::walk(self, limits, &mut search);
        match search {
            Search::Report(json) => json.map(Some),
            Search::Starting | Search::OtherContent => Ok(None),
        }
    }
}

enum Search {
    Starting,
    Report(io::Result<Vec<u8>>),
    OtherContent,
}

impl container::Visitor for Search {
    /// macOS packs a file's attributes beside it, under the same name with `._` in front.
    fn wants(&self, path: &str) -> bool {
        !path.rsplit('/').next().is_some_and(|name| name.starts_with("._"))
    }

    fn is_done(&self) -> bool {
        matches!(self, Self::OtherContent)
    }

    fn file(&mut self, _path: &Arc<str>, content: &mut Buffered) -> io::Result<()> {
        if matches!(self, Self::Starting) && own_output::is_saved_report(content.peek(own_output::START_LENGTH)) {
            let mut json = Vec::new();
            *self = Self::Report(content.read_to_end(&mut json).map(|_| json));
        } else {
            *self = Self::OtherContent;
        }
        Ok(())
    }

    /// The analysis that follows will meet the same problem, and name it.
    fn problem(&mut self, _problem: Problem) {
        if !matches!(self, Self::Report(Err(_))) {
            *self = Self::OtherContent;
        }
    }
}
