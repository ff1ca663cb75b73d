"""What earlier batches found at a URL, for judging where it redirects to now."""

from batchscraper.ledger.database import Queries
from batchscraper.ledger.values import decompress, from_json, to_json
from batchscraper.model.identity import Known, has_other_path, paragraph_checksums

_EARLIER = """
SELECT o.id, l.status IS 'success', o.known, a.url, a.final_url FROM pages p
    CROSS JOIN pages o ON o.hash = p.hash AND o.batch < p.batch AND o.url IS NOT NULL
    CROSS JOIN lines l ON l.batch = o.batch AND l.line = o.first_line
    JOIN attempts a ON a.id = o.attempt
WHERE p.id = ? AND (l.status = 'success' OR o.known IS NOT NULL) ORDER BY o.batch DESC
"""


class KnownPages(Queries):
    """Finds the last success of a page's URL."""

    def of(self, page_id: int) -> Known | None:
        """It is kept with the page, so `reprocess` and later batches have it after pruning."""
        stored = self._db.execute("SELECT known FROM pages WHERE id = ?", (page_id,)).get
        if not stored and (stored := self._earlier(page_id)):
            self._db.execute("UPDATE pages SET known = ? WHERE id = ?", (stored, page_id))
        return Known(*from_json(stored)) if stored else None

    def _earlier(self, page_id: int) -> str | None:
        """A redirect that was compared with nothing counts last: it may have been wrong itself."""
        unchecked = None
        found = self._db.execute(_EARLIER, (page_id,))
        for earlier_id, is_success, known, url, final_url in found:
            if known or not has_other_path(url, final_url):
                found.close()
                return self._found(earlier_id, url) if is_success else str(known)
            unchecked = unchecked or (earlier_id, final_url)
        return unchecked and self._found(*unchecked)

    def _found(self, page_id: int, url: str) -> str | None:
        query = (
            "SELECT title, data ->> 'sku', data ->> 'gtin', markdown FROM readings WHERE page = ?"
        )
        title, sku, gtin, markdown = self._db.execute(query, (page_id,)).get or (None,) * 4
        codes = [str(code) if code else None for code in (sku, gtin)]
        return to_json([url, title or "", *codes, paragraph_checksums(decompress(markdown) or "")])
