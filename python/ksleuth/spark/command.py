"""`ksleuth-spark.py`, the command for spark-submit."""

from __future__ import annotations

import argparse
import sys
from urllib.parse import quote

from fsspec.core import url_to_fs
from pyspark.sql import DataFrame, Row, SparkSession
from pyspark.sql.functions import explode, expr

from .. import Error
from . import Diagnosis, diagnose

RANK = "array_position(array('critical', 'error', 'warning', 'info'), severity)"
MOST_INCIDENTS = 30
MOST_WARNINGS = 5


def main() -> int:
    options = vars(_parser().parse_args())
    urls, output = options.pop("urls"), options.pop("output").rstrip("/")
    store, folder = url_to_fs(output)
    # The reports of an earlier run would pass for this one's.
    if store.exists(folder) and store.find(folder):
        return _fail(f"{output}: is not empty; give a new folder")
    spark = SparkSession.builder.appName("ksleuth").getOrCreate()
    # Spark's own progress takes hundreds of lines, which would bury the answer.
    spark.sparkContext.setLogLevel(spark.sparkContext.getConf().get("spark.log.level", "WARN"))
    try:
        diagnosis = diagnose(spark, *urls, **options)
        _save(diagnosis, output)
        _show(diagnosis, output)
    except (Error, ValueError) as error:
        return _fail(str(error))
    finally:
        spark.stop()
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="spark-submit ksleuth-spark.py",
        description="Diagnose each Kafka cluster in a fleet's logs.",
        epilog="`ksleuth --help` describes the other options.",
    )
    parser.add_argument("urls", nargs="+", metavar="URL", help="files, folders or globs of logs")
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        metavar="URL",
        help="a new folder for incidents.jsonl and each cluster's report",
    )
    for flag, value in (("--since", "T"), ("--until", "T"), ("--tz", "ZONE")):
        parser.add_argument(flag, metavar=value)
    for flag, name, value in (
        ("--input-tz", "input_tz", "[GLOB=]ZONE"),
        ("--cluster", "clusters", "GLOB=NAME"),
        ("--rules", "rules", "FOLDER"),
    ):
        parser.add_argument(flag, dest=name, metavar=value, action="append", default=[])
    return parser


def _worst_first(incidents: DataFrame) -> DataFrame:
    return incidents.orderBy(expr(RANK), "number", "cluster")


def _save(diagnosis: Diagnosis, output: str) -> None:
    """fsspec writes too, so that one set of URLs and credentials serves both ways."""
    store, folder = url_to_fs(output)
    store.makedirs(f"{folder}/reports", exist_ok=True)

    def save_report(row: Row) -> None:
        name = "unplaced" if row.cluster is None else quote(row.cluster, safe="")
        store.pipe_file(f"{folder}/reports/{name}.json", row.report.encode())

    diagnosis.reports.foreach(save_report)
    with store.open(f"{folder}/incidents.jsonl", "wb") as lines:
        for line in _worst_first(diagnosis.incidents).toJSON().toLocalIterator():
            lines.write(f"{line}\n".encode())


def _show(diagnosis: Diagnosis, output: str) -> None:
    problems = diagnosis.reports.select(explode("problems").alias("text")).distinct().sort("text")
    warnings = [row.text for row in problems.take(MOST_WARNINGS + 1)]
    if len(warnings) > MOST_WARNINGS:
        warnings[-1] = "more files were skipped or partly read; the reports list them"
    for warning in warnings:
        print(f"warning: {_printable(warning)}", file=sys.stderr)
    columns = ("cluster", "severity", "status", "start", "rule", "node", "confidence")
    worst = _worst_first(diagnosis.incidents).select(*columns).take(MOST_INCIDENTS)
    table = [[name.upper() for name in columns]] if worst else []
    table += [[_printable(cell or "-") for cell in row] for row in worst]
    widths = [max(map(len, column)) for column in zip(*table)]
    for cells in table:
        print("  ".join(cell.ljust(width) for cell, width in zip(cells, widths)).rstrip())
    incidents, reports = diagnosis.incidents.count(), diagnosis.reports.count()
    print(f"Incidents: {incidents}, in {output}/incidents.jsonl")
    print(f"Reports: {reports}, in {output}/reports/; open one with `ksleuth FILE`")


def _printable(text: str) -> str:
    """Names come from logs, and a terminal must not act on them."""
    return "".join(it if it.isprintable() else repr(it)[1:-1] for it in text)


def _fail(message: str) -> int:
    print(f"error: {message}", file=sys.stderr)
    return 2
