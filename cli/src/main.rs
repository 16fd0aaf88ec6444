//! The `ksleuth` command: arguments, files and the terminal. The analysis itself is in `ksleuth-core`.

mod analyze;
mod args;
mod baseline;
mod digest;
mod explain;
mod follow;
mod generate;
mod inputs;
mod interrupt;
mod limits;
mod logs;
mod output;
mod pipe;
mod progress;
mod raw;
mod replace;
mod rules;
mod saved;
mod terminal;
mod timeline;
mod times;

use std::process::ExitCode;

use clap::Parser;

use crate::args::{Cli, Command};

/// A run that did its work, and whether what it checked was good.
enum Verdict {
    Pass,
    Fail,
}

fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(Verdict::Pass) => ExitCode::SUCCESS,
        Ok(Verdict::Fail) => ExitCode::from(1),
        Err(error) => {
            terminal::error(&format!("{error:#}"));
            ExitCode::from(2)
        }
    }
}

fn run(cli: Cli) -> anyhow::Result<Verdict> {
    cli.refuse_misplaced_command()?;
    match cli.command.unwrap_or(Command::Analyze(cli.analyze)) {
        Command::Analyze(args) => analyze::run(&args),
        Command::Timeline(args) if args.raw.raw => raw::run(&args),
        Command::Timeline(args) => timeline::run(&args),
        Command::Explain { what, rules } => explain::run(&what, &rules),
        Command::Rules(command) => rules::run(command),
        Command::Completions { shell } => generate::completions(shell),
        Command::Man => generate::man(),
    }
}
