import json

import pytest
from parsel import Selector

from batchscraper.ledger import Ledger
from batchscraper.operations.served import table
from batchscraper.operations.served.downloads import DOWNLOADS
from batchscraper.service.dashboard.markdown import to_html
from batchscraper.service.dashboard.price_chart import price_chart
from tests.support.shop_pages import category


@pytest.mark.parametrize(
    "markdown",
    [
        "<script>alert(1)</script>",
        "<div>\n<img src=https://a.test/x onerror=alert(1)>\n</div>",
        '![" onerror="alert(1)<img src=x>](https://a.test/x.png)',
        "![x][1]\n\n[1]: data:image/png;base64,AAAA",
        "[x](javascript:alert(1)) [y](/sign-out) [z](//a.test) <vbscript:x>",
        '```"><img src=x>\ncode\n```',
        "| a |\n|--:|\n| <br onclick=x> |",
    ],
)
def test_markdown_gives_no_markup_that_acts(markdown):
    page = Selector(f"<main>{to_html(markdown)}</main>")
    assert page.xpath("string(//main)").get().strip()
    assert not page.css("script, img, div, br")
    assert not page.xpath("//main//@*[name() != 'class']")


def test_markdown_keeps_its_structure():
    page = Selector(to_html("# Top\n\n[shop](https://a.test/?a=1&b)\n\n|a|\n|-|\n|x<br>y|"))
    assert page.css("h3::text, a::attr(href), td::text").getall() == [
        "Top", "https://a.test/?a=1&b", "x", "y",
    ]  # fmt: skip


def test_a_chart_has_only_valid_prices_in_one_currency():
    def line(day, price, currency="EUR", status="success"):
        data = {"price": price, "currency": currency}
        return {"fetched_at": f"2026-03-0{day}T00:00:00Z", "status": status, "data": data}

    history = [line(1, 20), line(1, 20), line(2, 900, "SEK"), line(2, 0, status="invalid")]
    chart = price_chart([*history, line(2, 15), line(5, 10)], None)
    assert [point[1:] for point in chart.points] == [(20, 0, 0), (15, 25, 50), (10, 100, 100)]


@pytest.mark.parametrize("seconds", [0, 60])
def test_a_search_in_parts_gives_each_row_once(service, monkeypatch, seconds):
    monkeypatch.setattr(table, "_SECONDS", seconds)
    monkeypatch.setattr(table, "_LINES_AT_ONCE", 70)
    notes = ['"Große" 50% pot' if line % 3 == 0 else "Große 500 pot" for line in range(1, 401)]
    uid = service.submit([{"url": "no url", "metadata": {"note": note}} for note in notes])
    service.finished(uid)

    def lines(start, *words):
        with Ledger(service.folder) as ledger:
            while start:
                page = table.page_of(ledger, ledger.batch(uid), table.RowFilter(words=words), start)
                start = page.rest
        return [row["line"] for row in page.rows], page.has_more

    assert lines(table.Position(), '"GROßE"') == ([*range(3, 151, 3)], True)
    assert lines(table.Position(after=300), "50%", "POT") == ([*range(303, 400, 3)], False)
    assert lines(table.Position(before=303), "50%") == ([*range(153, 301, 3)], True)
    assert lines(table.Position(before=153), "50%") == ([*range(3, 151, 3)], False)
    assert lines(table.Position(), "note") == ([], False)


def test_every_download(service, site):
    site.default = category("Kettles")
    service.finished(batch := service.submit([site.url("/kettles")], contract="listing"))
    files = {name: service.http.get(f"/v1/batches/{batch}/{name}") for name in DOWNLOADS}
    assert all(file.status_code == 200 and file.content for file in files.values())
    prices = [json.loads(line)["data"]["price"] for line in files["items.jsonl"].iter_lines()]
    assert prices[:2] == [11.99, 12.99]
    assert len(files["items.csv"].text.splitlines()) == 1 + len(prices)
    assert files["results.parquet"].content.endswith(b"PAR1")
