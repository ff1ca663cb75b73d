"""The MCP tools for a page's history and for the diff of two batches, with their replies."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from mcp.types import CallToolResult
from pydantic import Field

from batchscraper.operations.served import history
from batchscraper.operations.served.folder import ServedFolder
from batchscraper.service import params
from batchscraper.service.mcp.replies import Reply, shortened
from batchscraper.service.params import Word

_PAGE_CHARACTERS = 12_000
_MAX_VALUES = 10
_Limit = Annotated[int, Field(ge=1, le=1000)]


class PastRow(Reply):
    """A page in one batch. A long value is cut: get_results has it whole."""

    batch_id: str
    fetched_at: str | None = None
    status: str
    reason: str | None = None
    data: dict[str, Any] | None = None

    @classmethod
    def of(cls, line: Mapping[str, Any]) -> Self:
        data = {name: shortened(v) for name, v in (line["data"] or {}).items() if v is not None}
        return cls.model_validate({**line, "batch_id": line["batch"], "data": data or None})


class PageHistory(Reply):
    """A page's rows, oldest first."""

    items: list[PastRow]
    cursor: int | None = None


class PageChange(Reply):
    """What became of one page."""

    change: str
    reason: str | None = None
    url: str
    custom_id: str | None = None
    input: dict[str, Any] | None = None
    differences: list[dict[str, Any]] | None = None
    more_differences: int | None = None

    @classmethod
    def of(cls, page: Mapping[str, Any]) -> Self:
        found = page["differences"]
        short = {
            "url": shortened(page["url"]),
            "input": {k: shortened(v) for k, v in [*page["input"].items()][:_MAX_VALUES]} or None,
            "differences": [{k: shortened(v) for k, v in d.items()} for d in found[:_MAX_VALUES]]
            or None,
            "more_differences": len(found[_MAX_VALUES:]) or None,
        }
        return cls.model_validate({**page, **short})


class Changes(Reply):
    """A part of the diff of two batches."""

    before: str
    after: str
    notes: list[str] | None = None
    counts: dict[str, int]
    """Of the pages that this reply compared; add them up while there is a cursor."""
    items: list[PageChange]
    cursor: int | None = None


class HistoryTools:
    """One method for each tool. Its docstring is the description that an agent reads."""

    _served: ServedFolder

    async def get_history(
        self,
        url: params.PageUrl,
        fields: params.Fields | None = None,
        since: params.Since = None,
        changes_only: params.ChangesOnly = False,
        cursor: params.Cursor = 0,
        limit: _Limit = 50,
    ) -> Annotated[CallToolResult, PageHistory]:
        """List one page's outcome and fields, such as its price, in every stored batch that has
        it, oldest first. It makes no request."""
        wanted = history.HistoryFilter([url], fields or (), since, changes_only)
        limits = history.Limits(
            cursor, limit, _PAGE_CHARACTERS, lambda line: len(PastRow.of(line).compact())
        )
        lines, following = await self._served.call(history.of_page, wanted, limits)
        return PageHistory(items=list(map(PastRow.of, lines)), cursor=following).as_result()

    async def diff_batches(
        self,
        batch_id: Word,
        against: params.Against = None,
        url: params.PageUrl | None = None,
        only: params.Kinds | None = None,
        fields: params.Fields | None = None,
        min_change: params.MinChange = None,
        cursor: params.DiffCursor = 0,
        limit: _Limit = 50,
    ) -> Annotated[CallToolResult, Changes]:
        """List the pages that are new, changed or gone between two batches, with each value before
        and after. A failed fetch is unknown, never gone. It makes no request."""
        request = history.DiffRequest(batch_id, against, url, only or (), fields or (), min_change)
        limits = history.Limits(
            cursor, limit, _PAGE_CHARACTERS, lambda page: len(PageChange.of(page).compact())
        )
        page = await self._served.call(history.diff, request, limits)
        return Changes(
            before=page.before,
            after=page.after,
            notes=page.notes or None,
            counts=page.counts,
            items=list(map(PageChange.of, page.changes)),
            cursor=page.cursor,
        ).as_result()
