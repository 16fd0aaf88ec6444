"""Real Spark, with a master, two workers and their executors as processes on loopback."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import fsspec
import pyspark
import pytest
import zstandard
from faulty_store import FaultyStore
from pyspark.sql import SparkSession

import ksleuth
from ksleuth.spark import diagnose, files

CLUSTERS = 20
SETTINGS = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.shuffle.partitions": "2",
}


@pytest.fixture(scope="module", autouse=True)
def environment(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_HOME", str(Path(pyspark.__file__).parent))
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_LOCAL_DIRS", str(tmp_path_factory.mktemp("spark")))
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        yield


@pytest.fixture(scope="module")
def spark(environment):  # noqa: ARG001
    builder = SparkSession.builder.master("local-cluster[2,1,1024]").config(map=SETTINGS)
    session = builder.getOrCreate()
    session.sparkContext.addPyFile(str(Path(__file__).with_name("faulty_store.py")))
    yield session
    session.stop()


@pytest.fixture(scope="module")
def fleet(samples, tmp_path_factory):
    """Two clusters stay in their archives, and one has a damaged file."""
    folder = tmp_path_factory.mktemp("fleet")
    archives = sorted(samples.glob("*/logs.tar.zst"))[:CLUSTERS]
    for archive in archives[:2]:
        shutil.copy(archive, folder / f"{archive.parent.name}.tar.zst")
    for archive in archives[2:]:
        with zstandard.open(archive) as stream, tarfile.open(fileobj=stream, mode="r|") as tar:
            tar.extractall(folder / archive.parent.name, filter="data")
    (folder / archives[2].parent.name / "damaged.log.gz").write_bytes(b"\x1f\x8b\x08 not gzip")
    return folder


@pytest.fixture(scope="module")
def expected(fleet, command_line):
    report = command_line(fleet)
    assert len(report["clusters"]) == CLUSTERS
    return report


def whole_incidents(report):
    """All that each says, with its findings in place of their ids, which depend on what else was
    read. Only a report on several clusters says which incidents coincide."""
    findings = {it["id"]: {**it, "id": None} for it in report["findings"]}
    references = {"root", "findings", "cause", "effect", "finding"}

    def resolved(value, key=None):
        if isinstance(value, dict):
            return {key: resolved(it, key) for key, it in value.items() if key != "coincides_with"}
        if isinstance(value, list):
            return [resolved(it, key) for it in value]
        return findings[value] if key in references and isinstance(value, int) else value

    return {(it["cluster"], it["key"]): resolved(it) for it in report["incidents"]}


def assert_same_incidents(diagnosis, expected):
    reports = [json.loads(row.report) for row in diagnosis.reports.collect()]
    assert len(reports) == CLUSTERS
    ours = {key: it for report in reports for key, it in whole_incidents(report).items()}
    theirs = whole_incidents(expected)
    assert ours == theirs

    rows = diagnosis.incidents.collect()
    assert len(rows) == len(theirs) > CLUSTERS // 2
    for row in rows:
        incident = theirs[row.cluster, row.key]
        for name in ("severity", "status", "start", "end", "confidence", "impact"):
            assert row[name] == incident[name]
        assert (row.rule, row.node) == (incident["root"]["rule"], incident["root"]["node"])


def problems(diagnosis):
    return sorted(problem for row in diagnosis.reports.collect() for problem in row.problems)


def test_the_incidents_are_those_of_the_command_line(spark, fleet, expected):
    diagnosis = diagnose(spark, fleet)
    assert_same_incidents(diagnosis, expected)
    skipped = [f"{file['path']}: skipped: {file['reason']}" for file in expected["skipped"]]
    assert problems(diagnosis) == sorted(skipped)
    assert any("damaged.log.gz" in problem for problem in skipped)


def test_they_are_the_same_when_an_executor_is_killed(spark, fleet, expected, tmp_path):
    # In the last task, so that the executor takes finished digests with it.
    cores = spark.sparkContext.defaultParallelism
    _, last_file = files.into_batches(files.find([str(fleet)], {}), cores)[-1][-1]
    faults = {last_file.path: "kills-the-executor"}
    fsspec.register_implementation("faulty", FaultyStore)
    options = {"faults": faults, "journal": str(tmp_path)}
    diagnosis = diagnose(spark, f"faulty://{fleet}", storage_options=options)
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "kills-the-executor").read_text()), 0)
    assert_same_incidents(diagnosis, expected)
    assert len(problems(diagnosis)) == len(expected["skipped"])


def test_a_failing_store_is_tried_again_before_it_becomes_a_note(spark, samples, tmp_path):
    logs = samples / "gc-pause-zookeeper/logs"
    flaky, lost = logs / "prod-kafka-a/kafkaServer-gc.log", logs / "prod-kafka-b/controller.log"
    faults = {str(flaky): "times-out-once", str(lost): "always-times-out"}
    fsspec.register_implementation("faulty", FaultyStore)
    options = {"faults": faults, "journal": str(tmp_path)}
    diagnosis = diagnose(spark, f"faulty://{logs}", tmp_path / "gone", storage_options=options)
    assert (tmp_path / "times-out-once").exists()
    assert [row.rule for row in diagnosis.incidents.collect()] == ["gc-long-pause"]
    assert set(problems(diagnosis)) == {
        f"{lost}: skipped: TimeoutError: the store is slow",
        f"{tmp_path / 'gone'}: skipped: there is no file there",
    }


def test_it_is_an_error_if_there_is_no_log(spark, tmp_path):
    with pytest.raises(ksleuth.Error, match=f"{tmp_path}: there is no file"):
        diagnose(spark, tmp_path)
    (tmp_path / "client.jar").write_bytes(b"PK")
    with pytest.raises(ksleuth.Error, match=f"no log could be read in {tmp_path}"):
        diagnose(spark, tmp_path)


def test_spark_submit_saves_reports_that_the_program_opens(samples, scripts, tmp_path):
    settings = [word for pair in SETTINGS.items() for word in ("--conf", "=".join(pair))]
    submit = [scripts / "spark-submit", "--master", "local[2]", *settings]
    logs = [samples / "[dm]i*/logs.tar.zst", samples / "healthy/logs.tar.zst"]
    command = [*submit, scripts / "ksleuth-spark.py", *logs, "-o", tmp_path, "--tz", "UTC"]
    printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert "Reports: 3" in printed

    incidents = list(map(json.loads, (tmp_path / "incidents.jsonl").read_text().splitlines()))
    assert {it["cluster"] for it in incidents} == {"disk-full", "missing-acl"}
    assert all(it["start"].endswith(("Z", "+00:00")) for it in incidents)
    opened = subprocess.check_output([scripts / "ksleuth", tmp_path / "reports/disk-full.json"])
    assert b"CAUSE  disk-full" in opened

    again = subprocess.run(command, capture_output=True, text=True)
    assert again.returncode == 2
    assert "is not empty" in again.stdout + again.stderr
