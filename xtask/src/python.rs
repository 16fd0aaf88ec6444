//! Builds the wheel, and lints and tests the Python package, with tools that it installs under `target/`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, ensure};

use crate::check::{build_for_tests, install_component, output_of};
use crate::{debug_program, finish, target_folder};

const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };
const SOURCES: &str = "python/ksleuth python/build_backend.py python/benchmarks";

pub(crate) fn check() -> anyhow::Result<()> {
    ensure!(output_of("java", &["-version"]).is_some(), "the Spark tests need Java 17 or later");
    let tools = Tools::install("requirements-check.txt")?;
    install_component("clippy", "clippy")?;
    let clippy = "clippy --locked --workspace --all-targets -- -D warnings";
    finish(Command::new("cargo").args(clippy.split(' ')))?;
    tools.run("ruff check python")?;
    tools.run("ruff format --check python")?;
    tools.run(&format!("mypy {SOURCES}"))?;

    build_for_tests()?;
    let folder = tempfile::tempdir()?;
    let wheel = tools.build_wheel(&debug_program()?, "--profile dev --strip", folder.path())?;
    finish(tools.module("pip install --quiet --force-reinstall --no-deps").arg(wheel))?;
    // This compares the declared types with the module as it was built.
    tools.run("mypy.stubtest ksleuth._native")?;
    tools.run("pytest")
}

/// A virtual environment.
pub(crate) struct Tools(PathBuf);

impl Tools {
    /// The file is one of those in `python/`.
    pub(crate) fn install(requirements: &str) -> anyhow::Result<Self> {
        let tools = Self(target_folder()?.join("python-tools"));
        if !tools.python().exists() {
            finish(Command::new(PYTHON).args(["-m", "venv"]).arg(&tools.0))
                .context("this needs Python 3.11 or later, with venv")?;
        }
        tools.run(&format!("pip install --quiet --requirement python/{requirements}"))?;
        Ok(tools)
    }

    /// The wheel holds `program` as it is. `options` are maturin's.
    pub(crate) fn build_wheel(&self, program: &Path, options: &str, folder: &Path) -> anyhow::Result<PathBuf> {
        let mut pip = self.module("pip wheel . --no-deps --no-build-isolation --wheel-dir");
        pip.arg(folder).env("KSLEUTH_PROGRAM", program).env("MATURIN_PEP517_ARGS", options);
        finish(pip.env("CARGO_ZIGBUILD_PYTHON_PATH", self.python()))?;
        let mut paths = fs::read_dir(folder)?.flatten().map(|entry| entry.path());
        paths.find(|path| path.extension().is_some_and(|suffix| suffix == "whl")).context("pip built no wheel")
    }

    fn python(&self) -> PathBuf {
        self.0.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" })
    }

    fn module(&self, words: &str) -> Command {
        let mut python = Command::new(self.python());
        python.arg("-m").args(words.split(' ')).env("PIP_DISABLE_PIP_VERSION_CHECK", "1");
        python
    }

    fn run(&self, words: &str) -> anyhow::Result<()> {
        finish(&mut self.module(words))
    }
}
