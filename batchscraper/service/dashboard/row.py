"""One row's page, its whole text, and its screenshot."""

import asyncio
from typing import Annotated

from fastapi import Path, Request, Response

from batchscraper.contracts import restore_contract
from batchscraper.operations.served import row_details
from batchscraper.service.api.context import Served
from batchscraper.service.dashboard.markdown import to_html
from batchscraper.service.dashboard.pages import HEADERS, page_router, render
from batchscraper.service.dashboard.price_chart import price_chart

Line = Annotated[int, Path(ge=0, lt=2**63)]

_MAX_RENDERED_CHARACTERS = 300_000

router = page_router("/batches/{uid}/rows/{line}")


@router.get("")
async def show_row(request: Request, served: Served, uid: str, line: Line) -> Response:
    found = await served.call(row_details.details, uid, line)
    text, contract = found.text or "", restore_contract(found.batch.contract)
    return render(
        request,
        "row.html",
        found=found,
        batch=found.batch,
        row=found.row,
        html=await asyncio.to_thread(to_html, text[:_MAX_RENDERED_CHARACTERS]),
        is_cut=len(text) > _MAX_RENDERED_CHARACTERS,
        contract=contract,
        contracts=served.policy.contracts,
        chart=price_chart(found.history, found.row["data"]),
    )


@router.get("/text")
async def text(served: Served, uid: str, line: Line) -> Response:
    stored = await served.call(row_details.stored_row, uid, line)
    return Response(stored.text or "", 200, HEADERS, "text/plain")


@router.get("/screenshot.png")
async def screenshot(served: Served, uid: str, line: Line) -> Response:
    png = await served.call(row_details.screenshot, uid, line)
    return Response(png, 200, HEADERS, "image/png")
