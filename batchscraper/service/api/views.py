"""The shapes of the API's responses, and the functions that build them."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, NotRequired

import orjson
from fastapi import Request, Response
from typing_extensions import TypedDict

from batchscraper.model.capture import iso_time
from batchscraper.model.formats import FORMATS, Format
from batchscraper.model.reasons import Status
from batchscraper.model.urls import mask_passwords
from batchscraper.operations.served.batches import BatchStatus
from batchscraper.operations.served.results import Result
from batchscraper.operations.served.submit import ItemReceipt

MAX_PAGE_BYTES = 16_000_000  # of the items in one response
BatchState = Literal["in_progress", "completed"]
# The row of row.schema.json, with its retrieve_id, and its input once more as metadata.
Item = dict[str, Any]

_KNOWN_TO_THE_SDK = frozenset(
    {
        "id", "object", "status", "created", "total_urls", "completed_urls", "number_retried",
        "start_date", "parser",
    }
)  # fmt: skip


class Delivery(TypedDict):
    """The state of a batch's webhook."""

    url: str
    state: Literal["pending", "delivered", "failed"]
    attempts: int
    error: str | None


class BatchView(TypedDict):
    """A batch. A cancelled one is `completed`, with stopped_by. completed_urls counts failures."""

    id: str
    object: Literal["batch"]
    status: BatchState
    created: int
    start_date: str
    total_urls: int
    completed_urls: int
    number_retried: int
    parser: str
    name: str
    succeeded: int
    failed: int
    pending: int
    by_status: dict[str, int]
    by_reason: dict[str, int]
    stopped_by: str | None
    waiting_for: str | None
    ask_again_seconds: int | None
    finished_at: str | None
    metadata: dict[str, str]
    webhook: Delivery | None


class ReceiptView(BatchView):
    """A batch that was just submitted, with an entry for each item."""

    accepted: int
    cached: int
    rejected: int
    items: list[ItemReceipt]


class RetryView(BatchView):
    """A batch, with the number of rows that are fetched again."""

    retried_rows: int


class BatchList(TypedDict):
    """A page of batches, newest first."""

    object: Literal["list"]
    batches: list[BatchView]
    cursor: NotRequired[int]


class ItemPage(TypedDict):
    """A page of a batch's rows. There is a cursor as long as more items can come."""

    id: str
    object: Literal["batch"]
    status: BatchState
    items: list[Item]
    items_count: int
    cursor: NotRequired[int]


class ResultList(TypedDict):
    """Rows by URL hash. `remaining` did not fit in this response: ask for them again."""

    items: list[Item]
    unknown: list[str]
    remaining: list[str]


def _format_field(format: Format) -> Any:
    if format.batch_file:
        return NotRequired[list[dict[str, Any]] | None]
    return NotRequired[list[str] | None if format.is_lines or format.is_numbered else str | None]


if TYPE_CHECKING:
    Content = dict[str, Any]
else:
    _FORMAT_KEYS = {each.api_key: _format_field(each) for each in FORMATS.values() if each.api_key}
    Content = TypedDict("Content", {"success": bool, "page_metadata": Item, **_FORMAT_KEYS})
    Content.__doc__ = "A result. page_metadata is its row; a format that it does not have is null."


class ScrapeView(TypedDict):
    """A single scrape, with its result."""

    id: str
    object: Literal["scrape"]
    created: int
    url: str
    retrieve_id: str
    metadata: dict[str, str]
    result: Content


class ContractView(TypedDict):
    """A contract's name and fields."""

    name: str
    fields: list[str]


class ContractList(TypedDict):
    """The contracts that callers may name."""

    contracts: list[ContractView]


def reply(view: Mapping[str, Any], status: int = 200) -> Response:
    return Response(orjson.dumps(view), status, {"Cache-Control": "no-store"}, "application/json")


def batch_reply(request: Request, view: Mapping[str, Any]) -> Response:
    """Olostep's SDK can show no key of ours, and raises a warning for each response with one."""
    if request.headers.get("user-agent", "").startswith("olostep-python-sdk/"):
        view = {key: value for key, value in view.items() if key in _KNOWN_TO_THE_SDK}
    return reply(view)


def batch_view(status: BatchStatus) -> BatchView:
    batch, counts = status.batch, status.counts
    return BatchView(
        id=batch.uid,
        object="batch",
        status="completed" if batch.finished_at else "in_progress",
        created=round(batch.created_at * 1000),
        start_date=iso_time(batch.created_at)[:10],
        total_urls=batch.total,
        completed_urls=batch.total - counts["pending"],
        number_retried=status.retried,
        parser=counts["contract"],
        name=batch.name,
        succeeded=counts["succeeded"],
        failed=counts["failed"],
        pending=counts["pending"],
        by_status=counts["by_status"],
        by_reason=counts["by_reason"],
        stopped_by=batch.stop_reason,
        waiting_for=status.waiting_for,
        ask_again_seconds=status.ask_again_seconds,
        finished_at=counts["finished_at"],
        metadata=status.submission.metadata or {},
        webhook=_delivery(status),
    )


def item_view(result: Result, with_markdown: bool) -> Item:
    item = {"retrieve_id": result.retrieve_id, **result.row, "metadata": result.row["input"]}
    if not with_markdown:
        del item["markdown"]
    return item


def content_view(result: Result, values: Mapping[str, Any]) -> Content:
    view: Any = {
        "success": result.row["status"] == Status.SUCCESS,
        "page_metadata": item_view(result, with_markdown=False),
    }
    for name, value in values.items():
        as_sent = orjson.dumps(value).decode() if name == "json" and value is not None else value
        view[FORMATS[name].api_key] = as_sent
    content: Content = view
    return content


def _delivery(status: BatchStatus) -> Delivery | None:
    url, event = status.submission.webhook, status.event
    if not url:
        return None
    delivery = Delivery(url=mask_passwords(url), state="pending", attempts=0, error=None)
    if event:
        delivery["attempts"], delivery["error"] = event.attempts, event.error
        if event.due_at is None:
            delivery["state"] = "failed" if event.error else "delivered"
    return delivery
