"""A page's history, and the diff of two batches."""

from typing import Annotated, Any, NotRequired

import orjson
from fastapi import APIRouter, Query, Response
from pydantic import Field, field_validator
from typing_extensions import TypedDict

from batchscraper.operations.served import history
from batchscraper.service import params
from batchscraper.service.api import views
from batchscraper.service.api.context import Served
from batchscraper.service.api.fields import Strict
from batchscraper.service.api.views import MAX_PAGE_BYTES

router = APIRouter(prefix="/v1", tags=["history"])


class _PagedQuery(Strict):
    """What both queries have."""

    fields: params.Fields = Field([])
    limit: int = Field(100, ge=1, le=1000)

    @field_validator("fields", "only", mode="before", check_fields=False)
    @classmethod
    def _split(cls, value: list[str]) -> list[str]:
        return [word for part in value for word in part.split(",")]

    def limits(self, cursor: int) -> history.Limits:
        return history.Limits(cursor, self.limit, MAX_PAGE_BYTES, lambda x: len(orjson.dumps(x)))


class HistoryQuery(_PagedQuery):
    """A page, and a part of its history."""

    url: params.PageUrl
    since: params.Since = None
    changes_only: params.ChangesOnly = False
    cursor: params.Cursor = 0


class DiffQuery(_PagedQuery):
    """The batch to compare with, and a part of the changes."""

    against: params.Against = None
    url: params.PageUrl | None = None
    only: params.Kinds = Field([])
    min_change: params.MinChange = None
    cursor: params.DiffCursor = 0


class HistoryView(TypedDict):
    """Lines as `batchscraper history --json` prints them."""

    items: list[dict[str, Any]]
    cursor: NotRequired[int]


class DiffView(TypedDict):
    """Pages as `batchscraper diff --json` prints them. Add up `counts` over all the replies."""

    before: str
    after: str
    notes: list[str]
    counts: dict[str, int]
    items: list[dict[str, Any]]
    cursor: NotRequired[int]


@router.get("/history", response_model=HistoryView)
async def get_history(query: Annotated[HistoryQuery, Query()], served: Served) -> Response:
    """One page's outcome and fields in every batch that lists it, oldest first."""
    wanted = history.HistoryFilter([query.url], query.fields, query.since, query.changes_only)
    lines, cursor = await served.call(history.of_page, wanted, query.limits(query.cursor))
    view = HistoryView(items=list(map(dict, lines)))
    if cursor is not None:
        view["cursor"] = cursor
    return views.reply(view)


@router.get("/batches/{batch_id}/diff", response_model=DiffView)
async def get_diff(batch_id: str, query: Annotated[DiffQuery, Query()], served: Served) -> Response:
    """What changed since the same list's previous batch, or against another. A reply may be empty
    and still have a cursor."""
    request = history.DiffRequest(
        batch_id, query.against, query.url, query.only, query.fields, query.min_change
    )
    page = await served.call(history.diff, request, query.limits(query.cursor))
    view = DiffView(
        before=page.before,
        after=page.after,
        notes=page.notes,
        counts=dict(page.counts),
        items=page.changes,
    )
    if page.cursor is not None:
        view["cursor"] = page.cursor
    return views.reply(view)
