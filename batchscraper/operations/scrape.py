"""The Python call. The crawl gets a process of its own, as Twisted runs only once in each."""

import io
import json
import mmap
import os
import shutil
import subprocess
import sys
from array import array
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any, overload

import orjson

from batchscraper.child import Child
from batchscraper.lists.source import write_items
from batchscraper.model.errors import CommandError, ExitCode, InputError
from batchscraper.model.options import Options
from batchscraper.model.row import Row


class Rows(Sequence[Row]):
    """Rows in the list's order, read from disk on use. A later batch does not change them."""

    def __init__(self, path: Path) -> None:
        with ExitStack() as stack:
            file: IO[bytes] = stack.enter_context(path.open("rb"))
            if sys.platform == "win32":  # where a file that is mapped could not be replaced
                shutil.copyfileobj(file, copy := stack.enter_context(TemporaryFile()))
                copy.flush()
                file = copy
            self._starts = array("Q", [0])
            file.seek(0)
            self._starts.extend(accumulate(map(len, file)))
            self._text = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if len(self) else b""

    def __len__(self) -> int:
        return len(self._starts) - 1

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> list[Row]: ...
    def __getitem__(self, index: int | slice) -> Row | list[Row]:
        at = range(len(self))[index]
        if isinstance(at, range):
            return [self[each] for each in at]
        row: Row = orjson.loads(self._text[self._starts[at] : self._starts[at + 1]])
        return row

    def __repr__(self) -> str:
        return f"<{len(self):,} rows>"


@dataclass(frozen=True)
class Result:
    """What `scrape` returns: the output folder, the rows and the report."""

    folder: Path
    rows: Rows
    report: dict[str, Any] = field(repr=False)  # report.json
    exit_code: int  # 0, or 3 if the batch is below min_valid_rate


def scrape(
    urls: str | os.PathLike[str] | Iterable[Any] | None = None,
    *,
    settings: Mapping[str, Any] | None = None,
    quiet: bool = False,
    **options: Any,
) -> Result:
    """Run a batch, as `batchscraper run` does, and return its rows and report.

    `urls` is a list file, or any iterable of URLs or of dicts that hold one. `settings` are
    Scrapy's, and `quiet` keeps the progress and the summary off standard error.

    Raises InputError for a bad option, list or contract, and CommandError if the batch could not
    finish. Ctrl-C pauses the batch and is raised again; the same call carries on.
    """
    is_named = urls is None or isinstance(urls, str | os.PathLike)
    given = {
        name: os.fspath(value) if isinstance(value, os.PathLike) else value
        for name, value in (options | ({"urls": urls} if is_named else {})).items()
    }
    checked = Options.parse(given)
    if checked.urls == "-":
        raise InputError("To read standard input, pass its lines: scrape(sys.stdin).")
    with TemporaryDirectory(prefix="batchscraper-") as work:
        request = {
            "options": checked.model_dump(mode="json", exclude_unset=True),
            "settings": dict(settings or {}),
            "items": None if is_named else _spool(urls, checked, Path(work, "list.json")),
            "ending": str(ending_path := Path(work, "ending.json")),
        }
        last_message = _run_child(request, quiet)
        if not ending_path.exists():
            raise CommandError(
                f"The crawler's process died; the same call carries on. {last_message}"
            )
        code, error, folder = json.loads(ending_path.read_text("utf-8"))
    if code == ExitCode.INTERRUPTED:
        raise CommandError("The batch was paused from outside; the same call carries on.")
    if code not in (ExitCode.FINISHED, ExitCode.BELOW_VALID_RATE):
        refusal = InputError if code == ExitCode.BAD_INPUT else CommandError
        raise refusal(error or f"The batch could not finish. {last_message}")
    report = orjson.loads(Path(folder, "report.json").read_bytes())
    return Result(Path(folder), Rows(Path(folder, "results.jsonl")), report, code)


def _spool(items: Any, options: Options, path: Path) -> str:
    if options.urls_from:
        raise InputError("Give either urls or urls_from, not both.")
    # Iterating these would give their keys or bytes, and each would pass for a bad URL.
    if hasattr(items, "columns"):
        raise InputError("Pass a data frame's rows, as in frame.to_dict('records'), or one column.")
    if isinstance(items, Mapping | bytes) or not isinstance(items, Iterable):
        raise InputError("urls takes a path, or an iterable of URLs or of dicts.")
    with path.open("wb") as file:
        write_items(items, file)
    return str(path)


def _run_child(request: dict[str, Any], quiet: bool) -> str:
    """Run the crawl to its end, and return the last line of its messages."""
    try:
        child = Child(
            "batchscraper.operations.scrape_process",
            request,
            env={"PYTHONIOENCODING": "utf-8"},
            stdout=None,
            stderr=subprocess.PIPE,
        )
    except TypeError:
        raise InputError("Settings must be plain values; name a class by its path.") from None
    assert child.process.stderr
    with io.TextIOWrapper(child.process.stderr, "utf-8", "replace") as messages:
        try:
            return _relay(messages, quiet)
        except BaseException:
            child.ask_to_stop()  # it pauses the batch; a second Ctrl-C kills it
            _relay(messages, quiet)
            raise
        finally:
            child.stop()


def _relay(lines: Iterable[str], quiet: bool) -> str:
    """A notebook shows what is written to sys.stderr, and not what a child writes."""
    line = ""
    for line in lines:
        if not quiet:
            print(line, end="", file=sys.stderr, flush=True)
    return line.strip()
