"""Pages that `auto` sends on to the browser, and the plain response that each can go back to."""

from typing import NamedTuple

from batchscraper.ledger.attempts import Attempts
from batchscraper.ledger.database import Queries
from batchscraper.ledger.values import outcome_to_json
from batchscraper.model.outcomes import Outcome

# The attempts that count against `retries`: a render starts afresh.
OWN_TRIES = "tries - (next_lane IS 'browser')"


class Escalated(NamedTuple):
    """A page that was sent to the browser, and what its plain response gave."""

    plain_fields: int | None  # None for a shell


class Renders(Queries):
    """Queries that queue a page for the browser, or return it to its plain response."""

    def queue(self, page_id: int, plain_fields: int | None, outcome: Outcome) -> None:
        self._db.execute(
            "UPDATE pages SET state = 'queued', next_lane = 'browser', plain_attempt = attempt,"
            " plain_fields = ?, outcome = ?, tries = 1, not_before = 0 WHERE id = ?",
            (plain_fields, outcome_to_json(outcome), page_id),
        )

    def escalated(self, page_id: int) -> Escalated | None:
        query = "SELECT plain_fields FROM pages WHERE id = ? AND next_lane IS NOT NULL"
        return next(map(Escalated._make, self._db.execute(query, (page_id,)).fetchall()), None)

    def fall_back(self, page_id: int) -> bool:
        """The plain response waits to be read again. Returns False if it was pruned since."""
        with self._db.transaction():
            found = self._db.execute(
                "SELECT a.id, a.page != p.id FROM pages p JOIN attempts a ON a.id = p.plain_attempt"
                " WHERE p.id = ? AND a.body IS NOT NULL",
                (page_id,),
            ).get
            if found:
                Attempts(self._db).pin(page_id, found[0], tries=0, cached=found[1])
                self._db.execute("UPDATE pages SET next_lane = 'http' WHERE id = ?", (page_id,))
        return bool(found)
