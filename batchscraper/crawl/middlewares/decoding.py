"""Decompresses responses, if code other than ours will look at them.

Otherwise bodies stay compressed until a reader has them, which spares the crawler's one process.
"""

from typing import Any

from pydispatch import dispatcher  # type: ignore[import-untyped]
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.responsetypes import responsetypes

from batchscraper.crawl.component import Component
from batchscraper.crawl.downloader.fetch import ResponseError
from batchscraper.crawl.run import Run
from batchscraper.crawl.shortcuts import has_projects_middlewares, is_projects
from batchscraper.model.compression import too_large, unpack
from batchscraper.model.limits import MAX_BODY_BYTES
from batchscraper.model.outcomes import PageError


class DecodingMiddleware(Component):
    """Gives a project's components a decompressed response of the usual class."""

    def __init__(self, crawler: Crawler, run: Run) -> None:
        super().__init__(crawler, run)
        # As in Scrapy, the project's limit holds for the decompressed body too.
        self._max_bytes = crawler.settings.getint("DOWNLOAD_MAXSIZE")
        if self._max_bytes == MAX_BODY_BYTES and not _has_onlookers(crawler):
            raise NotConfigured

    def process_response(self, request: Request, response: Response) -> Response:
        if not (codings := b",".join(response.headers.getlist("Content-Encoding"))):
            return response
        try:
            body = unpack(response.body, codings.decode("latin-1"))
        except PageError as error:
            if 200 <= response.status < 300:
                raise ResponseError(error.outcome, response) from None
            body = b""  # the status says all that is needed
        if request.meta.get("download_maxsize") != 0 and len(body) > self._max_bytes:
            raise PageError(too_large(self._max_bytes))
        headers = response.headers.copy()
        del headers["Content-Encoding"]
        headers.pop(b"Content-Length", None)
        usual = responsetypes.from_args(headers=headers, url=response.url, body=body)
        # Not replace(), which would keep an encoding that was guessed from compressed bytes.
        kept: dict[str, Any] = {name: getattr(response, name) for name in Response.attributes}
        kept.update(headers=headers, body=body)
        return usual(**kept)


def _has_onlookers(crawler: Crawler) -> bool:
    """Whether a middleware or a `response_received` handler of the project's is enabled."""
    handlers = dispatcher.getAllReceivers(crawler, signals.response_received)
    return any(map(is_projects, dispatcher.liveReceivers(handlers))) or any(
        has_projects_middlewares(crawler, setting)
        for setting in ("DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES")
    )
