//! A buffer to read into, and a reader that can look ahead.

use std::io::{self, BufRead, Read};
use std::ops::Deref;

/// Like a `Vec<u8>` whose spare room stays initialised, so that it can be read into.
pub(crate) struct Buffer {
    room: Vec<u8>,
    length: usize,
}

impl Buffer {
    pub(super) fn new() -> Self {
        Self { room: Vec::new(), length: 0 }
    }

    /// The room is only reserved, so it costs nothing until it is used.
    pub(super) fn with_capacity(capacity: usize) -> Self {
        Self { room: Vec::with_capacity(capacity), length: 0 }
    }

    fn room_for(&mut self, more: usize) -> &mut [u8] {
        let end = self.length + more;
        if self.room.len() < end {
            self.room.resize(end, 0);
        }
        &mut self.room[self.length..end]
    }

    #[inline]
    pub(super) fn extend(&mut self, bytes: &[u8]) {
        self.room.truncate(self.length);
        self.room.extend_from_slice(bytes);
        self.length += bytes.len();
    }

    pub(super) fn truncate(&mut self, length: usize) {
        self.length = self.length.min(length);
    }

    /// The rest is likely to grow as long as this was.
    pub(super) fn split_off(&mut self, at: usize) -> Self {
        let mut rest = Self::with_capacity(self.length);
        rest.extend(&self[at..]);
        self.truncate(at);
        rest
    }

    /// Reads until there are `length` bytes, and says whether the reader had that many. An error keeps what came before.
    pub(super) fn fill(&mut self, reader: &mut dyn Read, length: usize) -> io::Result<bool> {
        while self.length < length {
            // A new buffer grows only as far as the data goes.
            let step = self.room.capacity().max(2 * self.length).max(32 << 10).min(length) - self.length;
            match reader.read(self.room_for(step)) {
                Ok(0) => return Ok(false),
                Ok(read) => self.length += read,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(true)
    }
}

impl Deref for Buffer {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.room[..self.length]
    }
}

/// A reader that can look ahead. It gives out all that came before an error, and then that error on every call, so that
/// each layer above it learns the true cause.
pub(super) struct Buffered<'a> {
    reader: &'a mut dyn Read,
    buffer: Buffer,
    at: usize,
    /// This many bytes have come from the reader.
    taken: u64,
    end: Option<io::Result<()>>,
}

impl<'a> Buffered<'a> {
    const BLOCK: usize = 64 << 10;

    pub(super) fn new(reader: &'a mut dyn Read) -> Self {
        Self { reader, buffer: Buffer::new(), at: 0, taken: 0, end: None }
    }

    /// How many bytes have been given out or passed over.
    pub(super) fn position(&self) -> u64 {
        self.taken - (self.buffer.len() - self.at) as u64
    }

    /// The next `length` bytes, or as many as come before the end or an error.
    #[inline]
    pub(super) fn peek(&mut self, length: usize) -> &[u8] {
        if self.buffer.len() - self.at < length && self.end.is_none() {
            self.refill(length);
        }
        let ahead = &self.buffer[self.at..];
        &ahead[..ahead.len().min(length)]
    }

    #[cold]
    fn refill(&mut self, length: usize) {
        self.buffer.room.copy_within(self.at..self.buffer.length, 0);
        self.buffer.length -= std::mem::take(&mut self.at);
        let kept = self.buffer.len();
        self.end = match self.buffer.fill(self.reader, length) {
            Ok(true) => None,
            end => Some(end.map(drop)),
        };
        self.taken += (self.buffer.len() - kept) as u64;
    }

    /// The next line without its line feed, if all of it has been read already and it is shorter than `longest`.
    #[inline]
    pub(super) fn take_line(&mut self, longest: usize) -> Option<&[u8]> {
        let ahead = &self.buffer[self.at..];
        let length = memchr::memchr(b'\n', &ahead[..ahead.len().min(longest)])?;
        self.at += length + 1;
        Some(&ahead[..length])
    }

    /// The error that ended the reading, if one has.
    pub(super) fn failure(&self) -> Option<io::Error> {
        let error = self.end.as_ref()?.as_ref().err()?;
        Some(io::Error::new(error.kind(), error.to_string()))
    }

    /// Passes over NUL bytes, and says whether anything follows them.
    pub(super) fn skip_nuls(&mut self) -> io::Result<bool> {
        while self.peek(1) == [0] {
            let ahead = self.fill_buf()?;
            let blocks = ahead.as_chunks::<64>().0.iter().take_while(|block| **block == [0; 64]).count();
            self.at += 64 * blocks + ahead[64 * blocks..].iter().take_while(|&&byte| byte == 0).count();
            if self.at == self.buffer.len() {
                self.fill_buf()?;
            }
        }
        Ok(!self.fill_buf()?.is_empty())
    }
}

impl BufRead for Buffered<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.at == self.buffer.len()
            && self.peek(Self::BLOCK).is_empty()
            && let Some(error) = self.failure()
        {
            return Err(error);
        }
        Ok(&self.buffer[self.at..])
    }

    fn consume(&mut self, amount: usize) {
        self.at = self.buffer.len().min(self.at + amount);
    }
}

impl Read for Buffered<'_> {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        // A large read needs no copy.
        while self.at == self.buffer.len() && self.end.is_none() && target.len() >= Self::BLOCK / 4 {
            match self.reader.read(target) {
                Ok(0) => self.end = Some(Ok(())),
                Ok(read) => {
                    self.taken += read as u64;
                    return Ok(read);
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => self.end = Some(Err(error)),
            }
        }
        let read = self.fill_buf()?.read(target)?;
        self.consume(read);
        Ok(read)
    }
}
