//! Finds the names under which secrets are kept, in any style: `ssl.key.password`, `DB_PASS`, `clientSecret`.

use std::ops::Range;
use std::sync::LazyLock;

use smallvec::SmallVec;

use super::{trim_end, trim_start};

type Words = LazyLock<Vec<&'static str>>;

fn split(words: &str) -> Vec<&str> {
    words.split_whitespace().collect()
}

/// Every name of a secret contains one of these, so other words need no closer look.
pub(super) const STEMS: &str = "pass pw secret token cred key jaas hmac salt digest sig auth jwt assertion pin \
                                license userinfo user.info user_info user-info";

/// How a password's name ends, once its separators are gone.
static PASSWORD_ENDINGS: Words = LazyLock::new(|| {
    split(
        "password passwords passwd passphrase passcode pwd secret userinfo jaasconfig \
         storepass keypass dbpass sshpass requirepass bindpw rootpw masterauth authorization",
    )
});
/// These count only as whole words, because of `bypass` and `spin`.
static PASSWORD_WORDS: Words = LazyLock::new(|| split("pass pw pin"));

static TOKEN_ENDINGS: Words = LazyLock::new(|| {
    split(
        "token credential credentials creds hmac superdigest signature authbytes basicauth \
         jwt clientassertion secretid accesskeyid confluentlicense",
    )
});
static TOKEN_WORDS: Words = LazyLock::new(|| split("salt sig"));

/// Most keys in Kafka's logs are those of records. These kinds are secret.
static KINDS_OF_KEY: Words = LazyLock::new(|| {
    split(
        "access account admin aes api app application auth client customer decryption encryption \
         hmac ingest insert integration keystore licence license master private pvt sas secret \
         server service shared signing ssh ssl storage stored subscription tls write",
    )
});

/// Words that can end a name without changing what it names, as in `password_hash` and `private.key.base64`.
static FORMS: Words = LazyLock::new(|| {
    split(
        "b base content contents data encoded encrypted hash header hex json new old pem plain \
         plaintext raw str string text value",
    )
});

/// After `password`, these show that a setting is about passwords. Any other word tells whose it is: `PASSWORD_PROD`.
static ABOUT_PASSWORDS: Words = LazyLock::new(|| {
    split(
        "age algorithm attempts auth authentication callback change changed changes check class \
         command dir enable enabled encoder encoding encryption env error events expiration \
         expired expires expiry field file filename format history id length lifetime location \
         method mode ms name path policy prompt provider ref required reset resets service \
         source stdin timeout type updated uri url validation",
    )
});

/// What sort of secret a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sort {
    /// It can look like anything, because a person chose it or because words come before it.
    Password,
    /// A machine made it, so it looks like no word, port or path.
    Token,
}

pub(super) struct Name {
    pub range: Range<usize>,
    pub sort: Sort,
}

pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_' | b'-')
}

/// The `stems` are the places in the text that have one of [`STEMS`], in order.
pub(super) fn find(text: &[u8], stems: &[Range<usize>]) -> Vec<Name> {
    let (mut names, mut done) = (Vec::new(), 0);
    for stem in stems {
        if stem.start < done {
            continue;
        }
        let mut start = trim_end(&text[..stem.start], is_name_byte).len();
        done = text.len() - trim_start(&text[stem.end..], is_name_byte).len();
        // The dashes of a flag, half an arrow and a full stop are no part of the name.
        start = text.len() - trim_start(&text[start..], |byte| byte == b'-').len();
        let end = trim_end(&text[..done], |byte| matches!(byte, b'-' | b'.')).len();
        if text[start..end].eq_ignore_ascii_case(b"key") && text[..start].ends_with(b" ") {
            // A sentence writes "API key" in two words.
            start = trim_end(&text[..start - 1], |byte| byte.is_ascii_alphabetic()).len();
        }
        if let Some(sort) = sort_of(&String::from_utf8_lossy(&text[start..end])) {
            names.push(Name { range: start..end, sort });
        }
    }
    names
}

fn sort_of(name: &str) -> Option<Sort> {
    let is_partition = name.rsplit_once('-').is_some_and(|(_, number)| number.parse::<u32>().is_ok());
    if is_partition {
        return None;
    }
    let small_letters = name.to_ascii_lowercase();
    let mut words: SmallVec<[&str; 8]> = word_spans(name).map(|span| &small_letters[span]).collect();
    while words.last().is_some_and(|word| is_listed(&FORMS, word)) {
        words.pop();
    }
    let (last, joined) = (words.last()?, words.concat());
    if has_ending(&PASSWORD_ENDINGS, &joined) || is_listed(&PASSWORD_WORDS, last) || is_someones_password(name, &words)
    {
        return Some(Sort::Password);
    }
    let is_key = joined.strip_suffix("key").is_some_and(|kind| has_ending(&KINDS_OF_KEY, kind));
    // Hadoop puts the storage account's host after the name.
    if is_key
        || joined.contains("azureaccountkey")
        || has_ending(&TOKEN_ENDINGS, &joined)
        || is_listed(&TOKEN_WORDS, last)
    {
        return Some(Sort::Token);
    }
    None
}

/// Whether a setting or a variable has `password` in its middle and still holds one. A class's name has mixed case.
fn is_someones_password(name: &str, words: &[&str]) -> bool {
    let has_mixed_case = name.contains(char::is_lowercase) && name.contains(char::is_uppercase);
    let Some(position) = words.iter().position(|&word| word == "password") else { return false };
    !has_mixed_case && !words[position..].iter().any(|word| is_listed(&ABOUT_PASSWORDS, word))
}

/// A word ends before anything but a letter, and before a capital that follows a small letter.
fn word_spans(name: &str) -> impl Iterator<Item = Range<usize>> {
    let continues = |a: &u8, b: &u8| {
        (a.is_ascii_uppercase() && b.is_ascii_alphabetic()) || (a.is_ascii_lowercase() && b.is_ascii_lowercase())
    };
    let mut end = 0;
    name.as_bytes().chunk_by(continues).filter_map(move |word| {
        end += word.len();
        word[0].is_ascii_alphabetic().then(|| end - word.len()..end)
    })
}

fn is_listed(list: &Words, word: &str) -> bool {
    list.contains(&word)
}

fn has_ending(endings: &Words, name: &str) -> bool {
    endings.iter().any(|ending| name.ends_with(ending))
}
