"""Counts over a batch's rows, for reports and gates."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from batchscraper.ledger.database import Queries
from batchscraper.ledger.duplicates import FIRST_OF_PAGE
from batchscraper.ledger.values import from_json, to_json

_LINES = "lines l JOIN pages p ON p.id = l.page"
_READ_LINES = f"{_LINES} JOIN readings r ON r.page = p.id"
_PARSED = f"l.batch = ?1 AND {FIRST_OF_PAGE} AND l.status IN ('success', 'partial', 'invalid')"


class Tally(NamedTuple):
    """The number of rows with one outcome."""

    status: str
    reason: str | None
    queue: str | None
    rows: int


class Tallies(Queries):
    """Counts a batch's rows by outcome, host and field."""

    def outcomes(self, batch_id: int) -> list[Tally]:
        """The rows of each outcome, most frequent first."""
        found = self._db.execute(
            "SELECT coalesce(status, 'pending'), reason, queue, count(*) FROM lines"
            " WHERE batch = ? GROUP BY 1, 2, 3 ORDER BY 4 DESC, 1, 2",
            (batch_id,),
        )
        return [Tally(*tally) for tally in found]

    def by_status(self, batch_id: int) -> dict[str, int]:
        """The committed rows. Unlike `outcomes`, it does not sort a long list's pending ones."""
        has_any = "SELECT 1 FROM lines WHERE batch = ? AND seq NOTNULL LIMIT 1"
        if not self._db.execute(has_any, (batch_id,)).get:  # spares a long new list a scan
            return {}
        query = "SELECT status, count(*) FROM lines WHERE batch = ? AND status NOTNULL GROUP BY 1"
        return dict(self._db.execute(query, (batch_id,)))

    def gated(self, batch_id: int, stage: int | None = None) -> list[Tally]:
        """The rows that a valid-row gate counts, of one stage or of the batch."""
        found = self._db.execute(
            f"SELECT coalesce(l.status, 'pending'), l.reason, l.queue, count(*) FROM {_LINES}"
            f" WHERE l.batch = ?1 AND {FIRST_OF_PAGE} AND l.eligible"
            " AND (?2 IS NULL OR p.stage = ?2)"
            " GROUP BY 1, 2, 3 ORDER BY 4 DESC, 1, 2",
            (batch_id, stage),
        )
        return [Tally(*tally) for tally in found]

    def by_host(self, batch_id: int) -> Iterator[tuple[str, str, int]]:
        """Host, status and rows, in the order of hosts. Entries without a host have ""."""
        yield from self._db.execute(
            "SELECT coalesce(p.host, ''), coalesce(l.status, 'pending'), count(*)"
            " FROM lines l LEFT JOIN pages p ON p.id = l.page WHERE l.batch = ?"
            " GROUP BY 1, 2 ORDER BY 1, 2",
            (batch_id,),
        )

    def recovery(self, batch_id: int) -> tuple[int, int]:
        """How many rows once failed, and how many of those are successes now."""
        once_failed, recovered = self._db.execute(
            "SELECT count(*), count(*) FILTER (WHERE status = 'success') FROM lines"
            " WHERE batch = ? AND once_failed",
            (batch_id,),
        ).get
        return once_failed, recovered

    def fields_filled(self, batch_id: int, fields: Sequence[str]) -> tuple[int, dict[str, int]]:
        """How many distinct pages were parsed, and how many of them have a value in each field."""
        found = self._db.execute(
            f"SELECT f.key, count(*) FROM {_READ_LINES}, json_each(r.data) f WHERE {_PARSED}"
            " AND f.key IN (SELECT value FROM json_each(?2)) AND f.type != 'null'"
            " AND f.value != '' GROUP BY 1",
            (batch_id, to_json(fields)),
        )
        filled: dict[str, int] = dict(found)
        pages = self._db.execute(f"SELECT count(*) FROM {_LINES} WHERE {_PARSED}", (batch_id,)).get
        return pages, dict.fromkeys(fields, 0) | filled

    def parsed_data(self, batch_id: int) -> Iterator[dict[str, Any]]:
        query = f"SELECT r.data FROM {_READ_LINES} WHERE {_PARSED}"
        for (data,) in self._db.execute(query, (batch_id,)):
            yield from_json(data, {})

    def inputs(self, batch_id: int) -> Iterator[tuple[bool, dict[str, str]]]:
        """For each entry, whether the list gave it a custom_id, and its other columns."""
        query = "SELECT custom_id IS NOT NULL, input FROM lines WHERE batch = ?"
        for has_id, other in self._db.execute(query, (batch_id,)):
            yield bool(has_id), from_json(other, {})

    def details(self, batch_id: int, reason: str) -> Iterator[str]:
        """The different details that rows with this reason have."""
        query = "SELECT DISTINCT detail FROM lines WHERE batch = ? AND reason = ?"
        for (detail,) in self._db.execute(query, (batch_id, reason)):
            yield detail
