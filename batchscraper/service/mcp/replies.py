"""What the tools answer: small enough for an agent's context, and without empty keys."""

from typing import Any, Literal, Self

import orjson
from mcp.types import CallToolResult, TextContent
from pydantic import BaseModel, ConfigDict

from batchscraper.export.steps import served_detail
from batchscraper.model.reasons import Status
from batchscraper.operations.served.batches import BatchStatus
from batchscraper.operations.served.results import Result
from batchscraper.operations.served.submit import ItemReceipt, Receipt
from batchscraper.service.mcp.steps import next_call

_MAX_LISTED = 20
_MAX_VALUE_CHARACTERS = 300
_MAX_DATA_CHARACTERS = 2000


class Reply(BaseModel):
    """The base of every tool's reply, which leaves out null values."""

    model_config = ConfigDict(use_attribute_docstrings=True)

    def compact(self) -> str:
        return self.model_dump_json(exclude_none=True)

    def as_result(self) -> CallToolResult:
        text = self.compact()
        content: Any = [TextContent(type="text", text=text)]
        return CallToolResult(content=content, structured_content=orjson.loads(text))


class Entry(Reply):
    """What became of one submitted URL."""

    index: int
    url: str
    url_hash: str | None = None
    state: Literal["accepted", "cached", "rejected"]
    reason: str | None = None
    detail: str | None = None

    @classmethod
    def of(cls, item: ItemReceipt) -> Self:
        return cls.model_validate({**item, "url": shortened(item["url"])})


class Submitted(Reply):
    """The receipt for a batch."""

    batch_id: str
    total: int
    accepted: int
    cached: int
    rejected: int
    items: list[Entry]
    """All of a short list; of a long one, only the first that were rejected."""
    next: str

    @classmethod
    def of(cls, receipt: Receipt) -> Self:
        listed = receipt.items
        if len(listed) > _MAX_LISTED:
            listed = [item for item in listed if item["state"] == "rejected"][:_MAX_LISTED]
        return cls(
            batch_id=receipt.batch.uid,
            total=receipt.batch.total,
            items=list(map(Entry.of, listed)),
            next="Call wait_batch, then get_batch_items.",
            **receipt.counts,
        )


class Progress(Reply):
    """A batch's status and counts."""

    batch_id: str
    status: Literal["in_progress", "completed"]
    total: int
    succeeded: int
    failed: int
    pending: int
    by_reason: dict[str, int] | None = None
    stopped_by: str | None = None
    waiting_for: str | None = None
    """Why it is not finished."""
    ask_again_seconds: int | None = None
    retried_rows: int | None = None

    @classmethod
    def of(cls, status: BatchStatus, retried_rows: int | None = None) -> Self:
        batch, counts = status.batch, status.counts
        return cls(
            batch_id=batch.uid,
            status="completed" if batch.finished_at else "in_progress",
            total=batch.total,
            succeeded=counts["succeeded"],
            failed=counts["failed"],
            pending=counts["pending"],
            by_reason=counts["by_reason"] or None,
            stopped_by=batch.stop_reason,
            waiting_for=status.waiting_for,
            ask_again_seconds=status.ask_again_seconds,
            retried_rows=retried_rows,
        )


class Item(Reply):
    """One row, with a part of its content if that was asked for."""

    id: str
    """For get_results."""
    url: str
    custom_id: str | None = None
    status: str
    reason: str | None = None
    detail: str | None = None
    next: str | None = None
    """What to do about a failure."""
    final_url: str | None = None
    title: str | None = None
    cached: bool | None = None
    duplicate_of: int | None = None
    data: dict[str, Any] | None = None
    """The contract's fields, less the empty ones."""
    data_omitted: bool | None = None
    """They are long: read them with get_results, in the format json."""
    content: str | None = None
    total_chars: int | None = None
    next_offset: int | None = None
    """There is more content: pass this to get_results as offset."""

    @classmethod
    def of(cls, result: Result, text: str | None, offset: int = 0, max_chars: int = 0) -> Self:
        row = result.row
        data = {key: value for key, value in (row["data"] or {}).items() if value is not None}
        is_long = len(orjson.dumps(data)) > _MAX_DATA_CHARACTERS
        is_named = row["custom_id"] != (row["url_hash"] or "")[:16]
        end = offset + max_chars
        return cls(
            id=result.retrieve_id,
            url=shortened(row["url"]) or "",
            custom_id=shortened(row["custom_id"]) if is_named else None,
            status=row["status"],
            reason=row["reason"],
            detail=shortened(served_detail(row["detail"])),
            next=next_call(result),
            final_url=shortened(row["final_url"]) if row["redirects"] else None,
            title=shortened(row["title"]),
            cached=row["cached"] or None,
            duplicate_of=row["duplicate_of"],
            data=None if is_long else data or None,
            data_omitted=is_long or None,
            content=text[offset:end] if text is not None and max_chars else None,
            total_chars=None if text is None else len(text),
            next_offset=end if text and max_chars and end < len(text) else None,
        )


class Scraped(Item):
    """The row of a single scrape."""

    waiting_for: str | None = None
    """Why it is still pending; get_results with its id has it later."""
    ask_again_seconds: int | None = None

    def explained(self, status: BatchStatus) -> Self:
        if self.status == Status.PENDING:
            self.waiting_for = status.waiting_for
            self.ask_again_seconds = status.ask_again_seconds
        return self


class ItemPage(Progress):
    """A batch's status, with a page of its rows."""

    items: list[Item] = []
    cursor: int | None = None
    """Pass it to get the next items. There is none once no more can come."""


class Results(Reply):
    """The rows that were found, and the ids that were not."""

    results: list[Item]
    unknown: list[str] | None = None


def as_text(value: Any) -> str | None:
    """Any format's value as the text that an agent reads in parts."""
    if isinstance(value, dict):
        return orjson.dumps(value).decode()
    if isinstance(value, list):
        return "\n".join(as_text(each) or "" for each in value)
    return None if value is None else str(value)


def shortened(value: Any) -> Any:
    """The value itself, or the start of its text if that is long."""
    text = value if isinstance(value, str) else orjson.dumps(value).decode()
    return value if len(text) <= _MAX_VALUE_CHARACTERS else f"{text[:_MAX_VALUE_CHARACTERS]}…"
