"""The MCP tools. A method's docstring is the description that an agent reads."""

import asyncio
from typing import Annotated, Any

from mcp.types import CallToolResult, ImageContent
from pydantic import Field

from batchscraper.model.formats import FORMATS
from batchscraper.operations.served import batches, results
from batchscraper.operations.served.content import PNG_URL
from batchscraper.operations.served.folder import ServedFolder
from batchscraper.operations.served.items import read_items
from batchscraper.operations.served.request import SubmitRequest
from batchscraper.operations.served.submit import submit
from batchscraper.service import params
from batchscraper.service.mcp import replies
from batchscraper.service.mcp.guide import guide
from batchscraper.service.mcp.history import HistoryTools
from batchscraper.service.params import Word

_CHARACTERS = 12_000
_PAGE_CHARACTERS = 16_000
# Clients commonly give up on a call after 60 s.
_Seconds = Annotated[float, Field(ge=0, le=55, description="How long to wait for it.")]
_MaxChars = Annotated[
    int, Field(ge=100, le=200_000, description="The most content to return, over all results.")
]


class Tools(HistoryTools):
    """One method for each tool. `**options` stands for the options that are open to callers."""

    def __init__(self, served: ServedFolder) -> None:
        self._served = served

    async def batch_scrape(
        self,
        urls: params.Items,
        contract: params.Contract = None,
        force: params.Force = False,
        idempotency_key: params.IdempotencyKey = None,
        **options: Any,
    ) -> Annotated[CallToolResult, replies.Submitted]:
        """Start fetching a list of URLs, and get a batch_id at once. Each URL gets exactly one
        row: its content and fields, or the reason why not. Next, call wait_batch."""
        items = await asyncio.to_thread(read_items, urls)
        request = SubmitRequest(
            items, contract, options, force=force, idempotency_key=idempotency_key
        )
        receipt = await self._served.call(submit, self._served.policy, request)
        return replies.Submitted.of(receipt).as_result()

    async def wait_batch(
        self, batch_id: Word, timeout_seconds: _Seconds = 30
    ) -> Annotated[CallToolResult, replies.Progress]:
        """Wait until a batch is completed, and get its counts. If the time runs out first, the
        reply says why it waits and when to ask again; the batch keeps running."""
        await self._served.wait(batch_id, timeout_seconds)
        return replies.Progress.of(await self._served.call(batches.status, batch_id)).as_result()

    async def get_batch_items(
        self,
        batch_id: Word,
        status: params.StatusFilter = None,
        reason: Word | None = None,
        cursor: params.Cursor = 0,
        limit: Annotated[int, Field(ge=1, le=1000)] = 50,
    ) -> Annotated[CallToolResult, replies.ItemPage]:
        """List a batch's finished rows: outcome, title and extracted fields, but no page text
        (get_results has that). Follow the cursor to get each row once, even while it runs."""

        def item(result: results.Result) -> replies.Item:
            return replies.Item.of(result, result.row["markdown"])

        paging = results.Paging(
            status, reason, cursor, limit, _PAGE_CHARACTERS, lambda each: len(item(each).compact())
        )
        page = await self._served.call(results.page_of, batch_id, paging)
        reply = replies.ItemPage.of(await self._served.call(batches.status, batch_id))
        reply.items, reply.cursor = list(map(item, page.results)), page.cursor
        return reply.as_result()

    async def scrape(
        self,
        url: str,
        format: params.Format = "markdown",
        contract: params.Contract = None,
        force: params.Force = False,
        max_chars: _MaxChars = _CHARACTERS,
        timeout_seconds: _Seconds = 45,
        **options: Any,
    ) -> Annotated[CallToolResult, replies.Scraped]:
        """Fetch one URL now, ahead of all batches, and get its content. For the rest of a long
        page, call get_results with the reply's id and next_offset."""
        formats = {"formats": ["markdown", format]} if FORMATS[format].source != "row" else {}
        request = SubmitRequest(
            read_items([url]), contract, options | formats, "single scrape", force, urgent=True
        )
        result = await self._served.scrape(request, timeout_seconds)
        reply = replies.Scraped.of(result, await self._text(result, format), 0, max_chars)
        status = await self._served.call(batches.status, result.batch.uid)
        return await self._with_pictures(reply.explained(status), [result], format)

    async def get_results(
        self,
        ids: Annotated[
            list[Word],
            Field(min_length=1, max_length=20, description="Items' ids, or their url_hashes."),
        ],
        format: params.Format = "markdown",
        offset: Annotated[int, Field(ge=0, description="The next_offset of a long page.")] = 0,
        max_chars: _MaxChars = _CHARACTERS,
    ) -> Annotated[CallToolResult, replies.Results]:
        """Read the content of stored results in any format, with no new request."""
        found = {name: await self._served.call(results.result, name) for name in ids}
        known = [result for result in found.values() if result]
        texts = [await self._text(result, format) for result in known]
        share = _share([len(text or "") - offset for text in texts], max_chars)
        items = [replies.Item.of(*pair, offset, share) for pair in zip(known, texts, strict=True)]
        unknown = [name for name, result in found.items() if not result]
        reply = replies.Results(results=items, unknown=unknown or None)
        return await self._with_pictures(reply, known, format)

    async def retry_batch(
        self,
        batch_id: Word,
        reasons: list[Word] | None = None,
        queues: list[Word] | None = None,
        hosts: list[Word] | None = None,
        lane: params.RetryLane = None,
    ) -> Annotated[CallToolResult, replies.Progress]:
        """Fetch failed rows of a completed batch again, into the same batch. Without reasons or
        queues: those that may well work now (timeouts, 5xx, rate limits, cancelled)."""
        selection = batches.Selection(queues or (), reasons or (), hosts or ())
        rows = await self._served.call(
            batches.retry, self._served.policy, batch_id, selection, lane
        )
        status = await self._served.call(batches.status, batch_id)
        return replies.Progress.of(status, rows).as_result()

    async def cancel_batch(self, batch_id: Word) -> Annotated[CallToolResult, replies.Progress]:
        """Stop a batch. Finished rows stay, and retry_batch can fetch the rest."""
        return replies.Progress.of(await self._served.call(batches.cancel, batch_id)).as_result()

    async def help(self) -> str:
        """How the tools fit together, the contracts here, and what each status means."""
        return guide(self._served.policy)

    async def _text(self, result: results.Result, format: str) -> str | None:
        if format == "screenshot":
            return None
        return replies.as_text((await self._served.content(result, [format]))[format])

    async def _with_pictures(
        self, reply: replies.Reply, found: list[results.Result], format: str
    ) -> CallToolResult:
        answer = reply.as_result()
        for result in found if format == "screenshot" else ():
            if url := (await self._served.content(result, [format]))[format]:
                data = url.removeprefix(PNG_URL)
                answer.content.append(ImageContent(type="image", data=data, mime_type="image/png"))
        return answer


def _share(lengths: list[int], budget: int) -> int:
    """The most characters for each text, such that long ones get what short ones leave over."""
    for index, length in enumerate(sorted(lengths)):
        share = budget // (len(lengths) - index)
        if length > share:
            return share
        budget -= max(length, 0)
    return max([1, *lengths])
