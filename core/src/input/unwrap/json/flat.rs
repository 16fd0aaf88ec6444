//! Reads a line that is one object with nothing nested in it, as runtimes and most structured loggers write.
//!
//! The fields are spans of one copy of the line, where the parser of documents copies each token.
//! `docs/performance.md` says what this buys.

use super::super::fields::{Field, Fields};
use super::super::keys::RecentKeys;
use super::super::{Span, stops};
use super::token::{self, STRING_STOPS, Token};
use super::{LONGEST_KEY, MOST_FIELDS};

/// Fills `fields`, which must be empty. For any other line it returns `None`, and what it has added means nothing.
pub(super) fn read(text: &[u8], line: u64, keys: &mut RecentKeys, fields: &mut Fields) -> Option<()> {
    let mut rest = text.strip_prefix(b"{")?;
    fields.bytes.extend_from_slice(text);
    let span_of_first = |length: usize, rest: &[u8]| {
        let start = text.len() - rest.len();
        Span { start, end: start + length }
    };
    while fields.list.len() < MOST_FIELDS {
        rest = without_space(rest).strip_prefix(b"\"")?;
        let key = span_of_first(Some(stops::find(rest, STRING_STOPS)).filter(|&length| length < LONGEST_KEY)?, rest);
        rest = without_space(text[key.end..].strip_prefix(b"\":")?);
        let (value, is_string) = if let [b'"', inside @ ..] = rest
            && let length = stops::find(inside, STRING_STOPS)
            && inside.get(length) == Some(&b'"')
        {
            rest = &inside[length + 1..];
            (span_of_first(length, inside), true)
        } else {
            let start = fields.bytes.len();
            let Token::Value { is_string, is_unfinished: false, .. } =
                token::next(&mut rest, &mut fields.bytes, usize::MAX)
            else {
                return None;
            };
            (Span { start, end: fields.bytes.len() }, is_string)
        };
        if is_string || value.of(&fields.bytes) != b"null" {
            let meaning = keys.meaning(fields.list.len(), key.of(text));
            fields.push(Field { key, meaning, value, is_string, line, original: Span::default() });
        }
        match rest.split_first()? {
            (b',', further) => rest = further,
            (b'}', after) if after.trim_ascii().is_empty() && !fields.list.is_empty() => return Some(()),
            _ => break,
        }
    }
    None
}

fn without_space(text: &[u8]) -> &[u8] {
    text.strip_prefix(b" ").unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::Parser;
    use super::*;

    fn described(fields: &Fields) -> String {
        let describe = |field: &Field| {
            let [key, value] = [field.key, field.value].map(|span| span.of(&fields.bytes).escape_ascii());
            format!("{key} {value} {}\n", field.is_string)
        };
        fields.list.iter().map(describe).collect()
    }

    fn by_tokens(mut text: &[u8]) -> Vec<String> {
        let mut entries = Vec::new();
        Parser::new(1000).read_line(&mut text, 1, &[], &mut |fields, _| entries.push(described(fields)));
        entries
    }

    fn as_flat(text: &[u8]) -> Option<String> {
        let mut fields = Fields::default();
        read(text, 1, &mut RecentKeys::default(), &mut fields).map(|()| described(&fields))
    }

    #[test]
    fn the_lines_of_runtimes_and_loggers_are_flat() {
        for line in [
            r#"{"log":"[a] \"b\"\n","stream":"stdout","time":"2024-03-05T06:07:08Z"}"#,
            "{\"msg\": \"\", \"ts\": 1.5e3, \"trace\": null, \"ok\": true}\r",
        ] {
            assert_eq!(Vec::from_iter(as_flat(line.as_bytes())), by_tokens(line.as_bytes()));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 3000, failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_line_has_the_fields_that_its_tokens_give(
            line in r#"\{( ?"(a|msg||\\")": ?("[a,}]{0,3}(\\[n"\\])?"|null|-1|\[1\]|\{\}|"a|:2|), ?){0,3}"b":("c"|null)\}[ x}]?"#,
        ) {
            if let Some(flat) = as_flat(line.as_bytes()) {
                prop_assert_eq!(vec![flat], by_tokens(line.as_bytes()));
            }
        }
    }
}
