import doctest
import gzip
import io
import multiprocessing
import os
import pickle
import subprocess
import sys

import pytest

import ksleuth

FULL_DISK = (
    b"[2024-03-05 06:07:08,090] ERROR Write failed\njava.io.IOException: No space left on device\n"
)
RULE = """
id = "gremlins"
title = "Gremlins are in the rack"
severity = "error"
explanation = "They were fed after midnight."
match = [{ contains = "Found gremlins" }]
"""


def roots(report):
    fields = report.to_dict()
    rules = {finding["id"]: finding["rule"] for finding in fields["findings"]}
    return [rules[incident["root"]] for incident in fields["incidents"]]


@pytest.fixture(scope="module")
def analyzer():
    return ksleuth.Analyzer()


def test_the_example_in_the_docstring():
    assert doctest.testmod(ksleuth)[:2] == (0, 3)


@pytest.mark.parametrize("logs", ["gc-pause-zookeeper/logs", "disk-full/logs.tar.zst"])
def test_a_report_is_that_of_the_command_line(samples, command_line, logs):
    assert ksleuth.analyze(samples / logs).to_dict() == command_line(samples / logs)


def test_the_options_are_those_of_the_command_line(samples, command_line):
    logs, since = samples / "gc-pause-zookeeper/logs", "2026-12-29 04:33:00Z"
    analyzer = ksleuth.Analyzer(since=since, tz="UTC", clusters=["*=prod"], detailed=True)
    flags = ["--since", since, "--tz", "UTC", "--cluster", "*=prod", "--detailed"]
    assert analyzer.analyze(str(logs)).to_dict() == command_line(logs, *flags)
    with pytest.raises(ValueError, match="tz: `Mars` is not a zone"):
        ksleuth.Analyzer(tz="Mars")


def test_bytes_and_streams_can_be_named_and_compressed(analyzer):
    packed = gzip.compress(FULL_DISK)
    for log, path in [
        (FULL_DISK, "bytes"),
        (("a.log", bytearray(FULL_DISK)), "a.log"),
        (("b.log.gz", io.BytesIO(packed)), "b.log.gz"),
    ]:
        report = analyzer.analyze(log)
        assert (roots(report), report.to_dict()["sources"][0]["path"]) == (["disk-full"], path)


def test_merged_digests_give_the_report_on_all_their_logs(analyzer, samples):
    logs = samples / "gc-pause-zookeeper/logs"
    pickles = [pickle.dumps(analyzer.scan(machine)) for machine in logs.iterdir()]
    merged = ksleuth.merge(map(pickle.loads, pickles))
    assert len(pickles) > 1
    assert analyzer.finish(merged).to_json() == analyzer.analyze(logs).to_json()


def test_a_report_can_be_shown_saved_and_redacted(samples):
    report = ksleuth.Analyzer(detailed=True).analyze(samples / "gc-pause-zookeeper/logs")
    assert "CAUSE  gc-long-pause on broker-0" in str(report)
    assert len(report.to_text(all=True)) > len(report.to_text())
    assert report.to_markdown().startswith("# ")
    assert "<svg" in report.to_html()
    assert pickle.loads(pickle.dumps(report)).to_json() == report.to_json()
    assert "audit_events" in str(report)
    assert "audit_events" not in report.redact().to_json()


def test_a_bad_file_among_good_ones_is_a_note(analyzer):
    logs = [("good.log", FULL_DISK), ("bad.gz", b"\x1f\x8b\x08 not gzip")]
    assert [path for path, _ in analyzer.scan(*logs).problems] == ["bad.gz"]
    assert [file["path"] for file in analyzer.analyze(*logs).to_dict()["skipped"]] == ["bad.gz"]


def test_errors_name_the_file(analyzer, tmp_path):
    with pytest.raises(FileNotFoundError) as missing:
        analyzer.analyze(FULL_DISK, tmp_path / "missing.log")
    assert missing.value.filename == str(tmp_path / "missing.log")
    with pytest.raises(ksleuth.Error, match=r"no log could be read\nbad\.gz: "):
        analyzer.analyze(("bad.gz", b"\x1f\x8b\x08 not gzip"))
    with pytest.raises(ksleuth.Error, match=r"text\.log: .* binary mode"):
        analyzer.analyze(("text.log", io.StringIO("INFO text")))
    (tmp_path / "broken.toml").write_text("id = ")
    with pytest.raises(ksleuth.Error, match=r"broken\.toml:1"):
        ksleuth.Analyzer(rules=[tmp_path])
    with pytest.raises(TypeError, match="a log is a path"):
        analyzer.analyze(7)


def test_a_streams_own_exception_is_the_cause(analyzer):
    class Failing:
        def read(self, _size):
            raise TimeoutError("the store is slow")

    with pytest.raises(
        ksleuth.Error, match=r"remote\.log: TimeoutError: the store is slow"
    ) as raised:
        analyzer.scan(("remote.log", Failing()))
    assert isinstance(raised.value.__cause__, TimeoutError)


def test_a_digest_needs_the_rules_that_made_it(analyzer, tmp_path):
    (tmp_path / "gremlins.toml").write_text(RULE)
    own = ksleuth.Analyzer(rules=[tmp_path])
    digest = own.scan(("rack.log", b"WARN Found gremlins\n"))
    assert roots(own.finish(digest)) == ["gremlins"]
    with pytest.raises(ksleuth.Error, match=r"rack\.log was made with other rules"):
        analyzer.finish(digest)
    with pytest.raises(ksleuth.Error, match="other rules"):
        ksleuth.merge([analyzer.scan(FULL_DISK), digest])


def test_other_threads_run_during_a_scan(tmp_path):
    """Only a Python thread writes to the pipe, so a scan that held the GIL would wait forever."""
    os.mkfifo(tmp_path / "pipe")
    script = f"""
import pathlib, threading, ksleuth
pipe = pathlib.Path({str(tmp_path / "pipe")!r})
threading.Thread(target=pipe.write_bytes, args=[{FULL_DISK!r} * 10_000]).start()
print(ksleuth.analyze(pipe))
"""
    assert b"disk-full" in subprocess.check_output([sys.executable, "-c", script], timeout=120)


def test_it_still_works_in_a_forked_process():
    assert roots(ksleuth.analyze(FULL_DISK)) == ["disk-full"]
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert roots(pool.apply_async(ksleuth.analyze, [FULL_DISK]).get(120)) == ["disk-full"]
