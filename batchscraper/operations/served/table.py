"""A page of a batch's rows, filtered and searched, within a fixed time however long the list."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from batchscraper.ledger import Ledger
from batchscraper.ledger.browsing import RowFilter
from batchscraper.model.batch import Batch
from batchscraper.model.row import Row

__all__ = ["PAGE_SIZE", "Position", "RowFilter", "RowPage", "page_of"]

PAGE_SIZE = 50
_SECONDS = 0.4
_LINES_AT_ONCE = 10_000


@dataclass(frozen=True)
class Position:
    """Where a page begins: after a line, or before one."""

    after: int = 0
    before: int | None = None
    found: Sequence[int] = ()  # the lines that an unfinished search has found so far


@dataclass(frozen=True)
class RowPage:
    """Rows in the list's order, and where to go from them."""

    rows: list[Row]
    has_more: bool  # in the direction of travel
    rest: Position | None = None  # the time ran out: the search for this page goes on there
    searched: float = 1  # the share of the list that lies behind it


def page_of(ledger: Ledger, batch: Batch, wanted: RowFilter, start: Position) -> RowPage:
    deadline, last = time.monotonic() + _SECONDS, ledger.browsing.last_line(batch.id)
    is_backward = start.before is not None
    rows = _rows(ledger, batch, start.found[:PAGE_SIZE])
    for reached, lines in _candidates(ledger, batch, wanted, start, last):
        found = [row for row in _rows(ledger, batch, lines) if _has_words(row, wanted.words)]
        rows = found + rows if is_backward else rows + found
        if len(rows) > PAGE_SIZE:
            return RowPage(rows[-PAGE_SIZE:] if is_backward else rows[:PAGE_SIZE], True)
        if time.monotonic() > deadline and 1 < reached < last:
            so_far = [row["line"] for row in rows]
            if is_backward:
                return RowPage(rows, False, Position(0, reached, so_far), 1 - reached / last)
            return RowPage(rows, False, Position(reached, None, so_far), reached / last)
    return RowPage(rows, False)


def _candidates(
    ledger: Ledger, batch: Batch, wanted: RowFilter, start: Position, last: int
) -> Iterator[tuple[int, list[int]]]:
    """Lines that may match, a few at a time, each time with the line that the scan has reached."""
    is_backward = start.before is not None
    span = range(start.after + 1, last + 1)
    if start.before is not None:
        span = range(min(start.before - 1, last), 0, -1)
    for at in range(0, len(span), _LINES_AT_ONCE):
        window = span[at : at + _LINES_AT_ONCE]
        lines = ledger.browsing.lines(batch.id, wanted, *sorted((window[0], window[-1])))
        lines.sort(reverse=is_backward)
        for first in range(0, len(lines), PAGE_SIZE + 1):
            some = lines[first : first + PAGE_SIZE + 1]
            yield some[-1], some
        yield window[-1], []


def _rows(ledger: Ledger, batch: Batch, lines: Sequence[int]) -> list[Row]:
    return [stored.row for stored in ledger.browsing.rows(batch, lines)] if lines else []


def _has_words(row: Row, words: Sequence[str]) -> bool:
    """Only what the row shows counts: not a field's name, and not a URL's password."""
    if not words:
        return True
    keys = ("url", "input", "custom_id", "reason", "detail", "title", "data")
    text = _values([row.get(key) for key in keys]).lower()
    return all(word.lower() in text for word in words)


def _values(value: Any) -> str:
    if isinstance(value, dict | list):
        return "\n".join(map(_values, value.values() if isinstance(value, dict) else value))
    if isinstance(value, float):
        return f"{value}\n{value:.2f}"
    return "" if value is None else str(value)
