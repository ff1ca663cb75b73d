import pytest

from batchscraper.extract.documents import pdf
from tests.extract.readings import reading


def pdf_of(*pages, trailer=""):
    """A PDF with one line of text on each page."""
    kids = " ".join(f"{5 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        "<</Title(Care sheet)>>",
    ]
    for n, text in enumerate(pages):
        stream = f"BT /F 12 Tf 20 700 Td ({text}) Tj ET" if text else "0 0 99 99 re f"
        objects += [
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]"
            f"/Resources<</Font<</F 3 0 R>>>>/Contents {6 + 2 * n} 0 R>>",
            f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        ]
    body = "".join(f"{n} 0 obj\n{content}\nendobj\n" for n, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R/Info 4 0 R{trailer}>>\n%%EOF\n".encode()


@pytest.mark.parametrize("content_type", ["application/pdf", "text/html", ""])
def test_text_comes_with_page_marks(content_type):
    result = reading(pdf_of("Rinse it.", "Dry it."), content_type, formats=("text",))
    assert result.outcome.status == "success"
    assert result.title == "Care sheet"
    assert result.markdown == "<!-- page 1 -->\n\nRinse it.\n\n<!-- page 2 -->\n\nDry it."
    assert result.files == {".txt": "Rinse it.\n\nDry it."}


def test_a_scan_says_that_it_is_one():
    outcome = reading(pdf_of("", ""), "application/pdf").outcome
    assert outcome.reason == "empty_content"
    assert "scan" in outcome.detail


def test_pages_without_text_are_a_warning():
    result = reading(pdf_of("Rinse it.", ""), "application/pdf")
    assert result.outcome.status == "success"
    assert [warning["code"] for warning in result.warnings] == ["pages_without_text"]


LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'a' * 32})/U({'b' * 32})>>/ID[(c)(c)]"


@pytest.mark.parametrize(
    ("body", "problem"),
    [(pdf_of("Rinse it.")[:60], "damaged"), (pdf_of("Rinse it.", trailer=LOCK), "password")],
    ids=["cut", "locked"],
)
def test_a_file_that_cannot_be_opened_says_why(body, problem):
    outcome = reading(body, "application/pdf").outcome
    assert outcome.reason == "unsupported_content"
    assert problem in outcome.detail


def test_pages_past_the_limit_are_partial(monkeypatch):
    monkeypatch.setattr(pdf, "MAX_PAGES", 2)
    result = reading(pdf_of("One.", "Two.", "Three."), "application/pdf")
    assert (result.outcome.status, result.outcome.reason) == ("partial", "truncated")
    assert result.markdown.endswith("Two.")
