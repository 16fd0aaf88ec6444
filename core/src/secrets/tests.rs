use proptest::prelude::*;

use super::*;

/// Reads a file of examples. `«` and `»` stand around a secret, `⏎` for a line end, and `<BEGIN>` and `<END>` for the
/// boundaries of a private key, which scanners for leaked keys would take for real.
fn examples(file: &str) -> Vec<String> {
    let lines = file.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let lines = lines.map(|line| line.replace('⏎', "\n"));
    lines.map(|line| line.replace("<BEGIN>", &boundary("BEGIN")).replace("<END>", &boundary("END"))).collect()
}

fn boundary(word: &str) -> String {
    format!("-----{word} PRIVATE KEY-----")
}

fn with_secrets() -> Vec<String> {
    examples(include_str!("examples/masked.txt"))
}

fn as_logged(example: &str) -> String {
    example.replace(['«', '»'], "")
}

fn as_masked(example: &str) -> String {
    let mut masked = String::new();
    for (index, part) in example.split(['«', '»']).enumerate() {
        masked += &if index % 2 == 0 { part.to_owned() } else { vec![MASK; part.split('\n').count()].join("\n") };
    }
    masked
}

/// Every secret in the examples has this in each of its words.
const MARKER: &str = "Zq";

#[test]
fn secrets_are_masked_and_the_rest_is_kept() {
    let mut wrong = Vec::new();
    for example in with_secrets() {
        let masked = mask_secrets(as_logged(&example));
        if masked != as_masked(&example) || mask_secrets(masked.clone()) != masked {
            wrong.push(format!("{example}\n{masked}\n{}", mask_secrets(masked.clone())));
        }
    }
    assert!(wrong.is_empty(), "each example, masked once and twice:\n{}", wrong.join("\n\n"));
}

#[test]
fn what_only_looks_like_a_secret_is_kept() {
    let examples = examples(include_str!("examples/kept.txt"));
    let masked = examples.iter().map(|example| mask_secrets(example.clone()));
    let wrong: Vec<String> = masked.filter(|masked| !examples.contains(masked)).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn secrets_are_masked_in_a_record_and_in_its_json() {
    let mut leaks = Vec::new();
    for example in with_secrets().iter().filter(|example| !example.contains('\n')) {
        let record = format!("[2024-03-05 06:07:08,090] ERROR Failed: {} (kafka.Kafka$)", as_logged(example));
        let json = serde_json::json!({ "log": record, "stream": "stdout" }).to_string();
        leaks.extend([record, json].map(mask_secrets).into_iter().filter(|masked| masked.contains(MARKER)));
    }
    assert!(leaks.is_empty(), "{}", leaks.join("\n"));
}

#[test]
fn a_line_that_is_cut_inside_a_secret_shows_none_of_it() {
    let padding = "and so on ".repeat(39);
    for (start, rest) in [
        ("password=\"a ", "Zq b\";"),
        ("{user=app, password=a ", "Zq, port=1}"),
        ("https://app:", "Zq7@registry/"),
        ("jdbc:oracle:thin:app/", "Zq7@db"),
        ("ConfigException: Invalid value ", "Zq7 for configuration ssl.key.password: Expected a string"),
        ("IDENTIFIED BY '", "Zq7'"),
        ("List((ssl.key.password,", "Zq7))"),
        (&boundary("BEGIN"), " Zq7 Zq8"),
    ] {
        for length in 0..=rest.len() {
            let masked = mask_secrets(format!("{padding}{start}{}", &rest[..length]));
            assert!(!masked.contains(MARKER), "{}", &masked[padding.len()..]);
        }
    }
}

proptest! {
    #[test]
    fn no_match_hides_another(
        examples in prop::collection::vec(prop::sample::select(with_secrets()), 2..5),
        separator in prop::sample::select(&[" ", ", ", "; ", "\n"][..]),
    ) {
        // A line that is read as a whole, such as one of YAML, must stay a line.
        let separator = if examples.iter().any(|example| example.contains('\n')) { "\n" } else { separator };
        let examples: Vec<String> = examples.iter().map(|example| format!("Failed: {}", as_logged(example))).collect();
        let alone = examples.iter().any(|example| mask_secrets(example.clone()).contains(MARKER));
        let together = mask_secrets(examples.join(separator));
        prop_assert!(alone || !together.contains(MARKER), "{}", together);
    }

    #[test]
    fn any_text_keeps_its_lines(
        parts in prop::collection::vec(r#"password|token|api key|[ =:,;"'\\(){}\[\]<>@|\n-]|://|é|“|x|PRIVATE KEY--|END "#, 0..24),
    ) {
        let text = parts.concat();
        let masked = mask_secrets(text.clone());
        prop_assert_eq!(masked.split('\n').count(), text.split('\n').count());
        prop_assert!(!masked.contains(char::REPLACEMENT_CHARACTER), "{}", masked);
    }
}
