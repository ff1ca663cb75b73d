"""A batch as the files that a run writes. Rows that are not done yet are in them as pending.

Each is declared once, in DOWNLOADS. The API's routes and the dashboard's menu follow it.
"""

import csv
import io
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import orjson

from batchscraper.contracts import restore_contract
from batchscraper.export.chunks import chunk_lines
from batchscraper.export.html import write_html_report
from batchscraper.export.items import ItemLine, ItemLines
from batchscraper.export.report import build_report, hosts, write_report
from batchscraper.export.tabular import ResultColumns
from batchscraper.export.warc import write_warc
from batchscraper.ledger import Ledger
from batchscraper.model.batch import Batch
from batchscraper.model.extras import require
from batchscraper.model.options import Options
from batchscraper.model.reasons import Status
from batchscraper.model.row import Row
from batchscraper.operations.served.results import as_served

_BLOCK = 1 << 18
_JSON_LINES = "application/x-ndjson"

_Blocks = Callable[[Path, Batch], Iterator[bytes]]


@dataclass(frozen=True)
class Download:
    """A file that can be made of a batch."""

    name: str  # as in an output folder, and at the end of its address
    label: str
    description: str
    media_type: str
    blocks: _Blocks
    needs_bodies: bool = False
    needs_groups: bool = False
    extra: tuple[str, ...] = ()  # the extra that it needs, and that extra's modules

    def suits(self, batch: Batch) -> bool:
        has_groups = bool(restore_contract(batch.contract).groups)
        return not (self.needs_bodies and batch.pruned_at) and has_groups >= self.needs_groups

    def file_name(self, stem: str) -> str:
        return f"{stem}.{self.name.removeprefix('results.')}"

    def open(self, folder: Path, batch: Batch) -> Iterator[bytes]:
        """Raises InputError now, while a response can still say so."""
        if self.needs_bodies:
            batch.require_bodies("exported")
        if self.extra:
            require(*self.extra)
        return self.blocks(folder, batch)


def _results_jsonl(folder: Path, batch: Batch) -> Iterator[bytes]:
    return _json_lines(_rows(folder, batch))


def _results_csv(folder: Path, batch: Batch) -> Iterator[bytes]:
    columns = ResultColumns(batch)
    return _table(columns.names, map(columns.cells, _rows(folder, batch)))


def _chunks_jsonl(folder: Path, batch: Batch) -> Iterator[bytes]:
    size = Options.parse(batch.options).chunk_size
    return _in_blocks(line for row in _rows(folder, batch) for line in chunk_lines(row, size))


def _items_jsonl(folder: Path, batch: Batch) -> Iterator[bytes]:
    return _json_lines(_items(folder, batch))


def _items_csv(folder: Path, batch: Batch) -> Iterator[bytes]:
    lines = ItemLines(batch)
    return _table(lines.columns, map(lines.cells, _items(folder, batch)))


def _written_by(write: Callable[[IO[bytes], Ledger, Batch], object]) -> _Blocks:
    """For a format that is written to a file whole, and only then sent."""

    def blocks(folder: Path, batch: Batch) -> Iterator[bytes]:
        with TemporaryFile() as file:
            with Ledger(folder) as ledger, ledger.snapshot():
                write(file, ledger, batch)
            file.seek(0)
            yield from iter(partial(file.read, _BLOCK), b"")

    return blocks


def _write_workbook(file: IO[bytes], ledger: Ledger, batch: Batch) -> None:
    from batchscraper.export.workbook import write_workbook

    write_workbook(file, ledger, batch, is_served=True)


def _write_parquet(file: IO[bytes], ledger: Ledger, batch: Batch) -> None:
    from batchscraper.export.parquet import write_parquet

    write_parquet(file, ledger, batch)


def _write_report_json(file: IO[bytes], ledger: Ledger, batch: Batch) -> None:
    write_report(file, build_report(ledger, batch), hosts(ledger, batch))


def _write_report_html(file: IO[bytes], ledger: Ledger, batch: Batch) -> None:
    write_html_report(file, ledger, batch, build_report(ledger, batch), is_served=True)


DOWNLOADS = {
    each.name: each
    for each in (
        Download("results.csv", "CSV", "Every row without its text, for a spreadsheet.",
                 "text/csv", _results_csv),
        Download("results.xlsx", "Excel", "A workbook for people: results, failures and changes.",
                 "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
                 _written_by(_write_workbook)),
        Download("results.jsonl", "JSON Lines", "Every row with its text, in the list's order.",
                 _JSON_LINES, _results_jsonl, needs_bodies=True),
        Download("results.parquet", "Parquet", "Every row, with typed fields.",
                 "application/vnd.apache.parquet", _written_by(_write_parquet),
                 needs_bodies=True, extra=("parquet", "pyarrow")),
        Download("items.csv", "Items as CSV", "A line for each item or variant.",
                 "text/csv", _items_csv, needs_groups=True),
        Download("items.jsonl", "Items as JSON Lines", "A line for each item or variant.",
                 _JSON_LINES, _items_jsonl, needs_groups=True),
        Download("chunks.jsonl", "Chunks", "Each valid page in pieces, for a retrieval index.",
                 _JSON_LINES, _chunks_jsonl, needs_bodies=True),
        Download("results.warc.gz", "WARC", "The responses as they came, for an archive.",
                 "application/gzip", _written_by(write_warc), needs_bodies=True),
        Download("report.html", "Report", "The figures and failures, as one page to pass on.",
                 "text/html", _written_by(_write_report_html)),
        Download("report.json", "Report as JSON", "The figures, for a program.",
                 "application/json", _written_by(_write_report_json)),
    )
}  # fmt: skip


def _items(folder: Path, batch: Batch) -> Iterator[ItemLine]:
    lines = ItemLines(batch)
    for row in _rows(folder, batch):
        if row["status"] == Status.SUCCESS and row["duplicate_of"] is None:
            yield from lines.of(row)


def _json_lines(values: Iterable[object]) -> Iterator[bytes]:
    return _in_blocks(orjson.dumps(each, option=orjson.OPT_APPEND_NEWLINE) for each in values)


def _table(names: list[str], records: Iterable[list[str]]) -> Iterator[bytes]:
    # The byte-order mark is what makes Excel read the file as UTF-8.
    yield "\ufeff".encode() + _record(names)
    yield from _in_blocks(map(_record, records))


def _rows(folder: Path, batch: Batch) -> Iterator[Row]:
    """With a connection of its own, as a download takes as long as its reader likes."""
    with Ledger(folder) as ledger:
        for stored in ledger.rows.for_export(batch):
            yield as_served(stored.row)


def _record(cells: list[str]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerow(cells)
    return text.getvalue().encode()


def _in_blocks(parts: Iterable[bytes]) -> Iterator[bytes]:
    block = bytearray()
    for part in parts:
        block += part
        if len(block) >= _BLOCK:
            yield bytes(block)
            block.clear()
    yield bytes(block)
