"""Numbered headings, nested lists, and what a document holds but does not show."""

from batchscraper.extract.documents import office
from batchscraper.extract.documents.lists import tidy_lists
from batchscraper.model.markdown import blocks_of
from tests.extract.documents.files import OOXML, office_parts, relationships, zipped
from tests.extract.readings import reading

W = f'xmlns:w="{OOXML}/wordprocessingml/2006/main"'


def tidied(markdown):
    blocks = list(blocks_of(markdown))
    tidy_lists(blocks)
    return "\n\n".join(block.text for block in blocks)


def test_a_heading_has_the_level_of_numbering_that_its_style_gives():
    styles = "".join(
        f'<w:style w:type="paragraph" w:styleId="H{n}"><w:name w:val="heading {n + 1}"/><w:pPr>'
        f'<w:numPr><w:ilvl w:val="{n}"/><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
        for n in (0, 1)
    )
    levels = "".join(
        f'<w:lvl w:ilvl="{n}"><w:start w:val="1"/><w:numFmt w:val="decimal"/>'
        f'<w:lvlText w:val="{form}"/></w:lvl>'
        for n, form in enumerate(("%1.", "%1.%2."))
    )
    body = "".join(
        f'<w:p><w:pPr><w:pStyle w:val="H{n}"/></w:pPr><w:r><w:t>{title}</w:t></w:r></w:p>'
        for n, title in ((0, "Terms"), (1, "Rent"), (0, "Notice"))
    )
    parts = {
        "word/document.xml": f"<w:document {W}><w:body>{body}</w:body></w:document>",
        "word/styles.xml": f"<w:styles {W}>{styles}</w:styles>",
        "word/numbering.xml": f'<w:numbering {W}><w:abstractNum w:abstractNumId="0">{levels}'
        '</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num></w:numbering>',
        "word/_rels/document.xml.rels": relationships(
            ("styles", "styles.xml"), ("numbering", "numbering.xml")
        ),
    }
    markdown = reading(zipped(office_parts("word/document.xml") | parts), "").markdown
    assert markdown == "# 1. Terms\n\n## 1.1. Rent\n\n# 2. Notice"


def test_items_under_a_long_number_are_not_indented_as_code():
    given = "1. Terms\n\n   - 1.1. Rent\n\n          - due monthly\n\n   - 1.2. Keys"
    assert tidied(given) == given.replace(" " * 10, " " * 5)


def test_a_heading_comes_out_of_its_list():
    assert tidied("2. - 2.1. ## Rent\n\n- a # b") == "## Rent\n\n- a # b"


def test_a_hidden_opendocument_sheet_is_left_out():
    names = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "text", "table", "style")
    )
    sheets = "".join(
        f'<table:table table:name="{name}" table:style-name="{name}"><table:table-row>'
        f"<table:table-cell><text:p>{name} prices</text:p></table:table-cell>"
        "</table:table-row></table:table>"
        for name in ("Old", "New")
    )
    content = (
        f'<office:document-content {names}><office:automatic-styles><style:style style:name="Old">'
        '<style:table-properties table:display="false"/></style:style></office:automatic-styles>'
        f"<office:body><office:spreadsheet>{sheets}</office:spreadsheet></office:body>"
        "</office:document-content>"
    )
    parts = {"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "content.xml": content}
    markdown = reading(zipped(parts), "").markdown
    assert "New prices" in markdown
    assert "Old" not in markdown


def test_an_rtf_file_of_too_many_paragraphs_is_too_large():
    body = rb"{\rtf1 " + rb"a\par " * (office.MAX_RTF_PARAGRAPHS + 1) + b"}"
    assert reading(body, "").outcome.reason == "too_large"
