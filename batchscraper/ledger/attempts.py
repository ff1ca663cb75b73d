"""Attempts and their bodies. A page pins the attempt that its row is made from."""

from contextlib import suppress
from typing import NamedTuple

from batchscraper.ledger.database import Queries
from batchscraper.ledger.values import from_json, to_json_or_null
from batchscraper.model.attempt import Attempt
from batchscraper.model.capture import Capture
from batchscraper.model.outcomes import PageError
from batchscraper.model.urls import parse_target

# The column `audience` holds the cache key, and `packing` the compression of a body.


class Earlier(NamedTuple):
    """A cache entry: the response that another batch has for the same URL."""

    batch_id: int
    status: str | None  # None until its row is committed
    in_progress: bool  # fetched, and about to become a row
    attempt_id: int
    fetched_at: float
    lane: str
    has_screenshot: bool
    final_url: str
    headers: dict[str, str]


class Attempts(Queries):
    """Stores responses, and finds them again for the reader and the cache."""

    def record(self, page_id: int, attempt: Attempt, tries: int) -> None:
        """Store an attempt with its body, which then waits to be read.

        After a 304 for a body that was pruned meanwhile, the page just stays queued.
        """
        with self._db.transaction():
            body = self._store_body(attempt)
            if attempt.unchanged_since and not body:
                return
            screenshot = self._store(attempt.http_status, "", attempt.screenshot)
            self._db.execute(
                "INSERT INTO attempts (page, url, fetched_at, lane, robots_decision, audience,"
                " final_url, redirects, http_status, content_type, body, screenshot, headers)"
                " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (page_id, attempt.url, attempt.fetched_at, attempt.lane, attempt.robots_decision,
                 attempt.cache_key, attempt.final_url, to_json_or_null(attempt.redirects),
                 attempt.http_status, attempt.headers.get("content-type"), body, screenshot,
                 to_json_or_null(attempt.headers)),
            )  # fmt: skip
            self.pin(page_id, self._db.last_insert_rowid(), tries, cached=False)

    def reuse(self, page_id: int, attempt_id: int) -> None:
        """Pin a cached attempt. If it was pruned meanwhile, the page just stays queued."""
        with self._db.transaction():
            if self._db.execute("SELECT body FROM attempts WHERE id = ?", (attempt_id,)).get:
                self.pin(page_id, attempt_id, tries=0, cached=True)

    def earlier(self, url_hash: bytes, batch_id: int, cache_key: str) -> list[Earlier]:
        """Other batches' last responses for this URL with the same cache key, newest first."""
        found = self._db.execute(
            "SELECT p.batch, l.status, p.state = 'fetched' OR l.ready, a.id, a.fetched_at, a.lane,"
            " a.screenshot IS NOT NULL, a.final_url, a.headers"
            " FROM pages p JOIN attempts a ON a.id = p.attempt"
            " JOIN lines l ON l.batch = p.batch AND l.line = p.first_line"
            " WHERE p.hash = ? AND p.url IS NOT NULL AND p.batch != ? AND a.audience = ?"
            " AND a.body IS NOT NULL ORDER BY p.batch DESC LIMIT 8",
            (url_hash, batch_id, cache_key),
        )
        earlier = [Earlier._make([*values, from_json(headers, {})]) for *values, headers in found]
        return sorted(earlier, key=lambda each: each.fetched_at, reverse=True)

    def capture(self, page_id: int) -> Capture | None:
        """The response that the page has pinned, if it had one."""
        found = self._db.execute(
            "SELECT a.url, a.final_url, b.http_status, a.headers, b.data, b.packing, a.redirects,"
            " a.fetched_at, a.lane FROM pages p JOIN attempts a ON a.id = p.attempt"
            " JOIN bodies b ON b.id = a.body WHERE p.id = ?",
            (page_id,),
        ).get
        if not found:
            return None
        url, final_url, status, headers, body, compression, redirects, fetched_at, lane = found
        headers, redirects = from_json(headers, {}), from_json(redirects, [])
        return Capture(
            url, final_url, status, headers, body, compression, redirects, fetched_at, lane
        )

    def _store_body(self, attempt: Attempt) -> int | None:
        if attempt.unchanged_since:
            query = "SELECT body FROM attempts WHERE id = ?"
            body: int | None = self._db.execute(query, (attempt.unchanged_since,)).get
            return body
        return self._store(attempt.http_status, attempt.compression, attempt.body)

    def _store(self, status: int | None, compression: str, data: bytes | None) -> int | None:
        if data is None:
            return None
        self._db.execute(
            "INSERT INTO bodies (http_status, packing, data) VALUES (?, ?, ?)",
            (status, compression, data),
        )
        return self._db.last_insert_rowid()

    def pin(self, page_id: int, attempt_id: int, tries: int, cached: bool) -> None:
        """Make the attempt the one that the page's row is made from, and drop its reading."""
        url, final_url, has_body = self._db.execute(
            "SELECT url, final_url, body IS NOT NULL FROM attempts WHERE id = ?", (attempt_id,)
        ).get
        final_hash = None
        if final_url and final_url != url:
            with suppress(PageError):
                final_hash = parse_target(final_url).hash
        self._db.execute(
            "UPDATE pages SET attempt = ?1, tries = tries + ?2, attempts = attempts + ?2,"
            " cached = ?3, final_hash = unhex(?4), state = iif(?5, 'fetched', state) WHERE id = ?6",
            (attempt_id, tries, cached, final_hash, has_body, page_id),
        )
        self._db.execute("DELETE FROM page_readings WHERE page = ?", (page_id,))
