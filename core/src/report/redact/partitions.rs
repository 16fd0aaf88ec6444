//! Finds the topics in a text's partitions, where no word says that they are partitions.
//!
//! `orders-0` looks just like a thread, a pod or a charset. A topic that is missed is a leak, so such a word counts as
//! a partition unless its own words or its place in the line say otherwise.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

/// A name with one of these as its last word is a numbered part of a system.
const NUMBERED_THINGS: &str = "acceptor adminclient az broker central consumer container controller coordinator dispatcher east exec \
                               executor fetcher handler listener loop node north pod pool processor producer reaper \
                               replica scheduler server shard south task thread timer west worker zk zone zookeeper";

const THREAD_MARKS: [&str; 6] = ["Thread", "-thread-", "Reaper", "StateUpdater", "EventLoop", "Pool"];

/// Charsets, ciphers, vendors' error codes, trackers, and words of sentences, which numbers follow too.
const OTHER_WORDS: &str = "aes ascii attempt attempts base code codes connection cp cve epoch epochs generation gzip \
                           http index iso jdk jre kafka kip line main non offset optional ora port position pre retry rfc rsa \
                           scram sha ssl state status step tls top utc utf gmt value version windows x";

/// What follows one of these words is named by it, as in `client billing-1` and `thread "main-1"`.
const LABELS: &str = "address broker client clientid connector container controller consumer group groupid host \
                      hostname id instance member memberid node pod principal producer rack server task thread \
                      transactionalid user version zone";

/// A word that may be a partition.
pub(super) struct Partition<'t> {
    /// As it is written, such as `orders-0`.
    pub written: &'t str,
    pub topic: &'t str,
}

pub(super) fn find(text: &str) -> Vec<Partition<'_>> {
    let mut partitions = with_a_hyphen(text);
    partitions.extend(in_other_spellings(text));
    partitions.retain(|partition| may_be_a_topic(partition.topic));
    partitions
}

fn is_topic_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '.' | '_' | '-')
}

fn with_a_hyphen(text: &str) -> Vec<Partition<'_>> {
    let (mut partitions, mut start) = (Vec::new(), 0);
    for piece in text.split_inclusive(|c| !is_topic_char(c)) {
        let word = piece.trim_end_matches(|c| !is_topic_char(c)).trim_end_matches('.');
        if let Some((topic, number)) = word.rsplit_once('-')
            && is_partition_number(number)
            && stands_as_a_partition(&text[..start], &text[start + word.len()..])
        {
            partitions.push(Partition { written: word, topic });
        }
        start += piece.len();
    }
    partitions
}

/// Longer numbers are years, ports and ids, and those with a leading zero are codes and parts of dates.
fn is_partition_number(number: &str) -> bool {
    number.parse::<u16>().is_ok_and(|parsed| parsed < 1000 && parsed.to_string() == number)
}

/// Whether a word that has `before` and `after` around it in its line is where a partition can be.
fn stands_as_a_partition(before: &str, after: &str) -> bool {
    if before.ends_with(['/', '\\']) {
        // A partition's folder ends a path, or holds the files of its segments.
        let Some(file) = after.strip_prefix(['/', '\\']) else { return !before.ends_with("//") };
        let file = file.trim_start_matches('\\');
        return ["00000", "leader-epoch", "partition.metadata"].iter().any(|start| file.starts_with(start))
            || !file.starts_with(is_topic_char);
    }
    let has_port = after.strip_prefix(':').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    let is_a_prefix = after.trim_start().starts_with('|') || before.trim_end().ends_with(['|', '#', '@']);
    let ends_a_version = before.ends_with('+');
    if has_port || is_a_prefix || ends_a_version || after.starts_with('/') {
        return false;
    }
    let lead = before.trim_end_matches([' ', '"', '\'', '\\', '[']);
    let label = lead.trim_end_matches([' ', '"', '\\', '=', ':']);
    let label = label.rsplit(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or_default();
    if is_listed(LABELS, label) {
        return false;
    }
    if before.ends_with('[') && after.starts_with(']') {
        // In a record's head, brackets hold the thread.
        return lead.ends_with(|c: char| c.is_ascii_lowercase() || matches!(c, '=' | ':'));
    }
    // Syslog puts the host after the stamp.
    let previous = lead.rsplit(' ').next().unwrap_or_default();
    !(previous.matches(':').count() >= 2 && previous.starts_with(|c: char| c.is_ascii_digit()))
}

/// `[orders,0]` and `(orders,0)` of old brokers and Scala, `orders [0]` of librdkafka and the clients on top of it,
/// `orders/0` of Sarama, and `orders:0`.
fn in_other_spellings(text: &str) -> Vec<Partition<'_>> {
    static SPELLINGS: LazyLock<Regex> = LazyLock::new(|| {
        let regex = r#"
            [\[(] ['"]? ([\w.-]+) ['"]? , \x20? [0-9]{1,3} [\])]
            | (?: \b (?i: for | of | from | to | on | in | partitions? | topic ) \x20 | [:,\]] \x20 | [=(\[] )
              ([\w.-]+) (?: \x20 \[{1,2} [0-9]{1,3} \] (?: [\]\s:@,.)] | $ ) | \[ [0-9]{1,3} \] @ )
            | \b (?i: for | of | from | to | on | partitions? | topic ) \x20 ([\w.-]+) \[ [0-9]{1,3} \]
            | \b (?: consuming \x20 | consumer/ | leader/ | (?: for | to | on | of | from ) \x20 ) ([\w.-]+) / [0-9]{1,3} (?: [\s:,] | $ )
            | \b (?i: partitions? ) :? \x20 ([\w.-]+) [:/] [0-9]{1,3} \b
        "#;
        RegexBuilder::new(regex).unicode(false).ignore_whitespace(true).build().expect("the tests compile it")
    });
    let mut partitions = Vec::new();
    let mut from = 0;
    while let Some(groups) = SPELLINGS.captures_at(text.as_bytes(), from) {
        let Some(topic) = groups.iter().skip(1).flatten().next() else { break };
        partitions.push(Partition { written: &text[topic.range()], topic: &text[topic.range()] });
        // The comma after one partition of a list also introduces the next.
        from = topic.end();
    }
    partitions
}

fn may_be_a_topic(name: &str) -> bool {
    let words: Vec<&str> = name.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty()).collect();
    let Some(last) = words.last() else { return false };
    let is_a_thread = THREAD_MARKS.iter().any(|mark| name.contains(mark));
    let lists_replicas = last.ends_with("Replicas") || is_listed("isr replicas", last);
    // Spring numbers its listeners' threads as in `ntainer#0-0-C-1`.
    let says_nothing = words.iter().all(|word| word.len() == 1 || is_listed(OTHER_WORDS, word));
    name.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
        && !(is_a_thread
            || lists_replicas
            || says_nothing
            || is_listed(NUMBERED_THINGS, last)
            || is_listed(LABELS, last))
}

fn is_listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed.eq_ignore_ascii_case(word))
}
