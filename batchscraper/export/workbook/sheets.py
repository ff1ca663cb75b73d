"""Tables in an XLSX file, written a row at a time and kept within Excel's limits."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Any, NamedTuple

import orjson
from xlsxwriter import Workbook

from batchscraper.model.errors import InputError

MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
MAX_CHARACTERS = 32_767  # in UTF-16
# A sheet's links stay in memory, and Excel takes at most 65,530.
_MAX_LINKS = 10_000
_LINK = re.compile(r"https?://[!-~]{1,2000}")
_WIDTHS = (9, 80)
_ROWS_TO_MEASURE = 200


class Number(NamedTuple):
    """A number, and the decimals to show it with."""

    value: float
    decimals: int


class Link(NamedTuple):
    """A URL that can be clicked."""

    url: str


def cell_of(value: Any, kind: str | None) -> Any:
    """A field's value as its type's kind of cell. One that does not fit its type stays as it is."""
    if kind == "price" and type(value) in (int, float) and round(value, 2) == value:
        return Number(value, 2)
    if isinstance(value, str):
        with suppress(ValueError, OverflowError):
            if kind == "date":
                return date.fromisoformat(value)
            if kind == "datetime":
                moment = datetime.fromisoformat(value)
                return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    return value


class Book:
    """An open workbook. Rows go to temporary files as they come, so memory stays flat."""

    def __init__(self, workbook: Workbook) -> None:
        self.workbook = workbook
        self.notes: dict[str, str] = {}  # where a limit of Excel was met, by subject
        self.header = workbook.add_format({"bold": True, "bg_color": "#E8EDF2", "bottom": 1})
        self._formats: dict[str, Any] = {}

    def write(self, sheet: Any, row: int, column: int, value: Any) -> None:
        """Never by the library's write(), which takes text for a formula or a link."""
        if isinstance(value, str):
            sheet.write_string(row, column, self._fitted(value))
        elif isinstance(value, bool):
            sheet.write_boolean(row, column, value)
        elif isinstance(value, Number) and abs(value.value) < 10**15:
            shown = self._format(f"0.{'0' * value.decimals}".rstrip("."))
            sheet.write_number(row, column, value.value, shown)
        elif isinstance(value, float) or (isinstance(value, int) and abs(value) < 10**15):
            sheet.write_number(row, column, value, self._format("0") if value > 10**10 else None)
        elif isinstance(value, date) and value > type(value)(1900, 3, 1):
            shown = self._format("yyyy-mm-dd" + " hh:mm" * isinstance(value, datetime))
            sheet.write_datetime(row, column, value, shown)
        elif isinstance(value, Link) and row <= _MAX_LINKS and _LINK.fullmatch(value.url):
            if sheet.write_url(row, column, value.url, string=value.url):
                sheet.write_string(row, column, value.url)
        else:  # also what Excel would change: a number of over 15 digits, a date before 1900
            sheet.write_string(row, column, self._fitted(_as_text(value)))

    def _format(self, code: str) -> Any:
        if code not in self._formats:
            self._formats[code] = self.workbook.add_format({"num_format": code})
        return self._formats[code]

    def _fitted(self, text: str) -> str:
        if len(text) <= MAX_CHARACTERS // 2:
            return text
        if len(units := text.encode("utf-16-le")) <= 2 * MAX_CHARACTERS:
            return text
        self.notes["cells"] = (
            f"Text past Excel's {MAX_CHARACTERS:,} characters in a cell is cut, and ends in …; "
            "results.jsonl has it whole."
        )
        return units[: 2 * MAX_CHARACTERS - 2].decode("utf-16-le", "ignore") + "…"


class Table:
    """A sheet with a frozen header that filters. When it is full, another carries on."""

    def __init__(self, book: Book, name: str, columns: Sequence[str]) -> None:
        if len(columns) > MAX_COLUMNS:
            raise InputError(
                f"The workbook needs {len(columns):,} columns, and Excel has {MAX_COLUMNS:,}; "
                "use results.jsonl."
            )
        self._book, self._name, self._columns = book, name, columns
        self._widths = [len(column) + 3 for column in columns]  # with the filter's button
        self._sheets = 0
        self._begin_sheet()

    def add(self, values: Sequence[Any]) -> None:
        if self._row + 1 == MAX_ROWS:
            self.finish()
            self._begin_sheet()
            self._book.notes[self._name] = (
                f"{self._name} is past Excel's {MAX_ROWS:,} rows in a sheet, "
                f"so it takes {self._sheets} sheets."
            )
        self._row += 1
        for column, value in enumerate(values):
            if value is None or value == "" or value == []:
                continue
            self._book.write(self._sheet, self._row, column, value)
            if self._row <= _ROWS_TO_MEASURE:
                self._widths[column] = max(self._widths[column], _width(value) + 2)

    def finish(self) -> None:
        self._sheet.autofilter(0, 0, self._row, len(self._columns) - 1)
        for column, width in enumerate(self._widths):
            self._sheet.set_column(column, column, min(max(width, _WIDTHS[0]), _WIDTHS[1]))

    def _begin_sheet(self) -> None:
        self._sheets += 1
        name = self._name if self._sheets == 1 else f"{self._name} {self._sheets}"
        self._sheet, self._row = self._book.workbook.add_worksheet(name), 0
        self._sheet.freeze_panes(1, 0)
        # Excel would offer to "fix" every 00417.
        self._sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        for column, title in enumerate(self._columns):
            self._sheet.write_string(0, column, title, self._book.header)


def _width(value: Any) -> int:
    return len("2026-03-01 08:00" if isinstance(value, datetime) else _as_text(value))


def _as_text(value: Any) -> str:
    if isinstance(value, Number | Link):
        return str(value[0])
    if isinstance(value, list) and all(isinstance(member, str) for member in value):
        return "; ".join(value)
    return orjson.dumps(value).decode() if isinstance(value, list | dict) else str(value)
