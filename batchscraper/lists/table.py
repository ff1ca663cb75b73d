"""Rows of cells, from CSV or a sheet: find the header, then read the entries under it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from batchscraper.lists.columns import (
    Columns,
    Look,
    choose_url_column,
    is_plain_heading,
    key_of,
    look_of,
    suggests_urls,
    unnamed,
)
from batchscraper.lists.limits import MAX_RECORD_CHARACTERS, ListError
from batchscraper.model.entry import Entry

# A line number, and the stripped cells of a row that is not empty.
Row = tuple[int, list[str]]

SAMPLE_ROWS = 1000
MAX_COLUMNS = 16_384  # as in Excel

_SAMPLE_CELLS = 100_000
_TITLE_ROWS = 50
_NUMBER_OR_DATE = re.compile(r"\d[\d.,:/ -]*")
_FAILED_URL = re.compile(r".{0,10}:/|(?:mailto|tel|javascript|data):", re.IGNORECASE)


class Table:
    """The layout that a table's first rows show."""

    def __init__(self, sample: Sequence[Row], url_column: str | None) -> None:
        self._header_line, self._header = find_header(sample, url_column) or (0, [])
        body = [cells for line, cells in sample if line > self._header_line]
        width = max(map(len, [self._header, *body]))
        if width > MAX_COLUMNS:
            raise ListError(f"it has more than {MAX_COLUMNS:,} columns; put one URL on each line")
        names = _distinct(self._header + [""] * (width - len(self._header)))
        self.url = choose_url_column(names, body, url_column)
        self._columns = Columns(names, self.url)

    def entries(self, rows: Iterable[Row]) -> Iterator[Entry]:
        for line, cells in rows:
            # Files that were joined repeat their header.
            if line <= self._header_line or cells == self._header:
                continue
            if not (cells[0].startswith("#") and self._is_comment(cells)):
                yield self._columns.entry(line, cells)

    def _is_comment(self, cells: list[str]) -> bool:
        """`#12` before a URL is an order number."""
        if self.url == 0 or len(cells) == 1:
            return True
        return cells[0].startswith("# ") and not any(map(look_of, cells[self.url : self.url + 1]))


def read_table(rows: Iterator[Row], url_column: str | None) -> Iterator[Entry]:
    if sample := take_sample(rows):
        yield from Table(sample, url_column).entries(chain(sample, rows))


def take_sample(rows: Iterator[Row]) -> list[Row]:
    sample: list[Row] = []
    cells = characters = 0
    for row in rows:
        sample.append(row)
        cells += len(row[1])
        characters += sum(map(len, row[1]))
        if (
            len(sample) == SAMPLE_ROWS
            or cells > _SAMPLE_CELLS
            or characters > MAX_RECORD_CHARACTERS
        ):
            break
    return sample


def find_header(sample: Sequence[Row], url_column: str | None) -> Row | None:
    """Rows above the header are titles. None for a table that starts with its data."""
    if named := _named_header(sample, url_column):
        return named
    start = next((i for i, (_, cells) in enumerate(sample) if _is_data(cells)), 1)
    above = [row for row in sample[:start] if _may_be_header(row[1])]
    if not above:
        return None
    widest = max(_filled(cells) for _, cells in above)
    above = [row for row in above if _filled(row[1]) == widest]
    if suggestive := [row for row in above if any(map(suggests_urls, row[1]))]:
        return min(suggestive, key=lambda row: min(len(c) for c in row[1] if suggests_urls(c)))
    # In doubt a row is an entry: a rejected row is seen, a skipped one is not.
    above = [row for row in above if _reads_like_headings(row[1])]
    if not above or (widest == 1 and start < len(sample) and _filled(sample[start][1]) > 1):
        return None
    # An empty row sets a title apart. Of rows that touch, the later ones may be bad entries.
    lines = {line for line, _ in sample[:start]}
    return next((row for row in reversed(above) if row[0] - 1 not in lines), above[0])


def _named_header(sample: Sequence[Row], url_column: str | None) -> Row | None:
    """The first row that names the URL column, unless rows of data stand above it."""
    widest_data = 0
    for position, (line, cells) in enumerate(sample[:_TITLE_ROWS]):
        if any(look_of(cell) is Look.URL for cell in cells):
            widest_data = max(widest_data, _filled(cells))
            continue
        below = [later for _, later in sample[position + 1 :]]
        for i, cell in enumerate(cells[:MAX_COLUMNS] if _filled(cells) > widest_data else ()):
            if url_column and key_of(cell) == key_of(url_column):
                return line, cells
            if is_plain_heading(cell) and _heads(cells, i, below):
                return line, cells
    return None


def _heads(cells: list[str], column: int, below: list[list[str]]) -> bool:
    """Tells the heading `Links` from a title of that name."""
    if below and _filled(cells) == 1 and _may_be_header(below[0]):
        wider = _filled(below[0]) > 1
        if wider or (key_of(cells[column]) != "url" and any(map(is_plain_heading, below[0]))):
            return False
    values = (row[column] for row in below if column < len(row))
    return key_of(cells[column]) == "url" or any(map(look_of, values))


def _is_data(cells: list[str]) -> bool:
    if cells[0].startswith("# "):
        return False
    # Headings such as offer.price look like host names, but they stand beside one such as page.url.
    if any(re.search(r"\.(?:url|link|href)$", cell, re.IGNORECASE) for cell in cells):
        return any(look_of(cell) is Look.URL for cell in cells)
    return any(look_of(cell) or _FAILED_URL.match(cell) for cell in cells)


def _may_be_header(cells: list[str]) -> bool:
    is_comment = cells[0].startswith("#") and cells[0] != "#" and not suggests_urls(cells[0][1:])
    return not is_comment and not _is_data(cells)


def _reads_like_headings(cells: list[str]) -> bool:
    if _filled(cells) == 1:
        return is_one_word("".join(cells))
    return not any(_NUMBER_OR_DATE.fullmatch(cell) for cell in cells)


def is_one_word(cell: str) -> bool:
    return bool(re.fullmatch(r"[^\W\d][\w-]*", cell))


def _filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def _distinct(headings: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for i, heading in enumerate(headings):
        name = base = heading or unnamed(i)
        while seen[name]:
            seen[base] += 1
            name = f"{base} ({seen[base]})"
        seen[name] += 1
        names.append(name)
    return names
