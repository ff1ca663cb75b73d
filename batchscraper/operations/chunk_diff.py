"""The chunks to add to an index and to delete from it, to bring it from one batch to the next."""

from collections.abc import Iterator
from typing import Any

from batchscraper.compare.diff import Change, Comparison, Kind
from batchscraper.export.chunks import chunks_of, is_indexed, pieces_by_id
from batchscraper.ledger import Ledger
from batchscraper.ledger.observations import Observation
from batchscraper.model.batch import Batch
from batchscraper.model.options import Options
from batchscraper.model.reasons import Status
from batchscraper.model.row import Row
from batchscraper.model.urls import mask_passwords

_ACTION = "cut into chunks"


def chunk_changes(comparison: Comparison) -> Iterator[dict[str, Any]]:
    """Each chunk to add, whole, and each id to delete. A page that failed keeps its chunks."""
    for side in (comparison.before, comparison.after):
        side.batch.require_bodies(_ACTION)
    index = _Index(comparison)
    # A page that failed last time was indexed from an older batch. Refuse before any output.
    if pruned := {b.id: b for b in comparison.before.ledger.batches.all() if b.pruned_at}:
        for _, indexed in index.updates():
            if indexed and indexed.batch_id in pruned:
                pruned[indexed.batch_id].require_bodies(_ACTION)
    ledger, batch = comparison.after
    size = Options.parse(batch.options).chunk_size
    rows = _rows(ledger, batch)
    for change, indexed in index.updates():
        entry, old, new = change.entry, index.ids(indexed), {}
        if change.reason != "left_list":
            row = next(row for row in rows if row["line"] == entry.line)
            if is_indexed(row):
                new = {chunk["id"]: chunk for chunk in chunks_of(row, size)}
        yield from ({"change": "add", **chunk} for key, chunk in new.items() if key not in old)
        url = mask_passwords(entry.url)
        yield from ({"change": "delete", "id": key, "url": url} for key in old if key not in new)


def _rows(ledger: Ledger, batch: Batch) -> Iterator[Row]:
    """On a connection of its own: SQLite drops no temporary table while another query is open."""
    with Ledger(ledger.folder, to_read=True) as own:
        yield from (stored.row for stored in own.rows.for_export(batch))


class _Index:
    """What an index holds that has followed every diff up to the earlier batch."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._ledger, self._batch = comparison.before
        self._batches: dict[int, tuple[int, set[int]]] = {}

    def updates(self) -> Iterator[tuple[Change, Observation | None]]:
        """Each page that the index has to follow, with the success that it holds of it."""
        for change in self._comparison.changes():
            if change.reason == "left_list":
                yield change, self._last_success(change.entry)
            elif change.entry.status == Status.SUCCESS or change.kind == Kind.GONE:
                before = change.before
                yield change, before if before and before.status == Status.SUCCESS else None

    def _last_success(self, entry: Observation) -> Observation | None:
        history = self._ledger.observations.of_url(entry.hash or b"", self._batch.id)
        return next((seen for seen in history if seen.status == Status.SUCCESS), None)

    def ids(self, seen: Observation | None) -> dict[str, Any]:
        """The ids of a page as it was seen then, in its order."""
        if not seen or not seen.hash:
            return {}
        size, duplicates = self._of_batch(seen)
        if seen.line in duplicates:
            return {}
        return pieces_by_id(seen.hash.hex(), self._ledger.observations.text(seen.page_id), size)

    def _of_batch(self, seen: Observation) -> tuple[int, set[int]]:
        """Its batch's chunk size, and the lines that led to the same page as an earlier line."""
        if seen.batch_id not in self._batches:
            batch = self._ledger.batches.get(seen.batch_id) or self._batch
            duplicates = {row["line"] for row in _rows(self._ledger, batch) if row["duplicate_of"]}
            self._batches[batch.id] = Options.parse(batch.options).chunk_size, duplicates
        return self._batches[seen.batch_id]
