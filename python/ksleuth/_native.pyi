from collections.abc import Iterable, Sequence
from os import PathLike
from typing import Any, Protocol, final

from typing_extensions import Self, TypeAlias

__all__ = [
    "Analyzer",
    "ClusterPlan",
    "Digest",
    "Error",
    "Outline",
    "Report",
    "__version__",
    "merge",
]
__version__: str

class _Stream(Protocol):
    def read(self, size: int, /) -> bytes: ...

_Path: TypeAlias = str | PathLike[str]
_Bytes: TypeAlias = bytes | bytearray
_Log: TypeAlias = _Path | _Bytes | tuple[str, _Bytes | _Stream]

class Error(Exception):
    """Logs, rules or a digest could not be used. The message names the file."""

@final
class Analyzer:
    """Applies the built-in rules, and those in the folders `rules`, to logs.

    The other options are the command line's flags of those names; `clusters` is `--cluster`.
    A log is a path, bytes, or a name paired with bytes or a binary file.
    """

    def __new__(
        cls,
        *,
        rules: Sequence[_Path] = ...,
        since: str | None = None,
        until: str | None = None,
        tz: str | None = None,
        input_tz: Sequence[str] = ...,
        clusters: Sequence[str] = ...,
        detailed: bool = False,
        threads: int | None = None,
    ) -> Self: ...
    def analyze(self, *logs: _Log) -> Report:
        """Scans the logs and diagnoses them. A bad file among good ones is a note in the report."""

    def scan(self, *logs: _Log) -> Digest:
        """Reads the logs, and keeps what a diagnosis needs of them."""

    def skip(self, name: str, reason: str) -> Digest:
        """The digest of a file that could not be opened, which a report then lists."""

    def finish(self, digest: Digest, cluster: ClusterPlan | None = None) -> Report:
        """Diagnoses a digest, or only one cluster in it."""

    def outline(self, digest: Digest) -> Outline:
        """The little of a digest that `plan` needs."""

    def plan(self, outlines: Sequence[Outline]) -> list[ClusterPlan]:
        """Tells the clusters apart, and says which digests each needs."""

@final
class Digest:
    """What a scan kept of some logs. It can be pickled for the same version with the same rules."""

    @property
    def paths(self) -> list[str]:
        """The files that were read, wholly or in part."""

    @property
    def problems(self) -> list[tuple[str, str]]:
        """Each file that could not be read, or not to its end, with the reason."""

@final
class Outline:
    """What a digest says of the clusters that its logs are of."""

@final
class ClusterPlan:
    """Which logs make up one cluster."""

    @property
    def name(self) -> str | None:
        """The logs that could be tied to no cluster have none, nor has a lone one with no id."""

    @property
    def digests(self) -> list[int]:
        """The positions, among the outlines, of the digests that have some of its logs."""

@final
class Report:
    """Everything that an analysis found. As a string, it is the first screen."""

    @staticmethod
    def from_json(json: str) -> Report:
        """Opens a report that this or an earlier release saved."""

    def to_json(self) -> str:
        """What `ksleuth --format json` writes."""

    def to_dict(self) -> dict[str, Any]:
        """The same as dictionaries and lists."""

    def to_text(self, *, all: bool = False) -> str:
        """The first screen, or with `all` every incident."""

    def to_markdown(self, *, all: bool = False) -> str:
        """A postmortem of the first incident, or with `all` of each."""

    def to_html(self, *, all: bool = False) -> str:
        """The same as a page. Its pictures need a detailed report."""

    def redact(self) -> Report:
        """A copy with aliases for names and addresses. A detailed report knows more of them."""

def merge(digests: Iterable[Digest]) -> Digest:
    """Makes one digest of those of different logs."""
