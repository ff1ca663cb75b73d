"""One Chromium for all of these tests. Playwright cannot work inside the tests' event loop, so it
has a thread of its own, where every test that takes a page runs too."""

import inspect
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from batchscraper.crawl.browser.discovery import find_browser
from tests.service.dashboard.browsing import FIREFOX, QUIET_FIREFOX

THREAD = ThreadPoolExecutor(1)
MILLISECONDS = 60_000


def run(function, *arguments, **named):
    return THREAD.submit(function, *arguments, **named).result()


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    if "playwright" not in pyfuncitem.fixturenames:
        return None
    names = inspect.signature(pyfuncitem.obj).parameters
    run(pyfuncitem.obj, **{name: pyfuncitem.funcargs[name] for name in names})
    return True


@pytest.fixture(scope="session")
def playwright():
    expect.set_options(timeout=MILLISECONDS)
    started = run(lambda: sync_playwright().start())
    yield started
    run(started.stop)


@pytest.fixture(scope="session")
def chromium(playwright):
    return run(playwright.chromium.launch, executable_path=find_browser())


@pytest.fixture
def page(chromium):
    with new_page(chromium) as page:
        yield page


@pytest.fixture
def firefox_page(playwright):
    """The channel moz-firefox drives a stock Firefox, over WebDriver BiDi."""
    how = {"executable_path": FIREFOX, "firefox_user_prefs": QUIET_FIREFOX}
    firefox = run(playwright.firefox.launch, channel="moz-firefox", **how)
    # A stock Firefox has no command to emulate these.
    media = dict.fromkeys(("color_scheme", "reduced_motion", "forced_colors", "contrast"), "null")
    with new_page(firefox, **media) as page:
        yield page
    run(firefox.close)


@contextmanager
def new_page(browser, **options):
    """A first visit. It fails on a script's error, and on anything that the policy had to stop."""
    page, complaints = run(browser.new_page, **options), []

    def watch():
        page.set_default_timeout(MILLISECONDS)
        page.on("pageerror", complaints.append)
        page.on("console", lambda message: complaints.append(message.text))

    run(watch)
    yield page
    run(page.close)
    assert [each for each in complaints if "status of 4" not in str(each)] == []
