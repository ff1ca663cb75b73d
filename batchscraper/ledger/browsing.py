"""The queries of a person who looks through a batch: filtered rows, and one row's details."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from batchscraper.ledger.database import Queries
from batchscraper.ledger.rows import Rows, StoredRow
from batchscraper.ledger.values import from_json, to_json
from batchscraper.model.batch import Batch
from batchscraper.model.entry import Entry

# {0} is a test, such as LIKE ?4. JSON is parsed only if its text passes, to rule out its keys.
_HAS_WORD = """(
l.url {0} OR l.custom_id {0} OR l.reason {0} OR l.detail {0}
OR (l.input {0} AND EXISTS (SELECT 1 FROM json_each(l.input) WHERE atom {0}))
OR (SELECT title {0} OR (data {0} AND EXISTS (SELECT 1 FROM json_tree(data) WHERE atom {0}))
    FROM readings WHERE page = l.page))
"""
# JSON escapes these, so stored columns and fields do not have them as they were typed.
_ESCAPED = re.compile(r'["\\]')
# 18.50 is stored as 18.5.
_PADDED_NUMBER = re.compile(r"(\d+\.\d)0")


class RowFilter(NamedTuple):
    """What rows must all have. An empty value asks for nothing."""

    status: str = ""
    reason: str = ""
    host: str = ""
    words: Sequence[str] = ()


class PastAttempt(NamedTuple):
    """One of a page's attempts."""

    fetched_at: float | None
    lane: str | None
    http_status: int | None
    final_url: str | None
    is_pinned: bool
    has_screenshot: bool


class Browsing(Queries):
    """Finds rows by outcome, host and text. No index serves that, as it would slow every crawl."""

    def last_line(self, batch_id: int) -> int:
        query = "SELECT max(line) FROM lines WHERE batch = ?"
        return int(self._db.execute(query, (batch_id,)).get or 0)

    def lines(self, batch_id: int, wanted: RowFilter, first: int, last: int) -> list[int]:
        """The lines in this range that may match: the test of a word is a little too wide."""
        tests = ["l.batch = ?1 AND l.line BETWEEN ?2 AND ?3"]
        values: list[int | str] = [batch_id, first, last]

        def bound(value: str) -> str:
            values.append(value)
            return f"?{len(values)}"

        if wanted.status:
            tests.append(f"coalesce(l.status, 'pending') = {bound(wanted.status)}")
        if wanted.reason:
            tests.append(f"l.reason = {bound(wanted.reason)}")
        if wanted.host:
            tests.append(f"(SELECT host FROM pages WHERE id = l.page) = {bound(wanted.host)}")
        for word in wanted.words:
            number = _PADDED_NUMBER.fullmatch(word)
            operator, pattern = _pattern(
                number[1] if number else max(_ESCAPED.split(word), key=len)
            )
            tests.append(_HAS_WORD.format(f"{operator} {bound(pattern)}"))
        query = f"SELECT l.line FROM lines l WHERE {' AND '.join(tests)} ORDER BY l.line"
        return [line for (line,) in self._db.execute(query, values)]

    def first_successes(self, batch: Batch, count: int) -> list[StoredRow]:
        condition = "l.status = 'success' ORDER BY l.line LIMIT ?"
        return Rows(self._db).where(batch, condition, count)

    def rows(self, batch: Batch, lines: Sequence[int]) -> list[StoredRow]:
        condition = "l.line IN (SELECT value FROM json_each(?)) ORDER BY l.line"
        return Rows(self._db).where(batch, condition, to_json(lines))

    def neighbours(self, batch_id: int, line: int) -> tuple[int | None, int | None]:
        before, after = self._db.execute(
            "SELECT (SELECT max(line) FROM lines WHERE batch = ?1 AND line < ?2),"
            " (SELECT min(line) FROM lines WHERE batch = ?1 AND line > ?2)",
            (batch_id, line),
        ).get
        return before, after

    def sources(self, page_id: int) -> dict[str, str]:
        """Where each field's value came from."""
        found = self._db.execute("SELECT sources FROM readings WHERE page = ?", (page_id,)).get
        return dict(from_json(found, {}))

    def attempts(self, page_id: int) -> list[PastAttempt]:
        """Oldest first, with the one that the page took from the cache."""
        found = self._db.execute(
            "SELECT a.fetched_at, a.lane, a.http_status, a.final_url, a.id IS p.attempt,"
            " a.screenshot IS NOT NULL FROM pages p, attempts a"
            " WHERE p.id = ?1 AND (a.page = ?1 OR a.id = p.attempt) ORDER BY a.id",
            (page_id,),
        )
        return list(map(PastAttempt._make, found))

    def entries(self, batch_id: int) -> Iterator[Entry]:
        """The batch's list, as it was written."""
        for line, url, custom_id, eligible, other in self._db.execute(
            "SELECT line, url, custom_id, eligible, input FROM lines WHERE batch = ? ORDER BY line",
            (batch_id,),
        ):
            yield Entry(line, url, custom_id, bool(eligible), from_json(other))


def _pattern(text: str) -> tuple[str, str]:
    """An operator and a pattern that find the text in any case. LIKE folds only ASCII."""
    if text.isascii():
        return "LIKE", f"%{text.replace('%', '_')}%"
    cases = (f"[{each}{each.lower()}{each.upper()}]" if each not in "^]" else each for each in text)
    return "GLOB", f"*{''.join(cases)}*"
