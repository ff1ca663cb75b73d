"""Tables and values for a person to read."""

import json
import sys
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from batchscraper.model.terminal import without_controls


def plain(text: str) -> str:
    """One line, without terminal codes."""
    return without_controls(text)


def show_value(value: object, longest: int = 120) -> str:
    """As JSON, which tells 12 from "12", and null from no text."""
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= longest else text[:longest] + "…"


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Cells come from lists and pages, so they are never taken as markup or terminal codes."""
    # A batch's id is there to be copied, so it stays on one line.
    headers = (Column(Text(name), overflow="fold", no_wrap=name == "batch") for name in columns)
    table = Table(*headers, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for row in rows:
        table.add_row(*(Text("" if v is None else plain(str(v))) for v in row))
    Console(width=None if sys.stdout.isatty() else 160).print(table)
