"""Rows, put together from a line, its page, and that page's attempt and reading."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from batchscraper.contracts import restore_contract
from batchscraper.ledger.database import Queries
from batchscraper.ledger.duplicates import Duplicates, duplicate_of
from batchscraper.ledger.values import (
    decompress,
    from_json,
    outcome_from_json,
    to_json,
    to_json_or_null,
    to_outcome,
)
from batchscraper.model.batch import PRUNED, Batch
from batchscraper.model.capture import iso_time
from batchscraper.model.outcomes import PENDING, WITH_CONTENT
from batchscraper.model.reading import Note
from batchscraper.model.reasons import Status
from batchscraper.model.row import Row, markdown_file, set_outcome
from batchscraper.model.urls import mask_passwords, shown_normalized

_SELECT = """
SELECT l.line, l.url, l.custom_id, l.input, l.seq, l.status, l.reason, l.detail, l.queue,
    iif(l.seq IS NULL, r.errors, l.errors), iif(l.seq IS NULL, r.warnings, l.warnings),
    p.id, p.url, p.first_line, p.normalized_url, lower(hex(p.hash)), p.attempts, p.cached,
    p.outcome, a.final_url, a.redirects, a.http_status, a.content_type, a.fetched_at, a.lane,
    a.robots_decision, r.raw_sha256, r.markdown_sha256, r.extractor, r.title, r.data, r.markdown,
    l.own_reading
FROM lines l {hint} LEFT JOIN pages p ON p.id = l.page
    LEFT JOIN attempts a ON a.id = p.attempt AND {shown}
    LEFT JOIN readings r ON r.page = p.id AND {shown}
WHERE l.batch = ? AND {condition}
"""
_COMMITTED = "l.seq IS NOT NULL"
# Pages may be long, so few rows are in memory at once.
_SLICE = 64


class StoredRow(NamedTuple):
    """A row, with where it is in the ledger."""

    row: Row
    seq: int | None  # order of completion; None while it is pending
    page_id: int
    first_line: int | None  # of its page; None until it has one
    text: str | None  # of the response, whatever the status


class Rows(Queries):
    """Builds rows from the tables, and commits their outcomes."""

    def ready(self, batch: Batch, count: int) -> list[Row]:
        """The next rows to emit, not yet validated by the contract."""
        query = _SELECT.format(
            hint="INDEXED BY lines_ready",
            shown="true",
            condition="l.ready = 1 ORDER BY l.line LIMIT ?",
        )
        found = self._db.execute(query, (batch.id, count))
        return [_stored_row(batch, record, emitting=True).row for record in found]

    def count_ready(self, batch_id: int, at_most: int) -> int:
        count: int = self._db.execute(
            "SELECT count(*) FROM (SELECT 1 FROM lines INDEXED BY lines_ready"
            " WHERE batch = ? AND ready = 1 LIMIT ?)",
            (batch_id, at_most),
        ).get
        return count

    def commit(self, batch_id: int, rows: Sequence[Row]) -> None:
        with self._db.transaction():
            last = self._db.execute(
                "UPDATE batches SET last_seq = last_seq + ? WHERE id = ? RETURNING last_seq",
                (len(rows), batch_id),
            ).get
            self._db.executemany(
                "UPDATE lines SET ready = 0, seq = ?1, status = ?2, reason = ?3, detail = ?4,"
                " queue = ?5, errors = ?6, warnings = ?7,"
                " once_failed = once_failed OR ?5 IS NOT NULL"
                " WHERE batch = ?8 AND line = ?9 AND ready = 1",
                [
                    (seq, row["status"], row["reason"], row["detail"], row["queue"],
                     to_json_or_null(row["errors"]), to_json_or_null(row["warnings"]), batch_id,
                     row["line"])
                    for seq, row in enumerate(rows, start=last - len(rows) + 1)
                ],
            )  # fmt: skip

    def in_list_order(self, batch: Batch) -> Iterator[StoredRow]:
        """Every row; one that is not committed yet is pending."""
        line = 0
        while found := self.where(batch, "l.line > ? ORDER BY l.line LIMIT ?", line, _SLICE):
            yield from found
            line = found[-1].row["line"]

    def for_export(self, batch: Batch) -> Iterator[StoredRow]:
        """Every row in the list's order, with duplicates by final URL marked too."""
        return Duplicates(self._db).mark_final_urls(batch.id, self.in_list_order(batch))

    def in_completion_order(self, batch: Batch, after_seq: int = 0) -> Iterator[StoredRow]:
        while found := self.where(batch, "l.seq > ? ORDER BY l.seq LIMIT ?", after_seq, _SLICE):
            yield from found
            after_seq = found[-1].seq or 0

    def at_line(self, batch: Batch, line: int) -> StoredRow | None:
        return next(iter(self.where(batch, "l.line = ?", line)), None)

    def where(self, batch: Batch, condition: str, *values: Any) -> list[StoredRow]:
        """For the ledger's own modules: rows by a condition on l, p, a and r."""
        query = _SELECT.format(hint="", shown=_COMMITTED, condition=condition)
        found = self._db.execute(query, (batch.id, *values))
        return [_stored_row(batch, record, emitting=False) for record in found]


def _stored_row(batch: Batch, record: tuple[Any, ...], emitting: bool) -> StoredRow:
    (
        line, url, custom_id, other, seq, status, reason, detail, queue, errors, warnings,
        page_id, page_url, first_line, normalized_url, url_hash, attempts, cached, page_outcome,
        final_url, redirects, http_status, content_type, fetched_at, lane, robots_decision,
        raw_sha256, markdown_sha256, extractor, title, data, markdown, own_reading,
    ) = record  # fmt: skip
    own_outcome = None
    if own_reading and data:
        own_outcome, *parts = from_json(own_reading)
        data, *notes = map(to_json, parts)
        errors, warnings = notes if emitting else (errors, warnings)
    if emitting:
        outcome = outcome_from_json(page_outcome)
        if own_outcome and outcome.status in WITH_CONTENT:
            outcome = outcome_from_json(own_outcome)
    else:
        outcome = to_outcome(status, reason, detail, queue) if status else PENDING
    contract = restore_contract(batch.contract)
    normalized_url = normalized_url and shown_normalized(normalized_url, page_url or url)
    text = decompress(markdown)
    valid = outcome.status == Status.SUCCESS
    row = Row(
        url=mask_passwords(url),
        status="",
        reason=None,
        detail=None,
        queue=None,
        line=line,
        custom_id=mask_passwords(custom_id) if custom_id else url_hash[:16] or None,
        url_hash=url_hash or None,
        normalized_url=normalized_url,
        duplicate_of=duplicate_of(line, first_line),
        final_url=final_url,
        redirects=from_json(redirects, []),
        http_status=http_status,
        content_type=content_type,
        fetched_at=None if fetched_at is None else iso_time(fetched_at),
        attempts=attempts or 0,
        lane=lane,
        cached=bool(cached),
        robots_decision=robots_decision,
        raw_sha256=raw_sha256,
        markdown_sha256=markdown_sha256,
        extractor=extractor,
        title=title,
        markdown=text,
        markdown_file=text and markdown_file(first_line, normalized_url, valid),
        contract=contract.name,
        schema_version=contract.schema_version,
        data=from_json(data) if outcome.status in WITH_CONTENT else None,
        errors=from_json(errors, []),
        warnings=from_json(warnings, []),
        input={name: mask_passwords(value) for name, value in from_json(other, {}).items()},
    )
    if batch.pruned_at and markdown_sha256:
        row["warnings"].append(Note(path="markdown", code="pruned", message=PRUNED))
    set_outcome(row, outcome)
    return StoredRow(row, seq, page_id, first_line, text)
