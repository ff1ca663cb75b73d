import datetime
import io
import zipfile

import pytest
import xlsxwriter

from batchscraper.model.entry import Entry

A, B = "https://shop.example/a", "https://shop.example/b"


def workbook(*sheets, edit=None, **options):
    file = io.BytesIO()
    defaults = {"in_memory": not options, "strings_to_urls": False, "default_date_format": "d.m.yy"}
    with xlsxwriter.Workbook(file, defaults | options) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for number, cells in enumerate(rows):
                sheet.write_row(number, 1, cells)
        if edit:
            edit(book, sheet)
    return file.getvalue()


@pytest.mark.parametrize("options", [{}, {"constant_memory": True}, {"date_1904": True}])
def test_cells_become_the_text_that_they_show(read, options):
    rows = [
        ["Kettles"],
        [],
        ["sku", "url", "ean", "price", "seen", "eligible", "padded"],
        ["00417", A, 4006381333931, 0.1 + 0.2, datetime.date(2024, 1, 31), False],
    ]

    def pad(book, sheet):
        sheet.write("H4", 418, book.add_format({"num_format": "00000"}))

    shown = {"sku": "00417", "ean": "4006381333931", "price": "0.3", "seen": "2024-01-31"}
    assert read(workbook(rows, edit=pad, **options), "l.xlsx") == [
        Entry(4, A, None, False, shown | {"padded": "00418"})
    ]


def test_links_stand_in_for_their_text(read):
    def link(_, sheet):
        sheet.write_url("C2", f"{A}#/red", string="Open")
        sheet.write_formula("C3", f'=HYPERLINK("{B}","Open")', value="Open")

    entries = read(workbook([["n", "Product"], [1], [2]], edit=link), "l.xlsx")
    assert entries == [Entry(2, f"{A}#/red", input={"n": "1"}), Entry(3, B, input={"n": "2"})]


def test_a_linked_name_beside_the_urls_stays_a_name(read):
    saved = workbook(
        [["shop", "name"], [A]], edit=lambda _, sheet: sheet.write_url("C2", B, string="Kettle")
    )
    assert read(saved, "l.xlsx") == [Entry(2, A, input={"name": "Kettle"})]


def test_the_one_visible_sheet_with_urls_is_read(read):
    saved = workbook([["Read me"]], [], [["url"], [A]], [[B]], edit=lambda _, sheet: sheet.hide())
    assert read(saved, "l.xlsx") == [Entry(2, A)]


def test_two_sheets_with_urls_need_a_choice(read, refusal):
    saved = workbook([["url"], [A]], [["url"], [B]])
    assert "'Sheet1', 'Sheet2' all hold URLs" in refusal(saved, "l.xlsx")
    for choice in ("Sheet2!", "Sheet2!url"):
        assert read(saved, "l.xlsx", url_column=choice) == [Entry(2, B)]


def test_a_far_cell_costs_nothing(read):
    saved = workbook([["url"], [A]], edit=lambda _, sheet: sheet.write("XFD1048576", "x"))
    assert read(saved, "l.xlsx") == [Entry(2, A), Entry(1048576, "", input={"column 16384": "x"})]


def test_a_cut_workbook(refusal):
    assert "damaged or cut short" in refusal(workbook([[A]])[:-200], "l.xlsx")


def test_another_zip_file(refusal):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("list.txt", A)
    assert "no XLSX" in refusal(file.getvalue(), "l.zip")


def test_unpacking_is_bounded(refusal, monkeypatch):
    monkeypatch.setattr("batchscraper.lists.workbook.MAX_UNPACKED_BYTES", 1_000_000)
    saved = workbook([[A, str(n) * 10_000] for n in range(100, 150)])
    assert "unpacked workbook is over 1 MB" in refusal(saved, "l.xlsx")
