"""Failed rows, with just the columns that the HTML report lists."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from batchscraper.ledger.database import Queries
from batchscraper.ledger.values import to_json
from batchscraper.model.urls import shown_normalized

_SLICE = 1000

Kind = tuple[str, str | None, str | None]  # status, reason and queue


class Failure(NamedTuple):
    """One failed row, in short."""

    line: int
    url: str  # as written, with any password
    status: str
    reason: str
    queue: str | None
    detail: str | None
    errors: str | None  # JSON
    page_id: int
    first_line: int
    host: str | None
    normalized_url: str | None
    attempts: int
    http_status: int | None
    final_url: str | None  # after a redirect
    has_text: bool


class Failures(Queries):
    """Lists a batch's failed rows."""

    def first(self, batch_id: int, allowances: Mapping[Kind, int]) -> Iterator[Failure]:
        """The first failures of each kind, up to its allowance, in the list's order."""
        left, lines = dict(allowances), []
        for line, status, reason, queue in self._db.execute(
            "SELECT line, status, reason, queue FROM lines WHERE batch = ? AND reason IS NOT NULL",
            (batch_id,),
        ):
            if left.get(kind := (status, reason, queue)):
                left[kind] -= 1
                lines.append(line)
        lines.sort()
        for start in range(0, len(lines), _SLICE):
            found = self._db.execute(
                "SELECT l.line, l.url, l.status, l.reason, l.queue, l.detail, l.errors, p.id,"
                " p.first_line, p.host, p.normalized_url, p.attempts, a.http_status,"
                " nullif(a.final_url, a.url), typeof(r.markdown) = 'blob' FROM lines l"
                " JOIN pages p ON p.id = l.page LEFT JOIN attempts a ON a.id = p.attempt"
                " LEFT JOIN readings r ON r.page = p.id WHERE l.batch = ?"
                " AND l.line IN (SELECT value FROM json_each(?)) ORDER BY l.line",
                (batch_id, to_json(lines[start : start + _SLICE])),
            )
            for each in map(Failure._make, found.fetchall()):
                shown = each.normalized_url and shown_normalized(each.normalized_url, each.url)
                yield each._replace(normalized_url=shown)
