"""Diagnoses a fleet's logs on Spark. It needs the `spark` extra.

The driver lists the files (`files`). Executors scan them and keep the digests, and send back only
their outlines, from which the driver plans the clusters. Each cluster's digests then go to one
executor, which diagnoses them (`tasks`) and makes a row of the result (`rows`).
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from os import PathLike, fspath
from typing import Any, NamedTuple

from .. import ClusterPlan, Error

try:
    from pyspark import SparkContext, StorageLevel
    from pyspark.sql import DataFrame, SparkSession

    from . import files, rows, tasks
except ModuleNotFoundError as missing:
    missing.msg += "; install ksleuth's wheel with its extra, as in pip install 'FILE.whl[spark]'"
    raise

__all__ = ["Diagnosis", "diagnose"]


class Diagnosis(NamedTuple):
    """`incidents` has a row for each incident, and `reports` one for each cluster."""

    incidents: DataFrame
    reports: DataFrame


def diagnose(
    spark: SparkSession,
    *urls: str | PathLike[str],
    rules: Sequence[str] = (),
    since: str | None = None,
    until: str | None = None,
    tz: str | None = None,
    input_tz: Sequence[str] = (),
    clusters: Sequence[str] = (),
    storage_options: Mapping[str, Any] | None = None,
) -> Diagnosis:
    """Diagnoses each cluster in the files, folders or globs at `urls`, which fsspec opens.

    The options are those of `ksleuth.Analyzer`, and each executor must have the `rules` folders.
    `storage_options` go to fsspec.
    """
    context = spark.sparkContext
    options = tasks.Options(tuple(rules), since, until, tz, tuple(input_tz), tuple(clusters))
    planner = tasks.analyzer(options)
    names = [fspath(url) for url in urls]
    found = files.find(names, storage_options or {})
    batches = files.into_batches(found, context.defaultParallelism)
    attempts = _attempts(context)
    scanned = context.parallelize(batches, len(batches)).flatMap(
        lambda batch: tasks.scan(batch, options, attempts)
    )
    # If an executor is lost with some of these, Spark scans their files again.
    scanned.persist(StorageLevel.DISK_ONLY)
    try:
        outlines = scanned.map(lambda file: (file.number, file.has_logs, file.outline)).collect()
        if not any(has_logs for _, has_logs, _ in outlines):
            raise Error(f"no log could be read in {', '.join(names)}")
        plans = planner.plan([outline for _, _, outline in sorted(outlines)])
        shared = context.broadcast((plans, _clusters_by_file(plans)))
        by_cluster = scanned.flatMap(
            lambda file: [(cluster, file.digest) for cluster in shared.value[1][file.number]]
        ).groupByKey(len(plans), partitionFunc=int)
        results = by_cluster.map(
            lambda group: rows.of_cluster(
                tasks.finish(group[1], shared.value[0][group[0]], options)
            )
        )
        # A busy cluster's report has many megabytes, and some dozens of them would fill the heap.
        table = spark.createDataFrame(results, rows.SCHEMA).persist(StorageLevel.DISK_ONLY)
        table.count()
    finally:
        scanned.unpersist()
    return Diagnosis(table.selectExpr("cluster", "inline(incidents)"), table.drop("incidents"))


def _clusters_by_file(plans: Sequence[ClusterPlan]) -> Mapping[int, list[int]]:
    clusters = defaultdict(list)
    for cluster, plan in enumerate(plans):
        for file in plan.digests:
            clusters[file].append(cluster)
    return clusters


def _attempts(context: SparkContext) -> int:
    """How often Spark tries a task. On a local master, only its name can ask for more than once."""
    if local := re.fullmatch(r"local(?:\[[^,]*(?:,\s*(\d+))?\])?", context.master or ""):
        return int(local[1] or 1)
    return int(context.getConf().get("spark.task.maxFailures", "4"))
