"""Atomic writes: a file appears whole or not at all."""

import errno
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from batchscraper.model.errors import CommandError


@contextmanager
def replacing(path: Path, encoding: str | None = None) -> Iterator[IO[Any]]:
    """Write beside the path, and take its place at the end. Binary unless given an encoding."""
    partial = path.with_name(f".{path.name}.partial")
    mode, newline = ("w", "") if encoding else ("wb", None)
    try:
        with partial.open(mode, buffering=2**18, encoding=encoding, newline=newline) as file:
            yield file
        _rename(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def check_replaceable(paths: Iterable[Path]) -> None:
    """Raises CommandError if a program holds one. Windows then refuses even this empty rename."""
    for path in paths:
        with suppress(FileNotFoundError):
            _rename(path, path)


def _rename(source: Path, path: Path) -> None:
    try:
        source.replace(path)
    except OSError as error:
        if not isinstance(error, PermissionError) and error.errno != errno.EBUSY:
            raise
        raise CommandError(
            f"{path} is open in another program, such as Excel, or is locked. Nothing is lost: "
            "close it, and run the same command again."
        ) from None
