"""Delimited text, such as CSV: finds its delimiter, and splits its lines into rows."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

from batchscraper.lists.columns import CellKind, cell_kind, heading_key, is_plain_heading
from batchscraper.lists.limits import MAX_RECORD_CHARACTERS, ListError
from batchscraper.lists.table import Row, find_header, is_one_word, take_sample

# A line's number and its text.
Line = tuple[int, str]

DELIMITERS = "\t,;|"
FENCE = "```"  # around a list pasted from a chat or a wiki


def split_rows(lines: Iterator[Line], delimiter: str) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS))
    for number, line in lines:
        cells = (
            _split_quoted(number, line, lines, delimiter) if '"' in line else line.split(delimiter)
        )
        cells = [*map(str.strip, cells)]
        if any(cells) and not (FENCE in line and line.startswith(FENCE)):
            yield number, cells


def _split_quoted(number: int, line: str, later: Iterator[Line], delimiter: str) -> list[str]:
    """A stray quote is harmless within its line. Across lines, it would swallow entries."""
    try:
        return next(csv.reader([line], _dialect(delimiter)))
    except csv.Error:
        return _split_leniently(number, line, later, delimiter)


def _split_leniently(number: int, line: str, later: Iterator[Line], delimiter: str) -> list[str]:
    cells, position = [], 0
    while cell := _cell_pattern(delimiter).match(line, position):
        quoted, plain, has_more = cell.groups()
        cells.append(plain if quoted is None else quoted.replace('""', '"'))
        if not has_more:
            return cells
        position = cell.end()
    rest = chain([line[position:]], (text for _, text in later))
    try:
        return cells + next(csv.reader(rest, _dialect(delimiter)))
    except csv.Error:
        raise ListError(f"a quote opened on line {number} is not closed; close it") from None


@cache
def _dialect(delimiter: str) -> Any:
    return csv.reader([], delimiter=delimiter, skipinitialspace=True, strict=True).dialect


@cache
def _cell_pattern(delimiter: str) -> re.Pattern[str]:
    """A cell that ends on its line. Quotes are syntax only if they enclose all of it, so those
    of `"Big" kettle` are text, which a lenient `csv.reader` would drop."""
    mark, inside = re.escape(delimiter), '(?:[^"]|"")*+'
    quoted = rf'"({inside})"[ \r\n]*+(?={mark}|$)'
    plain = rf'((?:"{inside}"|(?!"))[^{mark}]*+)'
    return re.compile(rf" *+(?:{quoted}|{plain})({mark}?)")


def find_delimiter(head: list[Line], is_table: bool, url_column: str | None) -> str | None:
    """The delimiter that fits the first lines best, or None for a list of one column.

    Commas and semicolons occur in URLs, so columns need evidence. `is_table` says that the file's
    name, such as list.csv, is some.
    """
    scores = {
        delimiter: score
        for delimiter in DELIMITERS
        if (score := _Candidate(head, delimiter, url_column).score(is_table))
    }
    return max(scores, key=scores.__getitem__, default=None)


class _Score(NamedTuple):
    """How well a delimiter fits. Earlier fields count for more."""

    header: int  # 2 if it gives a header that names the URL column, 1 for another header, or 0
    agreement: float  # the share of rows that have the expected width
    tie_break: int  # the header's width; without a header, 1 for the tab


class _Candidate:
    """The first lines of a file, as one delimiter splits them."""

    def __init__(self, head: list[Line], delimiter: str, url_column: str | None) -> None:
        self._is_tab, self._url_column = delimiter == "\t", url_column
        self._rows = _sample(head, delimiter)
        header_line, self._header = find_header(self._rows, url_column) or (0, [])
        below = [cells for line, cells in self._rows if line > header_line]
        self._body = [cells for cells in below if any(map(cell_kind, cells[:100]))] or below
        self._split = [cells for cells in self._body if _has_columns(cells)]

    def score(self, is_table: bool) -> _Score | None:
        """None if this is not the file's delimiter."""
        return self._score_by_header(is_table) or self._score_by_body(is_table)

    def _score_by_header(self, is_table: bool) -> _Score | None:
        width = len(self._header)
        names_urls = any(map(self._names_url_column, self._header))
        body_allows_it = bool(self._split) or not self._body
        if width < 2 or not (names_urls or (is_table and body_allows_it)):
            return None
        return _Score(1 + names_urls, _share_of_width(self._body, width, len(self._body)), width)

    def _score_by_body(self, is_table: bool) -> _Score | None:
        if not self._is_most_rows(len(self._split)) or (self._has_one_heading and not self._is_tab):
            return None
        width = len(self._header or self._split[0])
        agreement = _share_of_width(self._split, width, len(self._body))
        if is_table or self._url_column or self._is_plainly_a_table(agreement):
            return _Score(0, agreement, self._is_tab)
        return None

    def _is_plainly_a_table(self, agreement: float) -> bool:
        """What it takes where neither the file's name nor an option says that it has columns."""
        if len(self._header) > 1 and agreement > 0.5:
            return True
        if self._is_tab:
            return all(sum(map(bool, cells)) > 1 for cells in self._split)
        return self._is_most_rows(sum(map(_has_url_after_first_cell, self._split)))

    @property
    def _has_one_heading(self) -> bool:
        first = self._header or self._rows[0][1]
        return len(first) == 1 and (bool(self._header) or is_one_word(first[0]))

    def _names_url_column(self, cell: str) -> bool:
        wanted = self._url_column
        return is_plain_heading(cell) or bool(wanted and heading_key(cell) == heading_key(wanted))

    def _is_most_rows(self, count: int) -> bool:
        return 2 * count > len(self._body)


def _sample(head: list[Line], delimiter: str) -> list[Row]:
    rows: list[Row] = []
    with suppress(ListError):  # the head may end inside quotes
        for row in split_rows(iter(head), delimiter):
            rows.append(row)
    return take_sample(iter(rows))


def _has_columns(cells: list[str]) -> bool:
    return len(cells) > 1 and not cells[0].startswith("# ")


def _has_url_after_first_cell(cells: list[str]) -> bool:
    return any(cell_kind(cell) is CellKind.URL for cell in cells[1:])


def _share_of_width(rows: list[list[str]], width: int, total: int) -> float:
    return sum(len(cells) == width for cells in rows) / max(total, 1)
