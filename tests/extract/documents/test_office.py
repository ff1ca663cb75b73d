import io

import pytest
import xlsxwriter

from batchscraper.extract.documents import package
from batchscraper.extract.documents.scripts import script
from tests.extract.documents.files import docx, epub, lines, odt, pdf, pptx, rtf, zipped
from tests.extract.readings import article, reading
from tests.support.runs import read_jsonl
from tests.support.site import Reply

ROWS = [["Item", "Kept in", "Count"], ["Oak | ash", "Shed *2*", "14"], ["=1+1", "Loft", "3"]]
CSV = "Item,Kept in,Count\r\nOak | ash,Shed *2*,14\r\n'=1+1,Loft,3\r\n"
WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"


@pytest.mark.parametrize("content_type", [WORD, "text/html", "application/zip", ""])
@pytest.mark.parametrize("build", [docx, pptx, odt, rtf, epub])
def test_a_document_is_read_whatever_its_type(build, content_type):
    result = reading(build(ROWS), content_type, formats=("tables", "text"))
    assert result.outcome.status == "success"
    assert result.markdown.startswith("It holds 10³ litres.\n\n| Item | Kept in | Count |\n| ---")
    assert result.files == {
        ".table-1.csv": CSV,
        ".txt": "It holds 10³ litres.\n\n" + "\n".join(map("\t".join, ROWS)),
    }


def test_a_sheet_loses_its_blank_rows_and_keeps_its_header():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        for name in ("Stock", "Orders"):
            sheet = book.add_worksheet(name)
            sheet.write("B2", "Counted in May")
            sheet.write_row("B4", ["Part", "Count"])
            sheet.write_row("B5", ["Lids", 41])
    section = "\n\nCounted in May\n\n| Part | Count |\n| --- | --- |\n| Lids | 41 |"
    assert reading(file.getvalue(), "").markdown == f"## Stock{section}\n\n## Orders{section}"


def test_tables_that_stand_apart_on_a_sheet_are_separate():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        for row, column, name in ((0, 0, "Lids"), (1, 5, "Rims"), (8, 0, "Pots")):
            sheet.write_row(row, column, ["Year", name])
            sheet.write_row(row + 1, column, [2024, 7])
    tables = reading(file.getvalue(), "", formats=("tables",)).files.values()
    assert [table.split() for table in tables] == [
        [f"Year,{name}", "2024,7"] for name in ("Lids", "Rims", "Pots")
    ]


@pytest.mark.parametrize(
    ("text", "is_low", "expected"),
    [("-2", False, "⁻²"), ("2", True, "₂"), ("2.5", False, "^(2.5)"), ("th", False, "th")],
)
def test_raised_and_lowered_text(text, is_low, expected):
    assert script(text, is_low) == expected


LOCK = {"META-INF/encryption.xml": '<encryption><CipherReference URI="one.xhtml"/></encryption>'}


@pytest.mark.parametrize(
    ("body", "reason", "words"),
    [
        (docx(ROWS)[:-200], "unsupported_content", "damaged"),
        (docx(ROWS, **{"word/document.xml": "<w:doc"}), "unsupported_content", "damaged"),
        (pptx(ROWS, second_slide="<p:sld>Lost"), "unsupported_content", "damaged"),
        (rtf(ROWS)[:-9], "unsupported_content", "damaged"),
        (epub(ROWS, **LOCK), "unsupported_content", "copy-protected"),
        (zipped({"notes.txt": "Hello"}), "unsupported_content", "zip archive"),
        (b"Please sign in", "unsupported_content", "no such document"),
        (rb"{\rtf1\ansi \par }", "empty_content", "no text"),
    ],
    ids=["cut", "broken", "broken slide", "cut rtf", "locked", "zip", "text", "blank"],
)
def test_a_file_that_cannot_be_read_says_why(body, reason, words):
    outcome = reading(body, WORD).outcome
    assert outcome.reason == reason
    assert words in outcome.detail


def test_a_zip_bomb_is_refused_even_if_it_lies_about_its_size(monkeypatch):
    monkeypatch.setattr(package, "MAX_UNPACKED_BYTES", 100_000)
    bomb = docx(ROWS, **{"word/more.xml": " " * 200_000})
    assert reading(bomb, WORD).outcome.reason == "too_large"
    liar = bomb.replace((200_000).to_bytes(4, "little"), (20).to_bytes(4, "little"))
    assert "damaged" in reading(liar, WORD).outcome.detail


def test_a_page_that_is_sent_as_a_document_is_read_as_a_page():
    assert reading(article(""), "application/msword").markdown.startswith("# Enamel kettle")


def test_a_run_gives_the_fields_tables_and_chunks_of_documents(crawl, site):
    info = "/Title(Care sheet)/Author(Tern Workshop)/CreationDate(D:20230704120000Z)"
    words = "Rinse the kettle after each use, and dry it with a soft cloth."
    site.routes["/a"] = Reply(docx(ROWS))
    site.routes["/b"] = Reply(pdf(lines(words), lines("Keep it dry."), info=info))
    out = crawl([site.url("/a"), site.url("/b")], contract="article", formats="tables,chunks")
    assert [[row["data"][key] for key in ("title", "author", "date")] for row in out.rows] == [
        ["Stores & tools", "Mill Trust", "2024-03-05"],
        ["Care sheet", "Tern Workshop", "2023-07-04"],
    ]
    (table,) = out.path.glob("pages/*.csv")
    assert table.read_bytes().decode("utf-8-sig") == CSV
    assert [chunk["page"] for chunk in read_jsonl(out.path / "chunks.jsonl")] == [None, 1, 2]


LOCKED_WORD = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(504) + "EncryptedPackage".encode("utf-16le")
LOCKED_ODT = {
    "mimetype": "application/vnd.oasis.opendocument.text",
    "content.xml": bytes(range(256)),
    "META-INF/manifest.xml": "<manifest:file-entry><manifest:encryption-data/>",
}


@pytest.mark.parametrize("body", [LOCKED_WORD, zipped(LOCKED_ODT)], ids=["docx", "odt"])
def test_a_locked_document_is_not_called_damaged(body):
    outcome = reading(body, "").outcome
    assert outcome.reason == "unsupported_content"
    assert "needs a password" in outcome.detail
