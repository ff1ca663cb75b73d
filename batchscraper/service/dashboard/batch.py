"""A batch's page, with its progress, charts and table of rows; and its downloads."""

import asyncio
import re
from contextlib import suppress
from typing import Annotated
from urllib.parse import quote

from fastapi import Query, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from batchscraper.export.html.rows import columns_for
from batchscraper.model.outcomes import PageError
from batchscraper.model.urls import parse_target
from batchscraper.operations.served import batches, table
from batchscraper.operations.served.downloads import DOWNLOADS
from batchscraper.operations.served.errors import NotFoundError
from batchscraper.service.api.context import Served
from batchscraper.service.dashboard.figures import figures_of
from batchscraper.service.dashboard.pages import HEADERS, page_router, render
from batchscraper.service.params import Cursor

_MAX_WORDS = 12
_UNSAFE_IN_NAMES = re.compile(r"[^\w.()+-]+")

router = page_router("/batches/{uid}")


class TableQuery(BaseModel):
    """The table's filters and position."""

    q: str = Field("", max_length=2000)
    status: str = ""
    reason: str = ""
    host: str = Field("", max_length=2000)
    after: Cursor = 0
    before: Cursor | None = None
    found: list[Cursor] = Field([])
    is_first: bool = False  # a search that goes on is still on its first page

    @property
    def row_filter(self) -> table.RowFilter:
        host = self.host.strip()
        with suppress(PageError):
            host = host and parse_target(host if "://" in host else f"https://{host}").host
        return table.RowFilter(self.status, self.reason, host, self.q.split()[:_MAX_WORDS])


@router.get("")
async def show_batch(
    request: Request, served: Served, uid: str, query: Annotated[TableQuery, Query()]
) -> Response:
    batch, cache = await served.call(batches.find, uid), figures_of(request)
    wanted, start = query.row_filter, table.Position(query.after, query.before, query.found)
    page, status, charts = await asyncio.gather(
        served.call(table.page_of, batch, wanted, start), cache.status(batch), cache.charts(batch)
    )
    return render(
        request,
        "batch.html",
        batch=batch,
        status=status.value,
        charts=charts.value,
        is_live=not (status.is_final and charts.is_final),
        is_settled=status.is_final,
        query=query,
        filters={"q": query.q, "status": query.status, "reason": query.reason, "host": wanted.host},
        page=page,
        columns=columns_for(batch, page.rows),
        contracts=served.policy.contracts,
        downloads=[each for each in DOWNLOADS.values() if each.suits(batch)],
    )


@router.get("/download/{name}")
async def download(served: Served, uid: str, name: str) -> Response:
    batch = await served.call(batches.find, uid)
    if not (wanted := DOWNLOADS.get(name)):
        raise NotFoundError("format_not_found", f"The downloads are {', '.join(DOWNLOADS)}.")
    stem = _UNSAFE_IN_NAMES.sub("-", batch.name)[:60].strip("-.") or batch.uid
    is_whole = batch.finished_at and not batch.stop_reason
    file_name = wanted.file_name(stem if is_whole else f"{stem}.unfinished")
    header = 'filename="{}"' if file_name.isascii() else "filename*=UTF-8''{}"
    disposition = header.format(file_name if file_name.isascii() else quote(file_name))
    headers = HEADERS | {"Content-Disposition": f"attachment; {disposition}"}
    return StreamingResponse(wanted.open(served.path, batch), 200, headers, wanted.media_type)
