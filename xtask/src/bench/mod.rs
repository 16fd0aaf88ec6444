//! `cargo xtask bench`: times the program beside the tools that people use today. `docs/performance.md` has the method.

mod busy;
mod inputs;
mod timing;

use std::path::Path;

use anyhow::{Context, ensure};

use self::busy::Wrapping;
use self::inputs::Inputs;
use self::timing::{Run, alone, beside, in_turn};

const KSLEUTH: &str = "target/release/ksleuth";

type Row = fn(&Inputs) -> anyhow::Result<String>;

const ROWS: [(&str, Row); 10] = [
    ("busy", |inputs| beside_ripgrep(inputs, &inputs.busy(Wrapping::Plain)?)),
    ("busy-json", |inputs| beside_ripgrep(inputs, &inputs.busy(Wrapping::Json)?)),
    ("busy-html", busy_html),
    ("bundle", |inputs| beside_ripgrep(inputs, &inputs.bundle(1)?)),
    ("huge", huge),
    ("one-file", one_file),
    ("tar-gz", tar_gz),
    ("dense", dense),
    ("small-files", small_files),
    ("paste", paste),
];

pub(crate) fn run(args: &[String]) -> anyhow::Result<()> {
    let (folder, wanted) = args.split_first().context("name a folder for the inputs, with 17 GB free")?;
    let names = ROWS.map(|(name, _)| name);
    ensure!(wanted.iter().all(|row| names.contains(&row.as_str())), "the rows are {}", names.join(", "));
    crate::run("cargo build --release --locked")?;
    let inputs = Inputs::new(Path::new(folder))?;
    for (name, row) in ROWS.into_iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|row| row == name)) {
        println!("{name:12} {}", row(&inputs).with_context(|| format!("cannot measure {name}"))?);
    }
    Ok(())
}

fn compared((ratio, ours): (f64, Run), other: &str) -> String {
    format!("{ratio:.2}x the time of {other} ({ours})")
}

fn beside_ripgrep(inputs: &Inputs, logs: &str) -> anyhow::Result<String> {
    let strings = inputs.strings()?;
    Ok(compared(beside(&[KSLEUTH, logs], &["rg", "--no-ignore", "-acFf", &strings, logs], 5)?, "ripgrep"))
}

fn busy_html(inputs: &Inputs) -> anyhow::Result<String> {
    let logs = inputs.busy(Wrapping::Plain)?;
    Ok(compared(beside(&[KSLEUTH, &logs, "--format", "html"], &[KSLEUTH, &logs], 3)?, "the first screen"))
}

fn huge(inputs: &Inputs) -> anyhow::Result<String> {
    Ok(compared(beside(&[KSLEUTH, &inputs.bundle(10)?], &[KSLEUTH, &inputs.bundle(1)?], 3)?, "1 GB"))
}

fn one_file(inputs: &Inputs) -> anyhow::Result<String> {
    let log = inputs.one_file()?;
    let [one, two] = ["1", "2"].map(|threads| [KSLEUTH, "--threads", threads, &log]);
    // A shared machine does not always give two whole cores, which two separate runs at once show.
    let rounds = in_turn([(&one, 1), (&two, 1), (&one, 2)], 15)?;
    let (gain, most, threaded) = (rounds.ratio(0, 1), 2.0 * rounds.ratio(0, 2), rounds.typical(1));
    Ok(format!("{gain:.2}x faster on two threads than on one, where two processes gain {most:.2}x ({threaded})"))
}

fn tar_gz(inputs: &Inputs) -> anyhow::Result<String> {
    let archive = inputs.tar_gz()?;
    Ok(compared(beside(&[KSLEUTH, &archive], &["gzip", "-dc", &archive], 3)?, "gzip -dc"))
}

fn dense(inputs: &Inputs) -> anyhow::Result<String> {
    Ok(alone(&[KSLEUTH, &inputs.dense()?], 3)?.to_string())
}

fn small_files(inputs: &Inputs) -> anyhow::Result<String> {
    let (logs, strings) = (inputs.small_files()?, inputs.strings()?);
    Ok(compared(beside(&[KSLEUTH, &logs], &["rg", "--no-ignore", "-zacFf", &strings, &logs], 1)?, "rg -z"))
}

fn paste(inputs: &Inputs) -> anyhow::Result<String> {
    Ok(alone(&[KSLEUTH, &inputs.paste()?], 51)?.to_string())
}
