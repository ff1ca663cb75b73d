"""A batch as the files that a run writes. Rows that are not done yet are in them as pending."""

import csv
import io
from collections.abc import Iterable, Iterator
from pathlib import Path

import orjson

from batchscraper.export.chunks import chunk_lines
from batchscraper.export.html import write_html_report
from batchscraper.export.report import build_report, hosts, write_report
from batchscraper.export.tabular import ResultColumns
from batchscraper.ledger import Ledger
from batchscraper.model.batch import Batch
from batchscraper.model.options import Options
from batchscraper.model.row import Row
from batchscraper.operations.served.batches import find
from batchscraper.operations.served.results import as_served

_BLOCK = 1 << 18


def results_jsonl(folder: Path, batch: Batch) -> Iterator[bytes]:
    batch.require_bodies("exported")
    option = orjson.OPT_APPEND_NEWLINE
    return _in_blocks(orjson.dumps(row, option=option) for row in _rows(folder, batch))


def chunks_jsonl(folder: Path, batch: Batch) -> Iterator[bytes]:
    batch.require_bodies("cut into chunks")
    size = Options.parse(batch.options).chunk_size
    return _in_blocks(line for row in _rows(folder, batch) for line in chunk_lines(row, size))


def results_csv(folder: Path, batch: Batch) -> Iterator[bytes]:
    columns = ResultColumns(batch)
    # The byte-order mark is what makes Excel read the file as UTF-8.
    yield "\ufeff".encode() + _record(columns.names)
    yield from _in_blocks(_record(columns.cells(row)) for row in _rows(folder, batch))


def report_json(ledger: Ledger, uid: str) -> bytes:
    file = io.BytesIO()
    with ledger.snapshot():
        batch = find(ledger, uid)
        write_report(file, build_report(ledger, batch), hosts(ledger, batch))
    return file.getvalue()


def report_html(ledger: Ledger, uid: str) -> bytes:
    file = io.BytesIO()
    with ledger.snapshot():
        batch = find(ledger, uid)
        write_html_report(file, ledger, batch, build_report(ledger, batch))
    return file.getvalue()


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
