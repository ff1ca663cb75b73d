"""A page's history, and the diff of two batches, a page of results at a time."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from batchscraper.compare.diff import CHANGES, Change, Comparison, parse_kinds
from batchscraper.compare.sides import sides_in
from batchscraper.ledger import Ledger
from batchscraper.operations.history import History, HistoryFilter, HistoryLine, url_hash
from batchscraper.operations.served.batches import find

__all__ = ["DiffPage", "DiffRequest", "HistoryFilter", "Limits", "diff", "of_page"]

# So that a reply comes within seconds, even where a million pages did not change.
_PAGES_PER_REPLY = 50_000


@dataclass(frozen=True)
class Limits:
    """Where a page of results begins, and how long it may be."""

    cursor: int
    items: int
    characters: int
    size_of: Callable[[Any], int]


@dataclass(frozen=True)
class DiffRequest:
    """Which batches to compare, and which of their changes to give."""

    uid: str
    against: str | None = None  # by default, the same list's previous batch
    url: str | None = None
    only: Sequence[str] = ()
    fields: Sequence[str] = ()
    min_change: str | None = None


@dataclass
class DiffPage:
    """A part of a diff."""

    before: str
    after: str
    notes: list[str]
    changes: list[dict[str, Any]] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)  # of the pages that this part compared
    cursor: int | None = None


def of_page(
    ledger: Ledger, wanted: HistoryFilter, limits: Limits
) -> tuple[list[HistoryLine], int | None]:
    """Lines, oldest first, and the cursor for later ones. A batch's lines are never split."""
    history, size = History(ledger, wanted), 0
    history.batches = [batch for batch in history.batches if batch.id > limits.cursor]
    lines: list[HistoryLine] = []
    for line in history.lines():
        is_full = len(lines) >= limits.items or size >= limits.characters
        if is_full and line["batch"] != lines[-1]["batch"]:
            return lines, find(ledger, lines[-1]["batch"]).id
        lines.append(line)
        size += limits.size_of(line)
    return lines, None


def diff(ledger: Ledger, request: DiffRequest, limits: Limits) -> DiffPage:
    """In the later list's order. Without `only`: the changes, or whatever became of one `url`."""
    for uid in filter(None, (request.uid, request.against)):
        find(ledger, uid)
    kinds = parse_kinds(request.only)
    before, after = sides_in(ledger, request.uid, request.against)
    comparison = Comparison(before, after, request.fields, request.min_change)
    page = DiffPage(before.batch.uid, after.batch.uid, comparison.notes)
    if request.url:
        changes = comparison.of_url(bytes.fromhex(url_hash(request.url)))
    else:
        changes, kinds = comparison.changes(limits.cursor), kinds or list(CHANGES)
    last: Change | None = None
    size = 0
    for compared, change in enumerate(changes):
        is_full = len(page.changes) >= limits.items or size >= limits.characters
        if last and (is_full or compared >= _PAGES_PER_REPLY):
            page.cursor = last.position
            break
        last = change
        page.counts[change.kind.value] += 1
        if not kinds or change.kind in kinds:
            page.changes.append(change.as_json())
            size += limits.size_of(page.changes[-1])
    return page
