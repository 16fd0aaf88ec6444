//! The fields of a JSON object or a table's row, and the entry that they stand for.

use std::ops::Range;

use super::keys::{self, CONTAINER, Meaning, Role};
use super::{Entry, Kind, Span};
use crate::record::{Head, Level, stamp};
use crate::time::Stamp;

const LEVELS: [&str; Level::ALL.len()] = ["TRACE ", "DEBUG ", "INFO ", "WARN ", "ERROR ", "FATAL "];

#[derive(Clone, Copy)]
pub(super) struct Field {
    pub key: Span,
    pub meaning: Meaning,
    pub value: Span,
    pub is_string: bool,
    /// Where the value starts in the file, and that line's text.
    pub line: u64,
    pub original: Span,
}

impl Field {
    fn rank(&self) -> u8 {
        self.meaning.map_or(u8::MAX, |(_, rank)| rank)
    }
}

#[derive(Default)]
pub(super) struct Fields {
    /// Only `push` and `give_role` may give one a meaning.
    pub list: Vec<Field>,
    /// What the fields' spans are of.
    pub bytes: Vec<u8>,
    /// Whether the entry that was found last is part of a larger document.
    pub is_nested: bool,
    /// The fields of each role are within these positions of `list`.
    places: [Range<usize>; Role::COUNT],
    text: Vec<u8>,
}

impl Fields {
    pub(super) fn clear(&mut self) {
        self.list.clear();
        self.bytes.clear();
        self.places = Default::default();
    }

    #[inline]
    pub(super) fn push(&mut self, field: Field) {
        if let Some((role, _)) = field.meaning {
            self.note_place(role, self.list.len());
        }
        self.list.push(field);
    }

    /// Makes a field the best of a role.
    pub(super) fn give_role(&mut self, position: usize, role: Role) {
        self.list[position].meaning = Some((role, 0));
        self.note_place(role, position);
    }

    #[inline]
    fn note_place(&mut self, role: Role, position: usize) {
        let Range { start, end } = &mut self.places[role as usize];
        (*start, *end) = (if *end == 0 { position } else { position.min(*start) }, (position + 1).max(*end));
    }

    #[inline]
    fn with(&self, role: Role, from: usize) -> impl DoubleEndedIterator<Item = &Field> {
        let Range { start, end } = self.places[role as usize];
        let fields = self.list.get(start.max(from)..end.min(self.list.len())).unwrap_or_default();
        fields.iter().filter(move |field| field.meaning.is_some_and(|(its, _)| its == role))
    }

    /// The best field with this role that `read` accepts.
    #[inline(always)]
    fn read<T>(&self, role: Role, from: usize, read: impl Fn(&[u8]) -> Option<T>) -> Option<(&Field, T)> {
        let mut best: Option<(&Field, T)> = None;
        for field in self.with(role, from) {
            if best.as_ref().is_none_or(|(best, _)| field.rank() < best.rank())
                && let Some(value) = read(field.value.of(&self.bytes))
            {
                best = Some((field, value));
            }
        }
        best
    }

    #[inline(always)]
    fn value(&self, role: Role, from: usize) -> Option<Span> {
        self.read(role, from, |value| (!value.is_empty()).then_some(())).map(|(field, ())| field.value)
    }

    #[inline(always)]
    pub(super) fn time(&self, from: usize) -> Option<Stamp> {
        let (_, time) = self.read(Role::Time, from, stamp::field)?;
        let nanoseconds = self.read(Role::Nanoseconds, from, |digits| str::from_utf8(digits).ok()?.parse::<u32>().ok());
        Some(Stamp { wall: time.wall + nanoseconds.map_or(0, |(_, nanos)| i64::from(nanos / 1_000_000)), ..time })
    }

    pub(super) fn message(&self, from: usize) -> Option<&Field> {
        let texts = self.with(Role::Message, from).filter(|field| field.is_string);
        let order = |field: &Field| (field.value.start == field.value.end, field.rank());
        texts.reduce(|best, field| if order(field) < order(best) { field } else { best })
    }

    /// Whether the entry is one piece of a process's standard error, or else of its standard output, if it says.
    pub(super) fn is_stderr(&self, from: usize) -> Option<bool> {
        self.value(Role::Pipe, from).map(|pipe| pipe.of(&self.bytes) == b"stderr")
    }

    /// The entry in the fields from `from` on. Those before can still name its writer.
    /// `written` is the object's own text, if that is at hand.
    pub(super) fn entry(&mut self, from: usize, written: Option<&[u8]>) -> Option<Entry<'_>> {
        let message = self.message(from).copied();
        let place = message.or(self.list.get(from).copied())?;
        let level = self.read(Role::Level, from, Level::of_field).map(|(_, level)| level);
        let mut text = std::mem::take(&mut self.text);
        text.clear();
        let kind = self.spell(from, message, written, level, &mut text);
        self.text = text;
        let (mut machine, mut program) = (self.name(Role::Machine, from), self.name(Role::Program, from));
        if machine.is_empty() {
            // Where no pod or host is named, each container can be another broker.
            let container = self.list.iter().rfind(|field| field.meaning == Some(CONTAINER));
            machine = container.map_or(machine, |container| container.value.of(&self.bytes));
            program = if program == machine { &[] } else { program };
        }
        Some(Entry {
            text: &self.text,
            line: place.line,
            original: place.original.of(&self.bytes),
            site: &[],
            machine,
            program,
            time: self.time(from),
            level,
            kind,
        })
    }

    #[inline(always)]
    fn name(&self, role: Role, from: usize) -> &[u8] {
        let name = self.value(role, from).or_else(|| (from > 0).then(|| self.value(role, 0))?);
        let name = name.unwrap_or_default().of(&self.bytes);
        // Some stores put a second pair of quotes around a name.
        name.strip_prefix(b"\"").and_then(|name| name.strip_suffix(b"\"")).unwrap_or(name)
    }

    /// Writes the record as Kafka's own layout would have it, less the time.
    fn spell(
        &self,
        from: usize,
        message: Option<Field>,
        written: Option<&[u8]>,
        level: Option<Level>,
        text: &mut Vec<u8>,
    ) -> Kind {
        let words = message.map_or(&[][..], |message| message.value.of(&self.bytes));
        let logger = self.value(Role::Logger, from).map(|logger| logger.of(&self.bytes));
        let is_printed_line = message.is_some_and(|message| keys::holds_printed_line(message.key.of(&self.bytes)));
        if message.is_some()
            && ((logger.is_none() && (level.is_none() || is_printed_line))
                || words.starts_with(b"{\"")
                || Head::opens_with_stamp(words))
        {
            text.extend_from_slice(words);
            self.spell_exception(from, text);
            return Kind::Line;
        }
        if let Some(level) = level.filter(|_| logger.is_some()) {
            text.extend_from_slice(LEVELS[level as usize].as_bytes());
        }
        text.extend_from_slice(words);
        match logger {
            // Java and Python libraries, whose loggers have such names, put all that they know in the message.
            Some(logger) if logger.contains(&b'.') && message.is_some() => {
                [b" (", logger, b")"].into_iter().for_each(|part| text.extend_from_slice(part))
            }
            _ => match written {
                Some(written) => text.extend(b" ".iter().chain(written)),
                None => self.spell_details(from, message, text),
            },
        }
        self.spell_exception(from, text);
        if logger.is_some() || message.is_none() { Kind::Record } else { Kind::Line }
    }

    /// As JSON, which is how rules know them.
    fn spell_details(&self, from: usize, message: Option<Field>, text: &mut Vec<u8>) {
        let is_detail = |field: &&Field| match field.meaning {
            None | Some((Role::Logger, _)) => true,
            Some((Role::Message, _)) => message.is_some_and(|message| message.value.start != field.value.start),
            Some(_) => false,
        };
        for (index, field) in self.list[from..].iter().filter(is_detail).enumerate() {
            let quote: &[u8] = if field.is_string { b"\"" } else { b"" };
            let opening: &[u8] = if index == 0 { b" \"" } else { b",\"" };
            for part in [opening, field.key.of(&self.bytes), b"\":", quote, field.value.of(&self.bytes), quote] {
                text.extend_from_slice(part);
            }
        }
    }

    /// As the JVM prints it. Classes come outermost first, and each is paired with the message at its own depth.
    fn spell_exception(&self, from: usize, text: &mut Vec<u8>) {
        let mut add = |parts: &[&[u8]]| parts.iter().for_each(|part| text.extend_from_slice(part));
        let value = |field: &Field| field.value.of(&self.bytes);
        let of_an_exception = [Role::StackTrace, Role::ExceptionClass, Role::ExceptionMessage, Role::Frame];
        if of_an_exception.into_iter().all(|role| self.with(role, from).next().is_none()) {
            return;
        }
        if self.with(Role::StackTrace, from).all(|trace| value(trace).is_empty()) {
            let depth = |field: &Field| memchr::memchr_iter(b'.', field.key.of(&self.bytes)).count();
            let outermost = self.with(Role::ExceptionClass, from).map(depth).min();
            for class in self.with(Role::ExceptionClass, from).take(16) {
                let is_outermost = Some(depth(class)) == outermost;
                let message = self.with(Role::ExceptionMessage, from).find(|message| depth(message) == depth(class));
                let opening: &[u8] = if is_outermost { b"\n" } else { b"\nCaused by: " };
                add(&[opening, value(class), b": ", message.map_or(&[], value)]);
            }
            if outermost.is_none() {
                self.with(Role::ExceptionMessage, from).for_each(|message| add(&[b"\n", value(message)]));
            }
        }
        self.with(Role::Frame, from).for_each(|frame| add(&[b"\n\tat ", value(frame)]));
        self.with(Role::StackTrace, from)
            .map(value)
            .filter(|trace| !trace.is_empty())
            .for_each(|trace| add(&[b"\n", trace]));
    }
}
