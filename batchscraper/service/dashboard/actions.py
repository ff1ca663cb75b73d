"""What the buttons do to a batch: retry, continue, reprocess, cancel and run again."""

from fastapi import Request, Response

from batchscraper.model.reasons import Status
from batchscraper.operations.served import batches, repeat, row_details
from batchscraper.operations.served.errors import ConflictError
from batchscraper.service.api.context import Served
from batchscraper.service.dashboard.pages import form_of, page_router, redirect
from batchscraper.service.dashboard.row import Line

# A rejected row was never fetched, and one that is left over has Continue.
_FAILURES = (Status.PARTIAL, Status.INVALID, Status.FAILED, Status.BLOCKED)

router = page_router("/batches/{uid}")


@router.post("/retry")
async def retry(request: Request, served: Served, uid: str) -> Response:
    """The rows with the form's status, reason and host. By default, every failure."""
    form = await form_of(request)
    statuses, reasons, hosts = (
        [form[name]] if form.get(name) else [] for name in ("status", "reason", "host")
    )
    selection = batches.Selection((), reasons, hosts, statuses or ([] if reasons else _FAILURES))
    await _retry(served, uid, selection, form.get("lane"))
    return redirect(f"/batches/{uid}")


@router.post("/rows/{line}/retry")
async def retry_row(request: Request, served: Served, uid: str, line: Line) -> Response:
    stored = await served.call(row_details.stored_row, uid, line)
    selection = batches.Selection(statuses=[stored.row["status"]], lines=[line])
    await _retry(served, uid, selection, (await form_of(request)).get("lane"))
    return redirect(f"/batches/{uid}/rows/{line}")


@router.post("/rows/{line}/accept")
async def accept(served: Served, uid: str, line: Line) -> Response:
    """The row's breach of max_change is a true change."""
    await served.call(batches.reprocess, served.policy, uid, None, {}, [line])
    return redirect(f"/batches/{uid}/rows/{line}")


@router.post("/reprocess")
async def reprocess(request: Request, served: Served, uid: str) -> Response:
    form = await form_of(request)
    await served.call(batches.reprocess, served.policy, uid, form.get("contract") or None, {})
    line = form.get("line", "")
    return redirect(f"/batches/{uid}/rows/{line}" if line.isdecimal() else f"/batches/{uid}")


@router.post("/cancel")
async def cancel(served: Served, uid: str) -> Response:
    await served.call(batches.cancel, uid)
    return redirect(f"/batches/{uid}")


@router.post("/again")
async def run_again(served: Served, uid: str) -> Response:
    batch = await served.call(repeat.run_again, served.policy, uid)
    return redirect(f"/batches/{batch.uid}")


async def _retry(served: Served, uid: str, selection: batches.Selection, lane: str | None) -> None:
    if not await served.call(batches.retry, served.policy, uid, selection, lane):
        raise ConflictError(
            "nothing_to_retry",
            "None of these rows can be fetched again: each is a success, or has no usable URL.",
        )
