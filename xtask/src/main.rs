//! The project's own tasks, run as `cargo xtask NAME`.

mod bench;
mod browsers;
mod check;
mod dist;
mod python;
mod statements;
mod web;

use std::env;
use std::path::{Path, PathBuf, absolute};
use std::process::Command;

use anyhow::{Context, bail, ensure};

const USAGE: &str = "usage: cargo xtask TASK

  check                        run every check, installing what it needs
  check PART                   run one part of them: rust, web, python, lab or workflow
  dist                         build the archive, the wheel and the page in dist/
  bench FOLDER [ROW...]        time the program on inputs that it makes in FOLDER
  statements RELEASE|FOLDER    list Kafka's warnings and errors, and which of them the rules know
    --since RELEASE|FOLDER       also list the rules' strings that were dropped since; may be repeated
    --module NAME                only the modules whose name holds NAME; may be repeated
    --rules FOLDER               the rules, in place of rules/
    --program PATH               a built ksleuth, in place of building one
  web                          build the browser app, dist/ksleuth.html
  web check                    lint it, and test it in Chromium
  web bench FOLDER [STRINGS [ARCHIVE]]
                               measure it, beside ripgrep if given a file of strings to count
  web screenshot               take docs/browser.png again";

fn main() -> anyhow::Result<()> {
    env::set_current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(".."))?;
    let args: Vec<_> = env::args().skip(1).collect();
    match args.first().map(String::as_str) {
        Some("bench") => bench::run(&args[1..]),
        Some("check") => check::run(&args[1..]),
        Some("dist") if args.len() == 1 => dist::run(),
        Some("statements") => statements::run(&args[1..]),
        Some("web") => web::run(&args[1..]),
        _ => bail!(USAGE),
    }
}

/// Runs a command line of plain words from the project's root.
fn run(command_line: &str) -> anyhow::Result<()> {
    let mut words = command_line.split_whitespace();
    finish(Command::new(words.next().context("no command")?).args(words))
}

fn finish(command: &mut Command) -> anyhow::Result<()> {
    let words: Vec<_> =
        std::iter::once(command.get_program()).chain(command.get_args()).map(|word| word.to_string_lossy()).collect();
    let line = words.join(" ");
    eprintln!("$ {line}");
    ensure!(command.status().with_context(|| format!("cannot run `{line}`"))?.success(), "`{line}` failed");
    Ok(())
}

fn target_folder() -> anyhow::Result<PathBuf> {
    Ok(absolute(env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))?)
}

fn program_name() -> String {
    format!("ksleuth{}", env::consts::EXE_SUFFIX)
}

fn debug_program() -> anyhow::Result<PathBuf> {
    Ok(target_folder()?.join("debug").join(program_name()))
}
