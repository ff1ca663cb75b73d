"""One Chromium for all of these tests. Playwright cannot work inside the tests' event loop, so it
has a thread of its own, where every test that takes a page runs too."""

import inspect
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect, sync_playwright

from batchscraper.crawl.browser.discovery import find_browser

THREAD = ThreadPoolExecutor(1)
MILLISECONDS = 60_000


def run(function, *arguments, **named):
    return THREAD.submit(function, *arguments, **named).result()


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    if "page" not in pyfuncitem.fixturenames:
        return None
    names = inspect.signature(pyfuncitem.obj).parameters
    run(pyfuncitem.obj, **{name: pyfuncitem.funcargs[name] for name in names})
    return True


@pytest.fixture(scope="session")
def chromium():
    expect.set_options(timeout=MILLISECONDS)
    playwright = run(lambda: sync_playwright().start())
    yield run(playwright.chromium.launch, executable_path=find_browser())
    run(playwright.stop)


@pytest.fixture
def page(chromium):
    """A first visit. It fails on a script's error, and on anything that the policy had to stop."""
    page, complaints = run(chromium.new_page), []

    def watch():
        page.set_default_timeout(MILLISECONDS)
        page.on("pageerror", complaints.append)
        page.on("console", lambda message: complaints.append(message.text))

    run(watch)
    yield page
    run(page.close)
    assert [each for each in complaints if "status of 4" not in str(each)] == []
