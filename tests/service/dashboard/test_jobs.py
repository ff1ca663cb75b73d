"""Whole jobs, done by clicking."""

import re
import shlex

import pytest
from playwright.sync_api import expect
from xlsxwriter import Workbook

from tests.service.dashboard.browsing import (
    paste,
    press,
    sees,
    settles,
    shows_lines,
    sign_in,
    start,
)
from tests.service.serving import Gate, allowed_address
from tests.support.browsers import needs_browser
from tests.support.runs import read_csv
from tests.support.shop_pages import product
from tests.support.site import Reply, article, redirect

pytestmark = needs_browser

LOGIN = (
    "<html><head><title>Sign in</title></head><body><h1>Sign in to continue</h1><form>"
    '<input name="user"><input type="password" name="pw"><button>Sign in</button></form>'
)


def download(page, label):
    page.get_by_text("Download", exact=True).click()
    with page.expect_download() as started:
        page.get_by_role("link", name=re.compile(f"^{label}")).first.click()
    page.keyboard.press("Escape")
    return started.value


def test_watching_prices(page, service, site):
    site.routes |= {
        "/kettle": product("Enamel kettle", price="24.00"),
        "/teapot": product("Glass teapot", price="18.50"),
        "/old": redirect("/teapot", 301),
    }
    kettle = site.url("/kettle")
    pasted = f'Whisk\t\n"Big" kettle\t{kettle}\nTeapot\t{site.url("/old")}\nTwice\t{kettle}'
    sign_in(page, service)
    paste(page, service, pasted)
    expect(page.locator("#totals b")).to_have_text(["4", "2", "1", "1"])
    sees(page, "no headings", "column 2: the URLs", "same as line 2", "invalid_url")
    assert not site.log
    first = start(page, "Küche <b>1</b>", "product")
    settles(page, "3 succeeded", "1 rejected")
    shows_lines(page, 1, 2, 3, 4)
    sees(page, '"Big" kettle', "24.00", "18.50", within="#table")
    sees(page, "75.0%", "Duplicate rate", "Valid rows by host", within="#figures")
    table = download(page, "CSV")
    assert table.suggested_filename == "Küche-b-1-b.csv"
    assert [row["data.price"] for row in read_csv(table.path())] == ["", "24.0", "18.5", "24.0"]

    page.get_by_label("Search").fill("18.50")
    press(page, "Filter")
    shows_lines(page, 3)
    page.get_by_role("link", name="Line 3").click()
    sees(page, "301", site.url("/teapot"), within="#redirects")
    sees(page, "HTTP 200", within="#attempts")
    sees(page, "json-ld", within="#fields")
    page.go_back()
    page.get_by_role("link", name="Changes").click()
    sees(page, "first run of its list")

    site.routes["/kettle"] = product("Enamel kettle", price="21.00")
    paste(page, service, pasted)
    expect(page.get_by_label("Fetch anew")).to_be_checked()
    second = start(page, "Again", "product")
    settles(page, "3 succeeded")
    sees(page, "21.00", within="#table")

    site.routes["/kettle"] = product("Enamel kettle", price="19.95")
    press(page, "Run again")
    page.wait_for_url(lambda url: url not in (first, second))
    settles(page, "3 succeeded")
    page.get_by_role("link", name="Changes").click()
    sees(page, "1 changed", "21.00", "19.95", "-5.0%", '"Big" kettle')
    page.get_by_role("link", name="Enamel kettle").click()
    expect(page.get_by_role("img", name="From 24.00 to 19.95, in 3 fetches")).to_be_visible()

    paste(page, service, pasted)
    page.get_by_label("Fetch anew").uncheck()
    start(page, "Cached", "product")
    sees(page, "cached", within="#table")


def test_filtering_and_recovering(page, service, site, new_site, batchscraper):
    other = new_site(address=allowed_address())
    site.routes |= {"/403": Reply("No entry today", 403), "/404": Reply("", 404), "/in": LOGIN}
    other.routes |= {"/403": Reply("", 403), "/404": Reply("", 404), "/ok": article("Crème pot")}
    urls = [*map(site.url, ("/403", "/404", "/in")), *map(other.url, ("/403", "/404", "/ok"))]
    sign_in(page, service)
    paste(page, service, "\n".join(urls))
    here = start(page, "Mixed")
    batch = here.rpartition("/")[2]
    settles(page, "1 succeeded", "3 blocked", "2 failed")

    page.get_by_label("Search").fill("CRÈME pot")
    page.keyboard.press("Enter")
    shows_lines(page, 6)
    page.get_by_role("link", name="Clear").click()
    page.locator("#statuses").get_by_text("3 blocked").click()
    shows_lines(page, 1, 3, 4)
    page.get_by_label("Reason").select_option("access_denied")
    shows_lines(page, 1, 4)
    page.get_by_label("Host", exact=True).fill(other.address)
    press(page, "Filter")
    shows_lines(page, 4)
    page.reload()
    shows_lines(page, 4)

    site.routes = {"/robots.txt": Reply("", 404)}
    other.routes = dict(site.routes)
    press(page, "Retry these")
    settles(page, "2 succeeded", "2 blocked", "2 failed")

    page.get_by_role("link", name="Line 3").click()
    sees(page, "login_wall", "Next step", within="#reason")
    sees(page, "Sign in to continue", within="#text")
    assert "header option" not in page.inner_text("main")
    press(page, "Fetch it again")
    sees(page, "Note 0 on Kettle /in", within="#text")

    # The report's command acts on this batch, though another is newer.
    service.finished(batch)
    service.finished(newer := service.submit([site.url("/newer"), "nonsense"]))
    page.goto(here)
    for _ in range(2):
        report = download(page, "Report")
    report.save_as(saved := service.folder.parent / "report.html")
    page.goto(saved.as_uri())
    sees(page, "Crème pot", within="#sample")
    command = shlex.split(page.locator("#rows code").first.inner_text())
    assert batchscraper(*command[1:]).returncode == 0
    assert service.outcomes(batch).count("success") == 4
    assert service.outcomes(newer) == ["success", "invalid_url"]

    page.goto(here)
    press(page, "Retry 2 failures")
    settles(page, "6 succeeded")
    requests = len(site.log)
    page.get_by_text("Reprocess", exact=True).click()
    page.get_by_label("with the contract").select_option("heading")
    press(page, "Read again")
    expect(page.get_by_role("columnheader", name="heading")).to_be_visible()
    settles(page, "6 succeeded")
    assert len(site.log) == requests


def test_accepting_a_price_that_jumped(page, service, site):
    contract = {"extends": "product", "rules": {"price": {"max_change": "50%"}}}
    for price in ("24.00", "99.00"):
        site.default = product("Enamel kettle", price=price)
        batch = service.submit([site.url("/kettle")], contract=contract, force=True)
        service.finished(batch)
    sign_in(page, service)
    page.goto(f"{service.url}/batches/{batch}/rows/1")
    sees(page, "rule_violation", within="#reason")
    assert "--accept" not in page.inner_text("main")
    press(page, "Accept the new value")
    expect(page.get_by_role("img", name="From 24.00 to 99.00")).to_be_visible()


def test_cancelling_and_continuing(page, service, site):
    urls = site.urls(60)
    site.routes |= {f"/p{n}": site.default for n in range(4)}
    site.default = gate = Gate(site.default)
    sign_in(page, service)
    paste(page, service, "\n".join(urls))
    start(page, "Sixty")
    sees(page, "4 succeeded", "56 pending", within="#statuses")
    assert download(page, "CSV").suggested_filename == "Sixty.unfinished.csv"
    press(page, "Cancel")
    sees(page, re.compile("stopping|cancelled"), within="#heading")
    gate.open()
    # The two requests that were in flight may still end well.
    settles(page, re.compile("5[4-6] cancelled"))
    assert "failed" not in page.inner_text("#statuses")
    expect(page.get_by_role("button", name="Retry")).to_have_count(0)
    page.get_by_text("Download", exact=True).click()
    sees(page, "Unfinished")
    press(page, "Continue")
    settles(page, "60 succeeded")
    shows_lines(page, *range(1, 51))
    page.get_by_role("link", name="Next").click()
    shows_lines(page, *range(51, 61))
    page.get_by_role("link", name="Previous").click()
    shows_lines(page, *range(1, 51))


def test_an_upload_with_errors_at_their_fields(page, service, site, tmp_path):
    def complains(label, words):
        field = page.get_by_label(label)
        expect(field).to_have_accessible_description(re.compile(words))
        expect(field).to_be_focused()
        sees(page, words)
        assert not re.search("--[a-z]|url_column", page.inner_text("main"))

    def upload(path):
        page.get_by_label("upload a file").set_input_files(path)
        press(page, "Check the list")

    with Workbook(tmp_path / "Spring range.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["sku", "ours", "theirs"])
        sheet.write_row(1, 0, ["00417", site.url("/ours"), site.url("/theirs")])
    (tmp_path / "list.pdf").write_bytes(b"%PDF-1.7\n")
    sign_in(page, service)
    press(page, "Check the list")
    complains("Paste a list", "Paste a list here")
    upload(tmp_path / "list.pdf")
    complains("upload a file", "it is a PDF")
    upload(tmp_path / "Spring range.xlsx")
    complains("URL column", "could be in any of")
    page.get_by_label("URL column").select_option("theirs")
    sees(page, "Line 1 has the headings", "theirs: the URLs", "00417")

    page.get_by_label("Lane").select_option("http")
    page.get_by_label("Take screenshots").check()
    press(page, "Start batch")
    complains("Lane", "Screenshots need a browser")
    page.get_by_label("Lane").select_option("browser")
    press(page, "Start batch")
    expect(page.get_by_role("heading", name="Spring range")).to_be_visible()
    settles(page, "1 succeeded")
    page.get_by_role("link", name="Line 2").click()
    sees(page, "Note 0 on Kettle /theirs")
    picture = page.get_by_role("img", name="as the browser showed it")
    expect(picture).to_be_visible()
    expect(picture).not_to_have_js_property("naturalWidth", 0)


def test_scraped_text_runs_and_loads_nothing_and_fits_a_phone(page, service, site):
    markup = f"<img src={site.url('/loaded')} onerror=document.title=1><script>alert(1)</script>"
    written = markup.replace("<", "&lt;")
    extra = (
        f'<p>{written} {"x" * 300}</p><p>A <img src="/loaded" alt="red kettle"> on the hob, with '
        '<a href="javascript:alert(1)">a trap</a> in it.</p>'
        "<table><tr><th>Size</th><th>Litres</th></tr><tr><td>Large</td><td>2</td></tr></table>"
    )
    site.default = article(written, extra)
    items = [{"url": site.url("/a"), "metadata": {markup: markup}}, f"javascript:{markup}"]
    service.finished(batch := service.submit(items, name=markup))
    sign_in(page, service)
    page.set_viewport_size({"width": 360, "height": 700})
    here = f"/batches/{batch}"
    for path in ("/docs", "/", here, f"{here}/changes", f"{here}/rows/2", f"{here}/rows/1"):
        page.goto(service.url + path)
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path
        assert page.locator("main :is(img, script, [href^=javascript])").count() == 0
        if path == "/docs":
            is_over = "cells => cells.some(cell => cell.scrollWidth > cell.clientWidth)"
            assert not page.locator("th, td").evaluate_all(is_over)
        else:
            sees(page, markup)
    expect(page.get_by_role("cell", name="Large")).to_be_visible()
    assert "/loaded" not in [hit.path for hit in site.log]


@pytest.fixture
def written_by_run(batchscraper, site, new_service):
    site.default = product("Enamel kettle", price="24.00")
    done = batchscraper("run", site.url("/kettle"), "--contract", "product", "--out", "out")
    assert re.search(r"batchscraper serve \S*out$", done.stdout, re.MULTILINE)
    return new_service()


def test_a_folder_that_run_wrote_by_keyboard(page, written_by_run, site):
    def tab_to(name):
        target = page.get_by_role("link", name=name).or_(page.get_by_role("button", name=name))
        expect(target).to_be_visible()
        for _ in range(40):
            page.keyboard.press("Tab")
            if target.evaluate("element => element.matches(':focus')"):
                return page.keyboard.press("Enter")
        raise AssertionError(f"The keyboard does not reach {name}.")

    sign_in(page, written_by_run)
    tab_to("inline-")
    settles(page, "1 succeeded")
    site.default = product("Enamel kettle", price="22.00")
    tab_to("Run again")
    sees(page, "22.00", within="#table")
    settles(page, "1 succeeded")
    tab_to("Line 1")
    expect(page.get_by_role("img", name="From 24.00 to 22.00")).to_be_visible()
