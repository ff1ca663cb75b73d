"""Progress: a bar on a terminal, and plain lines anywhere else."""

import asyncio
import sys
import time
from datetime import timedelta
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler

from batchscraper.crawl.active import ActiveBatch
from batchscraper.crawl.console import say
from batchscraper.crawl.spiders.batch import spider_of
from batchscraper.model.outcomes import Status

_BAR_SECONDS = 0.2
_LINE_SECONDS = 10.0


class Progress:
    def __init__(self, crawler: Crawler) -> None:
        self._run = spider_of(crawler).run

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        progress = cls(crawler)
        crawler.signals.connect(progress._open, signals.spider_opened)
        return progress

    def _open(self) -> None:
        if batch := self._run.exported:
            show = _draw_bar if sys.stderr.isatty() else _print_lines
            self._run.spawn(show(batch, batch.counts.total()))


async def _print_lines(batch: ActiveBatch, done_before: int) -> None:
    while True:
        await asyncio.sleep(_LINE_SECONDS)
        say(_describe(batch, done_before))


async def _draw_bar(batch: ActiveBatch, done_before: int) -> None:
    from rich.console import Console
    from rich.progress import BarColumn
    from rich.progress import Progress as Bar

    bar = Bar(
        BarColumn(bar_width=24),
        "{task.description}",
        console=Console(stderr=True, soft_wrap=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
    )
    task = bar.add_task("", total=batch.stored.total)
    with bar:
        while True:
            description = _describe(batch, done_before)
            bar.update(task, completed=batch.counts.total(), description=description, refresh=True)
            await asyncio.sleep(_BAR_SECONDS)


def _describe(batch: ActiveBatch, done_before: int) -> str:
    done, total, valid = batch.counts.total(), batch.stored.total, batch.counts[Status.SUCCESS]
    text = f"{done:,}/{total:,} rows: {valid:,} succeeded, {done - valid:,} failed"
    if done > done_before:
        seconds = (time.monotonic() - batch.started) / (done - done_before) * (total - done)
        text += f", {timedelta(seconds=round(seconds))} left"
    return text
