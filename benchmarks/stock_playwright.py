"""The peer of benchmarks.browser: scrapy-playwright as it comes, waiting for an idle network.

python -m benchmarks.stock_playwright LIST OUT BROWSER TABS
"""

import sys
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Any

from scrapy import Request, Spider
from scrapy.crawler import CrawlerProcess
from scrapy.http import Response


class Stock(Spider):
    """Renders each URL, and keeps its heading."""

    name = "stock"
    urls: list[str]

    async def start(self) -> AsyncIterator[Request]:
        for url in self.urls:
            goto = {"wait_until": "networkidle"}
            yield Request(url, meta={"playwright": True, "playwright_page_goto_kwargs": goto})

    def parse(self, response: Response, **_: Any) -> Iterator[dict[str, Any]]:
        yield {"url": response.url, "heading": response.css("h1::text").get()}


def main(urls: str, out: str, browser: str, tabs: str) -> None:
    handler = "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"
    settings = {
        "DOWNLOAD_HANDLERS": {"http": handler, "https": handler},
        "PLAYWRIGHT_LAUNCH_OPTIONS": {"executable_path": browser},
        "CONCURRENT_REQUESTS": int(tabs),
        "FEEDS": {out: {"format": "jsonlines"}},
        "LOG_LEVEL": "ERROR",
        "TELNETCONSOLE_ENABLED": False,
    }
    process = CrawlerProcess(settings)
    process.crawl(Stock, urls=Path(urls).read_text().split())
    process.start()


if __name__ == "__main__":
    main(*sys.argv[1:])
