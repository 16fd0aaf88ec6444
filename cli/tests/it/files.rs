//! Files that are replaced or named alike, which takes a Unix file system to arrange.

#![cfg(unix)]

use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

use crate::program::{GC_PAUSE, root};

const HEAP_FULL: &str = "[2024-03-05 06:07:08,090] ERROR java.lang.OutOfMemoryError: Java heap space\n";

/// Runs a script in `folder`, with the program as `$0` and a sample's logs as `$1`.
fn shell(folder: &TempDir, script: &str) -> Output {
    let mut shell = Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_ksleuth")]).arg(root().join(GC_PAUSE));
    shell.current_dir(folder).output().unwrap()
}

fn names_in(folder: &TempDir) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn is_whole_report(json: &[u8]) -> bool {
    serde_json::from_slice::<Value>(json).is_ok_and(|report| report["schema"] == 1)
}

#[test]
fn a_write_that_fails_leaves_the_old_file_and_no_other() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("old.json"), "old").unwrap();
    for name in ["old.json", "new.json"] {
        let run = shell(&folder, &format!(r#"ulimit -f 8; "$0" "$1" -o {name}"#));
        assert_eq!(run.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&run.stderr).contains(&format!("{name}: cannot write to it")));
    }
    assert_eq!(names_in(&folder), ["old.json"]);
    assert_eq!(fs::read(folder.path().join("old.json")).unwrap(), b"old");
}

#[test]
fn an_old_file_keeps_its_permissions_and_a_new_one_follows_the_umask() {
    let folder = TempDir::new().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::write(path("old.json"), "old").unwrap();
    fs::set_permissions(path("old.json"), Permissions::from_mode(0o664)).unwrap();
    assert!(shell(&folder, r#"umask 027; "$0" "$1" -o old.json && "$0" "$1" -o new.json"#).status.success());
    for (name, mode) in [("old.json", 0o664), ("new.json", 0o640)] {
        assert_eq!(fs::metadata(path(name)).unwrap().permissions().mode() & 0o777, mode, "{name}");
        assert!(is_whole_report(&fs::read(path(name)).unwrap()), "{name}");
    }
    assert_eq!(names_in(&folder), ["new.json", "old.json"]);
}

#[test]
fn a_link_is_written_through_even_to_a_file_that_is_not_there_yet() {
    let folder = TempDir::new().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::create_dir(path("reports")).unwrap();
    symlink("reports/latest.json", path("link.json")).unwrap();
    symlink("monday.json", path("reports/latest.json")).unwrap();
    for _ in 0..2 {
        assert!(shell(&folder, r#""$0" "$1" -o link.json"#).status.success());
        assert!(path("link.json").is_symlink() && path("reports/latest.json").is_symlink());
        assert!(is_whole_report(&fs::read(path("reports/monday.json")).unwrap()));
        fs::write(path("reports/monday.json"), "old").unwrap();
    }
    symlink("loop.json", path("loop.json")).unwrap();
    assert_eq!(shell(&folder, r#""$0" "$1" -o loop.json"#).status.code(), Some(2));
}

#[test]
fn pipes_devices_and_open_descriptors_are_written_in_place() {
    let folder = TempDir::new().unwrap();
    for script in [
        r#""$0" "$1" --format json -o /dev/stdout"#,
        r#"mkfifo pipe; cat pipe & "$0" "$1" --format json -o pipe; wait; test -p pipe"#,
        r#": > held; exec 3< held; "$0" "$1" --format json -o /dev/stdout > held; cat <&3"#,
    ] {
        let run = shell(&folder, script);
        assert!(run.status.success() && is_whole_report(&run.stdout), "{script}");
    }
}

#[test]
fn files_whose_names_print_alike_are_all_read() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("stdin"), HEAP_FULL).unwrap();
    fs::write(folder.path().join("piped"), HEAP_FULL.replace("06:07", "07:07").repeat(2)).unwrap();
    assert_eq!(errors_read(&shell(&folder, r#""$0" stdin - --format json < piped"#)), 3);

    // Some file systems refuse names that are not UTF-8.
    let folder = TempDir::new().unwrap();
    let write = |name: &[u8], log: String| fs::write(folder.path().join(OsStr::from_bytes(name)), log);
    if write(b"\xfe.log", HEAP_FULL.to_owned()).is_ok() {
        write(b"\xff.log", HEAP_FULL.replace("06:07", "07:07").repeat(2)).unwrap();
        assert_eq!(errors_read(&shell(&folder, r#""$0" . --format json"#)), 3);
    }
}

fn errors_read(run: &Output) -> u64 {
    let report: Value = serde_json::from_slice(&run.stdout).unwrap();
    report["sources"].as_array().unwrap().iter().map(|source| source["levels"]["error"].as_u64().unwrap()).sum()
}
