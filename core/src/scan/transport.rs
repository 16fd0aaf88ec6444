//! A digest as a file, which takes it from the machine that has the logs to the one that diagnoses them.
//!
//! The file opens with a few lines of text, so that `head` shows what it is. The digest follows, packed.

use std::io::{self, BufRead, Read, Write};
use std::sync::Arc;

use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use xxhash_rust::xxh3::xxh3_64;

use super::digest::{Digest, Import};
use super::masking;
use crate::own_output::DIGEST_OPENING;
use crate::rule::{Kind, RuleSet};

/// This has to go up with every change to what a digest holds or means.
const FORMAT: u32 = 5;
const VERSION: &str = env!("CARGO_PKG_VERSION");
const LONGEST_HEADER: u64 = 4 << 10;

/// Why a digest cannot be used.
#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error(
        "a digest made by ksleuth {0} in format {1}, and this is {VERSION} with format {FORMAT}; scan the logs again with this version"
    )]
    OtherVersion(String, String),
    #[error("a digest made with other rules; give the same --rules where the logs are scanned and here")]
    OtherRules,
    #[error("the digest is cut short; copy it again, and see whether the scan that wrote it ended well")]
    CutShort,
    #[error("the digest is damaged; copy it again as a binary file, and over ssh without -t")]
    Damaged,
}

pub(crate) fn write(digest: Digest, rules: &RuleSet, origin: &str, out: &mut dyn Write) -> io::Result<()> {
    let origin = origin.replace(|c: char| c.is_control() || "/\\".contains(c), "_");
    let origin = &origin[..origin.floor_char_boundary(255)];
    let mut digest = masking::without_secrets(with_origin(digest, origin));
    for tables in &mut digest.tables {
        tables.messages.unpack();
        tables.quote_texts.unpack();
    }
    let mut packed = DeflateEncoder::new(Vec::new(), Compression::default());
    packed.write_all(&postcard::to_stdvec(&digest).map_err(io::Error::other)?)?;
    let packed = packed.finish()?;
    write!(out, "{DIGEST_OPENING}\nformat {FORMAT}\nversion {VERSION}\nrules {:016x}\n", rules.fingerprint)?;
    write!(out, "origin {origin}\nlength {}\nchecksum {:016x}\n\n", packed.len(), xxh3_64(&packed))?;
    out.write_all(&packed)
}

/// Spells each path as `scp` does. What came from other digests has its origin already.
fn with_origin(mut digest: Digest, origin: &str) -> Digest {
    digest.tell_imports_apart();
    let imports = std::mem::take(&mut digest.imports);
    let rename = |path: &mut Arc<str>| {
        // Without a folder, the files of all machines would seem to lie side by side.
        let folder = if path.contains(['/', '\\']) { "" } else { "./" };
        *path = format!("{origin}:{folder}{path}").into();
    };
    for chunk in &mut digest.chunks {
        if !imports.iter().any(|import| import.files.contains(&chunk.file.index())) {
            rename(&mut chunk.path);
        }
    }
    for problem in &mut digest.problems {
        if !imports.iter().any(|import| import.problems.contains(&problem.path)) {
            rename(&mut problem.path);
        }
    }
    digest
}

pub(super) fn read(path: &Arc<str>, content: &mut dyn BufRead, rules: &RuleSet) -> io::Result<Digest> {
    let mut header = Vec::new();
    let mut start = content.take(LONGEST_HEADER);
    while !header.ends_with(b"\n\n") && start.read_until(b'\n', &mut header)? > 0 {}
    let mut packed = Vec::new();
    content.read_to_end(&mut packed)?;
    let mut digest = unpack(&String::from_utf8_lossy(&header), &packed, rules).map_err(io::Error::other)?;
    let problems = digest.problems.iter().map(|problem| problem.path.clone()).collect();
    digest.imports = vec![Import { path: path.clone(), files: 0..digest.files, problems }];
    Ok(digest)
}

fn unpack(header: &str, packed: &[u8], rules: &RuleSet) -> Result<Digest, Refusal> {
    if !header.ends_with("\n\n") {
        // A terminal puts a carriage return before each line feed.
        return Err(if packed.is_empty() && !header.contains('\r') { Refusal::CutShort } else { Refusal::Damaged });
    }
    let field = |name: &str| {
        let mut values = header.lines().filter_map(|line| line.strip_prefix(name)?.strip_prefix(' '));
        values.next().ok_or(Refusal::Damaged)
    };
    if field("format")? != FORMAT.to_string() || field("version")? != VERSION {
        return Err(Refusal::OtherVersion(field("version")?.to_owned(), field("format")?.to_owned()));
    }
    if field("rules")? != format!("{:016x}", rules.fingerprint) {
        return Err(Refusal::OtherRules);
    }
    if field("length")?.parse().is_ok_and(|length: usize| packed.len() < length) {
        return Err(Refusal::CutShort);
    }
    if field("checksum")? != format!("{:016x}", xxh3_64(packed)) {
        return Err(Refusal::Damaged);
    }
    let mut bytes = Vec::new();
    DeflateDecoder::new(packed).read_to_end(&mut bytes).map_err(|_| Refusal::Damaged)?;
    postcard::from_bytes(&bytes).ok().filter(|digest| has_known_kinds(digest, rules)).ok_or(Refusal::Damaged)
}

fn has_known_kinds(digest: &Digest, rules: &RuleSet) -> bool {
    digest.tables.iter().flat_map(|tables| tables.messages.forms()).all(|form| {
        matches!(form.kind, Kind::HINT | Kind::UNEXPLAINED | Kind::PROPERTIES)
            || usize::from(form.wording) < rules.wordings(form.kind).len()
    })
}
