//! Finds the exceptions that one line names, each with its message.

use std::sync::LazyLock;

use regex::Regex;

use super::clues::Clues;
use super::{Exception, regex};

/// A class that says by its name what it is. .NET and Node put type arguments or a code before the colon.
static NAMED: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"\b(?:[A-Za-z_][\w$]*(?:\.|::))*(?:[A-Z][\w$]*)?(?:Exception|Error|Throwable)(?:\$\w+)?",
        r"(?:`\d\[[^\]]*\]| \((?:0x\w+|\d+)\)| \[\w+\])?(?::(?: |$)|$)",
    ))
});
/// A line that opens with any name, which only its place in a trace shows to be a class.
static ANY: LazyLock<Regex> =
    LazyLock::new(|| regex(r"^(?<class>[A-Za-z_][\w$]*(?:(?:\.|::)[\w$]+)*)(?:: (?<message>.*)|:?$)"));
static RUBY: LazyLock<Regex> =
    LazyLock::new(|| regex(r"^(?<frame>[^\s]+:\d+:in [`'][^']*'): (?<message>.*) \((?<class>[A-Z][\w:]*)\)$"));

static OF_A_CLASS: Clues<3> = Clues::new(["Exception", "Error", "Throwable"]);
static OF_RUBY: Clues<1> = Clues::new([":in "]);

/// The exceptions of one line, the outermost first.
#[derive(Default)]
pub(super) struct Header<'a> {
    /// This is what the line says before the first of them.
    pub lead: &'a str,
    pub chain: Vec<Exception>,
    /// Ruby gives the deepest frame in the same line.
    pub frame: Option<&'a str>,
}

/// `is_expected` says that the lines around this one leave no doubt that it names an exception.
pub(super) fn read(line: &str, is_expected: bool) -> Header<'_> {
    if let Some(header) = of_ruby(line).or_else(|| of_a_panic(line)) {
        return header;
    }
    let mut header = named(line);
    if (is_expected || line.starts_with("kafka.errors."))
        && !header.lead.is_empty()
        && let Some(found) = ANY.captures(line)
    {
        let message = header.lead.get(found.name("message").map_or(line.len(), |message| message.start())..);
        header.chain.insert(0, Exception::new(&found["class"], without_joint(message.unwrap_or_default())));
        header.lead = "";
    }
    header
}

fn named(line: &str) -> Header<'_> {
    let mut header = Header { lead: line, ..Header::default() };
    if !OF_A_CLASS.any_is_in(line) {
        return header;
    }
    let mut message_start = 0;
    for whole in NAMED.find_iter(line) {
        // Groups would take several times as long to find as the match.
        let named = whole.as_str().trim_end_matches([':', ' ']);
        let class = named.split(['`', ' ']).next().unwrap_or(named);
        let is_a_word = matches!(class, "Exception" | "Error" | "Throwable");
        let signs = [!is_a_word, whole.start() == 0, named.len() < whole.len()];
        // A sentence can hold the word "Error:", or end in the short name of a class.
        if !class.contains(['.', ':']) && signs.into_iter().filter(|&sign| sign).count() < 2 {
            continue;
        }
        let before = &line[message_start..whole.start()];
        match header.chain.last_mut() {
            Some(outer) => without_joint(before).clone_into(&mut outer.message),
            None => header.lead = before,
        }
        message_start = whole.end();
        header.chain.push(Exception::new(class, &line[message_start..]));
    }
    header
}

/// Leaves out the punctuation that leads over to the next exception.
pub(super) fn without_joint(text: &str) -> &str {
    text.trim_end_matches([' ', ':', ';', ',', '=', '"', '(', '[', '{']).trim_start()
}

fn of_ruby(line: &str) -> Option<Header<'_>> {
    if !line.ends_with(')') || !OF_RUBY.any_is_in(line) {
        return None;
    }
    let found = RUBY.captures(line)?;
    let chain = vec![Exception::new(&found["class"], &found["message"])];
    Some(Header { lead: "", chain, frame: Some(found.name("frame")?.as_str()) })
}

/// Rust gives the message on the next line since 1.73, and before that in quotes.
fn of_a_panic(line: &str) -> Option<Header<'_>> {
    let of_go =
        ["panic", "fatal error"].into_iter().find_map(|it| Some((it, line.strip_prefix(it)?.strip_prefix(": ")?)));
    let (class, message, frame) = match of_go {
        Some((class, message)) => (class, message.trim_end_matches("[recovered]"), None),
        None => {
            let (_, rest) = line.strip_prefix("thread '")?.split_once(" panicked at ")?;
            match rest.strip_prefix('\'').and_then(|quoted| quoted.rsplit_once("', ")) {
                Some((message, place)) => ("panic", message, Some(place)),
                None => ("panic", "", Some(rest.trim_end_matches(':'))),
            }
        }
    };
    Some(Header { lead: "", chain: vec![Exception::new(class, message)], frame })
}
