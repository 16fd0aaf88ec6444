//! CSV and TSV, with a header that names a message and a time.

use std::cmp::Ordering;
use std::io;

use super::fields::{Field, Fields};
use super::keys::{self, Meaning, Role};
use super::layers::Layers;
use super::prefix::Dialect;
use super::{Lines, Span, stops};

pub(in crate::input) struct Columns {
    header_line: u64,
    delimiter: u8,
    meanings: Vec<Meaning>,
}

impl Columns {
    pub(super) fn of(header: &[u8], header_line: u64) -> Option<Self> {
        // A name never opens with a digit or a bracket, as most log lines do.
        header.first().filter(|first| first.is_ascii_alphabetic() || b"\"@_,".contains(first))?;
        b",\t;".iter().find_map(|&delimiter| {
            let meanings: Vec<_> = header
                .split(|&byte| byte == delimiter)
                .map(|name| keys::meaning(name.strip_prefix(b"\"").unwrap_or(name)))
                .collect();
            let has = |role| meanings.iter().flatten().any(|&(its, _)| its == role);
            (has(Role::Message) && has(Role::Time)).then_some(Self { header_line, delimiter, meanings })
        })
    }
}

pub(super) fn read(columns: &Columns, lines: &mut Lines, layers: &mut Layers) -> io::Result<()> {
    let mut row = Row {
        columns,
        quoting: Quoting::Undecided,
        fields: Fields::default(),
        raw: Vec::new(),
        places: Vec::new(),
        value_start: 0,
        value_place: None,
    };
    let mut line = Vec::new();
    let end = loop {
        let (number, text) = match lines.next_at_hand() {
            Some(at_hand) => at_hand,
            None => match lines.next(&mut line) {
                Ok(true) => (lines.number, &line[..]),
                end => break end.map(drop),
            },
        };
        match number.cmp(&columns.header_line) {
            Ordering::Less => layers.add_line(number, text, Dialect::default()),
            Ordering::Equal => {}
            Ordering::Greater if row.add_line(text, number) => row.finish(layers),
            // A quote that is never closed must not swallow the file.
            Ordering::Greater if row.raw.len() > lines.longest => {
                lines.has_cut = true;
                row.finish(layers);
            }
            Ordering::Greater => {}
        }
    };
    row.finish(layers);
    end
}

struct Row<'a> {
    columns: &'a Columns,
    quoting: Quoting,
    fields: Fields,
    /// The row as the file has it.
    raw: Vec<u8>,
    /// For each field, where in `raw` its line starts.
    places: Vec<usize>,
    value_start: usize,
    /// The number and the start in `raw` of the line on which the unfinished value began.
    value_place: Option<(u64, usize)>,
}

impl Row<'_> {
    /// Says whether the line completes the row.
    fn add_line(&mut self, line: &[u8], number: u64) -> bool {
        if self.raw.is_empty() && line.is_empty() {
            return false;
        }
        let (start, mut raw) = (self.raw.len(), std::mem::take(&mut self.raw));
        raw.extend_from_slice(line);
        raw.push(b'\n');
        let is_complete = self.read_values(&raw[start..], (number, start));
        self.raw = raw;
        is_complete
    }

    fn read_values(&mut self, mut line: &[u8], place: (u64, usize)) -> bool {
        loop {
            self.value_place.get_or_insert(place);
            match self.quoting.read_value(&mut line, self.columns.delimiter, &mut self.fields.bytes) {
                None => return false,
                Some(b'\n') => return true,
                // The last column takes the rest, for writers that do not quote a message.
                Some(delimiter) if self.fields.list.len() + 1 >= self.columns.meanings.len() => {
                    self.fields.bytes.push(delimiter)
                }
                Some(_) => self.end_value(),
            }
        }
    }

    fn end_value(&mut self) {
        let Some((line, place)) = self.value_place.take() else { return };
        let end = self.fields.bytes.len();
        let mut value = Span { start: std::mem::replace(&mut self.value_start, end), end };
        // Other columns are the store's own, and nothing that was logged.
        let meaning = self.columns.meanings.get(self.fields.list.len()).copied().flatten().or(Some((Role::Unused, 0)));
        // A space can follow each separator. A message's indent is its own.
        if meaning.is_some_and(|(role, _)| role != Role::Message && role != Role::StackTrace) {
            value.start = end - value.of(&self.fields.bytes).trim_ascii_start().len();
        }
        let unset = Span::default();
        self.fields.push(Field { key: unset, meaning, value, is_string: true, line, original: unset });
        self.places.push(place);
    }

    fn finish(&mut self, layers: &mut Layers) {
        self.end_value();
        let raw = Span::push(&mut self.fields.bytes, self.raw.trim_ascii_end());
        for (field, place) in self.fields.list.iter_mut().zip(self.places.drain(..)) {
            field.original = Span { start: raw.end.min(raw.start + place), ..raw };
        }
        match self.fields.list.first() {
            Some(first) if self.fields.message(0).is_none() => {
                (first.line..)
                    .zip(self.raw.trim_ascii_end().split(|&byte| byte == b'\n'))
                    .for_each(|(number, line)| layers.add_line(number, line, Dialect::default()));
            }
            _ => layers.add_fields(&mut self.fields, 0),
        }
        self.fields.clear();
        self.raw.clear();
        self.quoting = Quoting::Undecided;
        self.value_start = 0;
    }
}

/// How far a value has been read. The `csv` crates go byte by byte, which takes longer than all the rest of a scan.
#[derive(Clone, Copy)]
enum Quoting {
    Undecided,
    Inside,
    Outside,
}

impl Quoting {
    /// Moves the start of `line` to `value`, and returns the delimiter or line feed that ends it. There is none if the
    /// value goes on in the next line.
    fn read_value(&mut self, line: &mut &[u8], delimiter: u8, value: &mut Vec<u8>) -> Option<u8> {
        loop {
            let end = match (*self, *line) {
                (Self::Undecided, [b'"', rest @ ..]) => {
                    (*self, *line) = (Self::Inside, rest);
                    continue;
                }
                (Self::Inside, _) => stops::find(line, [b'"']),
                _ => stops::find(line, [delimiter, b'\n']),
            };
            let (plain, rest) = line.split_at(end);
            value.extend_from_slice(plain);
            match *rest {
                [] => return None,
                [b'"', b'"', ..] => {
                    value.push(b'"');
                    let read =
                        stops::unescape_some(&rest[2..], [b'"'], |[_, next]| (next == b'"').then_some(next), value);
                    *line = &rest[2 + read..];
                }
                [b'"', ..] => (*self, *line) = (Self::Outside, &rest[1..]),
                [last, ..] => {
                    (*self, *line) = (Self::Undecided, &rest[1..]);
                    return Some(last);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn values_are_those_that_the_csv_crate_reads(row in "[a\",][a\", ]{0,12}|\"(a{0,9}\"\"){0,30}\",b{0,70}") {
            let text = format!("{row}\n");
            let (mut line, mut quoting, mut values) = (text.as_bytes(), Quoting::Undecided, vec![Vec::new()]);
            while quoting.read_value(&mut line, b',', values.last_mut().unwrap()) == Some(b',') {
                values.push(Vec::new());
            }
            let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
            prop_assert_eq!(reader.byte_records().next().unwrap().unwrap(), values);
        }
    }
}
