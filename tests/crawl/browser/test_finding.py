import sys

import pytest

from batchscraper.crawl.browser import discovery
from batchscraper.crawl.browser.discovery import find_browser, require_browser
from batchscraper.model.errors import InputError
from batchscraper.model.options import Options
from tests.support.browsers import fill, shell


@pytest.fixture
def bare_machine(tmp_path, monkeypatch):
    monkeypatch.delenv(discovery.SETTING, raising=False)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path / "playwright"))
    monkeypatch.setattr(discovery, "_INSTALLED", ())


def program(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("#!/bin/sh\nexit 1\n")
    path.chmod(0o755)
    return str(path)


def test_the_setting_goes_before_path_and_path_before_playwright(
    bare_machine, tmp_path, monkeypatch
):
    assert find_browser() is None
    for path in ("playwright/chromium-1200/chrome-linux64/chrome", "bin/google-chrome"):
        assert program(tmp_path / path) == find_browser()
    monkeypatch.setenv(discovery.SETTING, program(tmp_path / "mine"))
    assert find_browser() == str(tmp_path / "mine")


def test_without_a_browser_auto_says_what_to_run_and_browser_stops(
    bare_machine, crawl, site, tmp_path, capsys
):
    command = f"{sys.executable} -m playwright install"
    site.routes |= {"/p1": shell(fill()), "/p2": shell(fill())}
    with pytest.raises(InputError, match="playwright install"):
        crawl(site.urls(3), lane="browser")
    assert (site.log, (tmp_path / "out").exists()) == ([], False)
    out = crawl(site.urls(3))
    assert out.outcomes == ["success", "needs_browser", "needs_browser"]
    assert command in out.rows[1]["detail"]
    assert capsys.readouterr().err.count(command) == 1


def test_a_browser_that_does_not_start_fails_only_its_rows(crawl, site, tmp_path, monkeypatch):
    monkeypatch.setenv(discovery.SETTING, program(tmp_path / "broken"))
    site.routes["/p1"] = shell(fill())
    out = crawl(site.urls(2))
    assert out.outcomes == ["success", "browser_unavailable"]
    assert "would not start" in out.rows[1]["detail"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"lane": "http", "formats": "screenshot"}, "need a browser"),
        ({"wait_for": "div["}, "CSS selector"),
        ({"wait_for": ".price::text"}, "leave out ::text"),
        ({"lane": "my-browser", "cdp_url": "1"}, "127.0.0.1:1; switch on remote debugging"),
        ({"cdp_url": "ws://127.0.0.1:1/?token=hunter2"}, "no password or token"),
        ({"cdp_url": "http://me:hunter2@127.0.0.1:1"}, "no password or token"),
    ],
)
def test_options_that_cannot_work_are_refused(options, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        require_browser(Options.parse(options))
    assert "hunter2" not in str(refusal.value)
