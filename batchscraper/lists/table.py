"""Reads rows of cells, from CSV or a sheet: finds the header, then the entries under it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat

from batchscraper.lists.columns import (
    CellKind,
    Columns,
    cell_kind,
    default_name,
    heading_key,
    is_plain_heading,
    suggests_urls,
)
from batchscraper.lists.layout import Layout
from batchscraper.lists.limits import MAX_RECORD_CHARACTERS, ListError
from batchscraper.lists.url_column import choose_url_column
from batchscraper.model.entry import Entry

# A line number, and the stripped cells of a row that is not empty.
Row = tuple[int, list[str]]

SAMPLE_ROWS = 1000
MAX_COLUMNS = 16_384  # as in Excel

_SAMPLE_CELLS = 100_000
_TITLE_ROWS = 50
_NUMBER_OR_DATE = re.compile(r"\d[\d.,:/ -]*")
_NO_URL_YET = re.compile(r"[-–—?]*|#?n/?a|tb[acd]|todo|none|null|missing", re.IGNORECASE)
_FAILED_URL = re.compile(r".{0,10}:/|(?:mailto|tel|javascript|data):", re.IGNORECASE)


class Table:
    """A table's header and URL column, as its first rows show them."""

    def __init__(self, sample: Sequence[Row], url_column: str | None) -> None:
        self._header_line, self._header = find_header(sample, url_column) or (0, [])
        body = [cells for line, cells in sample if line > self._header_line]
        width = max(map(len, [self._header, *body]))
        if width > MAX_COLUMNS:
            raise ListError(f"it has more than {MAX_COLUMNS:,} columns; put one URL on each line")
        names = _distinct(self._header + [""] * (width - len(self._header)))
        self.url = choose_url_column(names, body, url_column)
        self._names, self._columns = names, Columns(names, self.url)

    def entries(self, rows: Iterable[Row], layout: Layout) -> Iterator[Entry]:
        layout.names, layout.url_column = self._names, self._names[self.url]
        layout.header_line = self._header_line or None
        for line, cells in rows:
            # Files that were joined repeat their header.
            if line <= self._header_line or cells == self._header:
                continue
            if not ("#" in cells[0] and self._is_comment(cells)):
                yield self._columns.entry(line, cells)

    def _is_comment(self, cells: list[str]) -> bool:
        """`#12` before a URL is an order number."""
        if not cells[0].startswith("#"):
            return False
        if self.url == 0 or len(cells) == 1:
            return True
        return cells[0].startswith("# ") and not any(map(cell_kind, cells[self.url : self.url + 1]))


def read_table(rows: Iterator[Row], url_column: str | None, layout: Layout) -> Iterator[Entry]:
    if not (sample := take_sample(rows)):
        return iter(())
    return Table(sample, url_column).entries(chain(sample, rows), layout)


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
    """The header row, below any titles. None for a table that starts with its data."""
    if named := _named_header(sample, url_column):
        return named
    start = next((i for i, (_, cells) in enumerate(sample) if _is_data(cells)), 1)
    above = [row for row in sample[:start] if _may_be_header(row[1])]
    if not above:
        return None
    widest = max(_filled(cells) for _, cells in above)
    above = [row for row in above if _filled(row[1]) == widest]
    if start < len(sample):
        above = [row for row in above if not _lacks_its_url(row[1], sample[start][1])]
    return (_header_by_words(above) or _header_by_position(above, sample, start)) if above else None


def _lacks_its_url(cells: list[str], data: list[str]) -> bool:
    """Whether a row has a gap wherever `data` has a URL. A header would name that column."""
    kinds = list(map(cell_kind, data))
    best = max(kinds)
    over_urls = (
        cell for cell, kind in zip(chain(cells, repeat("")), kinds, strict=False) if kind == best
    )
    return bool(best) and all(map(_NO_URL_YET.fullmatch, over_urls))


def _header_by_words(rows: list[Row]) -> Row | None:
    """The row with the shortest cell that suggests URLs: a longer one is more likely a title."""
    suggestive = [row for row in rows if any(map(suggests_urls, row[1]))]
    return min(
        suggestive, key=lambda row: min(map(len, filter(suggests_urls, row[1]))), default=None
    )


def _header_by_position(above: list[Row], sample: Sequence[Row], start: int) -> Row | None:
    """`above` are equally wide rows before `sample[start]`, where the data begins."""
    widest = _filled(above[0][1])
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
        if any(cell_kind(cell) is CellKind.URL for cell in cells):
            widest_data = max(widest_data, _filled(cells))
            continue
        below = [later for _, later in sample[position + 1 :]]
        for i, cell in enumerate(cells[:MAX_COLUMNS] if _filled(cells) > widest_data else ()):
            if url_column and heading_key(cell) == heading_key(url_column):
                return line, cells
            if is_plain_heading(cell) and _is_column_heading(cells, i, below):
                return line, cells
    return None


def _is_column_heading(cells: list[str], column: int, below: list[list[str]]) -> bool:
    """Tells the heading `Links` from a title of that name."""
    if below and _filled(cells) == 1 and _may_be_header(below[0]):
        wider = _filled(below[0]) > 1
        if wider or (heading_key(cells[column]) != "url" and any(map(is_plain_heading, below[0]))):
            return False
    values = (row[column] for row in below if column < len(row))
    return heading_key(cells[column]) == "url" or any(map(cell_kind, values))


def _is_data(cells: list[str]) -> bool:
    if cells[0].startswith("# "):
        return False
    # Headings such as offer.price look like host names, but they stand beside one such as page.url.
    if any(re.search(r"\.(?:url|link|href)$", cell, re.IGNORECASE) for cell in cells):
        return any(cell_kind(cell) is CellKind.URL for cell in cells)
    return any(cell_kind(cell) or _FAILED_URL.match(cell) for cell in cells)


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
        name = base = heading or default_name(i)
        while seen[name]:
            seen[base] += 1
            name = f"{base} ({seen[base]})"
        seen[name] += 1
        names.append(name)
    return names
