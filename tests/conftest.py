import asyncio
import inspect
import os
from itertools import count, filterfalse

import pytest
import pytest_twisted
from scrapy.crawler import AsyncCrawlerRunner
from twisted.internet.defer import Deferred

from batchscraper.crawl import backoff
from batchscraper.crawl.spiders.batch import BatchSpider
from tests.support.browsers import needs_browser
from tests.support.runs import BATCHSCRAPER, SCRAPY, Folder, finish, start, write_list
from tests.support.site import Site

# No test may be sent to the machine's proxy.
for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
    del os.environ[name]

# The tests start hundreds of processes, and each would compile the package anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

# A test is slow if it starts a crawl, a command, a site, a service, a node or a browser.
SLOW_FIXTURES = {"crawl", "batchscraper", "scrapy_crawl", "new_site"}
SLOW_PATHS = {"service", "deployment", "test_guides.py"}


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out the slow tests")


def pytest_ignore_collect(collection_path, config):
    if config.option.quick and collection_path.name in SLOW_PATHS:
        return True
    return None


def pytest_collection_modifyitems(config, items):
    if config.option.quick:
        config.hook.pytest_deselected(items=list(filter(is_slow, items)))
        items[:] = filterfalse(is_slow, items)


def is_slow(item):
    return SLOW_FIXTURES & {*item.fixturenames} or needs_browser.mark in item.iter_markers()


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """pytest-twisted calls tests from inside the reactor, where `crawl` could not wait for it."""
    if "crawl" not in pyfuncitem.fixturenames:
        return None
    names = inspect.signature(pyfuncitem.obj).parameters
    pyfuncitem.obj(**{name: pyfuncitem.funcargs[name] for name in names})
    return True


@pytest.fixture
def new_site():
    """Each site is a host of its own: 127.0.0.1, then 127.0.0.2, and so on."""
    sites, numbers = [], count(1)

    def new_site(routes=None, address=None, **options):
        sites.append(Site(address or f"127.0.0.{next(numbers)}", routes, **options))
        return sites[-1]

    yield new_site
    for site in sites:
        site.close()


@pytest.fixture
def site(new_site):
    return new_site()


@pytest.fixture
def crawl(tmp_path, monkeypatch):
    """Run the spider to its end in this process, with no delay and a short backoff."""
    monkeypatch.setattr(backoff, "FIRST_DELAY", 0.05)

    def crawl(urls, settings=None, spider=BatchSpider, **options):
        if isinstance(urls, list):
            urls = write_list(tmp_path / "list.txt", urls)
        options = {"urls": urls and str(urls), "out": str(tmp_path / "out"), "delay": 0} | options
        runner = AsyncCrawlerRunner({"BATCHSCRAPER_READERS": 1} | (settings or {}))
        crawler = runner.create_crawler(spider)

        async def crawling():
            await asyncio.wait_for(runner.crawl(crawler, **options), 120)

        # The reactor is parked in select(), and only this way of scheduling wakes it.
        loop = asyncio.get_event_loop()
        running = asyncio.run_coroutine_threadsafe(crawling(), loop)
        pytest_twisted.blockon(Deferred.fromFuture(asyncio.wrap_future(running, loop=loop)))
        return Folder(options["out"], crawler.spider.exit_code)

    return crawl


@pytest.fixture
def batchscraper(tmp_path):
    """Run the command in the test's folder."""

    def batchscraper(*arguments, stdin=None, **popen):
        return finish(start([*BATCHSCRAPER, *arguments], tmp_path, stdin=-1, **popen), stdin)

    return batchscraper


@pytest.fixture
def scrapy_crawl(tmp_path):
    def scrapy_crawl(*arguments, **popen):
        return finish(start([*SCRAPY, "crawl", "batch", *arguments], tmp_path, **popen))

    return scrapy_crawl
