"""XLSX, streamed row by row.

Spreadsheet libraries build a sheet's whole rectangle, so that one far cell in a tiny file takes
gigabytes, and they drop what a list needs: HYPERLINK formulas and the zeros of 00417.
"""

import posixpath
import re
import zlib
from collections.abc import Generator, Iterator
from contextlib import closing
from typing import IO, NamedTuple
from xml.etree.ElementTree import Element
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from batchscraper.lists.cells import CellReader, rich_text
from batchscraper.lists.columns import CellKind, cell_kind, quote_names
from batchscraper.lists.elements import elements
from batchscraper.lists.layout import Layout
from batchscraper.lists.limits import MAX_UNPACKED_BYTES, ListError, too_large
from batchscraper.lists.table import MAX_COLUMNS, Row, Table, take_sample
from batchscraper.lists.url_column import NoUrlColumn, UnclearColumn
from batchscraper.model.entry import Entry

_REFERENCE = re.compile(r"([A-Z]{1,3})(\d+)(?::[A-Z]{1,3}(\d+))?")
_LINK_FORMULA = re.compile(r'\s*HYPERLINK\(\s*"([^"]+)"\s*[,;)]', re.IGNORECASE)
_MAX_LINKED_ROWS = 100  # a merged cell; a larger range is no link to one page


class _Sheet(NamedTuple):
    name: str
    path: str
    table: Table
    has_urls: bool


def read_workbook(file: IO[bytes], url_column: str | None, layout: Layout) -> Iterator[Entry]:
    try:
        with ZipFile(file) as archive:
            # zipfile stops at the size that a member declares.
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise too_large("the unpacked workbook", MAX_UNPACKED_BYTES)
            # XLSX allows no other compression, and zipfile does not bound a block of the others.
            methods = {member.compress_type for member in archive.infolist()}
            if "xl/workbook.xml" not in archive.namelist() or methods - {ZIP_STORED, ZIP_DEFLATED}:
                raise ListError(
                    "it is a ZIP file but no XLSX; unpack it, or save it as XLSX or CSV"
                )
            yield from _Workbook(archive).entries(url_column, layout)
    except (BadZipFile, zlib.error, EOFError, LookupError, ValueError, RuntimeError):
        raise ListError("the workbook is damaged or cut short; save it again") from None


class _Workbook:
    """An open XLSX file: its visible sheets, strings and number formats."""

    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        targets = self._targets("xl/workbook.xml")
        paths = {key: posixpath.join("/xl", target)[1:] for key, (_, target) in targets.items()}
        parts = {kind: paths[key] for key, (kind, _) in targets.items()}
        book = list(self._elements("xl/workbook.xml", "sheet", "workbookPr"))
        self._sheets = {
            sheet.get("name", ""): paths[_relation(sheet)]
            for sheet in book
            if sheet.tag == "sheet" and sheet.get("state", "visible") == "visible"
        }
        self._cells = CellReader(
            [rich_text(string) for string in self._elements(parts.get("sharedStrings"), "si")],
            self._elements(parts.get("styles"), "numFmts", "cellXfs"),
            from_1904=any(element.get("date1904") in ("1", "true") for element in book),
        )

    def entries(self, url_column: str | None, layout: Layout) -> Iterator[Entry]:
        sheets, url_column = self._sheets_named_by(url_column)
        found, errors = [], []
        for name, path in sheets.items():
            try:
                found += self._with_layout(name, path, url_column)
            except NoUrlColumn as error:
                errors.append(error)
        found = [sheet for sheet in found if sheet.has_urls] or ([] if errors else found[:1])
        if len(found) > 1:
            raise UnclearColumn(
                f"the sheets {quote_names([sheet.name for sheet in found])} all hold URLs",
                [f"{sheet.name}!" for sheet in found],
                f"name one with url_column, as in --url-column {found[0].name + '!'!r}",
            )
        if found:
            yield from found[0].table.entries(
                self._rows(found[0].path, {found[0].table.url}), layout
            )
        elif errors:
            raise errors[0]

    def _sheets_named_by(self, url_column: str | None) -> tuple[dict[str, str], str | None]:
        """The sheets to look in, and the column's name: `Prices!Link` names both."""
        sheets = self._sheets
        for name, path in self._sheets.items():
            if url_column and url_column.startswith(f"{name}!"):
                sheets, url_column = {name: path}, url_column.removeprefix(f"{name}!") or None
        return sheets, url_column

    def _with_layout(self, name: str, path: str, url_column: str | None) -> list[_Sheet]:
        """The sheet with its table's layout, or nothing if it is empty.

        Links count only where the text shows no URLs: names are often linked as well.
        """
        for linked in (set(), set(range(MAX_COLUMNS))):
            with closing(self._rows(path, linked)) as rows:
                sample = take_sample(rows)
            if any(cell_kind(cell) for _, cells in sample for cell in cells):
                break
        if not sample:
            return []
        table = Table(sample, url_column)
        urls = [cells[table.url] for _, cells in sample if table.url < len(cells)]
        return [_Sheet(name, path, table, bool(url_column) or any(map(cell_kind, urls)))]

    def _rows(self, path: str, linked: set[int]) -> Generator[Row, None, None]:
        """In the linked columns, a link's target replaces a text such as `Open`."""
        links = self._links(path) if linked else {}
        line = 0
        for row in self._elements(path, "row"):
            line = max(int(row.get("r", 0)), line + 1)
            cells: list[str] = []
            column = -1
            for cell in row:
                reference = cell.get("r")
                column = _column(reference.rstrip("0123456789")) if reference else column + 1
                text = self._cells.text(cell)
                if column in linked and (link := links.get((line, column)) or _formula_link(cell)):
                    is_whole = cell_kind(text) is CellKind.URL and not text.endswith(("...", "…"))
                    text = text if is_whole and "://" in text else link
                if text:
                    cells += [""] * (column + 1 - len(cells))
                    cells[column] = text
            if cells:
                yield line, cells

    def _links(self, path: str) -> dict[tuple[int, int], str]:
        targets = {
            key: target
            for key, (kind, target) in self._targets(path).items()
            if kind == "hyperlink" and cell_kind(target) is CellKind.URL
        }
        links = {}
        for link in self._elements(path, "hyperlink") if targets else ():
            place = _REFERENCE.fullmatch(link.get("ref", ""))
            if place and (target := targets.get(_relation(link))):
                fragment = f"#{link.get('location')}" if link.get("location") else ""
                for line in range(int(place[2]), int(place[3] or place[2]) + 1)[:_MAX_LINKED_ROWS]:
                    links[line, _column(place[1])] = target + fragment
        return links

    def _targets(self, path: str) -> dict[str, tuple[str, str]]:
        """The kind and target of each of a part's relationships, by id."""
        folder, name = posixpath.split(path)
        if (relations := f"{folder}/_rels/{name}.rels") not in self._archive.namelist():
            return {}
        return {
            found.attrib["Id"]: (found.attrib["Type"].rpartition("/")[2], found.attrib["Target"])
            for found in self._elements(relations, "Relationship")
        }

    def _elements(self, path: str | None, *names: str) -> Iterator[Element]:
        if path:
            with self._archive.open(path) as part:
                yield from elements(part, names)


def _relation(element: Element) -> str:
    return next((value for name, value in element.items() if name.endswith(":id")), "")


def _formula_link(cell: Element) -> str | None:
    formula = _LINK_FORMULA.match(cell.findtext("f", ""))
    return formula[1] if formula else None


def _column(letters: str) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + ord(letter) - ord("A") + 1
    if not 0 < number <= MAX_COLUMNS:
        raise ValueError(letters)
    return number - 1
