"""The workbook, opened with another library than the one that writes it."""

import csv
from datetime import datetime

import openpyxl
import pytest

from batchscraper.export.workbook import sheets
from batchscraper.export.workbook.columns import OwnColumns
from batchscraper.export.workbook.sheets import Number
from batchscraper.model.errors import InputError
from batchscraper.operations.folders import export_file
from tests.support.shop import offer, write_contract
from tests.support.site import Reply, in_turn

MORE = """since = { css = "time", type = "date", required = false }
[fields.sizes]
css = ".size"
required = false
fields = { name = "i", price = { css = "u", type = "price" } }
"""
TEXTS = ["=1+1", "{=SUM(A1)}", "<r><t>a</t></r>", "mailto:a@b.example", "@x"]


def records(sheet):
    header, *rows = sheet.values
    return [dict(zip(header, row, strict=True)) for row in rows]


@pytest.fixture
def listed(site, tmp_path):
    extra = '<time>2026-03-01</time><p class="size"><i>S</i> <u>4.50 €</u></p>'
    site.routes["/0"] = in_turn(offer(20, "=cmd()", extra=extra), offer(15, "=cmd()", extra=extra))
    site.routes["/1"] = in_turn(offer(5), Reply("", 404))
    site.default = lambda hit: offer(7)
    skus, prices = ["00417", "418", "419", "420", "421"], ["19,99", "1.299", "n/a", "", "5"]
    with (tmp_path / "list.csv").open("w", newline="") as file:
        rows = zip(site.urls(5, "/"), skus, prices, TEXTS, strict=True)
        csv.writer(file).writerows([("url", "SKU", "Our price", "title"), *rows])
    return tmp_path / "list.csv"


def test_two_days(crawl, batchscraper, listed, site, tmp_path):
    contract = write_contract(tmp_path, more=MORE)
    crawl(listed, {"FEEDS": {str(tmp_path / "first.xlsx"): {"format": "xlsx"}}}, contract=contract)
    first = openpyxl.load_workbook(tmp_path / "first.xlsx")
    assert [row["cost"] for row in records(first["Results"])] == [20, 5, 7, 7, 7]
    assert records(first["Changes"]) == []

    flags = ["--out", "out", "--delay", 0, "--contract", contract, "-O", "fed.xlsx"]
    assert batchscraper("run", listed, *flags).returncode == 0
    book = openpyxl.load_workbook(export_file(tmp_path / "out", "xlsx").path)
    fed = openpyxl.load_workbook(tmp_path / "fed.xlsx")
    assert [list(sheet.values) for sheet in fed] == [list(sheet.values) for sheet in book]

    assert book.sheetnames == ["Results", "Failures", "Changes", "Items", "About"]
    results, rows = book["Results"], records(book["Results"])
    assert list(rows[0].items())[:10] == [
        ("SKU", "00417"), ("Our price", 19.99), ("input.title", "=1+1"), ("status", "success"),
        ("title", "=cmd()"), ("cost", 15), ("since", datetime(2026, 3, 1)), ("sizes", 1),
        ("url", site.url("/0")), ("detail", None),
    ]  # fmt: skip
    assert isinstance(rows[0]["fetched_at"], datetime)
    assert [row["SKU"] for row in rows[:2]] == ["00417", "418"]
    assert [row["Our price"] for row in rows] == [19.99, 1299, "n/a", None, 5]
    assert [row["input.title"] for row in rows] == TEXTS
    assert not [cell for sheet in book for row in sheet for cell in row if cell.data_type == "f"]
    assert (results.freeze_panes, results.auto_filter.ref) == ("A2", "A1:M6")
    assert [(r["SKU"], r["reason"]) for r in records(book["Failures"])] == [("418", "http_error")]
    assert [(r["SKU"], r["change"], r["before"], r["after"]) for r in records(book["Changes"])] == [
        ("00417", "changed", 20, 15),
        ("418", "gone", None, None),
    ]
    assert [(r["SKU"], r["name"], r["price"]) for r in records(book["Items"])] == [
        ("00417", "S", 4.5)
    ]


def test_another_list_in_the_folder_gives_no_changes(crawl, listed, site):
    crawl(listed)
    book = openpyxl.load_workbook(export_file(crawl([site.url("/other")]).path, "xlsx").path)
    assert records(book["Changes"]) == []
    assert "no earlier run of this list" in dict(book["About"].values)["Changes"]


def test_past_the_limits_of_excel(crawl, listed, site, tmp_path, monkeypatch):
    site.routes["/2"] = offer(7, "Kettle " + "😀" * 17_000)
    out = crawl(listed, contract=write_contract(tmp_path)).path
    monkeypatch.setattr(sheets, "MAX_ROWS", 4)
    path, _, notes = export_file(out, "xlsx")
    book = openpyxl.load_workbook(path)
    rows = records(book["Results"]) + records(book["Results 2"])
    assert [row["line"] for row in rows] == [2, 3, 4, 5, 6]
    assert rows[2]["title"].endswith("😀…")
    assert len(rows[2]["title"].encode("utf-16-le")) // 2 <= 32_767
    assert ["is cut" in notes[0], "takes 2 sheets" in notes[1]] == [True, True]
    assert [text for subject, text in book["About"].values if subject == "Limit"] == notes

    monkeypatch.setattr(sheets, "MAX_COLUMNS", 5)
    with pytest.raises(InputError, match="needs 11 columns"):
        export_file(out, "xlsx")


@pytest.mark.parametrize(
    ("cells", "typed"),
    [
        (["1,299", "4"], ["1,299", Number(4, 0)]),
        (["1,299", "4.10"], [Number(1299, 0), Number(4.1, 2)]),
        (["4006381333931", "5"], ["4006381333931", "5"]),
        (["+49 301 234", "5"], ["+49 301 234", "5"]),
        (["A-1", "B-2", "17"], ["A-1", "B-2", "17"]),
        (["2026-03-01 08:00:00", "2026-13-01"], [datetime(2026, 3, 1, 8), "2026-13-01"]),
    ],
)
def test_a_column_of_the_list_is_typed_by_all_its_cells(cells, typed):
    columns = OwnColumns(["x"], [(False, {"x": cell}) for cell in cells])
    assert [columns.cells({"input": {"x": c}, "custom_id": None})[0] for c in cells] == typed
