//! Files and pipes that are still being written.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use serde_json::Value;

use crate::program::ksleuth;

/// This only keeps a broken program from hanging the tests.
const PATIENCE: Duration = Duration::from_secs(60);

const STARTED: &str = "INFO [KafkaServer id=7] started (kafka.server.KafkaServer)";
const NO_HEAP: &str = "ERROR java.lang.OutOfMemoryError: Java heap space";
const NO_FILES: &str = "ERROR java.io.IOException: Too many open files";

fn line(hour: u32, text: &str) -> String {
    format!("[2024-03-05 {hour:02}:00:00,000] {text}\n")
}

fn append(path: &Path, text: &str) {
    File::options().create(true).append(true).open(path).unwrap().write_all(text.as_bytes()).unwrap();
}

struct Running {
    child: Child,
    lines: Receiver<String>,
}

impl Running {
    fn start(folder: &Path, args: &[&str]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ksleuth"));
        command.current_dir(folder).args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let (stdout, (sender, lines)) = (child.stdout.take().unwrap(), mpsc::channel());
        thread::spawn(move || {
            BufReader::new(stdout).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { child, lines }
    }

    /// Waits until the incident of this rule has had such a change, and returns where its first line is.
    fn wait_for(&self, change: &str, rule: &str) -> String {
        loop {
            let notice: Value = serde_json::from_str(&self.lines.recv_timeout(PATIENCE).unwrap()).unwrap();
            let root = notice["findings"]
                .as_array()
                .unwrap()
                .iter()
                .find(|it| it["id"] == notice["incident"]["root"])
                .unwrap();
            if notice["change"] == change && root["rule"] == rule {
                return format!("{} {}:{}", root["node"], root["evidence"][0]["path"], root["evidence"][0]["line"])
                    .replace('"', "");
            }
        }
    }

    /// Returns the rest of standard output, and standard error.
    fn interrupt(&mut self) -> (String, String) {
        let kill = format!("kill -INT {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        let mut stderr = String::new();
        self.child.stderr.take().unwrap().read_to_string(&mut stderr).unwrap();
        assert!(self.child.wait().unwrap().success(), "{stderr}");
        (Vec::from_iter(self.lines.iter()).join("\n"), stderr)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}

#[test]
fn a_file_is_followed_through_rotation_and_truncation() {
    let folder = tempfile::tempdir().unwrap();
    let (log, rotated) = (folder.path().join("server.log"), folder.path().join("server.log.1"));
    append(&log, &(line(1, STARTED) + &line(2, NO_HEAP)));
    let mut running = Running::start(folder.path(), &["server.log", "--follow"]);
    assert_eq!(running.wait_for("opened", "jvm-heap-oom"), "broker-7 server.log:2");

    fs::rename(&log, &rotated).unwrap();
    append(&rotated, &line(3, STARTED));
    assert_eq!(running.wait_for("closed", "jvm-heap-oom"), "broker-7 server.log.1:2");
    append(&log, &line(4, NO_FILES));
    assert_eq!(running.wait_for("opened", "too-many-open-files"), "broker-7 server.log:1");

    fs::write(&log, line(6, "ERROR java.io.IOException: No space left on device")).unwrap();
    assert_eq!(running.wait_for("opened", "disk-full"), "broker-7 server.log:1");
    let (_, report) = running.interrupt();
    assert!(report.contains("3 files, 5 records") && report.contains("INCIDENT 1 of 3"), "{report}");
}

#[test]
fn a_folder_gains_files_and_a_renamed_one_is_not_read_again() {
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("server.log");
    append(&log, &(line(1, STARTED) + &line(2, NO_HEAP)));
    let mut running = Running::start(folder.path(), &[".", "--follow", "-o", "last.json"]);
    running.wait_for("opened", "jvm-heap-oom");

    fs::rename(&log, folder.path().join("server.log.1")).unwrap();
    fs::create_dir(folder.path().join("app")).unwrap();
    append(&folder.path().join("app/new.log"), &line(5, NO_FILES));
    running.wait_for("opened", "too-many-open-files");
    running.interrupt();
    let report: Value = serde_json::from_slice(&fs::read(folder.path().join("last.json")).unwrap()).unwrap();
    let sources = report["sources"].as_array().unwrap().iter().map(|it| format!("{} {}", it["path"], it["records"]));
    assert_eq!(Vec::from_iter(sources), [r#""./app/new.log" 1"#, r#""./server.log.1" 2"#]);
}

#[test]
fn following_a_pipe_ends_with_it() {
    let log = line(1, STARTED) + &line(2, NO_HEAP) + line(3, STARTED).trim_end();
    let printed =
        ksleuth(&["-", "--follow", "--format", "text"]).write_stdin(log).assert().success().get_output().stdout.clone();
    let printed = String::from_utf8(printed).unwrap();
    assert!(
        printed.starts_with("opened ") && printed.contains("\nclosed ") && printed.contains("INCIDENT 1 of 1"),
        "{printed}"
    );
}

#[test]
fn ctrl_c_on_a_pipe_reports_what_was_read() {
    let mut running = Running::start(Path::new("."), &["-"]);
    // A pipe holds far less than this, so the program has begun to read once it is written.
    let log = line(1, NO_HEAP) + &line(2, "INFO Nothing much").repeat(50_000);
    running.child.stdin.as_mut().unwrap().write_all(log.as_bytes()).unwrap();
    let (report, warnings) = running.interrupt();
    assert!(report.contains("jvm-heap-oom") && warnings.contains("interrupted"), "{report}{warnings}");
}
