"""The lines of every batch, with just the columns that a history shows."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from batchscraper.ledger.database import Queries
from batchscraper.ledger.values import to_json

_SELECT = """
SELECT l.batch, l.line, l.url, l.custom_id, l.input, coalesce(l.status, 'pending'), l.reason,
    a.fetched_at, iif(r.data IS NULL, NULL, coalesce(l.own_reading -> 1, r.data)),
    p.id, iif(p.url IS NULL, NULL, p.hash), r.raw_sha256, r.markdown_sha256
FROM {tables} LEFT JOIN attempts a ON a.id = p.attempt AND l.seq IS NOT NULL
    LEFT JOIN readings r ON r.page = p.id AND l.seq IS NOT NULL
"""
_OF_BATCH = _SELECT.format(tables="lines l LEFT JOIN pages p ON p.id = l.page")
_OF_URLS = _SELECT.format(tables="pages p CROSS JOIN lines l ON l.page = p.id")
_FIRST_OF_URL = _SELECT.format(
    tables="pages p CROSS JOIN lines l ON l.batch = p.batch AND l.line = p.first_line"
)
_WITH_HASH = "p.hash IN (SELECT unhex(value) FROM json_each(?)) AND p.url IS NOT NULL"
# Not a draft, and not being dropped.
_IS_VISIBLE = "EXISTS (SELECT 1 FROM batch_settings WHERE batch = p.batch)"


class HistoryEntry(NamedTuple):
    """One entry of one batch, as it is stored."""

    batch_id: int
    line: int
    url: str  # as written, with any password
    custom_id: str | None
    input: str | None  # JSON
    status: str
    reason: str | None
    fetched_at: float | None
    data: str | None  # JSON
    page_id: int
    hash: bytes | None  # None for an entry that is never fetched
    raw_sha256: str | None
    markdown_sha256: str | None


class History(Queries):
    """Reads entries across batches, by batch or by URL."""

    def of_batch(self, batch_id: int) -> Iterator[HistoryEntry]:
        found = self._db.execute(f"{_OF_BATCH} WHERE l.batch = ? ORDER BY l.line", (batch_id,))
        return map(HistoryEntry._make, found)

    def of_urls(self, hashes: Sequence[str], batch_id: int) -> Iterator[HistoryEntry]:
        found = self._db.execute(
            f"{_OF_URLS} WHERE {_WITH_HASH} AND p.batch = ? ORDER BY l.line",
            (to_json(hashes), batch_id),
        )
        return map(HistoryEntry._make, found)

    def batches_with(self, hashes: Sequence[str]) -> dict[int, int]:
        """The batches that list any of these URLs, oldest first, each with how many it lists."""
        found = self._db.execute(
            f"SELECT p.batch, count(*) FROM pages p WHERE {_WITH_HASH} AND {_IS_VISIBLE}"
            " GROUP BY 1 ORDER BY 1",
            (to_json(hashes),),
        )
        return dict(found)

    def first_hashes(self, batch_id: int, count: int) -> list[str]:
        """The hashes of the URLs that a batch's list begins with."""
        found = self._db.execute(
            "SELECT hex(p.hash) FROM lines l CROSS JOIN pages p ON p.id = l.page"
            " WHERE l.batch = ? AND p.url IS NOT NULL ORDER BY l.line LIMIT ?",
            (batch_id, count),
        )
        return list({url_hash for (url_hash,) in found})

    def previous(self, url_hash: bytes, batch_id: int) -> HistoryEntry | None:
        """The URL's row in the last batch before this one that has a row for it."""
        found = self._db.execute(
            f"{_FIRST_OF_URL} WHERE p.hash = ? AND p.batch < ? AND p.url IS NOT NULL"
            f" AND l.seq IS NOT NULL AND {_IS_VISIBLE} ORDER BY p.batch DESC LIMIT 1",
            (url_hash, batch_id),
        ).get
        return HistoryEntry._make(found) if found else None

    def forget_rejected(self) -> None:
        """Begin the record that is_newly_rejected() keeps. A table, as there can be millions."""
        self._db.execute(
            "CREATE TEMP TABLE IF NOT EXISTS rejected (url TEXT PRIMARY KEY, batch INTEGER);"
            " DELETE FROM rejected"
        )

    def is_newly_rejected(self, entry: HistoryEntry) -> bool:
        """For an entry that is never fetched: whether no earlier batch that was read had it."""
        first = self._db.execute(
            "INSERT INTO rejected VALUES (?, ?) ON CONFLICT DO UPDATE SET batch = batch"
            " RETURNING batch",
            (entry.url, entry.batch_id),
        ).get
        return bool(first == entry.batch_id)
