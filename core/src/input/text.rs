//! Tells text from other content, and gives it as UTF-8 or whatever ASCII-based encoding it has.

use std::io::{self, BufRead, Read};

use super::Buffered;
use crate::own_output::is_own_output;

const SNIFFED: usize = 8 << 10;

/// Calls `read` with the text, or fails with what the content is instead.
pub(super) fn decode(content: &mut Buffered, read: impl FnOnce(&mut Buffered) -> io::Result<()>) -> io::Result<()> {
    let start = content.peek(SNIFFED);
    if let Some(kind) = known_binary(start) {
        return Err(io::Error::other(kind));
    }
    match utf16_unit(start) {
        Some(unit) => checked(&mut Buffered::new(&mut Utf16 { content, unit, decoded: Vec::new(), at: 0 }), read),
        None => checked(content, read),
    }
}

fn checked(text: &mut Buffered, read: impl FnOnce(&mut Buffered) -> io::Result<()>) -> io::Result<()> {
    // Rotation by `copytruncate` can leave a hole as long as the old file.
    if text.peek(1) == [0] && !text.skip_nuls()? {
        return Err(io::Error::other("holds only NUL bytes"));
    }
    if text.peek(3) == "\u{feff}".as_bytes() {
        text.consume(3);
    }
    if !is_text(text.peek(SNIFFED)) {
        return Err(io::Error::other("not a text file"));
    }
    if is_own_output(text.peek(SNIFFED)) {
        return Err(io::Error::other(
            "written by ksleuth; a saved JSON report opens only when it is the one file given",
        ));
    }
    let start = text.peek(SNIFFED);
    if memchr::memchr(b'\n', start).is_none() && memchr::memchr_iter(b'\r', start).nth(1).is_some() {
        return read(&mut Buffered::new(&mut ReturnsAsLineEnds(text)));
    }
    read(text)
}

struct ReturnsAsLineEnds<R>(R);

impl<R: Read> Read for ReturnsAsLineEnds<R> {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        let read = self.0.read(target)?;
        target[..read].iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        Ok(read)
    }
}

/// Formats that deserve a name, or that can hold enough text to pass for it.
fn known_binary(start: &[u8]) -> Option<&'static str> {
    let signatures: [(&[u8], _); 7] = [
        (b"JAVA PROFILE 1.", "a heap dump"),
        (b"FLR\0", "a flight recording"),
        (b"%PDF-", "a PDF document; save the logs in it as text"),
        (b"7z\xbc\xaf\x27\x1c", "a 7z archive; unpack it first"),
        (b"Rar!\x1a\x07", "a RAR archive; unpack it first"),
        (b"\x04\x22\x4d\x18", "compressed with lz4; unpack it first"),
        (b"LPKSHHRH", "a binary journal; print it with journalctl --file"),
    ];
    // A record batch opens with its offset, its length, a leader epoch or a checksum, and the version of its format.
    if let [0, 0, _, _, _, _, _, _, 0, a, b, c, _, _, _, _, 0..=2, ..] = *start
        && [a, b, c] != [0; 3]
    {
        return Some(super::container::DATA_FILE);
    }
    signatures.into_iter().find(|(signature, _)| start.starts_with(signature)).map(|(_, kind)| kind)
}

/// A run of NUL bytes counts once: ordinary logs have such holes after a crash.
fn is_text(start: &[u8]) -> bool {
    let is_odd = |byte: u8| (byte < b' ') & !matches!(byte, b'\t'..=b'\r' | b'\x1b');
    let pairs = start.iter().zip(start.get(1..).unwrap_or_default());
    let odd: u16 = pairs.map(|(&previous, &byte)| u16::from(is_odd(byte) & (previous | byte != 0))).sum();
    usize::from(odd) * 50 <= start.len().max(100)
}

/// How to read a code unit, if this is UTF-16: by its byte order mark, or by the empty halves of ASCII characters.
fn utf16_unit(start: &[u8]) -> Option<fn([u8; 2]) -> u16> {
    let units = &start.as_chunks().0[..start.len().min(128) / 2];
    [u16::from_le_bytes, u16::from_be_bytes].into_iter().find(|unit| {
        let ascii = units.iter().filter(|&&pair| matches!(unit(pair), 9..=126)).count();
        units.first().is_some_and(|&pair| unit(pair) == 0xfeff) || 4 * ascii > 3 * units.len().max(4)
    })
}

struct Utf16<'a, 'r> {
    content: &'a mut Buffered<'r>,
    unit: fn([u8; 2]) -> u16,
    decoded: Vec<u8>,
    at: usize,
}

impl Read for Utf16<'_, '_> {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        if self.at == self.decoded.len() {
            let unit = self.unit;
            let units = match self.content.peek(64 << 10).as_chunks().0 {
                // The other half of this pair comes with the next block.
                [whole @ .., last] if !whole.is_empty() && (0xd800..0xdc00).contains(&unit(*last)) => whole,
                units => units,
            };
            self.decoded.clear();
            self.at = 0;
            for character in char::decode_utf16(units.iter().map(|&pair| unit(pair))) {
                let character = character.unwrap_or(char::REPLACEMENT_CHARACTER);
                self.decoded.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
            }
            match 2 * units.len() {
                0 => return self.content.failure().map_or(Ok(0), Err),
                length => self.content.consume(length),
            }
        }
        (&self.decoded[self.at..]).read(target).inspect(|read| self.at += read)
    }
}
