"""Our download handler for http and https. A project's own takes its place, or falls back on it."""

from typing import Self

from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response

from batchscraper.crawl.component import run_of
from batchscraper.crawl.downloader.http_client import HttpClient
from batchscraper.crawl.run import Run


class GuardedDownloadHandler(BaseDownloadHandler):
    """Downloads over HTTP/1.1, and connects only to addresses that the guard has allowed."""

    def __init__(self, crawler: Crawler, run: Run) -> None:
        super().__init__(crawler)
        self._client = HttpClient(crawler, run)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler, run_of(crawler))

    async def download_request(self, request: Request) -> Response:
        return await self._client.download(request)

    async def close(self) -> None:
        await self._client.close()
