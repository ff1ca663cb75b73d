import json
import re
from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import sync_playwright

from batchscraper.crawl.browser.discovery import find_browser
from batchscraper.export.html import failures
from batchscraper.export.html.templating import percent
from batchscraper.operations.folders import export_folder
from tests.support.browsers import needs_browser
from tests.support.shop import offer, write_contract
from tests.support.site import Reply, article

MARKUP = "</script><!--<img src=x onerror=document.title=1>"


def in_chromium(path, look):
    """In a thread, as tests run inside an event loop. Fails on any request or script error."""

    def browse():
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=find_browser()).new_page()
            events = []
            page.on("request", lambda request: events.append(request.url))
            page.on("pageerror", lambda error: events.append(error))
            page.on("console", lambda message: events.append(message.text))
            page.goto(path.as_uri())
            look(page)
            assert events == [path.as_uri()]

    with ThreadPoolExecutor(1) as thread:
        thread.submit(browse).result()


@needs_browser
def test_the_report_in_chromium(crawl, new_site, tmp_path):
    shop, other = new_site(), new_site()
    shop.default, other.default = offer(5), Reply("", 404)
    shop.routes.update({
        "/p0": article("No cost"),
        "/p1": Reply(f"<p>Sorry {MARKUP.replace('<', '&lt;')}</p>", 500),
    })  # fmt: skip
    with_password = other.url("/own").replace("//", "//me:hunter2@")
    urls = [*shop.urls(10), f"javascript:{MARKUP}", with_password, *other.urls(67), shop.url("/p2")]
    out = crawl(urls, contract=write_contract(tmp_path), retries=0, ramp="100", min_valid_rate=0)
    assert "hunter2" not in (out.path / "report.html").read_text("utf-8")

    def look(page):
        def lines():
            return page.locator("#rows td:first-child").all_inner_texts()

        assert page.locator(".rates b").all_inner_texts() == ["11.2%", "94.4%", "1.2%", "0%"]
        assert "88.9%" in page.inner_text("#by_field tr:has-text('cost')")
        assert "Stage 1" in page.inner_text("#stages")
        assert (page.inner_text("#count"), len(lines())) == ("1–50 of 71.", 50)
        assert page.inner_text("#rows").count(MARKUP) == 2
        assert page.locator("img, a[href^='javascript']").count() == 0
        page.click("#next")
        assert lines()[-1] == "79"

        page.click("#by_host a:text('127.0.0.1')")
        assert lines() == ["1", "2"]
        page.select_option("#queue", "delivery")
        assert lines() == ["2"]
        assert "batchscraper retry OUT" in page.inner_text("#rows")
        assert (out.path / page.get_attribute("#rows small a", "href")).exists()
        page.click("#by_reason a:text('schema_violation')")
        assert lines() == ["1"]
        page.click("#clear")
        page.fill("#search", "SORRY onerror")
        assert lines() == ["2"]

    in_chromium(out.path / "report.html", look)


def test_past_its_limit_the_table_keeps_the_rare_reasons(crawl, site, monkeypatch):
    site.default = Reply("", 404)
    out = crawl([*(f"nonsense {n}" for n in range(40)), site.url("/gone")])
    monkeypatch.setattr(failures, "MAX_ROWS", 5)
    export_folder(out.path)
    html = (out.path / "report.html").read_text("utf-8")
    data = json.loads(re.search(r'id="data">(.*?)</script>', html, re.DOTALL)[1])
    assert [row[0] for row in data["rows"]] == [1, 2, 3, 4, 41]
    assert [kind["rows"] for kind in data["kinds"]] == [40, 1]


def test_a_rate_is_never_rounded_to_all_or_none():
    assert [*map(percent, (0.99999, 1e-6, 1, 0, None))] == ["99.9%", "0.1%", "100%", "0%", "–"]
