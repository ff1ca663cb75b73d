"""The data of the table of failures, as JSON for the page's script."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import orjson

from batchscraper.export.steps import TerminalStep, served_detail, terminal_step
from batchscraper.ledger import Ledger
from batchscraper.ledger.failures import Failure, Kind
from batchscraper.ledger.tallies import Tally
from batchscraper.model.batch import Batch
from batchscraper.model.row import markdown_file
from batchscraper.model.urls import mask_passwords

MAX_ROWS = 100_000
MAX_BYTES = 30 * 10**6
_EXCERPTS_PER_KIND = 200
_MAX_TEXT = 400
_MAX_ERRORS = 8
# A heading's mark, the backslash that keeps a sign from being Markdown, or a link's marks.
_MARKDOWN_MARKS = re.compile(r"^#+ |\\([^\w\s]|_)|!?\[([^][]*)\]\([^()]*\)", re.MULTILINE)


def failures_json(
    ledger: Ledger, batch: Batch, tallies: list[Tally], is_served: bool
) -> Iterator[str]:
    """One JSON object, in pieces, that is safe inside a script element."""
    kinds = [
        tally._asdict() | {"step": _step(ledger, batch, tally, is_served)._asdict()}
        for tally in tallies
    ]
    yield f'{{"kinds":{_json(kinds).decode()},"rows":['
    for index, row in enumerate(_json_rows(ledger, batch, _allowances(tallies), is_served)):
        yield (",\n" if index else "\n") + row.decode()
    yield "]}"


def _step(ledger: Ledger, batch: Batch, kind: Tally, is_served: bool) -> TerminalStep:
    step = terminal_step(kind, batch.uid, ledger.folder if is_served else None)
    if kind.reason == "rule_violation" and ledger.last_good.count_breaches(batch.id):
        accept = "To accept a move beyond max_change, use --accept LINE instead of --contract."
        return step._replace(advice=f"{step.advice} {accept}")
    return step


def _json_rows(
    ledger: Ledger, batch: Batch, allowances: dict[Kind, int], is_served: bool
) -> Iterator[bytes]:
    numbers = {kind: number for number, kind in enumerate(allowances)}
    bytes_per_row = MAX_BYTES // max(1, sum(allowances.values()))
    room = {kind: rows * bytes_per_row for kind, rows in allowances.items()}
    listed: Counter[Kind] = Counter()
    for failure in ledger.failures.first(batch.id, allowances):
        kind = (failure.status, failure.reason, failure.queue)
        if room.get(kind, 0) <= 0:
            continue
        listed[kind] += 1
        quoted = failure.has_text and listed[kind] <= _EXCERPTS_PER_KIND
        evidence = ledger.observations.text(failure.page_id) if quoted else ""
        if is_served:  # there is no file of its text, and no option to set
            failure = failure._replace(has_text=False, detail=served_detail(failure.detail))
        row = _json(_row(failure, numbers[kind], evidence))
        # A rare kind has few rows, and may have long ones.
        if listed[kind] > _EXCERPTS_PER_KIND:
            room[kind] -= len(row)
        yield row


def _allowances(tallies: list[Tally]) -> dict[Kind, int]:
    """The rows to list of each kind: a fair share, so that a rare one is never crowded out."""
    allowances = {tally[:3]: 0 for tally in tallies}
    left = MAX_ROWS
    for index, tally in enumerate(sorted(tallies, key=lambda tally: tally.rows)):
        allowances[tally[:3]] = share = min(tally.rows, left // (len(tallies) - index))
        left -= share
    return allowances


def _row(failure: Failure, kind: int, text: str) -> list[Any]:
    """report.js reads these by position."""
    errors = orjson.loads(failure.errors or "[]")
    # The detail of an invalid row is its first error.
    others = errors[failure.status == "invalid" : _MAX_ERRORS]
    file = markdown_file(failure.first_line, failure.normalized_url or "", valid=False)
    return [
        failure.line,
        _cut(mask_passwords(failure.url)),
        kind,
        failure.host or "",
        _cut(failure.detail or ""),
        failure.http_status,
        failure.attempts,
        _cut(failure.final_url or ""),
        file if failure.has_text else "",
        _cut(" ".join(_MARKDOWN_MARKS.sub(r"\1\2", text[: 4 * _MAX_TEXT]).split())),
        [_cut(f"{error['path']}: {error['message']}".removeprefix(": ")) for error in others],
    ]


def _cut(text: str) -> str:
    return text if len(text) <= _MAX_TEXT else text[:_MAX_TEXT] + "…"


def _json(value: Any) -> bytes:
    # Without a <, no text can end the script element or open a comment in it.
    return orjson.dumps(value).replace(b"<", b"\\u003c")
