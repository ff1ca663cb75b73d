"""The peers: Scrapy with an extractor, as its users write it, with the same limits as ours.

Each imports only its own extractor.
"""

from pathlib import Path

import scrapy


def resiliparse(response):
    from resiliparse.extract.html2text import extract_plain_text

    return extract_plain_text(response.text, main_content=True, links=True)


def trafilatura(response):
    from trafilatura import extract

    return extract(response.text, url=response.url, output_format="markdown")


EXTRACTORS = {"Resiliparse": resiliparse, "trafilatura": trafilatura}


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
        yield {"url": response.url, "text": EXTRACTORS[self.extractor](response)}
