"""Which rows are duplicates, and of which line. Nothing else decides that.

There are two kinds:

- Same URL. Entries with the same `duplicate_key` share one page, which is fetched once. This is
  known from the list alone, so every row has the mark, in pipelines and feeds too.
- Same final URL. Successes that redirects brought to one address. This is known only once all of
  them are fetched, so only exports have the mark.

A rule can fail an entry for its own cells and pass a later one with the same URL. The page's first
success then stands for it, and in exports that row is no duplicate.
"""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from batchscraper.ledger.database import Queries
from batchscraper.model.outcomes import Outcome
from batchscraper.model.reasons import Status
from batchscraper.model.row import Row, markdown_file
from batchscraper.model.urls import Target, shown_normalized

if TYPE_CHECKING:
    from batchscraper.ledger.rows import StoredRow

# For queries on lines l and pages p: the line is no duplicate by its URL.
FIRST_OF_PAGE = "l.line = p.first_line"
_EARLIER_SUCCESS = (
    "SELECT line FROM lines INDEXED BY lines_by_page WHERE page = {} AND batch = {} AND line < {}"
    " AND status = 'success' ORDER BY line DESC LIMIT 1"
)
_FIRST_SUCCESS = (
    f"l.status IS 'success' AND ({FIRST_OF_PAGE}"
    f" OR ({_EARLIER_SUCCESS.format('p.id', 'l.batch', 'l.line')}) IS NULL)"
)
# The one line that stands for a page: its first success, or else its first line.
STANDS_FOR_PAGE = (
    f"({_FIRST_SUCCESS} OR {FIRST_OF_PAGE} AND NOT EXISTS ("
    "SELECT 1 FROM lines INDEXED BY lines_by_page WHERE page = p.id AND status = 'success'))"
)

_LINES = "lines l JOIN pages p ON p.id = l.page"
_FINAL_HASH = "coalesce(p.final_hash, p.hash)"
# Of the successes with one final URL, the first in this order is the original: one that is
# listed under that URL comes before any that was redirected to it.
_ORIGINAL_FIRST = f"{_FINAL_HASH} != p.hash, l.line"
_SAME_FINAL_URL = f"""
SELECT first_line, original FROM (
    SELECT l.line, p.first_line,
        first_value(l.line) OVER (PARTITION BY {_FINAL_HASH} ORDER BY {_ORIGINAL_FIRST}) AS original
    FROM {_LINES} WHERE l.batch = ?1 AND {_FIRST_SUCCESS}
        AND {_FINAL_HASH} IN (SELECT final_hash FROM pages WHERE batch = ?1)
) WHERE line != original
"""


def duplicate_key(target: Target | None, refusal: Outcome | None) -> str | None:
    """What entries that share a page have in common, or None for one that shares none.

    A private address may be allowed later and retried, so that refusal keeps its key.
    """
    if not target or (refusal and refusal.reason != "private_address"):
        return None
    return target.normalized


def duplicate_of(line: int, first_line: int | None) -> int | None:
    """A line's mark, given the first line with its key."""
    return None if line == first_line else first_line


class Duplicates(Queries):
    """Counts a batch's duplicates, and marks those by final URL."""

    def count(self, batch_id: int) -> int:
        """Of both kinds."""
        count: int = self._db.execute(
            f"SELECT count(*) + (SELECT count(*) FROM ({_SAME_FINAL_URL})) FROM {_LINES}"
            f" WHERE l.batch = ?1 AND NOT {FIRST_OF_PAGE} AND NOT ({_FIRST_SUCCESS})",
            (batch_id,),
        ).get
        return count

    def mark_final_urls(self, batch_id: int, rows: Iterable["StoredRow"]) -> Iterator["StoredRow"]:
        """Pass the rows on, with `duplicate_of` and `markdown_file` set for shared final URLs."""
        # A table rather than a dict, as there can be millions.
        self._db.execute(
            "DROP TABLE IF EXISTS temp.originals;"
            " CREATE TEMP TABLE originals (line INTEGER PRIMARY KEY, original INTEGER NOT NULL)"
        )
        self._db.execute(f"INSERT INTO originals {_SAME_FINAL_URL}", (batch_id,))
        has_any = self._db.changes() > 0
        earlier_success = _EARLIER_SUCCESS.format("?", "?", "?")
        for stored in rows:
            row = stored.row
            if row["status"] == Status.SUCCESS:
                place = stored.page_id, batch_id, row["line"]
                if row["duplicate_of"] and self._db.execute(earlier_success, place).get is None:
                    row["duplicate_of"] = None
                if has_any and stored.first_line:
                    self._mark(batch_id, row, stored.first_line)
            yield stored

    def _mark(self, batch_id: int, row: Row, first_line: int) -> None:
        found = self._db.execute(
            f"SELECT l.line, p.first_line, p.url, p.normalized_url, r.markdown_sha256 FROM {_LINES}"
            " JOIN readings r ON r.page = p.id WHERE l.batch = ?"
            " AND l.line = (SELECT original FROM originals WHERE line = ?)",
            (batch_id, first_line),
        ).get
        if not found:
            return
        original, original_first, fetched_url, normalized_url, original_sha256 = found
        original_url = shown_normalized(normalized_url, fetched_url)
        row["duplicate_of"] = row["duplicate_of"] or original
        if row["markdown_sha256"] == original_sha256:
            row["markdown_file"] = markdown_file(original_first, original_url, valid=True)
        else:
            # pages/ has one file for each page, so a text that differs is kept as evidence.
            url = row["normalized_url"] or ""
            row["markdown_file"] = markdown_file(first_line, url, valid=False)
