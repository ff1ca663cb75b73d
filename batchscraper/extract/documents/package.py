"""The zip archive of an Office, OpenDocument or EPUB file: its checks and its properties."""

import html
import io
import re
import zlib
from xml.parsers.expat import ExpatError, ParserCreate
from zipfile import BadZipFile, ZipFile

from batchscraper.extract.documents.converted import unreadable
from batchscraper.extract.documents.lists import with_style_levels
from batchscraper.extract.documents.scripts import with_scripts

MAX_UNPACKED_BYTES = 200_000_000
MAX_PARTS = 20_000

_MARKUP = (".xml", ".xhtml", ".html", ".htm", ".opf")
_MANIFESTS = {"[Content_Types].xml", "mimetype", "META-INF/container.xml", "content.xml"}
_DAMAGE = (
    BadZipFile,
    zlib.error,
    EOFError,
    ValueError,
    NotImplementedError,
    LookupError,
    ExpatError,
)
_INDEXES = {"ppt": "presentation", "xl": "workbook"}
_LISTED = re.compile(rb'Target="(?:/ppt/|/xl/)?((?:slides|worksheets)/[\w-]++\.xml)"')
_LOCKED_CHAPTER = re.compile(rb'URI="[^"]*+(?<=html|.htm)"')  # fonts are often encrypted too
# The converter leaves out Excel's hidden sheets, but not OpenDocument's.
_HIDDEN_STYLE = re.compile(
    rb'<style:style [^<>]*?style:name="([^"]++)"[^<>]*+>\s*+'
    rb'<style:table-properties [^<>]*?table:display="false"'
)
_SHEET = re.compile(
    rb'<table:table [^<>]*?table:style-name="([^"]++)"(?:[^<]++|<(?!/?table:table[ >]))*+'
    rb"</table:table>"
)
_PROPERTIES = ("docProps/core.xml", "meta.xml")
_TITLE = ("dc:title",)
# In OpenDocument, the dc: names are those of the last edit.
_AUTHOR = ("meta:initial-creator", "dc:creator")
_DATE = ("dcterms:created", "meta:creation-date", "dc:date")


class Package:
    """An archive that is whole and within the limits. Raises PageError for any other."""

    def __init__(self, body: bytes) -> None:
        self._body = body
        try:
            with ZipFile(io.BytesIO(body)) as archive:
                _check(archive)
                # The converter skips a broken slide or sheet silently. Reading verifies checksums.
                self._parts = {}
                for part in archive.infolist():
                    with archive.open(part) as file:
                        self._parts[part.filename] = file.read(part.file_size + 1)
            self._check_content()
        except _DAMAGE as error:
            raise unreadable("The document or zip archive is damaged") from error

    def _check_content(self) -> None:
        if _LOCKED_CHAPTER.search(self._parts.get("META-INF/encryption.xml", b"")):
            raise unreadable("The book is copy-protected")
        if b":encryption-data" in self._parts.get("META-INF/manifest.xml", b""):
            raise unreadable("The document needs a password")
        for folder, index in _INDEXES.items():
            for name in _LISTED.findall(self._parts.get(f"{folder}/_rels/{index}.xml.rels", b"")):
                ParserCreate().Parse(self._parts[f"{folder}/{name.decode()}"], True)

    def properties(self) -> tuple[str, str, str]:
        """The title, the author and the date; each is empty if the file does not state it."""
        names = (name for name in self._parts if name in _PROPERTIES or name.endswith(".opf"))
        xml = self._parts.get(next(names, ""), b"")[:200_000].decode(errors="replace")
        authors = ", ".join(_values(xml, _AUTHOR))
        return _values(xml, _TITLE)[0], authors, _values(xml, _DATE)[0]

    def for_conversion(self) -> bytes:
        """The archive, rewritten where the converter would lose or change something."""
        changed = {
            name: new
            for name, part in self._parts.items()
            if name.endswith(_MARKUP) and (new := self._rewritten(name, part)) != part
        }
        if not changed:
            return self._body
        packed = io.BytesIO()
        with ZipFile(packed, "w") as archive:
            for name, part in (self._parts | changed).items():
                archive.writestr(name, part)
        return packed.getvalue()

    def _rewritten(self, name: str, part: bytes) -> bytes:
        if name == "word/document.xml":
            part = with_style_levels(part, self._parts.get("word/styles.xml", b""))
        elif name == "content.xml" and (hidden := set(_HIDDEN_STYLE.findall(part))):
            part = _SHEET.sub(lambda sheet: b"" if sheet[1] in hidden else sheet[0], part)
        return with_scripts(part)


def _check(archive: ZipFile) -> None:
    parts = archive.infolist()
    if _MANIFESTS.isdisjoint(archive.namelist()):
        raise unreadable("The content is a zip archive, which has no text to read")
    if any(part.flag_bits & 1 for part in parts):
        raise unreadable("The document needs a password")
    if any(part.compress_type not in (0, 8) for part in parts):  # others unpack without a bound
        raise BadZipFile
    if len(parts) > MAX_PARTS or sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
        limit = f"{MAX_UNPACKED_BYTES // 10**6} MB or {MAX_PARTS:,} parts"
        raise unreadable(f"The document unpacks to more than {limit}", "too_large")


def _values(xml: str, tags: tuple[str, ...]) -> list[str]:
    """The texts of the first of these tags that is there."""
    for tag in tags:
        if found := re.findall(rf"<{tag}(?:\s[^<>]*+)?>([^<]++)<", xml):
            return list(map(html.unescape, found))
    return [""]
