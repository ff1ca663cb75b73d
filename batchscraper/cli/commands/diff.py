"""Show which pages are new, changed, unchanged, gone or unknown: since the folder's previous batch,
or between the latest batches of two folders. A failed fetch is unknown, never gone."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

import orjson

from batchscraper.cli import flags
from batchscraper.cli.tables import plain, show_value
from batchscraper.model.capture import iso_time
from batchscraper.model.errors import ExitCode, InputError
from batchscraper.model.urls import mask_passwords
from batchscraper.operations.diff import Change, Comparison, Kind, compare
from batchscraper.operations.differences import differences

_SHOWN_OF_EACH_KIND = 20
_CONTEXT = 30


def configure(parser: ArgumentParser) -> None:
    flags.add_folder(parser)
    parser.add_argument(
        "other",
        type=Path,
        nargs="?",
        metavar="OTHER",
        help="Another output folder. Whichever has the older batch is taken as before.",
    )
    parser.add_argument("--json", action="store_true", help="Print a line of JSON for each page.")
    parser.add_argument(
        "--only",
        action="extend",
        default=[],
        type=lambda text: text.split(","),
        metavar="KINDS",
        help=f"List all pages of these kinds, and no others: {', '.join(Kind)}.",
    )


def execute(arguments: Namespace) -> ExitCode:
    if unknown := [kind for kind in arguments.only if kind not in list(Kind)]:
        raise InputError(f"Unknown kind {unknown[0]}; choose from {', '.join(Kind)}.")
    is_brief = not arguments.only and not arguments.json
    kinds = arguments.only or [kind for kind in Kind if arguments.json or kind != Kind.UNCHANGED]
    messages = sys.stderr if arguments.json else sys.stdout
    counts: Counter[Kind] = Counter()
    with compare(arguments.folder, arguments.other) as comparison:
        _print_heading(comparison, messages)
        for change in comparison.changes():
            counts[change.kind] += 1
            if change.kind not in kinds:
                continue
            if arguments.json:
                line = orjson.dumps(change.as_json(), option=orjson.OPT_APPEND_NEWLINE)
                sys.stdout.buffer.write(line)
            elif not is_brief or counts[change.kind] <= _SHOWN_OF_EACH_KIND:
                print("\n".join(map(plain, _describe(change))))
    print(", ".join(f"{counts[kind]:,} {kind}" for kind in Kind) + ".", file=messages)
    if is_brief and (cut := [kind for kind in kinds if counts[kind] > _SHOWN_OF_EACH_KIND]):
        print(f"Listed the first {_SHOWN_OF_EACH_KIND} of each; --only {','.join(cut)} lists all.")
    return ExitCode.FINISHED


def _print_heading(comparison: Comparison, file: TextIO) -> None:
    for name, (ledger, batch) in (("Before", comparison.before), ("After", comparison.after)):
        started = iso_time(batch.created_at)
        print(f"{name + ':':7} {ledger.folder}, {batch.uid} of {started}", file=file)
    for note in comparison.notes:
        print(plain(note), file=file)


def _describe(change: Change) -> Iterator[str]:
    reason = change.reason
    if reason == "http_error":
        reason = f"HTTP {change.entry.http_status}"
    yield f"{change.kind:9} {mask_passwords(change.entry.url)}" + (f" ({reason})" if reason else "")
    for field in change.fields:
        for path, old, new in differences(*field):
            if isinstance(old, str) and isinstance(new, str):
                same = len(os.path.commonprefix([old, new]))  # noqa: RUF071
                if same > 2 * _CONTEXT:
                    old, new = (f"…{text[same - _CONTEXT :]}" for text in (old, new))
            yield f"{'':11} {path}: {show_value(old)} -> {show_value(new)}"
