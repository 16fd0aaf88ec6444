//! Log levels, under the names that logging libraries give them.

/// A record's level, from the least grave to the gravest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "the names are those of every logging library")]
pub enum Level {
    Trace,
    Debug,
    Info,
    Warn,
    Error,
    Fatal,
}

impl Level {
    pub(crate) const NAMES: [&str; 6] = ["trace", "debug", "info", "warn", "error", "fatal"];
    /// They are in order.
    pub const ALL: [Self; 6] = [Self::Trace, Self::Debug, Self::Info, Self::Warn, Self::Error, Self::Fatal];

    /// Its name in small letters, as JSON has it.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// The level that `text` starts with, as a whole word in capitals, and the word's length.
    #[inline(always)]
    pub(super) fn at_start(text: &[u8]) -> Option<(Self, usize)> {
        match text.first_chunk() {
            Some(b"INFO ") => Some((Self::Info, "INFO".len())),
            _ => Self::any_at_start(text),
        }
    }

    fn any_at_start(text: &[u8]) -> Option<(Self, usize)> {
        let length = text.iter().take_while(|byte| byte.is_ascii_uppercase()).count();
        if text.get(length).is_some_and(|&next| is_word_byte(next)) {
            return None;
        }
        Some((Self::named(&text[..length])?, length))
    }

    /// The level that follows a stamp in small letters, and where it ends: `[warn]` of Fluentd, or zap's between tabs.
    /// A GC log's `[info]` has no space before it, and is a tag.
    pub(super) fn after_stamp(text: &[u8]) -> Option<(Self, usize)> {
        let (rest, closing) = match text {
            [b' ', b'[', rest @ ..] | [b']', b' ', b'[', rest @ ..] => (rest.trim_ascii_start(), b']'),
            [b'\t', rest @ ..] => (rest, b'\t'),
            [b' ', rest @ ..] => (rest, b':'),
            _ => return None,
        };
        let word = &rest[..rest.iter().take_while(|byte| byte.is_ascii_lowercase()).count()];
        let after = rest[word.len()..].strip_prefix(&[closing]).filter(|after| !after.starts_with(b"["))?;
        Some((Self::of_field(word)?, text.len() - after.len()))
    }

    /// The level with which the console logger of .NET opens a line, and its length.
    pub(super) fn of_dotnet(line: &[u8]) -> Option<(Self, usize)> {
        let level = match line.first_chunk()? {
            b"dbug: " => Self::Debug,
            b"info: " => Self::Info,
            b"warn: " => Self::Warn,
            b"fail: " => Self::Error,
            b"crit: " => Self::Fatal,
            _ => return None,
        };
        Some((level, "fail:".len()))
    }

    /// The first level in `text` and where it ends: a word in capitals, or the value of a `level` field.
    pub(super) fn find(text: &[u8]) -> Option<(Self, usize)> {
        // Without branches, this is quick to rule out a GC log's lines.
        let opens_one = |((&a, &b), &c): ((&u8, &u8), &u8)| {
            (a.is_ascii_uppercase() & b.is_ascii_uppercase() & c.is_ascii_uppercase())
                | ((a == b'l') & (b == b'e') & (c == b'v'))
        };
        if !text.iter().zip(text.get(1..)?).zip(text.get(2..)?).fold(false, |any, bytes| any | opens_one(bytes)) {
            return None;
        }
        (0..text.len()).find_map(|at| {
            let (level, length) = match text[at] {
                b'C'..=b'W' if at == 0 || !is_word_byte(text[at - 1]) => Self::at_start(&text[at..])?,
                b'l' => Self::in_field(&text[at..])?,
                _ => return None,
            };
            Some((level, at + length))
        })
    }

    /// `level=info` or `level":"info`.
    fn in_field(text: &[u8]) -> Option<(Self, usize)> {
        let rest = text.strip_prefix(b"level")?;
        let value = &rest[rest.iter().take_while(|byte| b"=:\" ".contains(byte)).count()..];
        let word = &value[..value.iter().take_while(|byte| byte.is_ascii_alphabetic()).count()];
        Some((Self::named_in_any_case(word)?, text.len() - value.len() + word.len()))
    }

    /// In a line that has no stamp to go by.
    pub(crate) fn near_start(line: &[u8]) -> Option<Self> {
        const REACH: usize = 64;
        Self::find(&line[..line.len().min(REACH)]).filter(|&(_, end)| end < REACH).map(|(level, _)| level)
    }

    /// The value of a structured record's field: a name, a syslog priority, or the tens that pino and bunyan use.
    pub(crate) fn of_field(value: &[u8]) -> Option<Self> {
        match value {
            &[priority @ b'0'..=b'7'] => Some(Self::from_priority(priority)),
            &[tens @ b'1'..=b'6', b'0'] => Some(
                [Self::Trace, Self::Debug, Self::Info, Self::Warn, Self::Error, Self::Fatal][usize::from(tens - b'1')],
            ),
            b"INFO" | b"Information" => Some(Self::Info),
            b"EMERGENCY" | b"ALERT" | b"panic" => Some(Self::Fatal),
            name => Self::named_in_any_case(name),
        }
    }

    pub(crate) fn named_in_any_case(word: &[u8]) -> Option<Self> {
        let mut capitals = [0; 8];
        let capitals = capitals.get_mut(..word.len())?;
        capitals.copy_from_slice(word);
        capitals.make_ascii_uppercase();
        Self::named(capitals)
    }

    fn named(word: &[u8]) -> Option<Self> {
        Some(match word {
            b"INFO" | b"INF" | b"NOTICE" => Self::Info,
            b"TRACE" | b"FINER" | b"FINEST" => Self::Trace,
            b"DEBUG" | b"DBG" | b"FINE" => Self::Debug,
            b"WARN" | b"WARNING" | b"WRN" => Self::Warn,
            b"ERROR" | b"ERR" | b"SEVERE" => Self::Error,
            b"FATAL" | b"FTL" | b"CRITICAL" => Self::Fatal,
            _ => return None,
        })
    }

    /// As glog and klog print it.
    pub(super) fn from_initial(letter: u8) -> Option<Self> {
        [Self::Info, Self::Warn, Self::Error, Self::Fatal]
            .get(b"IWEF".iter().position(|&initial| initial == letter)?)
            .copied()
    }

    /// From a syslog priority, which librdkafka prints.
    pub(super) fn from_priority(digit: u8) -> Self {
        match digit {
            ..=b'2' => Self::Fatal,
            b'3' => Self::Error,
            b'4' => Self::Warn,
            b'5' | b'6' => Self::Info,
            _ => Self::Debug,
        }
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}
