"""Sending settled pages back a stage: to be fetched again, or only to be read again."""

from collections.abc import Sequence
from dataclasses import dataclass

from batchscraper.ledger.database import Queries
from batchscraper.ledger.values import to_json


@dataclass(frozen=True, slots=True)
class Selection:
    """Which rows to fetch again. With no queue, reason or status: delivery and budget_exceeded."""

    queues: Sequence[str] = ()
    reasons: Sequence[str] = ()
    hosts: Sequence[str] = ()
    statuses: Sequence[str] = ()
    lines: Sequence[int] = ()  # each the first of its page


def _among(column: str, name: str) -> str:
    return f"(:{name} = '[]' OR {column} IN (SELECT value FROM json_each(:{name})))"


_SELECTED = f"""
SELECT p.id FROM lines l JOIN pages p ON p.id = l.page
WHERE l.batch = :batch AND p.url IS NOT NULL AND l.status != 'success'
    AND {_among("l.queue", "queues")} AND {_among("l.reason", "reasons")}
    AND {_among("p.host", "hosts")} AND {_among("l.status", "statuses")}
    AND {_among("l.line", "lines")}
    AND (:queues != '[]' OR :reasons != '[]' OR :statuses != '[]' OR l.queue = 'delivery'
        OR l.status = 'budget_exceeded')
"""


class Reopening(Queries):
    """The queries of `retry` and `reprocess`, which make rows pending again."""

    def for_fetching(self, batch_id: int, selection: Selection, held: bool) -> int:
        """Returns the number of rows that are pending again."""
        values = {
            "batch": batch_id,
            "queues": to_json(selection.queues),
            "reasons": to_json(selection.reasons),
            "hosts": to_json(selection.hosts),
            "statuses": to_json(selection.statuses),
            "lines": to_json(selection.lines),
            "state": "held" if held else "queued",
        }
        with self._db.transaction():
            # As a time, attempts is long past; as an order, it puts the least tried pages first.
            self._db.execute(
                "UPDATE pages SET state = :state, stage = NULL, tries = 0, may_fetch = 1,"
                f" next_lane = NULL, not_before = attempts WHERE id IN ({_SELECTED})",
                values,
            )
            return self._uncommit_lines(batch_id)

    def for_reading(self, batch_id: int) -> int:
        """Every page with a stored response. Returns the number of rows that are pending again."""
        with self._db.transaction():
            self._db.execute(
                "UPDATE pages SET state = 'fetched', may_fetch = 0, text_key = NULL,"
                " path_key = NULL WHERE batch = ? AND state IN ('settled', 'comparing')"
                " AND outcome ->> 0 != 'budget_exceeded'"
                " AND (SELECT body FROM attempts WHERE id = attempt) IS NOT NULL",
                (batch_id,),
            )
            return self._uncommit_lines(batch_id)

    def take_back_untried(self, batch_id: int) -> None:
        """Hold again what a stage has released and no request was made for."""
        self._db.execute(
            "UPDATE pages SET state = 'held', stage = NULL"
            " WHERE batch = ? AND state = 'queued' AND tries = 0",
            (batch_id,),
        )

    def changes(self, batch_id: int) -> tuple[int, int]:
        """The rows that the last reopening made successes, and the successes that it lost."""
        recovered, lost = self._db.execute(
            "SELECT count(*) FILTER (WHERE status = 'success'),"
            " count(*) FILTER (WHERE earlier_status = 'success')"
            " FROM lines WHERE batch = ? AND status != earlier_status",
            (batch_id,),
        ).get
        return recovered, lost

    def _uncommit_lines(self, batch_id: int) -> int:
        # Until the batch is finished again, the changes of an interrupted round still count.
        self._db.execute(
            "UPDATE lines SET earlier_status = NULL WHERE batch = ?1 AND earlier_status IS NOT NULL"
            " AND (SELECT finished_at FROM batches WHERE id = ?1) IS NOT NULL",
            (batch_id,),
        )
        self._db.execute(
            "UPDATE lines SET earlier_status = coalesce(earlier_status, status), ready = 0,"
            " seq = NULL, status = NULL, reason = NULL, detail = NULL, queue = NULL, errors = NULL,"
            " warnings = NULL WHERE batch = ? AND (seq IS NOT NULL OR ready)"
            " AND (SELECT state FROM pages WHERE id = page) != 'settled'",
            (batch_id,),
        )
        return self._db.changes()
