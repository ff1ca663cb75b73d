"""The page of a batch's changes against the previous run of the same list."""

import orjson
from fastapi import Request, Response

from batchscraper.compare.sides import previous_run
from batchscraper.operations.served import batches, history
from batchscraper.service import params
from batchscraper.service.api.context import Served
from batchscraper.service.dashboard.pages import page_router, render

_PAGES_SHOWN = 200
_MAX_BYTES = 2_000_000

router = page_router("/batches/{uid}")


@router.get("/changes")
async def show_changes(
    request: Request, served: Served, uid: str, only: str = "", cursor: params.DiffCursor = 0
) -> Response:
    batch = await served.call(batches.find, uid)
    earlier, diff = await served.call(previous_run, batch), None
    if earlier:
        wanted = history.DiffRequest(uid, earlier.uid, only=[only] if only else [])
        limits = history.Limits(cursor, _PAGES_SHOWN, _MAX_BYTES, lambda x: len(orjson.dumps(x)))
        diff = await served.call(history.diff, wanted, limits)
    return render(
        request, "changes.html", batch=batch, earlier=earlier, diff=diff, only=only, cursor=cursor
    )
