//! A timeline for a spreadsheet.

use std::io::{self, Write};

use csv::{Terminator, WriterBuilder};

use super::{Event, Timeline, written};
use crate::own_output::CSV_HEADER;
use crate::report::printable;

const ROWS_AT_ONCE: usize = 1024;

impl Timeline<'_> {
    /// RFC 4180, with a header. No cell is a formula.
    pub fn to_csv(&self) -> String {
        written(|out| self.write_csv(out))
    }

    /// Like [`Timeline::to_csv`], without holding all of it in memory.
    ///
    /// # Errors
    ///
    /// Those of `out`.
    pub fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        write!(out, "{CSV_HEADER}\r\n")?;
        for events in self.events.chunks(ROWS_AT_ONCE) {
            out.write_all(csv_rows(events.iter().map(row))?.as_bytes())?;
        }
        Ok(())
    }
}

pub(crate) fn csv_rows<const N: usize>(rows: impl Iterator<Item = [String; N]>) -> csv::Result<String> {
    // Some spreadsheets also split at a semicolon that is not quoted. The writer quotes cells with its comment mark.
    let mut writer = WriterBuilder::new().terminator(Terminator::CRLF).comment(Some(b';')).from_writer(Vec::new());
    for row in rows {
        writer.write_record(row.map(|cell| without_formulas(&cell)))?;
    }
    writer.flush()?;
    Ok(String::from_utf8_lossy(writer.get_ref()).into_owned())
}

fn row(event: &Event) -> [String; 13] {
    fn or_empty(value: Option<impl ToString>) -> String {
        value.map(|value| value.to_string()).unwrap_or_default()
    }
    [
        or_empty(event.first),
        or_empty(event.last),
        event.count.to_string(),
        event.severity.to_string(),
        event.cluster_and_node(),
        or_empty(event.rule.as_ref()),
        or_empty(event.finding),
        event.text.clone(),
        event.topics.join(" "),
        event.partitions.join(" "),
        event.groups.join(" "),
        event.path.clone(),
        event.line.to_string(),
    ]
}

/// A spreadsheet takes a cell that starts with an apostrophe for text.
fn without_formulas(text: &str) -> String {
    let is_formula = |part: &str| part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']);
    // Where the list separator is a semicolon, one inside a cell starts a new cell, quoted or not.
    printable(text).split_inclusive(';').flat_map(|part| [if is_formula(part) { "'" } else { "" }, part]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_are_quoted_and_never_formulas() {
        for (cell, written) in [
            ("a b", "a b"),
            ("a,\"b\"", "\"a,\"\"b\"\"\""),
            ("=1+1", "'=1+1"),
            ("\t@SUM(A1)", "' @SUM(A1)"),
            ("a;=1", "\"a;'=1\""),
            ("a\r\nb", "a\\r\\nb"),
        ] {
            let row = [cell; 13].map(str::to_owned);
            assert_eq!(csv_rows([row].into_iter()).unwrap(), format!("{}\r\n", [written; 13].join(",")));
        }
    }
}
