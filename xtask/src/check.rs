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
            lab()
        }
        ["rust"] => rust(),
        ["web"] => crate::web::check(),
        ["lab"] => lab(),
        _ => bail!(crate::USAGE),
    }
}

fn rust() -> anyhow::Result<()> {
    install_component("fmt", "rustfmt")?;
    install_component("clippy", "clippy")?;
    crate::run("cargo fmt --all --check")?;
    crate::run("cargo fmt --manifest-path fuzz/Cargo.toml --check")?;
    crate::run("cargo clippy --locked --workspace --all-targets -- -D warnings")?;
    crate::run("cargo test --locked")
}

fn lab() -> anyhow::Result<()> {
    crate::run("lab/check")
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
