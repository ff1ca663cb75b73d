"""Doubtful pages, which wait to be compared with their host's others. See `model.identity`.

Every query is a few steps along an index, or touches a page once, however large the host.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from batchscraper.ledger.database import Queries
from batchscraper.ledger.readings import Readings
from batchscraper.ledger.values import (
    decompress,
    from_json,
    outcome_from_json,
    outcome_to_json,
    to_json,
)
from batchscraper.model.identity import Fingerprint
from batchscraper.model.outcomes import Outcome
from batchscraper.model.reading import Reading

_WAITING = "pages INDEXED BY pages_comparing WHERE state = 'comparing' AND batch = ?1"
_SAME_TEXT = "pages INDEXED BY pages_by_text WHERE batch = ?1 AND text_key = ?2"
# The home page is only compared with.
_DOUBTFUL = "path_key != '' AND outcome ->> 0 IN ('success', 'partial', 'invalid')"
# While more pages than this wait to be read, their hosts are not looked up.
_MAX_UNREAD = 2000


class Lookalikes(Queries):
    """Keeps the keys of doubtful pages, and settles those pages."""

    def note(self, page_id: int, fingerprint: Fingerprint | None) -> None:
        text_key, path_key = fingerprint[:2] if fingerprint else (None, None)
        self._db.execute(
            "UPDATE pages SET text_key = ?2, path_key = ?3 WHERE id = ?1"
            " AND coalesce(text_key, ?2) IS NOT NULL",
            (page_id, text_key, path_key),
        )

    def paths(self, batch_id: int, text_key: bytes, at_most: int) -> list[str]:
        """The keys of different paths that gave this text."""
        found: list[str] = []
        while len(found) < at_most:
            path = self._db.execute(
                f"SELECT path_key FROM {_SAME_TEXT} AND path_key {'>' if found else '>='} ?3"
                " ORDER BY path_key LIMIT 1",
                (batch_id, text_key, found[-1] if found else ""),
            ).get
            if path is None:
                break
            found.append(path)
        return found

    def wait(self, page_id: int, outcome: Outcome) -> None:
        self._db.execute(
            "UPDATE pages SET state = 'comparing', outcome = ? WHERE id = ?",
            (outcome_to_json(outcome), page_id),
        )

    def with_text(self, batch_id: int, text_key: bytes) -> list[int]:
        """The doubtful pages that wait with this text, or that an earlier run has let pass."""
        found = self._db.execute(
            f"SELECT id FROM {_SAME_TEXT} AND state IN ('comparing', 'settled') AND {_DOUBTFUL}",
            (batch_id, text_key),
        )
        return [page_id for (page_id,) in found]

    def refuse(self, page_ids: Sequence[int], outcome: Outcome) -> Counter[str]:
        """Settle pages as failures. Returns the statuses of the rows that this takes back."""
        pages, values = "IN (SELECT value FROM json_each(?1))", (to_json(page_ids),)
        query = f"SELECT status FROM lines WHERE page {pages} AND seq IS NOT NULL"
        taken_back = Counter(status for (status,) in self._db.execute(query, values))
        self._db.execute(
            f"UPDATE pages SET state = 'settled', outcome = ?2 WHERE id {pages}",
            (*values, outcome_to_json(outcome)),
        )
        for page_id in page_ids:  # its text stays, as the evidence
            query = "SELECT extractor, raw_sha256, title, markdown FROM readings WHERE page = ?"
            if found := self._db.execute(query, (page_id,)).get:
                extractor, raw_sha256, title, text = found
                reading = Reading(outcome, extractor, raw_sha256, title, decompress(text))
                Readings(self._db).store(page_id, reading)
        self._db.execute(
            "UPDATE lines SET earlier_status = coalesce(earlier_status, status), ready = 1,"
            " seq = NULL, status = NULL, reason = NULL, detail = NULL, queue = NULL, errors = NULL,"
            f" warnings = NULL WHERE page {pages}",
            values,
        )
        return taken_back

    def waiting(self, batch_id: int, count: int, host: str | None = None) -> list[int]:
        of_host = "AND host = ?3" if host else "AND ?3 IS NULL"
        query = f"SELECT id FROM {_WAITING} {of_host} LIMIT ?2"
        return [page_id for (page_id,) in self._db.execute(query, (batch_id, count, host))]

    def hosts(self, batch_id: int, after: str) -> Iterator[tuple[str, bool]]:
        """The hosts with waiting pages by name, and whether each has no other page under way."""
        unread = self._db.execute(
            "SELECT host FROM pages WHERE batch = ? AND state IN ('fetched', 'asking') LIMIT ?",
            (batch_id, _MAX_UNREAD),
        ).fetchall()
        busy = {host for (host,) in unread}
        query = (
            "SELECT w.host, EXISTS (SELECT 1 FROM pages INDEXED BY pages_queued"
            " WHERE state = 'queued' AND batch = ?1 AND host = w.host)"
            f" FROM (SELECT host FROM {_WAITING} AND host > ?2 ORDER BY host LIMIT 1) w"
        )
        while len(unread) < _MAX_UNREAD and (
            found := self._db.execute(query, (batch_id, after)).get
        ):
            after, has_queued = found
            yield after, not has_queued and after not in busy

    def of_stage(self, batch_id: int, stage: int) -> Iterator[tuple[Outcome, dict[str, Any]]]:
        """The outcome and the data of each page of a ramp's stage that waits."""
        found = self._db.execute(
            "SELECT outcome, (SELECT data FROM readings WHERE page = id)"
            f" FROM {_WAITING} AND stage = ?2",
            (batch_id, stage),
        )
        for outcome, data in found:
            yield outcome_from_json(outcome), from_json(data, {})

    def is_doubtful(self, page_id: int) -> bool:
        query = f"SELECT 1 FROM pages WHERE id = ? AND {_DOUBTFUL}"
        return bool(self._db.execute(query, (page_id,)).get)
