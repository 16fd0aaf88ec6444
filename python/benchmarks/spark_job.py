"""Times the Spark job beside the program on the same cores: spark_job.py FOLDER [RUNS].

It needs an installed wheel with the `spark` extra, and that environment's programs on the PATH.
"""

from __future__ import annotations

import os
import pickle
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path

import ksleuth

LOOPBACK = {"SPARK_LOCAL_IP": "127.0.0.1"}


def seconds(*command: str) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True, env={**os.environ, **LOOPBACK})
    return time.perf_counter() - start


def on_spark(folder: str) -> float:
    script = shutil.which("ksleuth-spark.py") or sys.exit("ksleuth-spark.py is not on the PATH")
    options = ["--master", "local[*]", "--conf", "spark.ui.enabled=false"]
    with tempfile.TemporaryDirectory() as output:
        return seconds("spark-submit", *options, script, folder, "--output", output)


def print_sizes(files: list[Path]) -> None:
    analyzer, digests, packed, outlines = ksleuth.Analyzer(), 0, 0, 0
    for file in files:
        digest = analyzer.scan(file)
        pickled = pickle.dumps(digest)
        digests += len(pickled)
        packed += len(zlib.compress(pickled, 1))
        outlines += len(pickle.dumps(analyzer.outline(digest)))
    logs = sum(file.stat().st_size for file in files)
    print(f"logs      {logs / 1e9:.2f} GB in {len(files)} files")
    print(f"digests   {digests / logs:.1%} of that, {packed / logs:.1%} deflated")
    print(f"outlines  {outlines / len(files):.0f} bytes a file")


def main(folder: str, runs: str = "3") -> None:
    print_sizes([path for path in Path(folder).rglob("*") if path.is_file()])
    pairs = [
        (seconds("ksleuth", "analyze", folder, "--format", "json"), on_spark(folder))
        for _ in range(int(runs))
    ]
    program, spark = (statistics.median(times) for times in zip(*pairs))
    ratio = statistics.median(spark / program for program, spark in pairs)
    print(f"time      {program:.1f} s for the program, {spark:.1f} s on Spark: {ratio:.1f}x")


if __name__ == "__main__":
    main(*sys.argv[1:])
