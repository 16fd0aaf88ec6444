//! Makes the benchmarks' inputs, each once.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::ensure;
use jiff::ToSpan;
use jiff::civil::{Date, date};
use regex::{Captures, Regex};
use walkdir::WalkDir;

use super::busy::{self, Wrapping};

const GIGABYTE: usize = 1_000_000_000;
/// At least the number of samples.
const DAYS_PER_REPEAT: usize = 30;
const PARTITIONS: usize = 100_000;
const SMALL_FILES: usize = 20_000;

pub(super) struct Inputs {
    folder: PathBuf,
}

impl Inputs {
    pub(super) fn new(folder: &Path) -> anyhow::Result<Self> {
        fs::create_dir_all(folder)?;
        Ok(Self { folder: folder.canonicalize()? })
    }

    /// The path of an input, which `make` writes unless an earlier run has.
    fn made(&self, name: &str, make: impl FnOnce(&Path) -> anyhow::Result<()>) -> anyhow::Result<String> {
        let (path, unfinished) = (self.folder.join(name), self.folder.join(format!("{name}.part")));
        if !path.exists() {
            // Left by a run that was interrupted, if there at all.
            let _ = fs::remove_dir_all(&unfinished);
            make(&unfinished)?;
            fs::rename(unfinished, &path)?;
        }
        Ok(path.display().to_string())
    }

    fn samples(&self) -> anyhow::Result<Vec<PathBuf>> {
        let unpacked = self.made("samples", |folder| {
            for archive in files_in("samples").filter(|path| path.ends_with("logs.tar.zst")) {
                let target = folder.join(archive.parent().and_then(Path::file_name).unwrap_or_default());
                fs::create_dir_all(&target)?;
                succeed(Command::new("tar").arg("-xf").arg(&archive).arg("-C").arg(target))?;
            }
            Ok(())
        })?;
        Ok(files_in(&unpacked).collect())
    }

    pub(super) fn busy(&self, wrapping: Wrapping) -> anyhow::Result<String> {
        let name = match wrapping {
            Wrapping::Plain => "busy",
            Wrapping::Json => "busy-json",
        };
        self.made(name, |folder| Ok(busy::write_day(folder, wrapping)?))
    }

    /// Every sample again and again, on days of its own, so that each is a cluster with a long history.
    pub(super) fn bundle(&self, gigabytes: usize) -> anyhow::Result<String> {
        self.made(&format!("bundle-{gigabytes}"), |folder| {
            let dates = Regex::new(r"(\d{4}-\d\d-\d\d)([ T]\d\d:)|(%\d\|)(\d{10})")?;
            let paths = self.samples()?;
            let size: u64 = paths.iter().map(|path| path.metadata().map_or(0, |file| file.len())).sum();
            let repeats = (gigabytes * GIGABYTE).div_ceil(size as usize);
            let mut samples = Vec::new();
            for path in paths {
                let name = path.strip_prefix(self.folder.join("samples"))?;
                let sample = name.iter().next().unwrap_or_default().to_owned();
                samples.extend((samples.last() != Some(&sample)).then_some(sample));
                fs::create_dir_all(folder.join(name.parent().unwrap_or(name)))?;
                let (text, mut out) = (fs::read_to_string(&path)?, BufWriter::new(File::create(folder.join(name))?));
                for repeat in 0..repeats {
                    let days = (repeat * DAYS_PER_REPEAT + samples.len()) as i64;
                    out.write_all(dates.replace_all(&text, |found: &Captures| moved(found, days)).as_bytes())?;
                }
                out.flush()?;
            }
            Ok(())
        })
    }

    pub(super) fn one_file(&self) -> anyhow::Result<String> {
        self.made("one-file.log", |path| {
            let mut out = File::create(path)?;
            files_in(&self.bundle(1)?)
                .try_for_each(|part| Ok(std::io::copy(&mut File::open(part)?, &mut out).map(drop)?))
        })
    }

    pub(super) fn tar_gz(&self) -> anyhow::Result<String> {
        let bundle = self.bundle(1)?;
        self.made("bundle.tar.gz", |path| succeed(Command::new("tar").arg("-czf").arg(path).args(["-C", &bundle, "."])))
    }

    /// Every line is a failure, and no two are alike.
    pub(super) fn dense(&self) -> anyhow::Result<String> {
        self.made("dense.log", |path| {
            let (mut out, mut written) = (BufWriter::new(File::create(path)?), 0);
            let noon = date(2024, 3, 5).at(12, 0, 0, 0);
            for number in 0.. {
                let (round, at) = (number / PARTITIONS, number % PARTITIONS);
                let partition = format!("topic{}-{}", at / 100, at % 100);
                let stamp = (noon + (number as i64).milliseconds()).strftime("%F %T,%3f");
                let line = match round % 3 {
                    0 => format!(
                        "[{stamp}] INFO [Partition {partition} broker=1] Shrinking ISR from 1,2,3 to 1,3. Leader: \
                         (highWatermark: {number}, endOffset: {number}). (kafka.cluster.Partition)\n"
                    ),
                    1 => format!(
                        "[{stamp}] INFO [Partition {partition} broker=1] Cached zkVersion [{at}] not equal to that in \
                         zookeeper, skip updating ISR (kafka.cluster.Partition)\n"
                    ),
                    _ => format!(
                        "[{stamp}] WARN [Producer clientId=app] Got error produce response with correlation id {number} on \
                         topic-partition {partition}, retrying (9 attempts left). Error: NOT_LEADER_OR_FOLLOWER\n"
                    ),
                };
                out.write_all(line.as_bytes())?;
                written += line.len();
                if written >= GIGABYTE {
                    break;
                }
            }
            Ok(out.flush()?)
        })
    }

    /// As a log shipper leaves them: 40 lines to a file.
    pub(super) fn small_files(&self) -> anyhow::Result<String> {
        self.made("small-files", |folder| {
            let mut number = 0;
            for path in files_in(&self.bundle(1)?).filter(|path| path.ends_with("server.log")) {
                let node = folder.join(format!("from-{number}"));
                fs::create_dir_all(&node)?;
                let text = fs::read_to_string(path)?;
                for lines in text.lines().collect::<Vec<_>>().chunks(40).take(400.min(SMALL_FILES - number)) {
                    fs::write(node.join(format!("{number:05}.log")), lines.join("\n"))?;
                    number += 1;
                }
            }
            ensure!(number == SMALL_FILES, "the samples gave only {number} files");
            succeed(Command::new("gzip").arg("-r").arg(folder))
        })
    }

    pub(super) fn paste(&self) -> anyhow::Result<String> {
        self.made("paste.log", |path| {
            let log = fs::read_to_string("samples/stale-isr-version/logs/kafka-3.dc1.example/server.log")?;
            let failure = log.lines().skip_while(|line| !line.contains("Cached zkVersion"));
            Ok(fs::write(path, failure.take(10).collect::<Vec<_>>().join("\n"))?)
        })
    }

    /// The first string of each rule: what an expert would grep for.
    pub(super) fn strings(&self) -> anyhow::Result<String> {
        self.made("strings.txt", |path| {
            let mut strings = String::new();
            for file in files_in("rules").filter(|file| file.extension().is_some_and(|suffix| suffix == "toml")) {
                let rule: toml::Table = fs::read_to_string(file)?.parse()?;
                let contains = rule.get("match").and_then(|wordings| wordings.get(0)?.get("contains"));
                let first = contains.and_then(|contains| contains.get(0).unwrap_or(contains).as_str());
                strings.extend(first.into_iter().flat_map(|first| [first, "\n"]));
            }
            Ok(fs::write(path, strings)?)
        })
    }
}

/// A date or a count of seconds, some days later.
fn moved(found: &Captures, days: i64) -> String {
    let by_date = || Some(format!("{}{}", found.get(1)?.as_str().parse::<Date>().ok()? + days.days(), &found[2]));
    let by_seconds = || Some(format!("{}{}", found.get(3)?.as_str(), found[4].parse::<i64>().ok()? + days * 86_400));
    by_date().or_else(by_seconds).unwrap_or_else(|| found[0].to_owned())
}

fn files_in(folder: &str) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
}

fn succeed(command: &mut Command) -> anyhow::Result<()> {
    ensure!(command.status()?.success(), "{command:?} failed");
    Ok(())
}
