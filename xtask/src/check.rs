//! `cargo xtask check`: formatting, lints and tests. Rust comes first, as its checks need no other tools.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, bail};

pub(crate) const WASM: &str = "wasm32-unknown-unknown";

pub(crate) fn run(args: &[String]) -> anyhow::Result<()> {
    let args: Vec<_> = args.iter().map(String::as_str).collect();
    match args[..] {
        [] => {
            rust()?;
            crate::web::check()?;
            crate::python::check()?;
            lab()?;
            workflow()
        }
        ["rust"] => rust(),
        ["web"] => crate::web::check(),
        ["python"] => crate::python::check(),
        ["lab"] => lab(),
        ["workflow"] => workflow(),
        _ => bail!(crate::USAGE),
    }
}

fn rust() -> anyhow::Result<()> {
    install_component("fmt", "rustfmt")?;
    install_component("clippy", "clippy")?;
    crate::run("cargo fmt --all --check")?;
    crate::run("cargo fmt --manifest-path fuzz/Cargo.toml --check")?;
    crate::run("cargo clippy --locked --workspace --exclude ksleuth-python --all-targets -- -D warnings")?;
    crate::run("cargo test --locked")
}

fn lab() -> anyhow::Result<()> {
    crate::run("lab/check")
}

fn workflow() -> anyhow::Result<()> {
    if output_of("actionlint", &["-version"]).is_some() {
        return crate::run("actionlint");
    }
    let home = crate::target_folder()?.join("actionlint");
    let program = home.join("bin/actionlint");
    if !program.exists() {
        let install = ["create", "--yes", "--quiet", "--channel", "conda-forge", "actionlint", "--prefix"];
        crate::finish(Command::new("micromamba").args(install).arg(home))
            .context("the release workflow is checked with actionlint: put it, or micromamba, on the PATH")?;
    }
    crate::finish(&mut Command::new(program))
}

/// Builds the program with the targets of `cargo test`, so that nothing is built twice.
pub(crate) fn build_for_tests() -> anyhow::Result<()> {
    crate::run("cargo test --locked --no-run")
}

pub(crate) fn install_component(subcommand: &str, component: &str) -> anyhow::Result<()> {
    if output_of("cargo", &[subcommand, "--version"]).is_none() {
        crate::run(&format!("rustup component add {component}")).with_context(|| format!("install {component}"))?;
    }
    Ok(())
}

pub(crate) fn install_wasm_target() -> anyhow::Result<()> {
    let library = output_of("rustc", &["--print", "target-libdir", "--target", WASM]);
    if !library.is_some_and(|folder| Path::new(folder.trim()).exists()) {
        crate::run(&format!("rustup target add {WASM}"))
            .with_context(|| format!("install Rust's library for {WASM}"))?;
    }
    Ok(())
}

pub(crate) fn output_of(program: &str, args: &[&str]) -> Option<String> {
    let output = Command::new(program).args(args).output().ok().filter(|output| output.status.success())?;
    String::from_utf8(output.stdout).ok()
}
