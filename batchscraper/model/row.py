"""The row: one for each entry of a list. row.schema.json publishes the same shape."""

import re
from typing import Any, TypedDict

from batchscraper.model.capture import Redirect
from batchscraper.model.outcomes import WITH_CONTENT, Outcome
from batchscraper.model.reading import Note
from batchscraper.model.reasons import Status

_NOT_IN_FILE_NAMES = re.compile(r"[^a-z0-9]+")


class Row(TypedDict):
    """The result for one entry. docs/rows.md describes each key."""

    url: str
    status: str
    reason: str | None
    detail: str | None
    queue: str | None
    line: int
    custom_id: str | None
    url_hash: str | None
    normalized_url: str | None
    duplicate_of: int | None
    final_url: str | None
    redirects: list[Redirect]
    http_status: int | None
    content_type: str | None
    fetched_at: str | None
    attempts: int
    lane: str | None
    cached: bool
    robots_decision: str | None
    raw_sha256: str | None
    markdown_sha256: str | None
    extractor: str | None
    title: str | None
    markdown: str | None
    markdown_file: str | None
    contract: str
    schema_version: str
    data: dict[str, Any] | None
    errors: list[Note]
    warnings: list[Note]
    input: dict[str, str]


class Chunk(TypedDict):
    """A piece of a row's Markdown, for a retrieval index. docs/chunks.md describes each key."""

    id: str
    url: str
    line: int
    title: str | None
    headings: list[str]
    page: int | None
    text: str
    input: dict[str, str]


ROW_KEYS = tuple(Row.__annotations__)


def set_outcome(row: Row, outcome: Outcome) -> None:
    """Change a row's outcome, and all else that follows from it."""
    row["status"] = outcome.status.value
    row["reason"] = outcome.reason
    row["detail"] = outcome.detail
    row["queue"] = outcome.queue.value if outcome.queue else None
    if outcome.status not in WITH_CONTENT:
        row["markdown"] = row["markdown_sha256"] = None
    if row["markdown_file"]:
        name = row["markdown_file"].partition("/")[2]
        row["markdown_file"] = f"{_folder(outcome.status == Status.SUCCESS)}/{name}"


def markdown_file(line: int, normalized_url: str, valid: bool) -> str:
    """Where the text of a line's response is written, from the output folder."""
    address = normalized_url.partition("://")[2].lower()
    slug = _NOT_IN_FILE_NAMES.sub("-", address[:80]).strip("-")
    return f"{_folder(valid)}/{line:06d}-{slug}.md"


def _folder(valid: bool) -> str:
    return "pages" if valid else "evidence"
