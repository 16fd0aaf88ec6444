"""What runs on the executors."""

from __future__ import annotations

import pickle
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from pyspark import TaskContext

from .. import Analyzer, ClusterPlan, Digest, Error, Outline, Report, merge
from .files import Batch, File

# Another attempt would end the same.
LASTING_FAILURES = (FileNotFoundError, IsADirectoryError, PermissionError)


class Options(NamedTuple):
    rules: tuple[str, ...]
    since: str | None
    until: str | None
    tz: str | None
    input_tz: tuple[str, ...]
    clusters: tuple[str, ...]


class Scanned(NamedTuple):
    number: int
    has_logs: bool
    outline: Outline
    # It stays pickled until its cluster is diagnosed, as the steps between only pass it on.
    digest: bytes


@lru_cache(maxsize=1)
def analyzer(options: Options) -> Analyzer:
    """A Python worker keeps it from task to task. Spark gives a task one core."""
    return Analyzer(**options._asdict(), threads=1)


def scan(batch: Batch, options: Options, attempts: int) -> Iterator[Scanned]:
    task = TaskContext.get()
    is_last_attempt = task is None or task.attemptNumber() + 1 >= attempts
    scanner = analyzer(options)
    for number, file in batch:
        digest = _scan_file(scanner, file, is_last_attempt)
        yield Scanned(number, bool(digest.paths), scanner.outline(digest), pickle.dumps(digest))


def _scan_file(scanner: Analyzer, file: File, is_last_attempt: bool) -> Digest:
    """A store's failure is left to Spark's retries, and only then becomes a note."""
    if file.problem:
        return scanner.skip(file.name, file.problem)
    try:
        with file.store.open(file.path, "rb") as stream:
            return scanner.scan((file.name, stream))
    except Exception as error:
        cause = error.__cause__ if isinstance(error, Error) and error.__cause__ else error
        if not (is_last_attempt or isinstance(cause, LASTING_FAILURES)):
            raise
        return scanner.skip(file.name, f"{type(cause).__name__}: {cause}")


def finish(digests: Iterable[bytes], plan: ClusterPlan, options: Options) -> Report:
    return analyzer(options).finish(merge(map(pickle.loads, digests)), plan)
