//! Reduces a warning or an error to the words that its repeats share, and bounds how many of those are told apart.

mod budget;

use std::borrow::Cow;

pub(crate) use self::budget::Budget;
use crate::exception::Trace;
use crate::record::Level;

/// Stands for a run of words that hold a number, a path or an address.
pub(crate) const VARIABLE: &str = "*";
/// Stands between the words of the logged message and those of its exception.
const SEPARATOR: &str = "|";
const ABSENT: &str = "-";
const TIERS: [&str; 3] = ["0", "1", "2"];
const MOST_WORDS: usize = 14;
/// These keep a whole signature within the length of a capture.
const LONGEST_PART: usize = 130;
const LONGEST_NAME: usize = 60;

/// A record's level, innermost class and logger, and the first words of its messages. It is stored as one line of text.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Signature<'a> {
    pub level: Level,
    pub class: &'a str,
    pub words: Vec<&'a str>,
    pub logger: &'a str,
    /// A [`Budget`] has merged it with others that agree in this many of its tiers.
    merged_at: Option<usize>,
}

impl<'a> Signature<'a> {
    /// The result shows no digits, so the records of one shape can share it.
    pub(crate) fn spell(level: Level, trace: &Trace) -> String {
        Self::spell_with(level, trace, |signature| signature.text())
    }

    /// Counts it, and adds to `text` the signature that stands for it, which is another if the budget is spent.
    pub(crate) fn spell_within(budget: &mut Budget, level: Level, trace: &Trace, text: &mut String) {
        Self::spell_with(level, trace, |signature| budget.add(signature).as_ref().unwrap_or(signature).write(text));
    }

    fn spell_with<T>(level: Level, trace: &Trace, spell: impl FnOnce(&Signature) -> T) -> T {
        let mut words = first_words(without_prefixes(&trace.message));
        let innermost = trace.innermost();
        if let Some(exception) = innermost.filter(|exception| !trace.message.contains(&exception.message)) {
            words.push(SEPARATOR);
            words.extend(first_words(&exception.message));
        }
        let class = name(innermost.and_then(|exception| exception.class.as_deref()));
        spell(&Signature { level, class: &class, words, logger: &name(trace.logger.as_deref()), merged_at: None })
    }

    pub(crate) fn text(&self) -> String {
        let mut text = String::with_capacity(LONGEST_PART + 2 * LONGEST_NAME);
        self.write(&mut text);
        text
    }

    fn write(&self, text: &mut String) {
        text.push_str(self.merged_at.and_then(|tier| TIERS.get(tier)).unwrap_or(&ABSENT));
        for part in [Level::NAMES[self.level as usize], self.class, self.logger].iter().chain(&self.words) {
            text.push(' ');
            text.push_str(part);
        }
    }

    pub(crate) fn parse(text: &'a str) -> Option<Self> {
        let mut parts = text.split_ascii_whitespace();
        let (merged_at, level) = (parts.next()?.parse().ok(), Level::named_in_any_case(parts.next()?.as_bytes())?);
        let (class, logger, mut words) = (parts.next()?, parts.next()?, Vec::with_capacity(2 * MOST_WORDS + 1));
        words.extend(parts);
        Some(Self { merged_at, level, class, logger, words })
    }

    pub(crate) fn is_merged(&self) -> bool {
        self.merged_at.is_some()
    }

    pub(crate) fn has_class(&self) -> bool {
        self.class != ABSENT
    }

    /// Whether it is an error or has an exception, as opposed to a mere warning.
    pub(crate) fn is_grave(&self) -> bool {
        self.level > Level::Warn || self.has_class()
    }

    /// Only signatures with the same key can be of one kind.
    pub(crate) fn key(&self) -> (Level, &'a str, usize, Option<&'a str>) {
        (self.level, self.class, self.words.len(), self.words.first().copied())
    }

    /// The words of the logged message alone.
    pub(crate) fn logged_words(&self) -> &[&'a str] {
        self.words.split(|&word| word == SEPARATOR).next().unwrap_or_default()
    }
}

/// Whether the two differ in at most a third of their words, both in the message and in the exception.
pub(crate) fn are_alike(ours: &[&str], theirs: &[&str]) -> bool {
    let (mut ours, mut theirs) = (ours.split(|&word| word == SEPARATOR), theirs.split(|&word| word == SEPARATOR));
    ours.by_ref().all(|ours| {
        theirs.next().is_some_and(|theirs| {
            let differing = ours.iter().zip(theirs).filter(|(a, b)| a != b).count();
            ours.len() == theirs.len() && differing <= (ours.len() / 3).max(usize::from(ours.len() > 1))
        })
    }) && theirs.next().is_none()
}

/// The words as a reader is shown them.
pub(crate) fn template(words: &[&str]) -> String {
    let mut shown = words.strip_prefix(&[SEPARATOR]).unwrap_or(words).to_vec();
    shown.dedup_by(|a, b| a == b && *a == VARIABLE);
    shown.join(" ")
}

/// The brackets that open a message name its thread, client or partition.
pub(crate) fn without_prefixes(message: &str) -> &str {
    let mut rest = message;
    while rest.starts_with('[')
        && let Some(end) = closing_bracket(rest)
    {
        rest = rest[end + 1..].trim_start_matches([':', ',', ' ']);
    }
    if rest.is_empty() { message } else { rest }
}

fn closing_bracket(text: &str) -> Option<usize> {
    let mut depth = 0;
    text.bytes().position(|byte| {
        depth += i32::from(byte == b'[') - i32::from(byte == b']');
        depth == 0
    })
}

pub(crate) fn is_variable(word: &str) -> bool {
    word.len() > LONGEST_NAME
        || word.bytes().any(|byte| matches!(byte, b'0'..=b'9' | b'/' | b'\\' | b'@' | b'|' | b'*'))
}

fn first_words(message: &str) -> Vec<&str> {
    let (mut words, mut length) = (Vec::with_capacity(2 * MOST_WORDS + 1), 0);
    for word in message.split_ascii_whitespace().map(|word| if is_variable(word) { VARIABLE } else { word }) {
        if word == VARIABLE && words.last() == Some(&VARIABLE) {
            continue;
        }
        length += word.len() + 1;
        if words.len() == MOST_WORDS || length > LONGEST_PART {
            break;
        }
        words.push(word);
    }
    words
}

fn name(name: Option<&str>) -> Cow<'_, str> {
    let Some(name) = name else { return ABSENT.into() };
    let end = &name[name.ceil_char_boundary(name.len().saturating_sub(LONGEST_NAME))..];
    if end.bytes().any(|byte| byte.is_ascii_digit()) {
        end.replace(|c: char| c.is_ascii_digit(), "0").into()
    } else {
        end.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exception::condense;

    fn spell(record: &str) -> String {
        Signature::spell(Level::Error, &Trace::parse(&condense(record.as_bytes())))
    }

    #[test]
    fn numbers_paths_and_prefixes_do_not_count() {
        let spelled = spell("[Worker id=4] [main]: Lost 3 of /a/b files (a.S3Store:9)\na.GoneException: No file 7");
        assert_eq!(spelled, "- error a.GoneException a.S0Store Lost * of * files | No file *");
        assert_eq!(Signature::parse(&spelled).unwrap().text(), spelled);
    }

    #[test]
    fn the_same_message_with_another_exception_is_unlike() {
        let alike = |a: &str, b: &str| are_alike(&Vec::from_iter(a.split(' ')), &Vec::from_iter(b.split(' ')));
        assert!(alike("The task for orders died | missing price", "The task for carts died | missing name"));
        assert!(!alike("a b c d e f g h i | table is locked", "a b c d e f g h i | no such column"));
        assert!(!alike("a b | c", "a b"));
    }
}
