"""What responses say."""

from collections.abc import Mapping
from typing import Any, Literal, NotRequired

import orjson
from fastapi import Request, Response
from typing_extensions import TypedDict

from batchscraper.model.capture import iso_time
from batchscraper.model.outcomes import Status
from batchscraper.model.urls import mask_passwords
from batchscraper.operations.served.batches import Standing
from batchscraper.operations.served.results import Result
from batchscraper.operations.served.submit import ItemReceipt

BatchStatus = Literal["in_progress", "completed"]
# The row of row.schema.json, with its retrieve_id, and its input once more as metadata.
Item = dict[str, Any]

_KNOWN_TO_THE_SDK = frozenset(
    {
        "id", "object", "status", "created", "total_urls", "completed_urls", "number_retried",
        "start_date", "parser",
    }
)  # fmt: skip
_KEY_OF_FORMAT = {"links": "links_on_page", "tables": "tables"}


class Delivery(TypedDict):
    url: str
    state: Literal["pending", "delivered", "failed"]
    attempts: int
    error: str | None


class BatchView(TypedDict):
    """A cancelled batch is `completed` too, with stopped_by. completed_urls includes failures."""

    id: str
    object: Literal["batch"]
    status: BatchStatus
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
    accepted: int
    cached: int
    rejected: int
    items: list[ItemReceipt]


class RetryView(BatchView):
    retried_rows: int


class BatchList(TypedDict):
    object: Literal["list"]
    batches: list[BatchView]
    cursor: NotRequired[int]


class ItemPage(TypedDict):
    """There is a cursor as long as more items can come."""

    id: str
    object: Literal["batch"]
    status: BatchStatus
    items: list[Item]
    items_count: int
    cursor: NotRequired[int]


class ResultList(TypedDict):
    """`remaining` are the hashes that did not fit in this response: ask for them again."""

    items: list[Item]
    unknown: list[str]
    remaining: list[str]


class Content(TypedDict):
    """page_metadata is the row. A format that the row does not have is null."""

    success: bool
    page_metadata: Item
    markdown_content: NotRequired[str | None]
    json_content: NotRequired[str | None]
    text_content: NotRequired[str | None]
    html_content: NotRequired[str | None]
    links_on_page: NotRequired[list[str] | None]
    tables: NotRequired[list[str] | None]


class ScrapeView(TypedDict):
    id: str
    object: Literal["scrape"]
    created: int
    url: str
    retrieve_id: str
    metadata: dict[str, str]
    result: Content


class ContractView(TypedDict):
    name: str
    fields: list[str]


class ContractList(TypedDict):
    contracts: list[ContractView]


def reply(view: Mapping[str, Any], status: int = 200) -> Response:
    return Response(orjson.dumps(view), status, {"Cache-Control": "no-store"}, "application/json")


def batch_reply(request: Request, view: Mapping[str, Any]) -> Response:
    """Olostep's SDK can show no key of ours, and raises a warning for each response with one."""
    if request.headers.get("user-agent", "").startswith("olostep-python-sdk/"):
        view = {key: value for key, value in view.items() if key in _KNOWN_TO_THE_SDK}
    return reply(view)


def batch_view(standing: Standing) -> BatchView:
    batch, counts = standing.batch, standing.counts
    return BatchView(
        id=batch.uid,
        object="batch",
        status="completed" if batch.finished_at else "in_progress",
        created=round(batch.created_at * 1000),
        start_date=iso_time(batch.created_at)[:10],
        total_urls=batch.total,
        completed_urls=batch.total - counts["pending"],
        number_retried=standing.retried,
        parser=counts["contract"],
        name=batch.name,
        succeeded=counts["succeeded"],
        failed=counts["failed"],
        pending=counts["pending"],
        by_status=counts["by_status"],
        by_reason=counts["by_reason"],
        stopped_by=batch.stop_reason,
        waiting_for=standing.waiting_for,
        ask_again_seconds=standing.ask_again_seconds,
        finished_at=counts["finished_at"],
        metadata=standing.submission.metadata or {},
        webhook=_delivery(standing),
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
        view[_KEY_OF_FORMAT.get(name, f"{name}_content")] = as_sent
    content: Content = view
    return content


def _delivery(standing: Standing) -> Delivery | None:
    url, event = standing.submission.webhook, standing.event
    if not url:
        return None
    delivery = Delivery(url=mask_passwords(url), state="pending", attempts=0, error=None)
    if event:
        delivery["attempts"], delivery["error"] = event.attempts, event.error
        if event.due_at is None:
            delivery["state"] = "failed" if event.error else "delivered"
    return delivery
