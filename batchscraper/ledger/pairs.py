"""Each page of a batch beside the last earlier reading of its URL, for finding drift."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from batchscraper.ledger.database import Queries
from batchscraper.ledger.values import from_json
from batchscraper.model.compression import zstd

_PARSED = (
    "{0}.state IN ('settled', 'comparing')"
    " AND {0}.outcome ->> 0 IN ('success', 'partial', 'invalid')"
)
# A fall must show on half of a host's pages, so more than a sample would only cost time.
_PAGES_OF_HOST = 500
# What a batch read before its gate stopped it is the fault, and no standard.
_PAIRS = f"""
WITH sample AS (
    SELECT id, host, hash, row_number() OVER (PARTITION BY host ORDER BY hash) AS place
    FROM pages p WHERE p.batch = ?1 AND {_PARSED.format("p")}
        AND EXISTS (SELECT 1 FROM pages WHERE hash = p.hash AND batch < ?1 AND url IS NOT NULL)),
pairs AS MATERIALIZED (
    SELECT p.host, p.id AS new, (
        SELECT o.id FROM pages o CROSS JOIN batches b ON b.id = o.batch
        WHERE o.hash = p.hash AND o.batch < ?1 AND o.url IS NOT NULL AND {_PARSED.format("o")}
            AND b.stop_reason IS NOT 'gate' ORDER BY o.batch DESC LIMIT 1) AS old
    FROM sample p WHERE place <= ?2)
SELECT host, old, new FROM pairs WHERE old IS NOT NULL AND host IN (
    SELECT host FROM pairs CROSS JOIN page_readings a ON a.page = old
        CROSS JOIN page_readings b ON b.page = new
    WHERE a.fields IS NOT b.fields OR a.text IS NOT b.text OR a.fields IS NULL)
ORDER BY host
"""
# A zstd frame states its content's size within its first 18 bytes.
_READING = (
    "SELECT (SELECT batch FROM pages WHERE id = page), data, substr(markdown, 1, 18)"
    " FROM readings WHERE page = ?"
)


class Yield(NamedTuple):
    """What one page gave."""

    batch_id: int
    data: dict[str, Any]
    text_bytes: int | None  # None if it has no text, as after pruning


class Pairs(Queries):
    """Pairs the parsed pages of a batch with their earlier readings."""

    def by_host(self, batch_id: int) -> Iterator[tuple[str, Yield, Yield]]:
        """Host, before and after, in the order of hosts. Hosts without a change are left out."""
        if self._db.execute("SELECT min(id) FROM batches").get == batch_id:
            return
        for host, old, new in self._db.execute(_PAIRS, (batch_id, _PAGES_OF_HOST)):
            if (before := self._yield(old)) and (after := self._yield(new)):
                yield host, before, after

    def _yield(self, page_id: int) -> Yield | None:
        if not (found := self._db.execute(_READING, (page_id,)).get):
            return None
        batch_id, data, frame = found
        size = zstd.get_frame_info(frame).decompressed_size if frame else None
        return Yield(batch_id, from_json(data, {}), size)
