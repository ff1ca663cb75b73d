"""A batch's pages, with just the columns that comparing batches needs."""

from collections.abc import Iterator
from typing import NamedTuple

from batchscraper.ledger.database import Queries
from batchscraper.ledger.duplicates import STANDS_FOR_PAGE
from batchscraper.ledger.values import decompress, from_json

_SELECT = """
SELECT p.batch, p.id, p.hash, l.line, l.url, l.custom_id, coalesce(l.status, 'pending'), l.reason,
    a.http_status, a.fetched_at, r.raw_sha256, r.markdown_sha256,
    iif(r.data IS NULL, NULL, coalesce(l.own_reading -> 1, r.data)), l.input
FROM {tables} LEFT JOIN attempts a ON a.id = p.attempt LEFT JOIN readings r ON r.page = p.id
"""
_OF_BATCH = _SELECT.format(tables="lines l CROSS JOIN pages p ON p.id = l.page")
_OF_URL = _SELECT.format(
    tables=f"pages p CROSS JOIN lines l ON l.page = p.id AND {STANDS_FOR_PAGE}"
)
_FETCHABLE = "SELECT 1 FROM pages WHERE hash = p.hash AND batch = p.batch AND url IS NOT NULL"


class Observation(NamedTuple):
    """The state of one page in one batch."""

    batch_id: int
    page_id: int
    hash: bytes | None  # None for an entry that is no URL
    line: int
    url: str  # as written, with any password
    custom_id: str | None
    status: str
    reason: str | None
    http_status: int | None
    fetched_at: float | None
    raw_sha256: str | None
    markdown_sha256: str | None
    data: str | None  # JSON
    input: str | None  # JSON


class Observations(Queries):
    """Reads pages for comparison, by batch or by URL."""

    def of_batch(self, batch_id: int, after_line: int = 0) -> Iterator[Observation]:
        """In the list's order, with one line for each page."""
        found = self._db.execute(
            f"{_OF_BATCH} WHERE l.batch = ? AND l.line > ? AND {STANDS_FOR_PAGE}"
            f" AND (p.url IS NOT NULL OR NOT EXISTS ({_FETCHABLE})) ORDER BY l.line",
            (batch_id, after_line),
        )
        return map(Observation._make, found)

    def of_url(self, url_hash: bytes, up_to_batch: int) -> Iterator[Observation]:
        """Newest first."""
        found = self._db.execute(
            f"{_OF_URL} WHERE p.hash = ? AND p.batch <= ? AND p.url IS NOT NULL"
            " ORDER BY p.batch DESC",
            (url_hash, up_to_batch),
        )
        return map(Observation._make, found)

    def index_ineligible(self, batch_id: int) -> None:
        """Index the pages that are never fetched, which the index of pages leaves out."""
        self._db.execute(
            "DROP TABLE IF EXISTS temp.ineligible;"
            " CREATE TEMP TABLE ineligible (hash BLOB PRIMARY KEY) WITHOUT ROWID;"
            " INSERT OR IGNORE INTO ineligible SELECT hash FROM pages"
            " WHERE batch = ? AND url IS NULL AND hash IS NOT NULL",
            (batch_id,),
        )

    def is_listed(self, batch_id: int, url_hash: bytes) -> bool:
        """Whether the batch has the URL, eligible or not. Call index_ineligible() first."""
        query = (
            "SELECT EXISTS (SELECT 1 FROM pages WHERE hash = ?1 AND batch = ?2 AND url IS NOT NULL)"
            " OR ?1 IN ineligible"
        )
        return bool(self._db.execute(query, (url_hash, batch_id)).get)

    def text(self, page_id: int) -> str:
        query = "SELECT markdown FROM readings WHERE page = ?"
        return decompress(self._db.execute(query, (page_id,)).get) or ""

    def sources(self, page_id: int) -> dict[str, str]:
        """Where each field's value came from."""
        query = "SELECT sources FROM readings WHERE page = ?"
        return dict(from_json(self._db.execute(query, (page_id,)).get, {}))
