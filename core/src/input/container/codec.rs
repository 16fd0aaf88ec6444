//! The compression formats, and what to say when their data is damaged.

use std::io::{self, BufRead, BufReader, Read};

use bzip2::bufread::MultiBzDecoder;

use super::inflate::Inflate;
use super::xz::Xz;
use super::zstd::Zstd;
use crate::Limits;
use crate::input::Buffered;
use crate::words::size_in_words;

#[derive(Clone, Copy)]
pub(super) enum Codec {
    Gzip,
    Zstd,
    Bzip2,
    Xz,
}

impl Codec {
    pub(super) fn of(start: &[u8]) -> Option<Self> {
        match start {
            [0x1f, 0x8b, 8, ..] => Some(Self::Gzip),
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Self::Zstd),
            [b'B', b'Z', b'h', b'1'..=b'9', 0x31 | 0x17, 0x41 | 0x72, ..] => Some(Self::Bzip2),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Self::Xz),
            _ => None,
        }
    }

    pub(super) fn decoder<'a>(self, packed: &'a mut Buffered, limits: &Limits) -> Box<dyn Read + 'a> {
        let memory = limits.decoder_memory;
        let state = match self {
            Self::Gzip => return Box::new(Inflate::gzip(packed)),
            Self::Zstd => State::Zstd(Box::new(Zstd::new(packed, memory))),
            Self::Bzip2 => State::Bzip2(MultiBzDecoder::new(packed)),
            Self::Xz => State::Xz(Box::new(Xz::new(packed, memory))),
        };
        Box::new(InBlocks(BufReader::with_capacity(32 << 10, Decoder { state, memory })))
    }
}

/// These decoders drop the output of a call that fails. Calls of one size make that loss small, and the same whatever
/// the chunk size.
struct InBlocks<R>(BufReader<R>);

impl<R: Read> Read for InBlocks<R> {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        self.0.fill_buf()?.read(target).inspect(|&read| self.0.consume(read))
    }
}

struct Decoder<'a, 'r> {
    state: State<'a, 'r>,
    memory: usize,
}

enum State<'a, 'r> {
    Zstd(Box<Zstd<'a, 'r>>),
    Bzip2(MultiBzDecoder<&'a mut Buffered<'r>>),
    Xz(Box<Xz<'a, 'r>>),
}

impl Read for Decoder<'_, '_> {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        let (outcome, name, packed): (_, _, &mut Buffered) = match &mut self.state {
            State::Zstd(zstd) => (zstd.read(target), "zstd", zstd.packed),
            State::Bzip2(bzip2) => (bzip2.read(target), "bzip2", bzip2.get_mut()),
            State::Xz(xz) => (xz.read(target), "xz", xz.packed),
        };
        outcome.map_err(|error| match error.kind() {
            io::ErrorKind::OutOfMemory => io::Error::other(format!(
                "the {name} data needs more than {} to unpack (limit: --max-decoder-memory)",
                size_in_words(self.memory)
            )),
            io::ErrorKind::InvalidInput => io::Error::other(format!("the {name} data is corrupt")),
            _ => damage(name, packed),
        })
    }
}

/// Why a decoder failed where it now stands in `packed`: the fault of a layer further out, or else its own.
pub(super) fn damage(format: &str, packed: &mut Buffered) -> io::Error {
    if !packed.peek(1).is_empty() {
        return io::Error::other(format!("the {format} data is corrupt"));
    }
    packed.failure().unwrap_or_else(|| io::Error::other(format!("the {format} data is cut short")))
}
