//! A text's shape is the text with all its digits made alike.
//!
//! Most records differ from an earlier one only in their numbers, and most regexes cannot tell one digit from another.
//! Such a regex matches both records in the same places, so it need not run on the second. Any other regex
//! has a widened form that is blind to digits, which shows where in a text of some shape the regex could match at all.

use regex_syntax::hir::{Class, ClassBytes, ClassBytesRange, ClassUnicode, ClassUnicodeRange, Hir, HirKind};

/// A digit before an `x` stays, because many patterns spell out the `0x` of a hexadecimal number.
#[inline]
fn is_blurred(byte: u8, next: u8) -> bool {
    byte.is_ascii_digit() & (next != b'x')
}

pub(crate) fn write(text: &[u8], shape: &mut Vec<u8>) {
    shape.clear();
    let Some((&last, _)) = text.split_last() else { return };
    let blurred = |(&byte, &next): (&u8, &u8)| if is_blurred(byte, next) { b'0' } else { byte };
    shape.extend(text.iter().zip(&text[1..]).map(blurred));
    shape.push(blurred((&last, &b' ')));
}

pub(crate) fn literal_tells_digits_apart(literal: &[u8]) -> bool {
    (0..literal.len()).any(|at| is_blurred(literal[at], literal.get(at + 1).copied().unwrap_or(b' ')))
}

/// Returns `None` for a regex that cannot tell digits apart. For any other, it returns the source of one that takes every
/// digit wherever the given one takes some.
pub(super) fn widened(source: &str) -> Option<String> {
    let mut parser = regex_syntax::ParserBuilder::new().unicode(false).utf8(false).build();
    let hir = parser.parse(source).ok()?;
    if tells_digits_apart(&hir) { Some(widen(&hir).to_string()) } else { None }
}

fn tells_digits_apart(hir: &Hir) -> bool {
    match hir.kind() {
        HirKind::Literal(literal) => literal_tells_digits_apart(&literal.0),
        HirKind::Class(class) => (1..10).contains(&digits_in(class)),
        kind => kind.subs().iter().any(tells_digits_apart),
    }
}

fn digits_in(class: &Class) -> usize {
    let digits = (b'0'..=b'9').filter(|&digit| match class {
        Class::Bytes(class) => class.iter().any(|range| (range.start()..=range.end()).contains(&digit)),
        Class::Unicode(class) => class.iter().any(|range| (range.start()..=range.end()).contains(&digit.into())),
    });
    digits.count()
}

fn widen(hir: &Hir) -> Hir {
    match hir.kind() {
        HirKind::Literal(literal) => Hir::concat(literal.0.iter().map(|&byte| widen_byte(byte)).collect()),
        HirKind::Class(class) if digits_in(class) > 0 => Hir::class(with_every_digit(class.clone())),
        HirKind::Repetition(repetition) => Hir::repetition(repetition.with(widen(&repetition.sub))),
        HirKind::Capture(capture) => widen(&capture.sub),
        HirKind::Concat(parts) => Hir::concat(parts.iter().map(widen).collect()),
        HirKind::Alternation(choices) => Hir::alternation(choices.iter().map(widen).collect()),
        HirKind::Class(_) | HirKind::Look(_) | HirKind::Empty => hir.clone(),
    }
}

fn widen_byte(byte: u8) -> Hir {
    if byte.is_ascii_digit() {
        Hir::class(with_every_digit(Class::Bytes(ClassBytes::empty())))
    } else {
        Hir::literal([byte])
    }
}

fn with_every_digit(mut class: Class) -> Class {
    match &mut class {
        Class::Bytes(class) => class.union(&ClassBytes::new([ClassBytesRange::new(b'0', b'9')])),
        Class::Unicode(class) => class.union(&ClassUnicode::new([ClassUnicodeRange::new('0', '9')])),
    }
    class
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_a_regex_that_names_some_digits_tells_them_apart() {
        for blind in [r"id=(?<id>\d+)", r"\S+ [0-9a-f]{2,4}\b", r"session 0x\w+", r"[^\]]+"] {
            assert!(widened(blind).is_none(), "{blind}");
        }
        for sighted in ["leader is -1", "[1-9]", "0x?", r"\x37", "(?i)0x", "[+-5]", "(?u)[^3]", "a|(b0)*"] {
            assert!(widened(sighted).is_some(), "{sighted}");
        }
    }

    proptest! {
        #[test]
        fn a_shape_shows_where_a_regex_matches_or_at_least_where_it_cannot(
            parts in prop::collection::vec(prop::sample::select(&[r"\d", r"\w*", "0x", "0", "x", "[0-4]", "(.)", r"\b", "|"][..]), 1..5),
            text in "[0157xa ]{0,12}",
        ) {
            let (source, mut shape) = (parts.concat(), Vec::new());
            write(text.as_bytes(), &mut shape);
            let regex = regex::bytes::RegexBuilder::new(&source).unicode(false).build().unwrap();
            let places = |text| regex.captures(text).map(|all| all.iter().map(|group| Some(group?.range())).collect::<Vec<_>>());
            prop_assert!(widened(&source).is_some() || places(text.as_bytes()) == places(&shape));
            if let (Some(wide), Some(found)) = (widened(&source), regex.find(text.as_bytes())) {
                let earliest = regex::bytes::Regex::new(&wide).unwrap().find(&shape).map(|wide| wide.start());
                prop_assert!(earliest.is_some_and(|earliest| earliest <= found.start()), "{}", wide);
            }
        }
    }
}
