"""Atomic writes: a file appears whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any


@contextmanager
def replacing(path: Path, encoding: str | None = None) -> Iterator[IO[Any]]:
    """Write beside the path, and take its place at the end. Binary unless given an encoding."""
    partial = path.with_name(f".{path.name}.partial")
    mode, newline = ("w", "") if encoding else ("wb", None)
    try:
        with partial.open(mode, buffering=2**18, encoding=encoding, newline=newline) as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
