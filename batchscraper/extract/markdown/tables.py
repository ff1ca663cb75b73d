"""Tables of data become pipe tables. Tables that only lay a page out become plain blocks."""

import copy
from collections.abc import Iterator
from itertools import islice, pairwise

from turbohtml import Element, Text

from batchscraper.extract.dom.tags import BLOCK_TAGS

# Filling in spans may make a table this much larger, and no more.
_SLOTS_PER_CELL, _SPARE_SLOTS = 50, 300
_WIDEST_SPAN = 24  # columns
_LONGEST_CELL = 1200  # characters; without header cells, a longer one is a column of prose
_LONGEST_COPY = 500  # a longer spanning cell is written once
_BLOCKS = tuple(BLOCK_TAGS)


def flatten_layout_tables(tables: list[Element]) -> None:
    """Afterwards, every table that is left holds data and has no table inside it."""
    for names, values in pairwise(tables):
        _join_frozen_column(names, values)
    for table in [table for table in tables if not _holds_data(table)]:
        flatten(table)


def _join_frozen_column(names: Element, values: Element) -> None:
    """A first column that stays in view while the rest scrolls is a table of its own."""
    beside = next((node for node in names.next_siblings if node.text.strip()), None)
    if beside is None or beside not in (values, *islice(values.ancestors, 3)):
        return
    cells = [_children(row, "td", "th") for row in names.iter_elements("tr")]
    rows = list(values.iter_elements("tr"))
    if len(cells) == len(rows) > 2 and all(len(row) == 1 for row in cells) and _holds_data(values):
        for (cell,), row in zip(cells, rows, strict=True):
            row.insert(0, cell)


def square(table: Element) -> None:
    """Give every row the same one-line cells. A table with absurd spans is flattened instead."""
    grid = _grid(table)
    if grid is None:
        flatten(table)
        return
    for caption in _children(table, "caption"):
        caption.tag = "p"
        table.insert_before(caption)
    _put_on_one_line(table)
    # Columns and rows that show nothing are spacers.
    filled = {cell for row in grid for cell in row if cell and _shows_something(cell)}
    columns = sorted({at for row in grid for at, cell in enumerate(row) if cell in filled})
    placed: set[Element] = set()
    rows = []
    for row in grid:
        if filled.isdisjoint(row):
            continue
        cells = []
        is_banner = len(set(row)) == 1  # a title across the table needs no repeating
        for at in columns:
            cell = row[at] if at < len(row) else None
            if cell is None or (cell in placed and (is_banner or len(cell.text) > _LONGEST_COPY)):
                cells.append(Element("td"))
            else:
                cells.append(copy.deepcopy(cell) if cell in placed else cell)
                placed.add(cell)
        rows.append(Element("tr", None, cells))
    if len(columns) == 2 and rows and _is_pair(rows[0]):
        rows.insert(0, Element("tr", None, [Element("th"), Element("th")]))
    table.clear()
    table.extend(rows)


def _is_pair(row: Element) -> bool:
    """A name and its value, which must not become the header that Markdown insists on."""
    value = _children(row, "td", "th")[1]
    stressed = "".join(part.text for part in value.select("b, strong"))
    return value.tag == "td" and stressed.strip() != value.text.strip()


def _holds_data(table: Element) -> bool:
    if table.attr("role") in ("presentation", "none") or table.select_one("table"):
        return False
    rows = [_children(row, "td", "th") for row in table.iter_elements("tr")]
    if max(map(len, rows), default=0) < 2:
        return False
    if any("\n" in code.text.strip() for code in table.iter_elements("pre")):
        return False  # a cell has one line, and code needs all of its own
    if table.select_one("th"):
        return not table.select_one("h1")
    if len(rows) < 2 or table.select_one("h1, h2, p + p + p"):
        return False
    return all(len(cell.text.strip()) < _LONGEST_CELL for row in rows for cell in row)


def flatten(table: Element) -> None:
    """Turn a table into plain blocks, a row to each."""
    parts = [table]
    for part in parts:
        parts += _children(part, "caption", "thead", "tbody", "tfoot", "tr")
        for cell in _children(part, "td", "th"):
            cell.tag = "span" if _is_one_line(cell) else "div"
            cell.insert_after(Text(" "))
        part.tag = "div"


def _is_one_line(cell: Element) -> bool:
    return next(cell.iter_elements((*_BLOCKS, "br")), None) is None and len(cell.text) < 200


def _grid(table: Element) -> list[list[Element | None]] | None:
    """The cell in each slot, by HTML's rules for spans. None if they ask for too many slots."""
    rows = [_children(row, "td", "th") for row in table.iter_elements("tr")]
    widest = max([_WIDEST_SPAN, *map(len, rows)])  # colspan="1000" only means "all the way"
    slots = sum(map(len, rows)) * _SLOTS_PER_CELL + _SPARE_SLOTS
    grid: list[list[Element | None]] = []
    width = 0
    for group in _row_groups(table):
        hanging: dict[int, tuple[Element, int]] = {}  # by column: a cell and its last row
        for number, row in enumerate(group):
            hanging = {at: span for at, span in hanging.items() if span[1] >= number}
            at = 0
            for cell in _children(row, "td", "th"):
                while at in hanging:
                    at += 1
                last_row = number + (_span(cell, "rowspan") or len(group)) - 1
                for _ in range(min(_span(cell, "colspan") or 1, widest)):
                    hanging[at] = cell, last_row
                    at += 1
                if at > slots:
                    return None
            width = max(width, max(hanging, default=-1) + 1)
            grid.append([hanging[at][0] if at in hanging else None for at in range(width)])
            if len(grid) * width > slots:
                return None
    return _without_excess(grid)


def _without_excess(grid: list[list[Element | None]]) -> list[list[Element | None]]:
    """Drop the columns in which no cell starts, which would only repeat their neighbours."""
    starts = {
        at for row in grid for at, c in enumerate(row) if c and (not at or c is not row[at - 1])
    }
    return [[cell for at, cell in enumerate(row) if at in starts] for row in grid]


def _row_groups(table: Element) -> Iterator[list[Element]]:
    for tag in ("thead", "tbody", "tfoot"):
        for group in _children(table, tag):
            yield _children(group, "tr")


def _span(cell: Element, name: str) -> int:
    value = cell.attr(name)
    if value is None:
        return 1
    del cell.attrs[name]
    value = value.strip()
    return int(value[:6]) if value.isdecimal() else 1


def _put_on_one_line(table: Element) -> None:
    for element in table.select("td *, th *"):
        if element.tag in BLOCK_TAGS or element.tag == "br":
            follows_item = element.tag == "li" and element.matches("span + li")
            element.insert_before(Text(" • " if follows_item else " "))
            element.insert_after(Text(" "))
            element.tag = "code" if element.tag == "pre" else "span"


def _shows_something(cell: Element) -> bool:
    return bool(cell.text.strip() or cell.select_one("img"))


def _children(element: Element, *tags: str) -> list[Element]:
    return [child for child in element if isinstance(child, Element) and child.tag in tags]
