from playwright.sync_api import expect, sync_playwright

from batchscraper.crawl.browser.discovery import find_browser
from tests.service.serving import KEY, Gate, in_thread
from tests.support.browsers import needs_browser
from tests.support.runs import read_csv
from tests.support.site import Reply

NAME = "<img src=x onerror=alert(1)> kettles"


@needs_browser
def test_from_a_pasted_list_to_its_report(service, site):
    site.routes |= {"/held": (gate := Gate(site.default)), "/gone": Reply("", 404)}
    pasted = f"# Kettles\n{site.url('/a')}\n\n{site.url('/gone')}\n{site.url('/held')}\n"

    def sign_in(page):
        page.goto(service.url)
        page.get_by_label("API key").fill("wrong")
        page.get_by_role("button", name="Open").click()
        expect(page.get_by_role("alert")).to_contain_text("not this service's key")
        page.goto(f"{service.url}/#key={KEY}")
        expect(page.get_by_label("Paste a list")).to_be_visible()
        assert KEY not in page.url

    def use(page):
        page.get_by_label("Paste a list").fill(pasted)
        page.get_by_label("Name").fill(NAME)
        page.get_by_label("Contract").select_option("heading")
        page.get_by_role("button", name="Start batch").click()
        card = page.get_by_role("listitem").filter(has_text=NAME)
        expect(card).to_contain_text("2 of 3 rows: 1 succeeded, 1 failed")
        expect(card).to_contain_text("in progress")
        gate.open()
        expect(card).to_contain_text("3 of 3 rows: 2 succeeded, 1 failed")
        expect(card).to_contain_text("completed")

        with page.expect_download() as download:
            card.get_by_role("button", name="CSV").click()
        headings = [row["data.heading"] for row in read_csv(download.value.path())]
        assert headings == ["Kettle /a", "", "Kettle /held"]
        card.get_by_role("button", name="Report").click()
        report = page.frame_locator("iframe")
        report.get_by_role("link", name="http_error").click()
        expect(report.locator("body")).to_contain_text(site.url("/gone"))

    def browse():
        expect.set_options(timeout=60_000)
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=find_browser()).new_page()
            sign_in(page)
            complaints = []
            page.on("pageerror", lambda error: complaints.append(error))
            page.on("console", lambda message: complaints.append(message.text))
            use(page)
            assert not complaints

    in_thread(browse)
