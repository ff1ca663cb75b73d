"""Builds small documents for the tests."""

import io
from zipfile import ZIP_DEFLATED, ZipFile

OOXML = "http://schemas.openxmlformats.org"
RELATIONSHIPS = f"{OOXML}/officeDocument/2006/relationships"
DC = 'xmlns:dc="http://purl.org/dc/elements/1.1/"'


def text(words, x=60, y=700, size=11, font="F"):
    """The operators that draw one line of a PDF. The font C is Courier."""
    return f"BT /{font} {size} Tf {x} {y} Td ({words}) Tj ET\n"


def lines(*texts, x=60, y=700, font="F"):
    return "".join(text(words, x, y - 14 * n, font=font) for n, words in enumerate(texts))


def pdf(*pages, info="/Title(Care sheet)", trailer="", fields=()):
    """A PDF with these operators on its pages, and form fields on the first."""
    first_page = 6 + len(fields)
    kids = " ".join(f"{first_page + 2 * n} 0 R" for n in range(len(pages)))
    widgets = " ".join(f"{6 + n} 0 R" for n in range(len(fields)))
    form = f"/AcroForm<</Fields[{widgets}]>>" if fields else ""
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{form}>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding>>",
        f"<<{info}>>",
        *(f"<</Type/Annot/Subtype/Widget{field}>>" for field in fields),
    ]
    for n, stream in enumerate(pages):
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Annots[{'' if n else widgets}]"
            f"/Resources<</Font<</F 3 0 R/C 4 0 R>>>>/Contents {first_page + 2 * n + 1} 0 R>>",
            f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        ]
    parts, offsets, size = ["%PDF-1.4\n"], "", 9
    for n, content in enumerate(objects, 1):
        offsets += f"{size:010} 00000 n \n"
        parts.append(f"{n} 0 obj\n{content}\nendobj\n")
        size += len(parts[-1])
    count = len(objects) + 1
    parts.append(
        f"xref\n0 {count}\n0000000000 65535 f \n{offsets}trailer\n"
        f"<</Size {count}/Root 1 0 R/Info 5 0 R{trailer}>>\nstartxref\n{size}\n%%EOF\n"
    )
    return "".join(parts).encode("latin-1")


def zipped(parts):
    file = io.BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def relationships(*links):
    items = "".join(
        f'<Relationship Id="r{n}" Type="{RELATIONSHIPS}/{kind}" Target="{target}"/>'
        for n, (kind, target) in enumerate(links)
    )
    return f'<Relationships xmlns="{OOXML}/package/2006/relationships">{items}</Relationships>'


def office_parts(main):
    return {
        "[Content_Types].xml": f'<Types xmlns="{OOXML}/package/2006/content-types"/>',
        "_rels/.rels": relationships(("officeDocument", main)),
        "docProps/core.xml": f'<core {DC} xmlns:dcterms="http://purl.org/dc/terms/">'
        "<dc:title>Stores &amp; tools</dc:title><dc:creator>Mill Trust</dc:creator>"
        "<dcterms:created>2024-03-05T09:00:00Z</dcterms:created></core>",
    }


def table(rows, row, cell):
    return "".join(row.format("".join(map(cell.format, cells))) for cells in rows)


def docx(rows, **more):
    """Like each builder below: the sentence "It holds 10³ litres.", and a table."""
    cell = "<w:tc><w:p><w:r><w:t>{}</w:t></w:r></w:p></w:tc>"
    document = (
        f'<w:document xmlns:w="{OOXML}/wordprocessingml/2006/main"><w:body><w:p>'
        '<w:r><w:t>It holds 10</w:t></w:r><w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr>'
        '<w:t>3</w:t></w:r><w:r><w:t xml:space="preserve"> litres.</w:t></w:r></w:p>'
        f"<w:tbl>{table(rows, '<w:tr>{}</w:tr>', cell)}</w:tbl></w:body></w:document>"
    )
    return zipped(office_parts("word/document.xml") | {"word/document.xml": document} | more)


def pptx(rows, second_slide=None):
    names = (
        f'xmlns:p="{OOXML}/presentationml/2006/main" xmlns:a="{OOXML}/drawingml/2006/main" '
        f'xmlns:r="{RELATIONSHIPS}"'
    )
    cell = "<a:tc><a:txBody><a:p><a:r><a:t>{}</a:t></a:r></a:p></a:txBody></a:tc>"
    slide = (
        f"<p:sld {names}><p:cSld><p:spTree><p:sp><p:txBody><a:p><a:r><a:t>It holds 10</a:t></a:r>"
        '<a:r><a:rPr lang="en" baseline="30000"/><a:t>3</a:t></a:r><a:r><a:t> litres.</a:t></a:r>'
        "</a:p></p:txBody></p:sp><p:graphicFrame><a:graphic><a:graphicData><a:tbl>"
        f"{table(rows, '<a:tr>{}</a:tr>', cell)}</a:tbl></a:graphicData></a:graphic>"
        "</p:graphicFrame></p:spTree></p:cSld></p:sld>"
    )
    slides = [slide, second_slide] if second_slide else [slide]
    numbers = range(len(slides))
    ids = "".join(f'<p:sldId id="{256 + n}" r:id="r{n}"/>' for n in numbers)
    parts = {
        "ppt/presentation.xml": f"<p:presentation {names}><p:sldIdLst>{ids}</p:sldIdLst>"
        "</p:presentation>",
        "ppt/_rels/presentation.xml.rels": relationships(
            *(("slide", f"slides/slide{n}.xml") for n in numbers)
        ),
        **{f"ppt/slides/slide{n}.xml": slides[n] for n in numbers},
    }
    return zipped(office_parts("ppt/presentation.xml") | parts)


def odt(rows):
    names = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "text", "table", "style")
    )
    cell = "<table:table-cell><text:p>{}</text:p></table:table-cell>"
    content = (
        f"<office:document-content {names}><office:automatic-styles>"
        '<style:style style:name="T1" style:family="text">'
        '<style:text-properties style:text-position="super 58%"/></style:style>'
        "</office:automatic-styles><office:body><office:text>"
        '<text:p>It holds 10<text:span text:style-name="T1">3</text:span> litres.</text:p>'
        f"<table:table>{table(rows, '<table:table-row>{}</table:table-row>', cell)}</table:table>"
        "</office:text></office:body></office:document-content>"
    )
    return zipped({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content})


def rtf(rows):
    cells = table(rows, r"\trowd\cellx1000\cellx2000\cellx3000 {}\row ", r"\intbl {}\cell ")
    return rf"{{\rtf1\ansi It holds 10{{\super 3}} litres.\par {cells}}}".encode()


def epub(rows, **more):
    container = (
        '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles>'
        '<rootfile full-path="book.opf"/></rootfiles></container>'
    )
    package = (
        f'<package xmlns="http://www.idpf.org/2007/opf"><metadata {DC}/><manifest>'
        '<item id="one" href="one.xhtml" media-type="application/xhtml+xml"/></manifest>'
        '<spine><itemref idref="one"/></spine></package>'
    )
    chapter = (
        '<html xmlns="http://www.w3.org/1999/xhtml"><body><p>It holds 10<sup>3</sup> litres.</p>'
        f"<table>{table(rows, '<tr>{}</tr>', '<td>{}</td>')}</table></body></html>"
    )
    parts = {"META-INF/container.xml": container, "book.opf": package, "one.xhtml": chapter}
    return zipped({"mimetype": "application/epub+zip"} | parts | more)
