"""Lists the files, and shares them out among tasks."""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Mapping, Sequence
from glob import has_magic
from typing import Any, NamedTuple

from fsspec import AbstractFileSystem
from fsspec.core import url_to_fs

from .. import Error

# A task of this size takes a few seconds, which is what its loss or a straggler then costs.
BYTES_PER_TASK = 512 << 20
TASKS_PER_CORE = 2


class File(NamedTuple):
    """`name` is what reports call it. One with a `problem` is not opened."""

    name: str
    store: AbstractFileSystem
    path: str
    size: int
    problem: str | None = None


# Each file comes with its position among all.
Batch = list[tuple[int, File]]


def find(urls: Sequence[str], storage_options: Mapping[str, Any]) -> list[File]:
    """Each file once, sorted by name."""
    found = {file.name: file for url in urls for file in _below(url, storage_options)}
    if all(file.problem for file in found.values()):
        problems = "".join(f"\n{file.name}: {file.problem}" for file in found.values())
        raise Error(f"no log could be read{problems}")
    return [found[name] for name in sorted(found)]


def _below(url: str, storage_options: Mapping[str, Any]) -> Iterator[File]:
    store, root = url_to_fs(url, **storage_options)
    entries = {}
    for path in store.glob(root) if has_magic(root) and not store.exists(root) else [root]:
        entries.update(store.find(path, detail=True))
    if not entries:
        yield File(url, store, root, 0, "there is no file there")
    for path, entry in entries.items():
        name = store.unstrip_protocol(path).removeprefix("file://")
        # Opening a pipe could block forever.
        is_regular = entry.get("type") == "file" or store.isfile(path)
        problem = None if is_regular else "not a regular file"
        yield File(name, store, path, entry.get("size") or 0, problem)


def into_batches(files: Sequence[File], cores: int) -> list[Batch]:
    """Batches of about equal size, the largest first."""
    wanted = max(TASKS_PER_CORE * cores, sum(file.size for file in files) // BYTES_PER_TASK)
    batches: list[Batch] = [[] for _ in range(min(wanted, len(files)))]
    loads = [(0, 0, position) for position in range(len(batches))]
    for number, file in sorted(enumerate(files), key=lambda pair: -pair[1].size):
        size, count, position = loads[0]
        batches[position].append((number, file))
        heapq.heapreplace(loads, (size + file.size, count + 1, position))
    return [batches[position] for _, _, position in sorted(loads, reverse=True)]
