"""Tidies the pipe tables that the converters write."""

import re

from batchscraper.model.markdown import Block, table_rows, write_table

_BREAKS = re.compile(r"(?: *(?<!\\)<br>)+ *")
_NUMBER = re.compile(r"\W{0,2}\d[\d.,:/ -]*\W?")


def tidy_table(table: Block) -> str:
    """The table without blank rows and columns, and with its real header if it has one."""
    rows = table_rows(table)
    has_header = any(rows[0])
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


def _is_header(rows: list[list[str]]) -> bool:
    """Whether the first row names the columns. Two columns of words may be names and values."""
    if len(rows) < 2 or any(map(_NUMBER.fullmatch, rows[0])):
        return False
    return len(rows[0]) > 2 or all(_NUMBER.fullmatch(row[-1]) for row in rows[1:4])
