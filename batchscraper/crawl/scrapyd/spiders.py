"""The spiders that a cluster's nodes run. Only a bundle's egg lists them."""

import shutil
import time
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from scrapy import Spider
from scrapy.settings import BaseSettings
from w3lib.url import file_uri_to_path

from batchscraper.crawl.opening import check_can_fetch, plan_for_list
from batchscraper.crawl.plan import Plan
from batchscraper.crawl.scrapyd.bundle import PARTS, SHARD_SPIDER, SWEEP_SPIDER, open_bundle
from batchscraper.crawl.spiders.batch import BatchSpider
from batchscraper.ledger import LEDGER_NAME, Ledger
from batchscraper.ledger.lock import is_busy
from batchscraper.lists.shards import Shard
from batchscraper.model.errors import InputError
from batchscraper.model.options import Options


class ShardSpider(BatchSpider):
    """Runs one shard of the bundle's list. Scheduled again, it never fetches a page twice."""

    name = SHARD_SPIDER

    def make_plan(self) -> Plan:
        shard = Shard.parse(self._arguments["shard"])
        folder = _parts_folder(self.settings) / str(shard.number)
        folder.mkdir(parents=True, exist_ok=True)
        assert self.job
        self.job.status_path = folder.with_suffix(".json")
        self.settings.set("FEEDS", {}, "cmdline")  # the ledger is what is fetched from here
        # A job outlives a Scrapyd that is killed, and the next Scrapyd does not know of it.
        while is_busy(folder):
            time.sleep(1)
        _reopen(folder)
        bundle = open_bundle()
        with bundle.urls.narrow_to(str(shard)) as urls:
            own = {"shard": str(shard), "out": str(folder), "resume": True}
            options = Options.parse(self._default_options() | bundle.options | own)
            check_can_fetch(options, bundle.contract)
            return plan_for_list(urls, bundle.contract, options, spider=BatchSpider.name)


class SweepSpider(Spider):
    """Removes the shards' folders, for which Scrapyd has no route."""

    name = SWEEP_SPIDER

    async def start(self) -> AsyncIterator[Any]:
        shutil.rmtree(_parts_folder(self.settings), ignore_errors=True)
        return
        yield


def _parts_folder(settings: BaseSettings) -> Path:
    """Scrapyd tells a job of its items folder only by the feed: ITEMS/PROJECT/SPIDER/JOB.jl."""
    feed = next(iter(settings.getdict("FEEDS")), "")
    if not feed.startswith("file:"):
        raise InputError("Scrapyd needs a local items_dir in its scrapyd.conf to serve a shard.")
    return Path(file_uri_to_path(feed)).parents[1] / PARTS


def _reopen(folder: Path) -> None:
    """A finished batch is resumed too, with nothing left to do, rather than started anew."""
    if (folder / LEDGER_NAME).exists():
        with Ledger(folder) as ledger:
            if (batch := ledger.batches.latest()) and batch.finished_at:
                ledger.batches.reopen(batch, batch.stop_reason)
