"""Admission: parsing a batch's lines, and giving each a page, which its duplicates share.

It goes a slice at a time, so that fetching begins long before a long list is all parsed.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from batchscraper.ledger.database import Queries
from batchscraper.ledger.duplicates import duplicate_key
from batchscraper.ledger.values import outcome_to_json, to_json
from batchscraper.model.entry import SITEMAP_ERROR
from batchscraper.model.outcomes import Outcome, PageError, failed, rejected
from batchscraper.model.urls import Target, parse_target

_NOT_ELIGIBLE = rejected("not_eligible", "The list marks this entry as not eligible.")


class ParsedEntry(NamedTuple):
    """A line's URL, if it has a valid one, and the outcome if it is not to be fetched."""

    line: int
    target: Target | None
    refusal: Outcome | None


def parse_entry(
    line: int, url: str, eligible: bool, sitemap_error: str | None = None
) -> ParsedEntry:
    if sitemap_error:
        detail = (
            f"This sitemap could not be read to its end, so pages are missing: {sitemap_error}."
        )
        return ParsedEntry(line, None, failed("sitemap_unreadable", detail))
    try:
        return ParsedEntry(line, parse_target(url), None if eligible else _NOT_ELIGIBLE)
    except PageError as error:
        return ParsedEntry(line, None, error.outcome if eligible else _NOT_ELIGIBLE)


class Admission(Queries):
    """Makes pages for a batch's lines."""

    def is_complete(self, batch_id: int) -> bool:
        return self._admitted_through(batch_id) is None

    def admit(self, batch_id: int, count: int, held: bool) -> set[str]:
        """Admit the next lines, and return their hosts. Held pages wait for a ramp's stage."""
        with self._db.transaction():
            lines: list[Any] = self._db.execute(
                f"""SELECT line, url, eligible, input ->> '$."{SITEMAP_ERROR}"' FROM lines"""
                " WHERE batch = ? AND line > ? ORDER BY line LIMIT ?",
                (batch_id, self._admitted_through(batch_id), count),
            ).fetchall()
            entries = [parse_entry(*line) for line in lines]
            self.enter(batch_id, entries, held, is_last=len(lines) < count)
        return {each.target.host for each in entries if each.target and not each.refusal}

    def admit_all(self, batch_id: int, held: bool) -> None:
        while not self.is_complete(batch_id):
            self.admit(batch_id, 20_000, held)

    def enter(
        self, batch_id: int, entries: Sequence[ParsedEntry], held: bool, is_last: bool
    ) -> None:
        """Give the next stored lines their pages. The caller holds a transaction."""
        pages = [_page(each, "held" if held else "queued") for each in entries]
        newest = self._db.execute("SELECT coalesce(max(id), 0) FROM pages").get
        # One line written with https keeps the page from falling back to http for all.
        self._db.execute(
            "INSERT INTO pages (batch, first_line, url, scheme_guessed, host, normalized_url, hash,"
            " state, outcome) SELECT ?, value ->> 0, value ->> 1, value ->> 2, value ->> 3,"
            " value ->> 4, unhex(value ->> 5), value ->> 6, value ->> 7 FROM json_each(?)"
            " WHERE true ON CONFLICT"
            " DO UPDATE SET scheme_guessed = scheme_guessed AND excluded.scheme_guessed",
            (batch_id, to_json(pages)),
        )
        self._db.execute(
            "WITH links AS MATERIALIZED ("
            " SELECT j.value ->> 0 AS number, p.id, p.state FROM json_each(?2) j CROSS JOIN pages p"
            " ON p.hash = unhex(j.value ->> 1) AND p.batch = ?1 AND p.url IS NOT NULL"
            " UNION ALL SELECT first_line, id, state FROM pages WHERE id > ?3 AND url IS NULL)"
            " UPDATE lines SET page = links.id, ready = links.state = 'settled' FROM links"
            " WHERE batch = ?1 AND line = links.number AND line IN (SELECT number FROM links)",
            (batch_id, to_json([(page[0], page[5]) for page in pages if page[1]]), newest),
        )
        through = None if is_last else entries[-1].line
        self._db.execute(
            "UPDATE batches SET admitted_through = ? WHERE id = ?", (through, batch_id)
        )

    def known_elsewhere(self, batch_id: int, url_hashes: Sequence[str]) -> list[tuple[int, str]]:
        """The batch's waiting pages with these hashes that another batch has an attempt for."""
        found = self._db.execute(
            "SELECT DISTINCT p.id, j.value FROM json_each(?2) j CROSS JOIN pages p"
            " ON p.hash = unhex(j.value) AND p.batch = ?1 AND p.url IS NOT NULL"
            " WHERE +p.state IN ('held', 'queued') AND EXISTS (SELECT 1 FROM pages o"
            " WHERE o.hash = p.hash AND o.url IS NOT NULL AND o.attempt IS NOT NULL)",
            (batch_id, to_json(url_hashes)),
        )
        return list(found)

    def _admitted_through(self, batch_id: int) -> int | None:
        query = "SELECT admitted_through FROM batches WHERE id = ?"
        line: int | None = self._db.execute(query, (batch_id,)).get
        return line


def _page(entry: ParsedEntry, waiting: str) -> tuple[Any, ...]:
    line, target, refusal = entry
    state = ("settled", outcome_to_json(refusal)) if refusal else (waiting, None)
    if not target:
        return line, None, False, None, None, None, *state
    # A page without a URL is never fetched, and is outside the index that makes pages distinct.
    url = target.url if duplicate_key(target, refusal) else None
    return line, url, target.scheme_guessed, target.host, target.normalized, target.hash, *state
