"""The work queue. `crawl.lifecycle` describes the states of a page."""

from collections.abc import Collection
from typing import NamedTuple

from batchscraper.ledger.database import Queries
from batchscraper.ledger.renders import OWN_TRIES
from batchscraper.ledger.values import outcome_to_json
from batchscraper.model.outcomes import Outcome

# Without the hint, SQLite may choose to sort all of a batch's queued pages.
_QUEUED = "pages INDEXED BY pages_queued WHERE state = 'queued' AND batch = ?1"
# Below this, not_before is no time but an order among new pages.
_FIRST_RETRY_TIME = 10**6
_QUEUED_AT_HOST = (
    f"SELECT id, url, host, hash, scheme_guessed, not_before, {OWN_TRIES}, next_lane IS 'browser',"
    " EXISTS (SELECT 1 FROM pages o WHERE o.hash = pages.hash AND url IS NOT NULL AND batch != ?1)"
    f" FROM {_QUEUED} AND host = ?2"
)
# Each half comes in the order of the index: by time, then by id.
_NEXT_QUEUED = (
    f"{_QUEUED_AT_HOST} AND not_before BETWEEN {_FIRST_RETRY_TIME} AND ?3"
    f" UNION ALL {_QUEUED_AT_HOST} AND not_before >= 0"
)
# In a retry, it has failed once more and waits for its next try.
_FAILED_AGAIN = (
    "next_lane IS NOT 'browser' AND EXISTS (SELECT 1 FROM lines WHERE batch = pages.batch"
    " AND line = first_line AND earlier_status != 'budget_exceeded')"
)


class QueuedPage(NamedTuple):
    """A page that waits to be fetched."""

    id: int
    url: str
    host: str
    hash: bytes
    scheme_guessed: bool
    not_before: float
    tries: int
    is_to_render: bool  # in the auto lane
    is_in_other_batch: bool


class Pages(Queries):
    """Queries that find queued pages, and move pages between states."""

    def next_host(self, batch_id: int, after: str) -> str | None:
        """The next host, in the order of names, that has queued pages."""
        host: str | None = self._db.execute(
            f"SELECT host FROM {_QUEUED} AND host > ?2 ORDER BY host LIMIT 1", (batch_id, after)
        ).get
        return host

    def next_queued(
        self, batch_id: int, host: str, skip: Collection[int], now: float
    ) -> QueuedPage | None:
        """A retry that is due, else a new page, else the retry that will be due first."""
        found = self._db.execute(_NEXT_QUEUED, (batch_id, host, now))
        for page in found:
            if page[0] not in skip:
                found.close()
                return QueuedPage._make(page)
        return None

    def postpone(self, page_id: int, not_before: float) -> None:
        self._db.execute("UPDATE pages SET not_before = ? WHERE id = ?", (not_before, page_id))

    def requeue(self, page_id: int, outcome: Outcome, not_before: float) -> None:
        self._db.execute(
            "UPDATE pages SET state = 'queued', outcome = ?, not_before = ? WHERE id = ?",
            (outcome_to_json(outcome), not_before, page_id),
        )

    def settle(self, page_id: int, outcome: Outcome | None) -> None:
        """Its lines are ready to become rows. Without an outcome, it keeps its last one."""
        with self._db.transaction():
            self._db.execute(
                "UPDATE pages SET state = 'settled', outcome = coalesce(?, outcome) WHERE id = ?",
                (outcome and outcome_to_json(outcome), page_id),
            )
            self._db.execute("UPDATE lines SET ready = 1 WHERE page = ?", (page_id,))

    def settle_unfetched(self, batch_id: int, outcome: Outcome) -> None:
        """End all waiting pages. One whose row had failed before a retry keeps its failure."""
        waiting = "batch = ?1 AND state IN ('held', 'queued')"
        with self._db.transaction():
            self._db.execute(
                f"UPDATE lines SET ready = 1 WHERE page IN (SELECT id FROM pages WHERE {waiting})",
                (batch_id,),
            )
            self._db.execute(
                f"UPDATE pages SET state = 'settled', outcome = iif((tries = 0 OR {_FAILED_AGAIN})"
                f" AND outcome ->> 0 != 'budget_exceeded', outcome, ?2) WHERE {waiting}",
                (batch_id, outcome_to_json(outcome)),
            )

    def count(self, batch_id: int, state: str, at_most: int = -1) -> int:
        count: int = self._db.execute(
            "SELECT count(*) FROM (SELECT 1 FROM pages WHERE batch = ? AND state = ? LIMIT ?)",
            (batch_id, state, at_most),
        ).get
        return count

    def has_several_hosts(self, batch_id: int) -> bool:
        query = "SELECT min(host) != max(host) FROM pages WHERE batch = ? AND url IS NOT NULL"
        return bool(self._db.execute(query, (batch_id,)).get)

    def count_taken(self, batch_id: int) -> int:
        """The pages that a page budget has paid for."""
        count: int = self._db.execute(
            "SELECT count(*) FROM pages WHERE batch = ? AND state != 'held' AND url IS NOT NULL",
            (batch_id,),
        ).get
        return count

    def hold_untried(self, batch_id: int) -> None:
        """Put the queued pages that no stage has released under the stages' control."""
        self._db.execute(
            "UPDATE pages SET state = 'held'"
            " WHERE batch = ? AND state = 'queued' AND tries = 0 AND stage IS NULL",
            (batch_id,),
        )

    def release(self, batch_id: int, stage: int, count: int | None, spread: bool) -> None:
        """Queue held pages, the least tried first: in the list's order, or hosts in turn."""
        turn = "row_number() OVER (PARTITION BY host ORDER BY attempts, id)," if spread else ""
        self._db.execute(
            "UPDATE pages SET state = 'queued', stage = ? WHERE id IN (SELECT id FROM pages"
            f" WHERE batch = ? AND state = 'held' ORDER BY attempts, {turn} id LIMIT ?)",
            (stage, batch_id, -1 if count is None else count),
        )
