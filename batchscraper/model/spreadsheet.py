"""Escapes CSV cells, so that a spreadsheet never runs one as a formula."""

import re

# Excel cuts a longer cell and spills the rest into a new row.
MAX_CELL_CHARACTERS = 32_000
# The first columns of items.csv, by which the list reader knows it.
ITEM_COLUMNS = ("line", "url", "group", "index", "status", "errors", "warnings")

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?\d[\d.,]*%?")


def as_text(cell: str) -> str:
    if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
        cell = "'" + cell
    return cell[:MAX_CELL_CHARACTERS]
