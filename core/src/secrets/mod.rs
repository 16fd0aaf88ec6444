//! Masks secrets in text from logs, before it enters a report.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};
use serde::Deserialize;

const MASK: &str = "[masked]";

#[derive(Deserialize)]
struct File {
    key: String,
    value: String,
    patterns: Vec<String>,
    harmless: String,
}

struct Patterns {
    secret: Regex,
    harmless: Regex,
}

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    let file: File = toml::from_str(include_str!("patterns.toml")).expect("the tests load this file");
    let compile = |regex: &str| {
        let regex = RegexBuilder::new(regex).unicode(false).case_insensitive(true).ignore_whitespace(true).build();
        regex.expect("the tests compile it")
    };
    let any =
        format!("(?:{})", file.patterns.join(")|(?:")).replace("{key}", &file.key).replace("{value}", &file.value);
    Patterns { secret: compile(&any), harmless: compile(&file.harmless) }
});

pub(crate) fn mask_secrets(text: String) -> String {
    let Patterns { secret, harmless } = &*PATTERNS;
    if !secret.is_match(text.as_bytes()) {
        return text;
    }
    let (bytes, mut masked, mut done) = (text.as_bytes(), Vec::new(), 0);
    for groups in secret.captures_iter(bytes).filter(|groups| !harmless.is_match(&groups[0])) {
        for secret in groups.iter().skip(1).flatten() {
            masked.extend(bytes[done..secret.start()].iter().chain(MASK.as_bytes()));
            done = secret.end();
        }
    }
    masked.extend(&bytes[done..]);
    String::from_utf8_lossy(&masked).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_masked_and_the_rest_is_kept() {
        for (text, masked) in [
            (r#"required username="app" password="a b";"#, r#"required username="app" password=[masked];"#),
            (r#"required user_app="a \" b" user_b='c';"#, r#"required user_app=[masked] user_b=[masked];"#),
            (r#"{"log":"password=\"a \\\" b\"; next"}"#, r#"{"log":"password=[masked]; next"}"#),
            ("with ssl.key.password = hunter,2, next", "with ssl.key.password = [masked], next"),
            ("\tssl.key.password = two words", "\tssl.key.password = [masked]"),
            (r#"{"client_secret":"abc"}"#, r#"{"client_secret":[masked]}"#),
            ("DB_PASS=abc AWS_SECRET_KEY=def", "DB_PASS=[masked] AWS_SECRET_KEY=[masked]"),
            ("keytool -storepass abc --password def x", "keytool -storepass [masked] --password [masked] x"),
            ("<password>a b</password>", "<password>[masked]</password>"),
            ("Authorization: Bearer abc.def", "Authorization: Bearer [masked]"),
            ("rejected eyJhbGciOiJIUzI1NiJ9.e30.abc as expired", "rejected [masked] as expired"),
            ("https://app:hun@ter2@registry.example.com/", "https://app:[masked]@registry.example.com/"),
            ("key -----BEGIN RSA PRIVATE KEY----- MIIE vQ", "key [masked]"),
            ("Value not specified for key 'ter2' in JAAS", "Value not specified for key [masked] in JAAS"),
            (r#"password="cut in the mid"#, "password=[masked]"),
            ("apiKey=AB12CD34EF56GH78", "apiKey=[masked]"),
        ] {
            assert_eq!(mask_secrets(text.to_owned()), masked);
            assert_eq!(mask_secrets(masked.to_owned()), masked, "masking twice");
        }
    }

    #[test]
    fn what_only_looks_like_a_secret_is_kept() {
        for text in [
            "Invalid username or password (a.B)",
            "RequestHeader(apiKey=OFFSET_COMMIT, apiVersion=8)",
            "\tssl.key.password = [hidden]",
            "sasl.jaas.config = null",
            "delegation.token.max.lifetime.ms = 604800000",
        ] {
            assert_eq!(mask_secrets(text.to_owned()), text);
        }
    }
}
