"""The service's queries for rows and pages, which it makes while their batches run."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from batchscraper.ledger.database import Queries
from batchscraper.ledger.rows import Rows, StoredRow
from batchscraper.ledger.values import outcome_from_json, to_json
from batchscraper.model.batch import Batch
from batchscraper.model.outcomes import Outcome

# Pages may be long, so few rows are in memory at once.
_SLICE = 32


class Postponed(NamedTuple):
    """A page's next retry: its host, its time, and the failure that it follows."""

    host: str
    until: float
    outcome: Outcome


class Lookups(Queries):
    """Finds rows and pages for the service's callers."""

    def committed(
        self, batch: Batch, after_seq: int, statuses: Sequence[str], reason: str | None
    ) -> Iterator[StoredRow]:
        """In the order of completion."""
        condition = (
            "l.seq > ?2 AND l.status IN (SELECT value FROM json_each(?3))"
            " AND (?4 IS NULL OR l.reason = ?4) ORDER BY l.seq LIMIT ?5"
        )
        rows, wanted = Rows(self._db), to_json(statuses)
        while found := rows.where(batch, condition, after_seq, wanted, reason, _SLICE):
            yield from found
            after_seq = found[-1].seq or 0

    def pending(self, batch: Batch, after_line: int) -> Iterator[StoredRow]:
        """In the list's order."""
        condition = "l.line > ? AND l.seq IS NULL ORDER BY l.line LIMIT ?"
        while found := Rows(self._db).where(batch, condition, after_line, _SLICE):
            yield from found
            after_line = found[-1].row["line"]

    def last_seq(self, batch_id: int) -> int:
        seq: int = self._db.execute("SELECT last_seq FROM batches WHERE id = ?", (batch_id,)).get
        return seq

    def newest_line(self, url_hash: str, batch_id: int | None) -> tuple[int, int] | None:
        """The batch and line of a URL: in the given batch, or in the newest that has it."""
        found: tuple[int, int] | None = self._db.execute(
            "SELECT p.batch, p.first_line FROM pages p CROSS JOIN batch_settings s"
            " ON s.batch = p.batch WHERE p.hash = unhex(?1) AND p.url IS NOT NULL"
            " AND (?2 IS NULL OR p.batch = ?2) ORDER BY p.batch DESC LIMIT 1",
            (url_hash, batch_id),
        ).get
        return found

    def count_retried(self, batch_id: int) -> int:
        query = "SELECT count(*) FROM pages WHERE batch = ? AND attempts > 1"
        count: int = self._db.execute(query, (batch_id,)).get
        return count

    def next_retry(self, batch_id: int, now: float) -> Postponed | None:
        """Of the pages that failed and wait for another attempt, the one that is due first."""
        found = self._db.execute(
            "SELECT host, not_before, outcome FROM pages INDEXED BY pages_queued"
            " WHERE state = 'queued' AND batch = ? AND not_before > ? AND tries > 0"
            " AND outcome IS NOT NULL ORDER BY not_before LIMIT 1",
            (batch_id, now),
        ).get
        return Postponed(found[0], found[1], outcome_from_json(found[2])) if found else None

    def queued_elsewhere(self, batch_id: int) -> list[tuple[int, int, str]]:
        """Other batches' queued pages for this batch's successes: batch, page and host."""
        found = self._db.execute(
            "SELECT o.batch, o.id, o.host FROM lines l CROSS JOIN pages p ON p.id = l.page"
            " CROSS JOIN pages o ON o.hash = p.hash AND o.url IS NOT NULL"
            " WHERE l.batch = ? AND l.status = 'success' AND +o.state = 'queued' AND o.tries = 0",
            (batch_id,),
        )
        return list(found)
