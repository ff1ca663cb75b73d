"""Writes the output folder from the ledger."""

import csv
from contextlib import ExitStack
from hashlib import sha256
from itertools import chain
from pathlib import Path
from typing import Any

import orjson

from batchscraper.contracts import Contract, restore_contract
from batchscraper.export.atomic import check_replaceable, replacing
from batchscraper.export.chunks import chunk_lines
from batchscraper.export.claims import claim
from batchscraper.export.html import write_html_report
from batchscraper.export.items import ITEM_FILES, ItemLines
from batchscraper.export.report import Report, build_report, hosts, write_report
from batchscraper.export.tabular import QueueColumns, ResultColumns
from batchscraper.export.texts import TextFiles
from batchscraper.ledger import LEDGER_NAME, Ledger
from batchscraper.ledger.errors import DamagedLedgerError
from batchscraper.ledger.files import LASTING
from batchscraper.ledger.rows import StoredRow
from batchscraper.model.batch import Batch
from batchscraper.model.errors import CommandError, InputError
from batchscraper.model.formats import FORMATS
from batchscraper.model.options import Options
from batchscraper.model.reasons import Queue, Status
from batchscraper.model.row import Row

_FIXED_FILES = (
    "results.jsonl",
    "results.csv",
    "valid.jsonl",
    "report.json",
    "report.html",
    *(f"queues/{queue}.csv" for queue in Queue),
)
_CHUNKS_FILE = "chunks.jsonl"


def refuse_foreign_files(folder: Path) -> None:
    """Raise InputError if an export would overwrite a file in a folder that has no ledger."""
    texts = (folder.glob(f"{name}/{'[0-9]' * 6}-*.md") for name in ("pages", "evidence"))
    for path in chain((folder / name for name in _FIXED_FILES), *texts):
        if path.exists():
            raise InputError(
                f"{path} would be overwritten, and {folder} has no ledger to show that "
                "batchscraper wrote it. Move it, or choose another folder."
            )


def is_own_file(folder: Path, path: Path, contract: Contract) -> bool:
    """Whether the ledger or an export is kept under this name."""
    names = (LEDGER_NAME, _CHUNKS_FILE, *_FIXED_FILES, *(ITEM_FILES if contract.groups else ()))
    return any(path.resolve() == (folder / name).resolve() for name in names)


def write_folder(ledger: Ledger, batch: Batch) -> Report:
    """Write all of a batch's files. The caller holds the folder's lock."""
    folder = ledger.folder
    for name in ("pages", "evidence", "queues"):
        (folder / name).mkdir(exist_ok=True)
    claim(ledger, _FIXED_FILES, LASTING)
    options = Options.parse(batch.options)
    ledger.admission.admit_all(batch.id, options.is_staged)
    report = build_report(ledger, batch)
    export = ledger.files.begin_export()
    texts = TextFiles(ledger, export)
    chunk_size = options.chunk_size if "chunks" in options.formats else None
    also_written = [_CHUNKS_FILE] if chunk_size else []
    if restore_contract(batch.contract).groups:
        also_written += ITEM_FILES
    claim(ledger, also_written, export)
    by_input = bool(batch.columns) and restore_contract(batch.contract).sees_input
    has_page_files = any(FORMATS[name].source != "row" for name in options.formats)
    whole_files = [folder / name for name in (*_FIXED_FILES, *also_written)]
    check_replaceable(whole_files)
    with ExitStack() as stack:
        # Opened first, so replaced last: a new report never stands beside old results.
        report_file = stack.enter_context(replacing(folder / "report.json"))
        html_file = stack.enter_context(replacing(folder / "report.html"))
        files = _RowFiles(stack, folder, batch, chunk_size)
        for stored in ledger.rows.for_export(batch):
            _check_whole(stored.row)
            files.add(stored)
            _add_texts(texts, ledger, stored, has_page_files, by_input)
        if files.count != batch.total:
            raise CommandError(f"The ledger has {files.count} rows for {batch.total} entries.")
        texts.flush()
        write_report(report_file, report, hosts(ledger, batch))
        write_html_report(html_file, ledger, batch, report)
        # A full disk must show before the first of the files takes its place.
        for file in (*files.opened, report_file, html_file):
            file.flush()
        check_replaceable(whole_files)
    texts.remove_stale()
    return report


class _RowFiles:
    """The open files that rows go into: results, valid rows, chunks, items and the queues."""

    def __init__(
        self, stack: ExitStack, folder: Path, batch: Batch, chunk_size: int | None
    ) -> None:
        self._stack, self._folder = stack, folder
        self.opened: list[Any] = []
        self.count = 0
        self._result_columns, self._queue_columns = ResultColumns(batch), QueueColumns(batch)
        self._results, self._valid = self._open("results.jsonl"), self._open("valid.jsonl")
        self._chunks = (self._open(_CHUNKS_FILE), chunk_size) if chunk_size else None
        self._table = self._open_table("results.csv", self._result_columns.names)
        self._items = ItemLines(batch) if restore_contract(batch.contract).groups else None
        if self._items:
            self._item_lines = self._open(ITEM_FILES[0])
            self._item_table = self._open_table(ITEM_FILES[1], self._items.columns)
        self._queues = {
            queue.value: self._open_table(f"queues/{queue}.csv", self._queue_columns.names)
            for queue in Queue
        }

    def add(self, stored: StoredRow) -> None:
        row = stored.row
        self.count += 1
        line = orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE)
        self._results.write(line)
        self._table.writerow(self._result_columns.cells(row))
        if row["queue"]:
            self._queues[row["queue"]].writerow(self._queue_columns.cells(row))
        elif row["status"] == Status.SUCCESS and row["duplicate_of"] is None:
            self._valid.write(line)
            self._add_items(row)
        if self._chunks:
            file, size = self._chunks
            file.writelines(chunk_lines(row, size))

    def _add_items(self, row: Row) -> None:
        if self._items:
            for item in self._items.of(row):
                self._item_lines.write(orjson.dumps(item, option=orjson.OPT_APPEND_NEWLINE))
                self._item_table.writerow(self._items.cells(item))

    def _open(self, name: str, encoding: str | None = None) -> Any:
        self.opened.append(self._stack.enter_context(replacing(self._folder / name, encoding)))
        return self.opened[-1]

    def _open_table(self, name: str, columns: list[str]) -> Any:
        file = self._open(name, "utf-8")
        file.write("\ufeff")  # as CSV_ENCODING would, whose encoder is slow
        writer = csv.writer(file)
        writer.writerow(columns)
        return writer


def _check_whole(row: Row) -> None:
    """Damage that SQLite does not notice must not cost a success its file."""
    if row["status"] == Status.SUCCESS:
        digest, text = row["markdown_sha256"], (row["markdown"] or "").encode()
        if not row["raw_sha256"] or (digest and digest != sha256(text).hexdigest()):
            raise DamagedLedgerError


def _add_texts(
    texts: TextFiles, ledger: Ledger, stored: StoredRow, other_formats: bool, by_input: bool
) -> None:
    path, line = stored.row["markdown_file"], stored.row["line"]
    if not path or not stored.text:
        return
    # A duplicate names the file of the line that it repeats. If its own input gave it another
    # status, that is in the other folder.
    if f"/{line:06d}-" not in path and not (by_input and f"/{stored.first_line:06d}-" in path):
        return
    texts.add(path, stored.text.encode())
    if other_formats and path.startswith("pages/"):
        for ending, content in ledger.readings.files(stored.page_id).items():
            texts.add(path.removesuffix(".md") + ending, content)
