"""Write a folder's files again from its ledger, or a batch as one Excel, WARC or Parquet file."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from batchscraper.cli import flags
from batchscraper.model.errors import ExitCode, InputError
from batchscraper.operations.folders import FILE_NAMES, export_file, export_folder


def configure(parser: ArgumentParser) -> None:
    flags.add_folder(parser)
    flags.add_batch(parser)
    parser.add_argument(
        "--format",
        choices=list(FILE_NAMES),
        type=str.lower,
        help=f"Write only that file into the folder: {', '.join(FILE_NAMES.values())}.",
    )
    parser.add_argument(
        "--to", type=Path, metavar="FILE", help="With --format, write this new file instead."
    )


def execute(arguments: Namespace) -> ExitCode:
    notes: list[str] = []
    if kind := arguments.format:
        path, rows, notes = export_file(arguments.folder, kind, arguments.to, arguments.batch)
    elif arguments.to:
        raise InputError("--to needs --format.")
    else:
        path, rows = arguments.folder, export_folder(arguments.folder, arguments.batch)["requested"]
    print(f"Wrote {rows:,} {'row' if rows == 1 else 'rows'} to {path}.", *notes, sep="\n")
    return ExitCode.FINISHED
