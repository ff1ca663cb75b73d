"""Show which pages are new, changed, unchanged, gone or unknown: since the folder's previous batch,
between two of its batches, or between two folders. A failed fetch is unknown, never gone."""

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from batchscraper.cli import flags
from batchscraper.cli.changes import print_changes, print_changes_csv
from batchscraper.cli.tables import plain
from batchscraper.compare.diff import CHANGES, Change, Comparison, Kind, parse_kinds
from batchscraper.compare.sides import compare
from batchscraper.export.history import write_json_lines
from batchscraper.model.capture import iso_time
from batchscraper.model.errors import ExitCode, InputError
from batchscraper.operations.chunk_diff import chunk_changes

_SHOWN_OF_EACH_KIND = 20


def configure(parser: ArgumentParser) -> None:
    flags.add_folder(parser)
    parser.add_argument(
        "other",
        type=Path,
        nargs="?",
        metavar="OTHER",
        help="Another output folder. Whichever has the older batch is taken as before.",
    )
    parser.add_argument(
        "--batch",
        action="append",
        default=[],
        metavar="ID",
        help="Compare this batch with the one before it. Give it twice to name both.",
    )
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument("--json", action="store_true", help="Print a line of JSON for each page.")
    formats.add_argument("--csv", action="store_true", help="Print a CSV line for each change.")
    parser.add_argument(
        "--chunks",
        action="store_true",
        help="List the chunks to add to an index and to delete from it, in place of the pages.",
    )
    about = f"List all pages of these kinds, and no others: {', '.join(Kind)}."
    flags.add_names(parser, "--only", about, "KINDS")
    flags.add_names(parser, "--fields", "Compare only these fields, such as price,availability.")
    parser.add_argument(
        "--min-change",
        metavar="AMOUNT",
        help="Ignore a number that moved by less than this: 5%% of its old value, or 0.50.",
    )
    parser.add_argument(
        "--exit-code",
        action="store_true",
        help="Exit with 4 if a page that the flags select is new, changed or gone.",
    )


def execute(arguments: Namespace) -> ExitCode:
    if arguments.chunks:
        return _list_chunks(arguments)
    only = parse_kinds(arguments.only)
    kinds = only or [kind for kind in Kind if arguments.json or kind != Kind.UNCHANGED]
    is_data = arguments.json or arguments.csv
    is_brief = not only and not is_data
    messages = sys.stderr if is_data else sys.stdout
    counts: Counter[Kind] = Counter()

    def selected(comparison: Comparison) -> Iterator[Change]:
        for change in comparison.changes():
            counts[change.kind] += 1
            is_cut = is_brief and counts[change.kind] > _SHOWN_OF_EACH_KIND
            if change.kind in kinds and not is_cut:
                yield change

    with compare(
        arguments.folder, arguments.other, arguments.batch, arguments.fields, arguments.min_change
    ) as comparison:
        _print_heading(comparison, messages)
        if arguments.json:
            write_json_lines(sys.stdout.buffer, map(Change.as_json, selected(comparison)))
        elif arguments.csv:
            print_changes_csv(selected(comparison), comparison.inputs)
        else:
            print_changes(selected(comparison))
    print(", ".join(f"{counts[kind]:,} {kind}" for kind in Kind) + ".", file=messages)
    if is_brief and (cut := [kind for kind in kinds if counts[kind] > _SHOWN_OF_EACH_KIND]):
        print(f"Listed the first {_SHOWN_OF_EACH_KIND} of each; --only {','.join(cut)} lists all.")
    has_changes = any(counts[kind] for kind in kinds if kind in CHANGES)
    return ExitCode.CHANGED if arguments.exit_code and has_changes else ExitCode.FINISHED


def _list_chunks(arguments: Namespace) -> ExitCode:
    if arguments.csv or arguments.only or arguments.fields or arguments.min_change:
        raise InputError("--chunks does not go with --csv, --only, --fields or --min-change.")
    counts: Counter[str] = Counter()
    with compare(arguments.folder, arguments.other, arguments.batch) as comparison:
        _print_heading(comparison, sys.stderr)
        for change in chunk_changes(comparison):
            counts[change["change"]] += 1
            if arguments.json:
                write_json_lines(sys.stdout.buffer, [change])
            else:
                print(plain(f"{change['change']} {change['id']} {change['url']}"))
    summary = f"Chunks to add: {counts['add']:,}. Chunks to delete: {counts['delete']:,}."
    print(summary, file=sys.stderr)
    return ExitCode.CHANGED if arguments.exit_code and counts else ExitCode.FINISHED


def _print_heading(comparison: Comparison, file: TextIO) -> None:
    for name, (ledger, batch) in (("Before", comparison.before), ("After", comparison.after)):
        started = iso_time(batch.created_at)
        print(f"{name + ':':7} {ledger.folder}, {batch.uid} of {started}", file=file)
    for note in comparison.notes:
        print(plain(note), file=file)
