"""Finds the root cause of an Apache Kafka incident in its logs.

>>> import ksleuth
>>> report = ksleuth.analyze(b"java.io.IOException: No space left on device")
>>> report.to_dict()["findings"][0]["rule"]
'disk-full'
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from ._native import Analyzer, ClusterPlan, Digest, Error, Outline, Report, __version__, merge

if TYPE_CHECKING:
    from ._native import _Log

__all__ = [
    "Analyzer",
    "ClusterPlan",
    "Digest",
    "Error",
    "Outline",
    "Report",
    "__version__",
    "analyze",
    "merge",
]


def analyze(*logs: _Log) -> Report:
    """Diagnoses files, folders, archives or bytes with the built-in rules."""
    return Analyzer().analyze(*logs)
