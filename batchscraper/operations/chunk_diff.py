"""The chunks to add to an index and to delete from it, to bring it from one batch to the next."""

from collections.abc import Iterator
from typing import Any

from batchscraper.compare.diff import Change, Comparison, Kind, is_deleted
from batchscraper.compare.sides import previous_batch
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
        self._previous: dict[int, Batch | None] = {}
        self._skipped: dict[int, dict[bytes, Observation]] = {}

    def updates(self) -> Iterator[tuple[Change, Observation | None]]:
        """Each page that the index has to follow, with the success that it holds of it."""
        for change in self._comparison.changes():
            entry = change.entry
            if change.reason == "left_list" or entry.status == Status.SUCCESS or is_deleted(entry):
                yield change, self._held(entry)
        # A diff does not say that an entry has left which was not eligible anyway.
        ledger, batch = self._comparison.after
        for url_hash, entry in self._not_eligible(self._batch).items():
            if not ledger.observations.is_listed(batch.id, url_hash):
                yield Change(Kind.GONE, entry, entry, "left_list"), self._held(entry)

    def _held(self, entry: Observation) -> Observation | None:
        """The page's last success, unless it has since been deleted or out of the list."""
        url_hash, fetched_in = entry.hash or b"", set()
        for seen in self._ledger.observations.of_url(url_hash, self._batch.id):
            for batch in self._runs_after(seen.batch_id):
                if batch.id not in fetched_in and url_hash not in self._not_eligible(batch):
                    return None
            if seen.status == Status.SUCCESS:
                return seen
            if is_deleted(seen):
                return None
            fetched_in.add(seen.batch_id)
        return None

    def _runs_after(self, batch_id: int) -> Iterator[Batch]:
        """The batches that the index has followed since that one, newest first."""
        batch: Batch | None = self._batch
        while batch and batch.id > batch_id:
            yield batch
            if batch.id not in self._previous:
                self._previous[batch.id] = previous_batch(self._ledger, batch)
            batch = self._previous[batch.id]

    def _not_eligible(self, batch: Batch) -> dict[bytes, Observation]:
        if batch.id not in self._skipped:
            entries = self._ledger.observations.of_batch(batch.id)
            self._skipped[batch.id] = {
                each.hash: each for each in entries if each.hash and each.reason == "not_eligible"
            }
        return self._skipped[batch.id]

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
