//! JSON's tokens. A read error looks like the end of a line; the reader keeps it for the caller.

use std::io::BufRead;

use super::super::stops;

/// These end a run of bytes that stand for themselves in a string.
pub(super) const STRING_STOPS: [u8; 3] = *b"\"\\\n";

pub(super) enum Token {
    Open {
        is_object: bool,
    },
    Close,
    Comma,
    /// A key or a scalar. `is_cut` if there was no room for all of it, `is_unfinished` if its line ended inside it.
    Value {
        is_string: bool,
        is_cut: bool,
        is_unfinished: bool,
    },
    LineEnd,
}

fn peek(text: &mut impl BufRead) -> Option<u8> {
    text.fill_buf().ok()?.first().copied()
}

fn take_if(text: &mut impl BufRead, accept: impl Fn(u8) -> bool) -> Option<u8> {
    peek(text).filter(|&byte| accept(byte)).inspect(|_| text.consume(1))
}

/// Adds a value's bytes to `out`, unescaped, and at most about `room` of them.
pub(super) fn next(text: &mut impl BufRead, out: &mut Vec<u8>, room: usize) -> Token {
    let end = out.len().saturating_add(room);
    loop {
        return match take_if(text, |_| true) {
            None | Some(b'\n') => Token::LineEnd,
            Some(b' ' | b'\t' | b'\r' | b':' | 0) => continue,
            Some(opening @ (b'{' | b'[')) => Token::Open { is_object: opening == b'{' },
            Some(b'}' | b']') => Token::Close,
            Some(b',') => Token::Comma,
            Some(b'"') => string(text, out, end),
            Some(first) => {
                out.extend((out.len() < end).then_some(first));
                while let Some(byte) = take_if(text, |byte| byte.is_ascii_alphanumeric() || b".+-".contains(&byte)) {
                    out.extend((out.len() < end).then_some(byte));
                }
                Token::Value { is_string: false, is_cut: false, is_unfinished: false }
            }
        };
    }
}

fn string(text: &mut impl BufRead, out: &mut Vec<u8>, end: usize) -> Token {
    let mut is_cut = false;
    let is_unfinished = loop {
        let ahead = text.fill_buf().unwrap_or_default();
        let read = stops::unescape_some(ahead, STRING_STOPS, short_escape, out);
        let plain = stops::find(&ahead[read..], STRING_STOPS);
        out.extend_from_slice(&ahead[read..read + plain]);
        text.consume(read + plain);
        is_cut |= out.len() > end;
        out.truncate(end);
        match take_if(text, |byte| byte != b'\n') {
            None => break true,
            Some(b'"') => break false,
            Some(b'\\') => match escape(text).unwrap_or(char::REPLACEMENT_CHARACTER) {
                ascii @ ..='\x7f' => out.push(ascii as u8),
                other => out.extend_from_slice(other.encode_utf8(&mut [0; 4]).as_bytes()),
            },
            Some(byte) => out.push(byte),
        }
    };
    Token::Value { is_string: true, is_cut, is_unfinished }
}

/// What an escape of two bytes stands for.
#[inline(always)]
fn short_escape([backslash, letter]: [u8; 2]) -> Option<u8> {
    match letter {
        _ if backslash != b'\\' => None,
        b'"' => Some(letter),
        b'n' => Some(b'\n'),
        b't' => Some(b'\t'),
        b'r' => Some(b'\r'),
        b'b' | b'f' => Some(b' '),
        _ => Some(letter).filter(|&letter| letter.is_ascii_graphic() && letter != b'u'),
    }
}

/// What follows a backslash.
#[inline(always)]
fn escape(text: &mut impl BufRead) -> Option<char> {
    match take_if(text, |byte| byte.is_ascii_graphic())? {
        b'u' => match code_unit(text)? {
            high @ 0xd800..0xdc00 => {
                take_if(text, |byte| byte == b'\\')?;
                take_if(text, |byte| byte == b'u')?;
                char::decode_utf16([high, code_unit(text)?]).next()?.ok()
            }
            unit => char::from_u32(unit.into()),
        },
        letter => short_escape([b'\\', letter]).map(char::from),
    }
}

fn code_unit(text: &mut impl BufRead) -> Option<u16> {
    (0..4).try_fold(0, |unit, _| {
        Some(unit << 4 | char::from(take_if(text, |byte| byte.is_ascii_hexdigit())?).to_digit(16)? as u16)
    })
}
