//! The names of months, as a JVM abbreviates them in the common European and East Asian locales.

use std::sync::LazyLock;

use foldhash::HashMap;
use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{tag, take_while_m_n};
use nom::character::complete::char;
use nom::combinator::{opt, recognize};
use nom::sequence::delimited;

use super::{Parsed, digits};

/// Each language's twelve months, with a slash between the spellings of different countries and Java releases. No name
/// may stand for two months, which keeps Croatian out: its `lip`, `srp` and `lis` are a month before Polish and Czech.
const LANGUAGES: &[&str] = &[
    // English
    "jan/january feb/february mar/march apr/april may jun/june jul/july aug/august sep/sept/september oct/october \
     nov/november dec/december",
    // German
    "jan/jän feb mär/märz/mrz apr mai jun/juni jul/juli aug sep/sept okt nov dez",
    // French
    "janv févr mars avr mai juin juil/juill août sept oct nov déc",
    // Spanish
    "ene feb mar abr may jun jul ago sep/sept oct nov dic",
    // Italian
    "gen feb mar apr mag giu lug ago set ott nov dic",
    // Portuguese
    "jan fev mar abr mai jun jul ago set out nov dez",
    // Dutch
    "jan feb mrt apr mei jun jul aug sep okt nov dec",
    // Catalan
    "gen febr març abr maig juny jul ag set oct nov des",
    // Swedish
    "jan feb mar/mars apr maj jun/juni jul/juli aug sep okt nov dec",
    // Danish
    "jan feb mar apr maj jun jul aug sep okt nov dec",
    // Norwegian
    "jan feb mar/mars apr mai jun/juni jul/juli aug sep okt nov des",
    // Finnish
    "tammikuuta/tammik/tammi helmikuuta/helmik/helmi maaliskuuta/maalisk/maalis huhtikuuta/huhtik/huhti \
     toukokuuta/toukok/touko kesäkuuta/kesäk/kesä heinäkuuta/heinäk/heinä elokuuta/elok/elo syyskuuta/syysk/syys \
     lokakuuta/lokak/loka marraskuuta/marrask/marras joulukuuta/jouluk/joulu",
    // Polish
    "sty lut mar kwi maj cze lip sie wrz paź lis gru",
    // Czech
    "led úno bře dub kvě čer/čvn čvc srp zář říj lis pro",
    // Slovak
    "jan feb mar apr máj jún júl aug sep okt nov dec",
    // Hungarian
    "jan febr márc ápr máj jún júl aug szept okt nov dec",
    // Romanian
    "ian feb mar apr mai iun iul aug sep/sept oct nov dec",
    // Turkish
    "oca şub mar nis may haz tem ağu eyl eki kas ara",
    // Greek
    "ιαν φεβ μαρ απρ μαϊ/μαΐ ιουν ιουλ αυγ σεπ οκτ νοε δεκ",
    // Russian
    "янв фев/февр мар апр мая/май июн июл авг сен/сент окт ноя/нояб дек",
    // Ukrainian
    "січ лют бер квіт трав черв лип серп вер жовт лист груд",
    // Bulgarian
    "i/яну ii/фев iii/март iv/апр v/май vi/юни vii/юли viii/авг ix/сеп x/окт xi/ное xii/дек",
    // Chinese
    "一月 二月 三月 四月 五月 六月 七月 八月 九月 十月 十一月 十二月",
];

static NUMBERS: LazyLock<HashMap<&str, i8>> = LazyLock::new(|| names().collect());

fn names() -> impl Iterator<Item = (&'static str, i8)> {
    let months = LANGUAGES.iter().flat_map(|language| language.split(' ').zip(1..));
    months.flat_map(|(spellings, number)| spellings.split('/').map(move |name| (name, number)))
}

/// A question mark is what an encoding writes for a letter that it lacks.
pub(super) fn is_letter(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || !byte.is_ascii() || byte == b'?'
}

/// What could be a month's name, without its dot and preposition. It is cheaper to find than to look up.
pub(super) fn word(text: &[u8]) -> Parsed<'_, &[u8]> {
    const LONGEST: usize = 16;
    let numbered = recognize((digits(1, 2), opt(alt((tag("月"), tag("월"))))));
    let preposition = opt(alt((tag("de "), tag("d’"), tag("d'"))));
    alt((delimited(preposition, take_while_m_n(1, LONGEST, is_letter), opt(char('.'))), numbered)).parse(text)
}

/// A cheap test that rules out most words: a month's name is followed by the day, unless a preposition comes first.
pub(super) fn may_open_a_date(text: &[u8]) -> bool {
    let length = text.iter().take_while(|&&byte| is_letter(byte) || matches!(byte, b'.' | b'\'')).count();
    matches!(text[length..], [b' ', b'0'..=b'9', ..] | [b' ', b' ', b'0'..=b'9', ..]) || text.starts_with(b"de ")
}

pub(super) fn in_english(name: &[u8]) -> Option<i8> {
    let position = b"JanFebMarAprMayJunJulAugSepOctNovDec".chunks(3).position(|month| month == name)?;
    Some(position as i8 + 1)
}

/// The month that a `word` names, from 1.
pub(super) fn number(word: &[u8]) -> Option<i8> {
    if let Some(number) = in_english(word) {
        return Some(number);
    }
    if let Ok((_, number)) = digits(1, 2).parse(word) {
        return Some(number as i8);
    }
    match str::from_utf8(word) {
        Ok(name) if !name.contains(is_lost) => NUMBERS.get(name.to_lowercase().as_str()).copied(),
        Ok(name) => by_ascii_letters(&name.to_lowercase()),
        Err(_) => {
            let as_latin_1: String = word.iter().flat_map(|&byte| char::from(byte).to_lowercase()).collect();
            NUMBERS.get(as_latin_1.as_str()).copied().or_else(|| by_ascii_letters(&as_latin_1))
        }
    }
}

fn is_lost(letter: char) -> bool {
    letter == '?' || letter == char::REPLACEMENT_CHARACTER
}

/// The one month whose name has these ASCII letters, and others in the same places.
fn by_ascii_letters(word: &str) -> Option<i8> {
    if !word.contains(|letter: char| letter.is_ascii_alphabetic()) {
        return None;
    }
    let mut fitting = names().filter(|(name, _)| outline(name).eq(outline(word))).map(|(_, number)| number);
    let number = fitting.next()?;
    if fitting.all(|other| other == number) { Some(number) } else { None }
}

fn outline(name: &str) -> impl Iterator<Item = char> {
    name.chars().map(|letter| if letter.is_ascii() { letter } else { '?' })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_language_has_twelve_months_and_no_name_has_two_meanings() {
        for language in LANGUAGES {
            assert_eq!(language.split(' ').count(), 12, "{language}");
        }
        for (name, month) in names() {
            assert_eq!(number(name.as_bytes()), Some(month), "{name}");
        }
    }

    #[test]
    fn names_in_a_legacy_encoding() {
        for (name, month) in [(&b"M\xe4r"[..], 3), (b"M?rz", 3), (b"ao\xfbt", 8), (b"pa\x9f", 10), (b"J\xe4n", 1)] {
            assert_eq!(number(name), Some(month), "{}", name.escape_ascii());
        }
        assert_eq!(number("d\u{fffd}c".as_bytes()), Some(12));
        // The first could be Austria's January or Hungary's June.
        assert_eq!([number(b"j?n"), number(b"???")], [None, None]);
    }
}
