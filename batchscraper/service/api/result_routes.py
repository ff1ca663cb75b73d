"""A batch's items, results by id or hash, single scrapes, and the contracts that they can use."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated

import orjson
from fastapi import APIRouter, Header, Query, Response

from batchscraper.model.reasons import Status
from batchscraper.operations.served import results
from batchscraper.operations.served.content import require_content
from batchscraper.operations.served.folder import ServedFolder
from batchscraper.operations.served.results import Result
from batchscraper.service import params
from batchscraper.service.api import bodies, queries, views
from batchscraper.service.api.context import Served
from batchscraper.service.api.views import MAX_PAGE_BYTES

_MAX_ITEMS = 1000
# Within the 150 s that Olostep's SDK waits.
_SCRAPE_SECONDS = 120

router = APIRouter(prefix="/v1", tags=["results"])


@router.get("/batches/{batch_id}/items", response_model=views.ItemPage)
async def get_items(
    batch_id: str, query: Annotated[queries.ItemsQuery, Query()], served: Served
) -> Response:
    """Rows in the order of their completion. Following the cursor gives each exactly once, also
    while the batch runs; a page may then be empty and still have a cursor."""
    limit, size_of = min(query.limit, _MAX_ITEMS), partial(_size, query.markdown)
    paging = results.Paging(
        query.status, query.reason, query.cursor, limit, MAX_PAGE_BYTES, size_of
    )
    page = await served.call(results.page_of, batch_id, paging)
    view = views.ItemPage(
        id=page.batch.uid,
        object="batch",
        status="completed" if page.batch.finished_at else "in_progress",
        items=[await _item(served, result, query.markdown) for result in page.results],
        items_count=len(page.results),
    )
    if page.cursor is not None:
        view["cursor"] = page.cursor
    return views.reply(view)


@router.post("/results", response_model=views.ResultList)
async def get_results(body: bodies.ManyResults, served: Served) -> Response:
    """The rows of up to 1,000 URLs, by the url_hash that their receipts gave."""
    hashes, size_of = body.url_hashes, partial(_size, body.markdown)
    found = await served.call(results.by_hashes, hashes, body.batch_id, MAX_PAGE_BYTES, size_of)
    view = views.ResultList(
        items=[await _item(served, result, body.markdown) for result in found if result],
        unknown=[url_hash for url_hash, result in zip(hashes, found, strict=False) if not result],
        remaining=hashes[len(found) :],
    )
    return views.reply(view)


@router.get("/retrieve", response_model=views.Content)
async def retrieve(query: Annotated[queries.RetrieveQuery, Query()], served: Served) -> Response:
    """One result in any formats. A row that failed is 200 too, with success false."""
    result = await served.call(results.required_result, query.retrieve_id)
    return views.reply(await _content(served, result, query.formats))


@router.post("/scrapes", response_model=views.ScrapeView)
async def scrape(
    body: bodies.NewScrape,
    served: Served,
    idempotency_key: Annotated[params.IdempotencyKey, Header()] = None,
) -> Response:
    """One URL, ahead of all batches. After 120 s it is 202 and pending: ask again by its id."""
    request = replace(body.to_request(served.policy), idempotency_key=idempotency_key)
    result = await served.scrape(request, _SCRAPE_SECONDS)
    return await _scrape_reply(served, result, body.formats)


@router.get("/scrapes/{scrape_id}", response_model=views.ScrapeView)
async def get_scrape(scrape_id: str, served: Served) -> Response:
    """An earlier scrape: its Markdown, and the other formats that it was asked for."""
    result = await served.call(results.of_scrape, scrape_id)
    return await _scrape_reply(served, result, None)


@router.get("/contracts", response_model=views.ContractList)
async def list_contracts(served: Served) -> Response:
    """The contracts that can be named, each with the fields that it gives."""
    contracts = served.policy.contracts.values()
    found = [views.ContractView(name=each.name, fields=list(each.fields)) for each in contracts]
    return views.reply(views.ContractList(contracts=found))


async def _scrape_reply(
    served: ServedFolder, result: Result, formats: Sequence[str] | None
) -> Response:
    has_fields = result.row["contract"] != "page"
    usual = [*result.batch.options.get("formats", ["markdown"]), *(["json"] if has_fields else [])]
    view = views.ScrapeView(
        id=result.batch.uid,
        object="scrape",
        created=int(result.batch.created_at),
        url=result.row["url"],
        retrieve_id=result.retrieve_id,
        metadata=result.submission.metadata or {},
        result=await _content(served, result, formats or usual),
    )
    return views.reply(view, 202 if result.row["status"] == Status.PENDING else 200)


async def _content(served: ServedFolder, result: Result, formats: Sequence[str]) -> views.Content:
    wanted = [*formats, "links"] if result.submission.link_filter else formats
    return views.content_view(result, await served.content(result, wanted))


async def _item(served: ServedFolder, result: Result, with_markdown: bool) -> views.Item:
    if with_markdown:
        require_content(result)
    item = views.item_view(result, with_markdown)
    if result.submission.link_filter and not result.batch.pruned_at:
        item["links_on_page"] = (await served.content(result, ["links"]))["links"]
    return item


def _size(with_markdown: bool, result: Result) -> int:
    if not with_markdown:
        result.row["markdown"] = None  # a thousand long pages need not be in memory
    return len(orjson.dumps(result.row))
