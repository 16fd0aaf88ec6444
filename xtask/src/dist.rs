//! `cargo xtask dist`: the archive, the wheel and the page, for the system that it runs on.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, ensure};

use crate::check::output_of;
use crate::python::Tools;
use crate::{finish, program_name, target_folder, web};

const DIST: &str = "dist";
/// Each shell has its own name for the file.
const COMPLETIONS: [(&str, &str); 4] =
    [("bash", "ksleuth.bash"), ("zsh", "_ksleuth"), ("fish", "ksleuth.fish"), ("powershell", "_ksleuth.ps1")];
/// A module cannot be static, so Zig links it against the glibc of RHEL 8.
const WHEEL_OPTIONS: &str =
    if cfg!(target_os = "linux") { "--strip --zig --compatibility manylinux_2_28" } else { "--strip" };

pub(crate) fn run() -> anyhow::Result<()> {
    let tools = Tools::install("requirements-build.txt")?;
    let target = output_of("rustc", &["--print", "host-tuple"]).context("cannot ask rustc for its target")?;
    let program = build_program(target.trim())?;
    web::build()?;
    let archive = pack(&program, target.trim())?;

    let scratch = tempfile::tempdir()?;
    let built = tools.build_wheel(&program, WHEEL_OPTIONS, scratch.path())?;
    let wheel = Path::new(DIST).join(built.file_name().context("the wheel has no name")?);
    fs::copy(built, &wheel)?;
    for path in [&archive, &wheel, Path::new(web::PAGE)] {
        println!("{:5.1} MB  {}", path.metadata()?.len() as f64 / 1e6, path.display());
    }
    Ok(())
}

/// The C library is linked in. On Linux that is glibc, so the program keeps the allocator and the vectorised string
/// functions of a native build, which musl lacks.
fn build_program(target: &str) -> anyhow::Result<PathBuf> {
    let mut cargo = Command::new("cargo");
    cargo.args(["build", "--locked", "--profile", "dist", "--package", "ksleuth", "--target", target]);
    if !cfg!(target_os = "macos") {
        cargo.env("RUSTFLAGS", "-C target-feature=+crt-static");
    }
    finish(&mut cargo)?;
    Ok(target_folder()?.join(target).join("dist").join(program_name()))
}

fn pack(program: &Path, target: &str) -> anyhow::Result<PathBuf> {
    let (scratch, name) = (tempfile::tempdir()?, format!("ksleuth-{}-{target}", env!("CARGO_PKG_VERSION")));
    let folder = scratch.path().join(&name);
    fs::create_dir_all(folder.join("completions"))?;
    for file in [program, web::PAGE.as_ref(), "README.md".as_ref(), "LICENSE".as_ref()] {
        fs::copy(file, folder.join(file.file_name().context("a file has no name")?))?;
    }
    fs::write(folder.join("ksleuth.1"), printed_by(program, &["man"])?)?;
    for (shell, file) in COMPLETIONS {
        fs::write(folder.join("completions").join(file), printed_by(program, &["completions", shell])?)?;
    }
    let archive = Path::new(DIST).join(format!("{name}.tar.gz"));
    finish(Command::new("tar").arg("-czf").arg(&archive).arg("-C").arg(scratch.path()).arg(name))?;
    Ok(archive)
}

fn printed_by(program: &Path, args: &[&str]) -> anyhow::Result<Vec<u8>> {
    let output =
        Command::new(program).args(args).output().with_context(|| format!("cannot run {}", program.display()))?;
    ensure!(output.status.success(), "`ksleuth {}` failed", args.join(" "));
    Ok(output.stdout)
}
