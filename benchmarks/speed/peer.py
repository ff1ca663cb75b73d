"""The peer: Scrapy with trafilatura, as its users write it, with the same limits as ours."""

from pathlib import Path

import scrapy
import trafilatura


class PeerSpider(scrapy.Spider):
    name = "peer"
    custom_settings = {  # noqa: RUF012
        "CONCURRENT_REQUESTS": 128,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 2,
        "DOWNLOAD_DELAY": 0,
        "LOG_LEVEL": "ERROR",
        "METAREFRESH_ENABLED": False,
        "ROBOTSTXT_OBEY": True,
    }

    async def start(self):
        for url in Path(self.urls).read_text().split():
            yield scrapy.Request(url)

    def parse(self, response):
        markdown = trafilatura.extract(response.text, url=response.url, output_format="markdown")
        yield {"url": response.url, "markdown": markdown}
