"""A project's extension sees the same with the shortcuts as without them."""

from collections import Counter

from scrapy import signals
from scrapy.extensions.corestats import CoreStats

from batchscraper import BatchSpider
from tests.support.site import DROP, Reply, redirect

SIGNALS = [
    "request_reached_downloader",
    "headers_received",
    "response_downloaded",
    "request_left_downloader",
    "response_received",
    "item_scraped",
]


class Counting(CoreStats):
    """Not the stock class, so its handlers are really called."""


def test_signals_and_stats_are_the_same(crawl, new_site, tmp_path):
    seen = Counter()

    class Watching:
        @classmethod
        def from_crawler(cls, crawler):
            extension = cls()
            extension.stats = crawler.stats
            crawler.signals.connect(extension.closed, signals.spider_closed)
            for name in SIGNALS:
                crawler.signals.connect(extension.count, getattr(signals, name))
            return extension

        def count(self, signal, spider):
            seen[next(name for name in SIGNALS if getattr(signals, name) is signal)] += 1

        def closed(self):
            seen.update({k: v for k, v in self.stats.get_stats().items() if "_count" in k})

    class Passing:
        def process_spider_input(self, response):
            seen["spider middleware"] += 1

        async def process_start(self, start):
            async for item in start:
                seen["spider middleware"] += 1
                yield item

    def watch(settings, name):
        seen.clear()
        site = new_site({"/p0": redirect("/p1"), "/p2": Reply("", 404), "/p3": DROP})
        settings["EXTENSIONS"] = {Watching: 0, **settings.get("EXTENSIONS", {})}
        crawl(site.urls(4), settings, retries=0, per_host=1, out=str(tmp_path / name))
        return {key: count for key, count in seen.items() if not key.startswith("log_count")}

    short = watch({}, "short")
    long = watch(
        {
            "DOWNLOADER_MIDDLEWARES": {Passing: 550},
            "SPIDER_MIDDLEWARES": {Passing: 550},
            "EXTENSIONS": {CoreStats: None, Counting: 0},
        },
        "long",
    )
    assert long.pop("spider middleware") == 2 + 4  # the good responses, and the rows
    assert short == long
    assert (short["item_scraped_count"], short["response_received_count"]) == (4, 2)
    assert short.keys() >= {*SIGNALS}


def test_a_subclass_s_start_gets_the_rows(crawl, site):
    lines = []

    class Own(BatchSpider):
        async def start(self):
            async for item in super().start():
                lines.append(item["line"])
                yield item

    assert crawl(site.urls(2), spider=Own).outcomes == ["success"] * 2
    assert sorted(lines) == [1, 2]
