"""A diff's pages as a listing or as CSV, with the changes first."""

import csv
import io
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from tempfile import SpooledTemporaryFile
from typing import Any

from batchscraper.cli.tables import plain, show_value
from batchscraper.compare.changes import masked_input
from batchscraper.compare.diff import CHANGES, Change, Kind
from batchscraper.compare.differences import Difference
from batchscraper.export.tabular import cell
from batchscraper.model.urls import mask_passwords

_ORDER = (*CHANGES, Kind.UNKNOWN, Kind.UNCHANGED)
_CONTEXT = 30
_LONGEST_INPUT = 120
_BYTES_IN_MEMORY = 2**20


def print_changes(changes: Iterable[Change]) -> None:
    encoding = sys.stdout.encoding

    def listing(change: Change) -> bytes:
        return "".join(f"{plain(line)}\n" for line in _describe(change)).encode(encoding, "replace")

    _print_by_kind(changes, listing)


def print_changes_csv(changes: Iterable[Change], inputs: Sequence[str]) -> None:
    """A line for each changed value, and for each page of another kind."""

    def records(change: Change) -> bytes:
        page = change.as_json()
        theirs = [page["change"], *map(page["input"].get, inputs)]
        ours = [page["reason"], page["url"], page["custom_id"]]
        places = change.differences or [Difference("", None, None)]
        return _csv([*theirs, *place, *ours] for place in places)

    names = ["field", "before", "after", "reason", "url", "custom_id"]
    sys.stdout.buffer.write(_csv([["change", *(f"input.{name}" for name in inputs), *names]]))
    _print_by_kind(changes, records)


def _print_by_kind(changes: Iterable[Change], encode: Callable[[Change], bytes]) -> None:
    """Each kind waits in a temporary file, as there can be millions."""
    with ExitStack() as stack:
        files = {k: stack.enter_context(SpooledTemporaryFile(_BYTES_IN_MEMORY)) for k in _ORDER}
        for change in changes:
            files[change.kind].write(encode(change))
        sys.stdout.flush()
        for file in files.values():
            file.seek(0)
            shutil.copyfileobj(file, sys.stdout.buffer)


def _csv(records: Iterable[Sequence[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(cell, record) for record in records)
    return text.getvalue().encode()


def _describe(change: Change) -> Iterator[str]:
    entry, reason = change.entry, change.reason
    if reason == "http_error":
        reason = f"HTTP {entry.http_status}"
    columns = {"custom_id": mask_passwords(entry.custom_id or "")} | masked_input(entry.input)
    theirs = ", ".join(f"{name}: {value}" for name, value in columns.items() if value)
    if len(theirs) > _LONGEST_INPUT:
        theirs = theirs[:_LONGEST_INPUT] + "…"
    notes = (f" ({reason})" if reason else "") + (f"  [{theirs}]" if theirs else "")
    yield f"{change.kind:9} {mask_passwords(entry.url)}{notes}"
    for path, old, new in change.differences:
        if isinstance(old, str) and isinstance(new, str):
            same = len(os.path.commonprefix([old, new]))  # noqa: RUF071
            if same > 2 * _CONTEXT:
                old, new = (f"…{text[same - _CONTEXT :]}" for text in (old, new))
        yield f"{'':11} {path}: {show_value(old)} -> {show_value(new)}"
