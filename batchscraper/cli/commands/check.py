"""Show what a run would do with each entry of a list, fetching no page. The rows go to standard
output, as a table on a terminal and as CSV elsewhere; the totals go to standard error."""

import csv
import io
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from datetime import timedelta
from itertools import islice

from batchscraper.cli import flags
from batchscraper.cli.tables import print_table
from batchscraper.export.tabular import cell
from batchscraper.lists.columns import quote_names
from batchscraper.model.errors import ExitCode
from batchscraper.model.options import Options, options_with
from batchscraper.model.traits import Trait
from batchscraper.operations.check import Manifest, ManifestRow, Totals, check

_ROWS_ON_TERMINAL = 50


def configure(parser: ArgumentParser) -> None:
    flags.add_list(parser)
    parser.add_argument(
        "--robots", action="store_true", help="Fetch each robots.txt, and add its decision."
    )
    flags.add_options(parser, options_with(Trait.CHECK))


def execute(arguments: Namespace) -> ExitCode:
    with check(Options.parse(flags.options_given(arguments)), arguments.robots) as manifest:
        if sys.stdout.isatty():
            _print_table(manifest)
        else:
            _print_csv(manifest)
        if (layout := manifest.layout).url_column:
            headings = f" Line {layout.header_line} has the headings." * bool(layout.header_line)
            print(f"URL column: {quote_names([layout.url_column])}.{headings}", file=sys.stderr)
        if layout.warning:
            print(layout.warning, file=sys.stderr)
        print(_describe(manifest.totals), file=sys.stderr)
    return ExitCode.FINISHED


def _print_csv(manifest: Manifest) -> None:
    assert isinstance(sys.stdout, io.TextIOWrapper)
    sys.stdout.reconfigure(encoding="utf-8", newline="")
    writer, columns = csv.writer(sys.stdout), manifest.input_columns
    writer.writerow([*ManifestRow._fields[:-1], *(f"input.{name}" for name in columns)])
    for row in manifest:
        writer.writerow(map(cell, [*row[:-1], *map(row.input.get, columns)]))
    sys.stdout.flush()


def _print_table(manifest: Manifest) -> None:
    rows = iter(manifest)
    print_table(
        ["line", "id", "url", "normalized", "host", "note", "input"],
        [
            (row.line, row.id, row.url, row.normalized_url, row.host, ", ".join(_notes(row)),
             ", ".join(row.input.values()))
            for row in islice(rows, _ROWS_ON_TERMINAL)
        ],
    )  # fmt: skip
    if more := sum(1 for _ in rows):
        print(f"... and {more:,} more; redirect the output to get them all as CSV.")


def _notes(row: ManifestRow) -> Iterable[str]:
    duplicate = f"duplicate of {row.duplicate_of}" if row.duplicate_of else None
    robots = row.robots_decision and f"robots.txt: {row.robots_decision}"
    return filter(None, [duplicate, row.reason or robots])


def _describe(totals: Totals) -> str:
    others = {
        "duplicate": totals.duplicates,
        "invalid": totals.invalid,
        "not eligible": totals.not_eligible,
        "private": totals.private,
        "disallowed by robots.txt": totals.robots_disallowed,
        "with robots.txt unreachable": totals.robots_unreachable,
    }
    lines = [
        f"Entries: {totals.entries:,} ({totals.to_fetch:,} to fetch"
        + "".join(f", {count:,} {what}" for what, count in others.items() if count)
        + ")."
    ]
    if totals.hosts:
        busiest = f"{totals.busiest_host}, with {totals.busiest_host_urls:,} to fetch"
        lines.append(f"Hosts: {totals.hosts:,}. The busiest is {busiest}.")
    if totals.slowest_host:
        seconds = totals.least_seconds
        least = f"{seconds:.1f} s" if seconds < 120 else timedelta(seconds=round(seconds))
        lines.append(f"Least time that the host limits allow: {least}, for {totals.slowest_host}.")
    return "\n".join(lines)
