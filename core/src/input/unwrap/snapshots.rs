//! Takes the output of tools out of a file, and hands on its restated rows. The lines around it stay what they are.

use std::io;

use super::layers::Layers;
use super::prefix::Dialect;
use super::section::Section;
use super::{Entry, Kind, Lines};
use crate::record::lines;
use crate::snapshot::Block;

/// The start of a file without the snapshots in it, if one opens on the first `most_lines` of it.
pub(super) fn rest_of(sample: &[u8], most_lines: usize) -> Option<Vec<u8>> {
    lines(sample).take(most_lines).find_map(Block::open)?;
    let (mut rest, mut has_any) = (Vec::new(), false);
    let mut lines = lines(sample).map(<[u8]>::trim_ascii_end).peekable();
    while let Some(line) = lines.next() {
        let Some(mut block) = Block::open(line) else {
            rest.extend([line, b"\n"].concat());
            continue;
        };
        while lines.next_if(|line| block.take(line)).is_some() {}
        if block.rows().is_some() {
            has_any = true;
        } else {
            block.lines.iter().for_each(|line| rest.extend([line.as_bytes(), b"\n"].concat()));
        }
    }
    has_any.then_some(rest)
}

pub(super) fn read(lines: &mut Lines, layers: &mut Layers, dialect: Dialect) -> io::Result<()> {
    let mut reader = Reader { layers, dialect, section: Section::default(), open: None };
    let mut line = Vec::new();
    let end = loop {
        match lines.next(&mut line) {
            Ok(true) => reader.add(lines.number, &line),
            end => break end.map(drop),
        }
    };
    reader.close();
    end
}

struct Reader<'a, 's> {
    layers: &'a mut Layers<'s>,
    dialect: Dialect,
    section: Section,
    /// The output that further lines may belong to, after the number of its first line.
    open: Option<(u64, Block)>,
}

impl Reader<'_, '_> {
    fn add(&mut self, number: u64, line: &[u8]) {
        if self.open.as_mut().is_some_and(|(_, block)| block.take(line)) {
            return;
        }
        self.close();
        match Block::open(line) {
            Some(block) => self.open = Some((number, block)),
            None => self.layers.add_in_section(number, line, &mut self.section, self.dialect),
        }
    }

    fn close(&mut self) {
        let Some((first, block)) = self.open.take() else { return };
        let Some(rows) = block.rows() else {
            for (number, line) in (first..).zip(&block.lines) {
                self.layers.add_in_section(number, line.as_bytes(), &mut self.section, self.dialect);
            }
            return;
        };
        for row in rows {
            let shown = Entry::of_line(first + row.line as u64, block.lines[row.line].as_bytes());
            // In one stream, a row without a time would take that of the row before it.
            let program: &[u8] = if row.time.is_some() { b"dated snapshot" } else { b"snapshot" };
            let (text, machine) = (row.text.as_bytes(), row.pod.as_bytes());
            self.layers.add_restated(&Entry { text, machine, program, time: row.time, kind: Kind::Record, ..shown });
        }
    }
}
