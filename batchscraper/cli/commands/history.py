"""Print one line for each entry and batch of a folder, oldest first: CSV, JSON Lines or Parquet."""

import codecs
import sys
from argparse import ArgumentParser, Namespace
from contextlib import nullcontext
from pathlib import Path
from typing import IO

from batchscraper.cli import flags
from batchscraper.export.atomic import replacing
from batchscraper.export.history import HISTORY_KEYS, write_history_csv, write_json_lines
from batchscraper.ledger import Ledger
from batchscraper.model.errors import ExitCode, InputError
from batchscraper.model.extras import require
from batchscraper.operations.folders import check_new_file
from batchscraper.operations.history import History, HistoryFilter

_FORMATS = {".csv": "csv", ".json": "json", ".jsonl": "json", ".parquet": "parquet"}


def configure(parser: ArgumentParser) -> None:
    flags.add_folder(parser)
    parser.add_argument(
        "--url", action="append", default=[], help="Only this page, by URL or url_hash. Repeatable."
    )
    flags.add_names(parser, "--fields", "Only these fields of data, such as price,availability.")
    parser.add_argument(
        "--since", metavar="WHEN", help="From a date or time (2026-03-01, in UTC), or an age (7d)."
    )
    parser.add_argument(
        "--changes-only",
        action="store_true",
        help="Only a page's first line, and those that differ from the line before.",
    )
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument(
        "--json", dest="format", action="store_const", const="json", help="Print JSON Lines."
    )
    formats.add_argument(
        "--format",
        choices=["csv", "json", "parquet"],
        type=str.lower,
        help="Default: what the ending of --to says, or csv.",
    )
    parser.add_argument(
        "--to", type=Path, metavar="FILE", help="Write this new file, not standard output."
    )


def execute(arguments: Namespace) -> ExitCode:
    to: Path | None = arguments.to
    kind = arguments.format or _FORMATS.get(to.suffix.lower() if to else "", "csv")
    if to:
        check_new_file(to)
    if kind == "parquet":
        require("parquet", "pyarrow")
        if not to and sys.stdout.isatty():
            raise InputError("Parquet is not for a terminal; add --to FILE, or redirect it.")
    wanted = HistoryFilter(arguments.url, arguments.fields, arguments.since, arguments.changes_only)
    with Ledger(arguments.folder, to_read=True) as ledger:
        history = History(ledger, wanted)
        with replacing(to) if to else nullcontext(sys.stdout.buffer) as file:
            if to and kind == "csv":
                file.write(codecs.BOM_UTF8)  # what makes Excel read it as UTF-8
            _write(file, history, kind)
    if arguments.url and not history.batches:
        print(f"No batch in {arguments.folder} lists that URL.", file=sys.stderr)
    return ExitCode.FINISHED


def _write(file: IO[bytes], history: History, kind: str) -> None:
    if kind == "json":
        write_json_lines(file, history.lines())
    elif kind == "csv":
        write_history_csv(file, history.lines(), history.fields, history.inputs)
    else:
        from batchscraper.export.parquet import write_rows

        write_rows(file, history.lines(), HISTORY_KEYS, history.contracts, history.fields)
