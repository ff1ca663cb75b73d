import zlib

import pytest

from batchscraper.extract.documents import pdf as pdf_reader
from batchscraper.extract.documents import pdf_streams
from batchscraper.extract.documents.pdf_layout import page_markdown
from batchscraper.extract.documents.pdf_lines import Line
from batchscraper.extract.documents.pdf_words import Vocabulary, with_accents
from tests.extract.documents.files import lines, pdf, text
from tests.extract.readings import reading

PICTURE = "0 0 99 99 re f"
PROSE = (
    "The kettle is dried after each use, and is then put back on the shelf by the door,",
    "where the draught keeps the rim from rusting and the handle from working loose,",
    "as it did in the two winters when the workshop had no heating of its own at all.",
)


def read(body, **options):
    return reading(body, "application/pdf", **options)


@pytest.mark.parametrize("content_type", ["application/pdf", "text/html", ""])
def test_text_comes_with_page_marks(content_type):
    result = reading(pdf(text("Rinse it."), text("Dry it.")), content_type, formats=("text",))
    assert result.outcome.status == "success"
    assert result.title == "Care sheet"
    assert result.markdown == "<!-- page 1 -->\n\nRinse it.\n\n<!-- page 2 -->\n\nDry it."
    assert result.files == {".txt": "Rinse it.\n\nDry it."}


def test_a_heading_is_the_title_when_the_file_states_only_its_own_name():
    page = text("Kettle care", y=750, size=20) + lines(*PROSE)
    result = read(pdf(page, info="/Title(Microsoft Word - care2.doc)"))
    assert result.title == "Kettle care"
    assert result.markdown == f"<!-- page 1 -->\n\n# Kettle care\n\n{' '.join(PROSE)}"


def test_columns_that_are_drawn_row_by_row_are_read_one_after_the_other():
    left = [f"the first column goes on with its line {word}" for word in "abcdefghijkl"]
    right = [f"and the second one has its own line {word} too" for word in "abcdefghijkl"]
    page = "".join(
        text(one, 60, 700 - 14 * n) + text(other, 320, 700 - 14 * n)
        for n, (one, other) in enumerate(zip(left, right, strict=True))
    )
    assert " ".join(left + right) in " ".join(read(pdf(page)).markdown.split())


def test_a_value_stays_under_its_year():
    rows = [["Part", "2022", "2023"], ["Lids", "", "41"], ["Rims", "7", ""], ["Pots", "5", "6"]]
    page = lines(*PROSE, y=760) + "".join(
        f"{60 + 120 * x} {660 - 20 * y} 120 20 re S\n" + text(cell, 65 + 120 * x, 666 - 20 * y)
        for y, row in enumerate(rows)
        for x, cell in enumerate(row)
    )
    files = read(pdf(page), formats=("tables",)).files
    assert files[".table-1.csv"].split() == [",".join(row) for row in rows]


def test_a_ruled_table_keeps_its_wrapped_cells_whole():
    rules = "".join(f"60 {y} 400 0.5 re f\n" for y in (660, 640, 590, 540))
    rules += "".join(f"{x} 540 0.5 120 re f\n" for x in (60, 160, 460))
    cells = text("Part", 65, 646) + text("Care", 165, 646)
    cells += text("Lid", 65, 619) + lines("Rinse it in warm water and", "dry it", x=165, y=626)
    cells += text("Rim", 65, 569) + lines("Oil it once a year, or when", "it dulls", x=165, y=576)
    assert read(pdf(lines(*PROSE, y=760) + rules + cells)).markdown.endswith(
        "| Part | Care |\n| --- | --- |\n| Lid | Rinse it in warm water and dry it |\n"
        "| Rim | Oil it once a year, or when it dulls |"
    )


def test_a_layout_that_cuts_across_the_drawing_order_is_dropped():
    plain = [Line(each, 0, None) for each in ("Care", "Lid Rinse it", "Rim Oil it")]
    layout = "# Care\n\nLid Rim\n\nRinse it Oil it"
    assert page_markdown(layout, plain, [], Vocabulary([])) == "# Care\n\nLid Rinse it\nRim Oil it"


@pytest.mark.parametrize(
    ("start", "end", "word"),
    [
        ("work", "shop", "workshop"),
        ("KT", "4410", "KT-4410"),
        ("non", "EU", "non-EU"),
        ("fire", "proof", "fire-proof"),
        ("ready-to", "use", "ready-to-use"),
    ],
)
def test_a_hyphen_at_the_end_of_a_line(start, end, word):
    broken = f"The fire-proof stand is sold apart, and the order form calls it {start}-"
    page = lines(*PROSE, broken, f"{end} in the list of parts.")
    assert f"calls it {word} in the list" in read(pdf(page)).markdown


def test_code_and_short_lines_keep_their_breaks():
    address = ("Tern Workshop", "4 Mill Lane", "Exeter")
    code = text("if kettle.is_hot:", y=600, font="C") + text("wait(it)", 86.4, 586, font="C")
    markdown = read(pdf(lines(*PROSE, *address) + code)).markdown
    assert "\n".join(address) in markdown
    assert markdown.endswith("```\nif kettle.is_hot:\n    wait(it)\n```")


def test_a_running_header_is_no_heading():
    page = text("Tern handbook", y=750, size=20) + lines(*PROSE)
    markdown = read(pdf(page, page, page)).markdown
    assert (markdown.count("Tern handbook"), markdown.count("# Tern handbook")) == (3, 1)


def test_a_heading_that_differs_only_in_its_number_stays_one():
    pages = (text(f"Lesson {n} of kettle care", y=750, size=20) + lines(*PROSE) for n in range(3))
    assert read(pdf(*pages)).markdown.count("# Lesson") == 3


def test_form_values_have_their_labels():
    fields = [
        "/FT/Tx/T(f1_01)/V(Zo\xeb Hart)/Rect[150 595 300 612]",
        "/FT/Tx/T(f1_02)/TU(Town)/V(Exeter)/Rect[150 565 300 582]",
        "/FT/Tx/T(f1_03)/Rect[150 535 300 552]",
        "/FT/Tx/T(f1_04)/F 2/V(hidden)/Rect[150 505 300 522]",
        "/FT/Btn/T(c1)/V/Yes/AS/Yes/AP<</N<</Yes 3 0 R>>>>/Rect[60 475 72 490]",
        "/FT/Btn/T(c2)/V/Off/AS/Off/AP<</N<</Yes 3 0 R>>>>/Rect[200 475 212 490]",
    ]
    labels = text("Owner:", y=600) + text("Repair", 80, 478) + text("Replace", 220, 478)
    markdown = read(pdf(lines(*PROSE) + labels, fields=fields)).markdown
    assert markdown.endswith("\n\n- Owner: Zoë Hart\n- Town: Exeter\n- [x] Repair")
    assert "f1_" not in markdown


def test_loose_accents_go_on_their_letters():
    assert with_accents("caf´e, M¨uller, tr`es") == "café, Müller, très"
    assert with_accents("it´s `echo` time") == "it´s `echo` time"


@pytest.mark.parametrize(
    ("layout", "expected"),
    [
        ("We p erform it.\n\nTotal 12", "We perform it.\n\nTotal 12"),
        ("We perform it.", "We perform it.\n\nTotal 12"),
        ("We\n\nTotal", "We perform it.\nTotal 12"),
        (f"|||||\n|-|-|-|-|\n|We perform it.{' x' * 99}|||Total 12|", "We perform it.\nTotal 12"),
    ],
    ids=["split word", "lost line", "lost words", "collapsed table"],
)
def test_the_layout_is_checked_against_the_plain_lines(layout, expected):
    plain = [Line("We perform it.", 0, None), Line("Total 12", 0, None)]
    assert page_markdown(layout, plain, [], Vocabulary([])) == expected


def test_a_scan_says_that_it_is_one():
    outcome = read(pdf(PICTURE, PICTURE)).outcome
    assert outcome.reason == "empty_content"
    assert "scan" in outcome.detail


SCAN = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q\n"


def test_a_stamp_does_not_make_a_scan_a_success():
    pages = (SCAN + text(f"Scanned with PocketScan {n}", y=20) for n in (1, 2))
    assert read(pdf(*pages)).outcome.reason == "empty_content"
    assert read(pdf(SCAN + lines(*PROSE))).outcome.status == "success"


def test_a_file_that_is_mostly_scans_is_partial():
    outcome = read(pdf(lines(*PROSE), SCAN, SCAN)).outcome
    assert (outcome.status, outcome.reason) == ("partial", "truncated")
    assert "scans" in outcome.detail


def test_a_file_that_is_mostly_in_a_font_without_letters_is_partial():
    codes = text(r"\001\003\004\005" * 20)
    outcome = read(pdf(lines(*PROSE), codes, codes)).outcome
    assert (outcome.status, outcome.reason) == ("partial", "truncated")
    assert "2 of the PDF's 3 pages have unreadable fonts" in outcome.detail


def test_pages_without_text_are_a_warning():
    result = read(pdf(text("Rinse it."), PICTURE))
    assert result.outcome.status == "success"
    assert [warning["code"] for warning in result.warnings] == ["pages_without_text"]


LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'a' * 32})/U({'b' * 32})>>/ID[(c)(c)]"
LONG = pdf(*[lines(*PROSE)] * 4)


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        (LONG[:60], "damaged"),
        (LONG[: len(LONG) // 2], "damaged"),
        (pdf(text("Rinse it."), trailer=LOCK), "password"),
    ],
    ids=["cut early", "cut in half", "locked"],
)
def test_a_file_that_cannot_be_opened_says_why(body, problem):
    outcome = read(body).outcome
    assert outcome.reason == "unsupported_content"
    assert problem in outcome.detail


def test_pages_past_the_limit_are_partial(monkeypatch):
    monkeypatch.setattr(pdf_reader, "MAX_PAGES", 2)
    result = read(pdf(text("One."), text("Two."), text("Three.")))
    assert (result.outcome.status, result.outcome.reason) == ("partial", "truncated")
    assert result.markdown.endswith("Two.")


def test_past_the_time_for_layout_the_text_is_still_whole(monkeypatch):
    monkeypatch.setattr(pdf_reader, "LAYOUT_SECONDS", -1)
    result = read(pdf(lines(*PROSE)))
    assert result.markdown.endswith("\n".join(PROSE))
    assert [warning["code"] for warning in result.warnings] == ["layout_not_read"]


def packed(page, times):
    stream = page.encode()
    for _ in range(times):
        stream = zlib.compress(stream)
    filters = b"<</Filter[" + b"/FlateDecode" * times + b"]/Length"
    return pdf(stream.decode("latin-1")).replace(b"<</Length", filters)


@pytest.mark.parametrize("times", [1, 2])
def test_streams_that_unpack_past_the_limit_are_too_large(monkeypatch, times):
    monkeypatch.setattr(pdf_streams, "MAX_UNPACKED_BYTES", 100_000)
    assert read(packed(text("Rinse it.") + " " * 90_000, times)).outcome.status == "success"
    assert read(packed(text("Rinse it.") + " " * 110_000, times)).outcome.reason == "too_large"


def test_a_large_drawing_keeps_its_text_without_the_layout(monkeypatch):
    monkeypatch.setattr(pdf_reader, "MAX_LAYOUT_BYTES", 1000)
    result = read(packed(text("Rinse it.") + f"{PICTURE}\n" * 100, 1))
    assert result.markdown.endswith("Rinse it.")
    assert [note["code"] for note in result.warnings] == ["layout_not_read"]


def test_a_typeset_listing_gains_no_spaces():
    call = "BT /C 11 Tf 60 686 Td [(kettle)-330(.fill)-330(\\(litres, lid\\))]TJ ET\n"
    markdown = read(pdf(text("import kettle", font="C") + call)).markdown
    assert "import kettle\nkettle.fill(litres, lid)" in markdown


def test_a_formula_is_no_heading():
    markdown = read(pdf(text("x + 8 = 12", y=750, size=20) + lines(*PROSE))).markdown
    assert "\nx + 8 = 12\n" in markdown
