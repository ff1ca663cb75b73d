"""A batch as an Excel workbook for people: its results, failures, changes and items."""

import re
from collections.abc import Iterator
from tempfile import TemporaryDirectory
from typing import IO, Any

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from batchscraper.compare.diff import CHANGES, Comparison, Side
from batchscraper.compare.differences import Difference
from batchscraper.compare.drift import find_drift
from batchscraper.compare.sides import previous_run
from batchscraper.contracts import restore_contract
from batchscraper.export.items import ItemLines
from batchscraper.export.report import build_counts
from batchscraper.export.steps import served_detail
from batchscraper.export.workbook.columns import OwnColumns, field_kinds
from batchscraper.export.workbook.sheets import Book, Link, Table, cell_of
from batchscraper.ledger import Ledger
from batchscraper.model.batch import Batch
from batchscraper.model.capture import iso_time
from batchscraper.model.reasons import Status
from batchscraper.model.row import Row

# They repeat the columns `url` and `fetched_at`.
_LEFT_OUT = ("source_url", "observed_at")
_MEMBER = re.compile(r"\[.*\](?=\.[^.]*$)")


def write_workbook(
    file: IO[bytes], ledger: Ledger, batch: Batch, is_served: bool = False
) -> list[str]:
    """Returns a sentence for each of Excel's limits that was met. The workbook has them too."""
    with TemporaryDirectory() as folder:
        workbook = Workbook(file, {"constant_memory": True, "use_zip64": True, "tmpdir": folder})
        book = Book(workbook)
        try:
            _Sheets(book, ledger, batch).write(is_served)
            workbook.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError, such as a full disk
        finally:
            for sheet in workbook.worksheets():
                sheet.row_data_fh.close()
    return list(book.notes.values())


class _Sheets:
    """Writes the sheets of one batch. The list's own columns come first in each."""

    def __init__(self, book: Book, ledger: Ledger, batch: Batch) -> None:
        self._book, self._ledger, self._batch = book, ledger, batch
        self._contract = contract = restore_contract(batch.contract)
        self._fields = [name for name in contract.fields if name not in _LEFT_OUT]
        self._fields.sort(key=lambda name: name == "canonical_url")
        self._kinds = field_kinds(contract)
        self._own = OwnColumns(batch.columns, ledger.tallies.inputs(batch.id))
        self._members = list(dict.fromkeys(k for keys in contract.groups.values() for k in keys))

    def write(self, is_served: bool) -> None:
        results = self._table(
            "Results", "status", *self._fields, "url", "detail", "reason", "fetched_at", "line"
        )
        failures = self._table("Failures", "status", "reason", "detail", "queue", "url", "line")
        changes = self._table("Changes", "change", "field", "before", "after", "reason", "url")
        items, lines = None, ItemLines(self._batch)
        for stored in self._ledger.rows.for_export(self._batch):
            row, own = stored.row, self._own.cells(stored.row)
            status, reason, detail, url = row["status"], row["reason"], row["detail"], row["url"]
            detail = served_detail(detail) if is_served else detail
            when, line = cell_of(row["fetched_at"], "datetime"), row["line"]
            results.add([*own, status, *self._data(row), Link(url), detail, reason, when, line])
            if status not in (Status.SUCCESS, Status.PENDING):
                failures.add([*own, status, reason, detail, row["queue"], Link(url), line])
            elif row["duplicate_of"] is None:
                for item in lines.of(row):
                    items = items or self._table(
                        "Items", "status", *self._members, "detail", "group", "page", "line"
                    )
                    errors = " ".join(f"{e['path']}: {e['message']}" for e in item["errors"])
                    data = self._member(item["group"], item["data"])
                    items.add([*own, item["status"], *data, errors, item["group"], url, line])
        about = [*self._facts(), *self._add_changes(changes)]
        for table in filter(None, (results, failures, changes, items)):
            table.finish()
        self._add_about([*about, *(("Limit", note) for note in self._book.notes.values())])

    def _table(self, name: str, *ours: str) -> Table:
        own = [f"input.{each}" if each in ours else each for each in self._own.names]
        return Table(self._book, name, [*own, *ours])

    def _data(self, row: Row) -> Iterator[Any]:
        for name in self._fields:
            value = (row["data"] or {}).get(name)
            is_group = name in self._contract.groups and isinstance(value, list)
            yield len(value or ()) if is_group else cell_of(value, self._kinds.get(name))

    def _member(self, group: str, data: Any) -> list[Any]:
        values = data if isinstance(data, dict) else {}
        return [cell_of(values.get(k), self._kinds.get(f"{group}.{k}")) for k in self._members]

    def _add_changes(self, table: Table) -> list[tuple[str, str]]:
        """Returns what the reader should know of the comparison."""
        if not (earlier := previous_run(self._ledger, self._batch)):
            return [("Changes", "There is no earlier run of this list to compare with.")]
        comparison = Comparison(Side(self._ledger, earlier), Side(self._ledger, self._batch))
        for change in comparison.changes():
            if change.kind not in CHANGES:
                continue
            page = change.as_json()
            own, url = self._own.cells(page), Link(page["url"])
            for path, *values in change.differences or [Difference("", None, None)]:
                typed = (cell_of(each, self._kinds.get(_MEMBER.sub("", path))) for each in values)
                table.add([*own, page["change"], path, *typed, change.reason, url])
        since = f"Since {earlier.uid}, begun {iso_time(earlier.created_at)}."
        return [("Changes", note) for note in (since, *comparison.notes)]

    def _facts(self) -> Iterator[tuple[str, str]]:
        counts = build_counts(self._ledger, self._batch)
        for drift in find_drift(self._ledger, self._batch):
            yield "Warning", drift["message"]
        yield "List", counts["list"]
        yield "Batch", f"{counts['batch']}, begun {counts['created_at']}."
        yield "Contract", counts["contract"]
        yield "Rows", ", ".join(f"{n:,} {status}" for status, n in counts["by_status"].items())
        yield "Times", "All times of fetching are in UTC."

    def _add_about(self, facts: list[tuple[str, str]]) -> None:
        sheet = self._book.workbook.add_worksheet("About")
        sheet.set_column(0, 0, 12)
        sheet.set_column(1, 1, 140)
        for row, (subject, text) in enumerate(facts):
            sheet.write_string(row, 0, subject, self._book.header)
            self._book.write(sheet, row, 1, text)
