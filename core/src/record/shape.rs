//! Where no line has a stamp or a level, only their shape ties lines together: that of a stack trace, of a thread dump, or
//! of the block of comments with which a JVM reports its crash.

use std::sync::LazyLock;

use memchr::memmem::Finder;

#[derive(Clone, Copy)]
pub(crate) struct Shape {
    indent: usize,
    opens: Block,
}

/// What a line opens, where the further lines of that are not all indented.
#[derive(Clone, Copy)]
enum Block {
    Comments,
    Python,
    Go,
    Ruby,
    Rust,
    ThreadDump,
    Other,
}

const TRACEBACK: &[u8] = b"Traceback (most recent call last):";

impl Shape {
    pub(crate) fn of(line: &[u8]) -> Self {
        let text = line.trim_ascii();
        let opens = match text.first() {
            Some(b'#') => Block::Comments,
            _ if text.ends_with(TRACEBACK) || text.starts_with(b"File \"") => Block::Python,
            _ if starts_with_any(text, &[b"panic: ", b"fatal error: "]) => Block::Go,
            _ if text.starts_with(b"thread '") && text.ends_with(b":") => Block::Rust,
            _ if text.starts_with(b"Full thread dump ") => Block::ThreadDump,
            _ if is_of_ruby(text) => Block::Ruby,
            _ => Block::Other,
        };
        Self { indent: indent(line), opens }
    }

    pub(crate) fn is_continued_by(self, line: &[u8]) -> bool {
        let text = line.trim_ascii();
        let is_trace = starts_with_any(text, &[b"at ", b"Caused by:", b"... ", b"--- End of ", b"---> "]);
        text.is_empty() || is_trace || indent(line) > self.indent || self.opens.is_continued_by(text)
    }
}

impl Block {
    fn is_continued_by(self, text: &[u8]) -> bool {
        match self {
            Self::Comments => text.starts_with(b"#"),
            Self::Python => {
                opens_with_a_class(text)
                    || text.starts_with(b"File \"")
                    || starts_with_any(text, &[TRACEBACK, b"The above exception ", b"During handling of "])
            }
            Self::Go => text.ends_with(b")") || starts_with_any(text, &[b"goroutine ", b"[signal ", b"created by "]),
            Self::Ruby => is_of_ruby(text),
            // The message of the panic follows, in any words.
            Self::Rust => !text.starts_with(b"thread '"),
            Self::ThreadDump => {
                starts_with_any(text, &[b"\"", b"Threads class ", b"_java_thread_list", b"0x", b"}", b"JNI global"])
                    || starts_with_any(text, &[b"Found ", b"=====", b"Java stack information"])
            }
            Self::Other => false,
        }
    }
}

fn indent(line: &[u8]) -> usize {
    line.len() - line.trim_ascii_start().len()
}

fn starts_with_any(text: &[u8], openings: &[&[u8]]) -> bool {
    openings.iter().any(|opening| text.starts_with(opening))
}

fn opens_with_a_class(text: &[u8]) -> bool {
    let length = text.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || b"._".contains(&byte)).count();
    length > 0 && matches!(text.get(length), None | Some(b':'))
}

fn is_of_ruby(text: &[u8]) -> bool {
    static METHOD: LazyLock<Finder> = LazyLock::new(|| Finder::new(":in "));
    text.ends_with(b")") && METHOD.find(text).is_some()
}
