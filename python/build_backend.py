"""maturin's build backend, which here also puts the program in the wheel.

maturin builds a module or a program, but not both. A launcher in Python would start slowly.
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import maturin
from maturin import (
    get_requires_for_build_editable,
    get_requires_for_build_wheel,
)

__all__ = [
    "UnsupportedOperation",
    "build_editable",
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_editable",
    "get_requires_for_build_wheel",
    "prepare_metadata_for_build_wheel",
]

SCRIPTS = Path("python/wheel-data/scripts")
Settings = Mapping[str, Any]

os.environ["MATURIN_NO_MISSING_BUILD_BACKEND_WARNING"] = "1"


def prepare_metadata_for_build_wheel(
    metadata_directory: str, config_settings: Settings | None = None
) -> str:
    SCRIPTS.mkdir(parents=True, exist_ok=True)
    return maturin.prepare_metadata_for_build_wheel(metadata_directory, config_settings)


def build_wheel(
    wheel_directory: str,
    config_settings: Settings | None = None,
    metadata_directory: str | None = None,
) -> str:
    with program_among_scripts():
        return maturin.build_wheel(wheel_directory, config_settings, metadata_directory)


def build_editable(
    wheel_directory: str,
    config_settings: Settings | None = None,
    metadata_directory: str | None = None,
) -> str:
    with program_among_scripts():
        return maturin.build_editable(wheel_directory, config_settings, metadata_directory)


class UnsupportedOperation(Exception):  # noqa: N818
    """PEP 517 has this name for it."""


def build_sdist(sdist_directory: str, config_settings: Settings | None = None) -> str:  # noqa: ARG001
    raise UnsupportedOperation("ksleuth is built from its repository; ask for a wheel")


@contextmanager
def program_among_scripts() -> Iterator[None]:
    """KSLEUTH_PROGRAM can name one that is built already."""
    SCRIPTS.mkdir(parents=True, exist_ok=True)
    try:
        shutil.copy(os.environ.get("KSLEUTH_PROGRAM") or build_program(), SCRIPTS)
        yield
    finally:
        shutil.rmtree(SCRIPTS.parent)


def build_program() -> str:
    if not shutil.which("cargo"):
        raise SystemExit("Building ksleuth needs Rust 1.95 or later. A built wheel needs none.")
    cargo = ["cargo", "build", "--locked", "--release", "--package", "ksleuth"]
    printed = subprocess.check_output([*cargo, "--message-format", "json-render-diagnostics"])
    programs = [json.loads(line).get("executable") for line in printed.splitlines()]
    return str(next(filter(None, programs)))
