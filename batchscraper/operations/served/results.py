"""A batch's rows, a page of them at a time; and single rows by their id or their URL's hash."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from batchscraper.ledger import Ledger
from batchscraper.ledger.lookups import Lookups
from batchscraper.ledger.rows import StoredRow
from batchscraper.ledger.submissions import Submission
from batchscraper.model.batch import Batch
from batchscraper.model.errors import InputError
from batchscraper.model.reasons import REASON_NAMES, Status
from batchscraper.model.row import Row
from batchscraper.operations.history import URL_HASH
from batchscraper.operations.served.batches import find
from batchscraper.operations.served.errors import NotFoundError

_RETRIEVE_ID = re.compile(r"([a-z]+_[0-9a-f]+)_([0-9]{1,12})")
_ENDED = [status for status in Status if status != Status.PENDING]
# Olostep's two words split all rows, so its `failed` is wider than the status of that name.
_STATUSES: dict[str | None, Sequence[str]] = {
    **{status: [status] for status in _ENDED},
    None: _ENDED,
    "completed": [Status.SUCCESS],
    "failed": [status for status in _ENDED if status != Status.SUCCESS],
}


class Result(NamedTuple):
    """A row, with the batch and the submission that it belongs to."""

    batch: Batch
    row: Row
    page_id: int
    submission: Submission

    @property
    def retrieve_id(self) -> str:
        return f"{self.batch.uid}_{self.row['line']}"


@dataclass(frozen=True)
class Paging:
    """Which rows of a batch to return, and how many."""

    status: str | None
    reason: str | None
    cursor: int
    limit: int
    characters: int  # a page ends once its rows reach this size
    size_of: Callable[[Result], int]


@dataclass(frozen=True)
class Page:
    """A page of a batch's rows."""

    batch: Batch
    results: list[Result]
    cursor: int | None  # None when no more rows can come


def page_of(ledger: Ledger, uid: str, paging: Paging) -> Page:
    """Rows in the order of their completion, which a running batch only ever adds to."""
    lookups, by_line = ledger.lookups, paging.status == Status.PENDING
    with ledger.snapshot():
        batch = find(ledger, uid)
        submission = ledger.submissions.of(batch.id)
        results: list[Result] = []
        cursor, size = paging.cursor, 0
        for stored in _rows(lookups, batch, paging):
            if len(results) == paging.limit or size >= paging.characters:
                return Page(batch, results, cursor)
            results.append(_result(batch, stored, submission))
            size += paging.size_of(results[-1])
            cursor = stored.row["line"] if by_line else stored.seq or 0
        is_last = by_line or batch.finished_at
        return Page(batch, results, None if is_last else lookups.last_seq(batch.id))


def result(ledger: Ledger, name: str, uid: str | None = None) -> Result | None:
    """`name` is a retrieve id, or a URL's hash: in the batch `uid`, or the newest that has it."""
    with ledger.snapshot():
        within = find(ledger, uid).id if uid else None
        batch, line = None, 0
        if parts := _RETRIEVE_ID.fullmatch(name):
            batch, line = ledger.batches.named(parts[1]), int(parts[2])
        elif URL_HASH.fullmatch(name):
            batch_id, line = ledger.lookups.newest_line(name, within) or (0, 0)
            batch = ledger.batches.get(batch_id)
        stored = ledger.rows.at_line(batch, line) if batch else None
        if not batch or not stored:
            return None
        return _result(batch, stored, ledger.submissions.of(batch.id))


def by_hashes(
    ledger: Ledger,
    url_hashes: Sequence[str],
    uid: str | None,
    characters: int,
    size_of: Callable[[Result], int],
) -> list[Result | None]:
    """One for each hash, in order, until their size reaches `characters`."""
    found: list[Result | None] = []
    for url_hash in url_hashes:
        found.append(each := result(ledger, url_hash, uid))
        characters -= size_of(each) if each else 0
        if characters <= 0:
            break
    return found


def required_result(ledger: Ledger, name: str) -> Result:
    if found := result(ledger, name):
        return found
    raise NotFoundError(
        "result_not_found", f"There is no result {name[:80]!a}; it may be past its retention."
    )


def of_scrape(ledger: Ledger, uid: str) -> Result:
    found = result(ledger, f"{uid}_1")
    if found and found.batch.urgent:
        return found
    raise NotFoundError(
        "scrape_not_found", f"There is no scrape {uid[:80]!a}; it may be past its retention."
    )


def as_served(row: Row) -> Row:
    """A service writes no files for a row, and has no command to run again."""
    row["markdown_file"] = None
    if row["status"] == Status.PENDING:
        row["detail"] = "Not finished yet; ask again later."
    return row


def _rows(lookups: Lookups, batch: Batch, paging: Paging) -> Iterator[StoredRow]:
    if paging.reason and paging.reason not in REASON_NAMES:
        raise InputError(f"reason: choose from {', '.join(REASON_NAMES)}.")
    if paging.status == Status.PENDING:
        return iter(()) if paging.reason else lookups.pending(batch, paging.cursor)
    return lookups.committed(batch, paging.cursor, _STATUSES[paging.status], paging.reason or None)


def _result(batch: Batch, stored: StoredRow, submission: Submission | None) -> Result:
    return Result(batch, as_served(stored.row), stored.page_id, submission or Submission())
