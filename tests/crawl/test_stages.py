import ast
import asyncio
from pathlib import Path
from types import SimpleNamespace

import pytest_twisted
from twisted.internet.defer import Deferred

import batchscraper
from batchscraper.crawl.inbox import Inbox
from batchscraper.crawl.spiders.batch import BatchSpider
from tests.support.site import Reply, article, in_turn


class Batch:
    def __init__(self, urgent=False):
        self.stored = SimpleNamespace(urgent=urgent)


def next_in(inbox):
    return Deferred.fromFuture(asyncio.ensure_future(asyncio.wait_for(inbox.get(), 30)))


@pytest_twisted.ensureDeferred
async def test_an_inbox_gives_urgent_batches_first_and_each_batch_once():
    inbox, first, second, urgent = Inbox(), Batch(), Batch(), Batch(urgent=True)
    for batch in (first, second, first, urgent):
        inbox.put(batch)
    assert [await next_in(inbox), await next_in(inbox)] == [urgent, first]
    inbox.put(first)
    assert [await next_in(inbox), await next_in(inbox)] == [second, first]
    inbox.put(first)
    inbox.close()
    assert await next_in(inbox) is None


@pytest_twisted.ensureDeferred
async def test_of_two_delayed_wakes_the_earlier_counts():
    inbox, batch = Inbox(), Batch()
    for delays in ((3600, 0.01), (0.01, 3600)):
        for after in delays:
            inbox.put(batch, after)
        assert await next_in(inbox) is batch


def test_stats_count_rows_and_retries(crawl, site):
    stats = {}

    class Counting(BatchSpider):
        def closed(self, reason):
            stats.update(self.crawler.stats.get_stats())

    site.routes.update(
        {
            "/flaky": in_turn(Reply("", 500), Reply(article())),
            "/broken": Reply("", 500),
            "/gone": Reply("", 404),
        }
    )
    urls = [site.url(path) for path in ("/a", "/a", "/flaky", "/broken", "/gone")]
    crawl([*urls, "nonsense"], spider=Counting, retries=2)
    assert {key: n for key, n in stats.items() if key.startswith(("rows/", "retry/"))} == {
        "rows/count": 6,
        "rows/status_count/success": 3,
        "rows/status_count/failed": 2,
        "rows/status_count/rejected": 1,
        "rows/reason_count/http_error": 2,
        "rows/reason_count/invalid_url": 1,
        "retry/count": 3,
        "retry/reason_count/http_error": 3,
        "retry/max_reached": 1,
    }


def callers_of(name):
    """The file and function of each call of this name in the package."""
    return {
        (path.name, function.name)
        for path in Path(batchscraper.__file__).parent.rglob("*.py")
        if f"{name}(" in (source := path.read_text("utf-8"))
        for function in ast.walk(ast.parse(source))
        if isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef)
        for call in ast.walk(function)
        if isinstance(call, ast.Call) and getattr(call.func, "id", None) == name
    }


def test_the_run_is_built_in_one_place_and_handed_over_when_a_component_is_built():
    assert callers_of("Run") == {("batch.py", "_open")}
    assert {function for _, function in callers_of("run_of")} <= {"from_crawler", "__init__"}
