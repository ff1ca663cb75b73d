"""Tidies the pipe tables that the converters write."""

import re
from itertools import groupby, zip_longest

from batchscraper.model.markdown import Block, table_rows, write_table

_BREAKS = re.compile(r"(?: *(?<!\\)<br>)+ *")
_NUMBER = re.compile(r"\W{0,2}\d[\d.,:/ -]*\W?")

Grid = list[list[str]]


def tidy_table(table: Block) -> str:
    """The table without blank rows and columns, and with its real header if it has one."""
    rows = table_rows(table)
    has_header = any(rows[0])
    # A sheet is one grid, in which wide gaps separate the tables.
    parts = [rows] if has_header else [b for band in _bands(rows) for b in _side_by_side(band)]
    return "\n\n".join(filter(None, (_tidy(part, has_header) for part in parts)))


def _bands(rows: Grid) -> list[Grid]:
    """The runs of rows between two or more blank ones."""
    bands: list[Grid] = [[]]
    for is_filled, group in groupby(rows, any):
        run = list(group)
        if is_filled or len(run) < 2:
            bands[-1] += run
        else:
            bands.append([])
    return bands


def _side_by_side(rows: Grid) -> list[Grid]:
    """Tables that stand apart and on different rows. Those on the same rows may be one."""
    columns = [list(column) for column in zip_longest(*rows, fillvalue="")]
    parts = [[list(row) for row in zip(*band, strict=True)] for band in _bands(columns) if band]
    tops = {next((at for at, row in enumerate(part) if any(row)), 0) for part in parts}
    is_apart = len(tops) > 1 and all(len(part[0]) > 1 for part in parts)
    return parts if is_apart else [rows]


def _tidy(rows: Grid, has_header: bool) -> str:
    rows = [
        [_BREAKS.sub(" ", cell).strip() if "<" in cell else cell for cell in row]
        for row in rows
        if any(row)
    ]
    columns = sorted({at for row in rows for at, cell in enumerate(row) if cell})
    rows = [[row[at] if at < len(row) else "" for at in columns] for row in rows]
    if not columns:
        return ""
    captions: list[str] = []
    if not has_header:
        # A title above a sheet's table is a row with one cell.
        first = next((at for at, row in enumerate(rows) if sum(map(bool, row)) > 1), 0)
        if _is_header(rows[first:]):
            captions, rows = ["".join(row) for row in rows[:first]], rows[first:]
        else:
            rows.insert(0, [""] * len(columns))
    return "\n\n".join([*captions, write_table(rows)])


def _is_header(rows: Grid) -> bool:
    """Whether the first row names the columns. Two columns of words may be names and values."""
    if len(rows) < 2 or any(map(_NUMBER.fullmatch, rows[0])):
        return False
    return len(rows[0]) > 2 or all(_NUMBER.fullmatch(row[-1]) for row in rows[1:4])
