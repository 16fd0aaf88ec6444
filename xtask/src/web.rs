//! `cargo xtask web`: builds the page, and checks and measures it in browsers.

use std::path::{Path, PathBuf, absolute};
use std::process::Command;

use anyhow::{bail, ensure};

use crate::browsers::{Browser, CHROMIUM, FIREFOX};
use crate::check::{WASM, build_for_tests, install_component, install_wasm_target, output_of};
use crate::{debug_program, finish, target_folder};

pub(crate) const PAGE: &str = "dist/ksleuth.html";

pub(crate) fn run(args: &[String]) -> anyhow::Result<()> {
    match args.split_first().map(|(task, rest)| (task.as_str(), rest)) {
        None => build(),
        Some(("check", [])) => check(),
        Some(("screenshot", [])) => drive("screenshot", &[CHROMIUM], &[absolute("docs/browser.png")?]),
        Some(("bench", paths @ ([_] | [_, _] | [_, _, _]))) => {
            drive("bench", &[CHROMIUM], &paths.iter().map(absolute).collect::<Result<Vec<_>, _>>()?)
        }
        _ => bail!(crate::USAGE),
    }
}

pub(crate) fn build() -> anyhow::Result<()> {
    install_wasm_target()?;
    crate::run(&format!("cargo build --locked --package ksleuth-web --target {WASM} --profile web"))?;
    let module = target_folder()?.join(WASM).join("web/ksleuth_web.wasm");
    let packer = "run --locked --quiet --package xtask --features pack-page --bin pack-page --";
    finish(Command::new("cargo").args(packer.split(' ')).arg(module).arg(PAGE))
}

pub(crate) fn check() -> anyhow::Result<()> {
    lint()?;
    test()
}

fn lint() -> anyhow::Result<()> {
    install_component("clippy", "clippy")?;
    install_wasm_target()?;
    // In the page's own profile, so that its build finds the macros compiled.
    let packages = "--package ksleuth-core --package ksleuth-web";
    crate::run(&format!("cargo clippy --locked {packages} --target {WASM} --profile web -- -D warnings"))?;
    crate::run("cargo clippy --locked --package xtask --features pack-page -- -D warnings")?;
    install_packages()?;
    finish(npm().args(["run", "--silent", "lint"]))
}

fn test() -> anyhow::Result<()> {
    // The page is compared with the program.
    build_for_tests()?;
    drive("test", &[CHROMIUM, FIREFOX], &[])
}

/// Builds the page, and runs one of the scripts in `web/package.json` on it.
fn drive(script: &str, browsers: &[Browser], args: &[PathBuf]) -> anyhow::Result<()> {
    install_packages()?;
    let mut npm = npm();
    for browser in browsers {
        npm.env(browser.setting, browser.find_or_install()?);
    }
    build()?;
    finish(npm.args(["run", "--silent", script, "--"]).args(args).env("KSLEUTH", debug_program()?))
}

fn npm() -> Command {
    let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
    npm.current_dir("web");
    npm
}

fn install_packages() -> anyhow::Result<()> {
    ensure!(output_of("node", &["--version"]).is_some(), "the page's tests need Node.js 20 or later, with npm");
    let changed = |path| Path::new(path).metadata().and_then(|metadata| metadata.modified()).ok();
    if changed("web/node_modules/.package-lock.json") < changed("web/package-lock.json") {
        finish(npm().args(["ci", "--no-audit", "--no-fund"]))?;
    }
    Ok(())
}
