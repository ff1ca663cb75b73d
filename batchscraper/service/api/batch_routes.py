"""The routes under /v1/batches: submit, list, cancel, retry, reprocess and download."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Header, Query, Request, Response
from fastapi.responses import StreamingResponse

from batchscraper.operations.served import batches
from batchscraper.operations.served.downloads import DOWNLOADS, Download
from batchscraper.operations.served.submit import submit
from batchscraper.service import params
from batchscraper.service.api import bodies, queries, views
from batchscraper.service.api.context import Served

router = APIRouter(prefix="/v1/batches", tags=["batches"])


@router.post("", response_model=views.ReceiptView)
async def submit_batch(
    body: bodies.NewBatch,
    served: Served,
    request: Request,
    idempotency_key: Annotated[params.IdempotencyKey, Header()] = None,
) -> Response:
    """Answers once the batch is on disk, with an entry for each item. A bad item is rejected by
    itself, and still gets its row."""
    submit_request = await asyncio.to_thread(body.to_request, idempotency_key)
    receipt = await served.call(submit, served.policy, submit_request)
    view = views.batch_view(await served.call(batches.status, receipt.batch.uid))
    return views.batch_reply(request, {**view, **receipt.counts, "items": receipt.items})


@router.get("", response_model=views.BatchList)
async def list_batches(query: Annotated[queries.ListQuery, Query()], served: Served) -> Response:
    """Newest first, without single scrapes."""
    found, cursor = await served.call(batches.newest, query.cursor, query.limit)
    view = views.BatchList(object="list", batches=list(map(views.batch_view, found)))
    if cursor:
        view["cursor"] = cursor
    return views.reply(view)


@router.get("/{batch_id}", response_model=views.BatchView)
async def get_batch(
    batch_id: str, query: Annotated[queries.BatchQuery, Query()], served: Served, request: Request
) -> Response:
    """Its counts; and while it is unfinished, why it waits and when to ask again."""
    await served.wait(batch_id, query.wait)
    status = await served.call(batches.status, batch_id)
    return views.batch_reply(request, views.batch_view(status))


@router.post("/{batch_id}/cancel", response_model=views.BatchView)
async def cancel_batch(batch_id: str, served: Served) -> Response:
    """Rows that are done stay; the others become budget_exceeded, with the reason cancelled."""
    return views.reply(views.batch_view(await served.call(batches.cancel, batch_id)))


@router.post("/{batch_id}/retry", response_model=views.RetryView)
async def retry_batch(batch_id: str, served: Served, body: bodies.Retry | None = None) -> Response:
    """Fetch rows of a finished batch again, into the same batch."""
    body = body or bodies.Retry.model_validate({})
    selection = batches.Selection(body.queues, body.reasons, body.hosts)
    rows = await served.call(batches.retry, served.policy, batch_id, selection, body.lane)
    status = await served.call(batches.status, batch_id)
    return views.reply({**views.batch_view(status), "retried_rows": rows})


@router.post("/{batch_id}/reprocess", response_model=views.BatchView)
async def reprocess_batch(
    batch_id: str, served: Served, body: bodies.Reading | None = None
) -> Response:
    """Read a finished batch's stored pages again, under any contract. Nothing is fetched."""
    body = body or bodies.Reading()
    await served.call(
        batches.reprocess, served.policy, batch_id, body.contract_choice, body.options
    )
    return views.reply(views.batch_view(await served.call(batches.status, batch_id)))


def _add_download(download: Download) -> None:
    async def send(batch_id: str, served: Served) -> Response:
        batch = await served.call(batches.find, batch_id)
        headers = {"Cache-Control": "no-store"}
        if not download.name.startswith("report."):
            name = download.file_name(batch.uid)
            headers["Content-Disposition"] = f'attachment; filename="{name}"'
        blocks = download.open(served.path, batch)
        return StreamingResponse(blocks, 200, headers, download.media_type)

    router.get(
        f"/{{batch_id}}/{download.name}",
        name=f"download_{download.name.replace('.', '_')}",
        description=download.description,
        response_class=StreamingResponse,
    )(send)


for each in DOWNLOADS.values():
    _add_download(each)
