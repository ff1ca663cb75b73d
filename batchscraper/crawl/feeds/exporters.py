"""The CSV, XML and XLSX exporters for feeds of rows."""

import codecs
import re
import shutil
from collections.abc import Iterable, Mapping
from io import BytesIO
from tempfile import TemporaryFile
from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exporters import BaseItemExporter, CsvItemExporter, XmlItemExporter
from scrapy.utils.python import is_listlike

from batchscraper.crawl.component import run_of
from batchscraper.crawl.console import say
from batchscraper.crawl.run import Run
from batchscraper.export.tabular import CSV_ENCODING, ResultColumns, cell
from batchscraper.model.row import ROW_KEYS

_NOT_IN_XML_NAMES = re.compile(r"[^\w.-]|^(?=[\d.-]|$)")
_NOT_IN_XML_TEXT = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class RowCsvExporter(CsvItemExporter):
    """A CSV exporter with results.csv's columns, and any that a pipeline added to the first row."""

    def __init__(self, file: BytesIO, columns: ResultColumns, **options: Any) -> None:
        if codecs.lookup(options.get("encoding") or "utf-8").name == "utf-8":
            options["encoding"] = CSV_ENCODING
        super().__init__(file, **options)
        self._columns = columns

    @classmethod
    def from_crawler(cls, crawler: Crawler, file: BytesIO, **options: Any) -> Self:
        batch = run_of(crawler).exported
        assert batch
        return cls(file, ResultColumns(batch.stored), **options)

    def export_item(self, item: Any) -> None:
        row: Mapping[str, Any] = ItemAdapter(item)
        added = [key for key in row if key not in ROW_KEYS]
        self.fields_to_export = self.fields_to_export or [*self._columns.names, *added]
        flat = dict(zip(self._columns.names, self._columns.cells(row), strict=True))
        extra = [key for key in self.fields_to_export if key in row and key not in flat]
        super().export_item(flat | {key: cell(row[key]) for key in extra})


class WorkbookExporter(BaseItemExporter):
    """Writes the workbook of `export --format xlsx`, from the ledger, when the feed closes."""

    def __init__(self, file: BytesIO, run: Run, **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._file, self._run = file, run

    @classmethod
    def from_crawler(cls, crawler: Crawler, file: BytesIO, **options: Any) -> Self:
        return cls(file, run_of(crawler), **options)

    def export_item(self, item: Any) -> None:
        """The workbook is in the list's order, and items come in order of completion."""

    def finish_exporting(self) -> None:
        from batchscraper.export.workbook import write_workbook

        assert self._run.exported
        # A ZIP file is written with seeks, which a feed opened to append would ignore.
        with TemporaryFile() as whole:
            for note in write_workbook(whole, self._run.ledger, self._run.exported.stored):
                say(note)
            whole.seek(0)
            shutil.copyfileobj(whole, self._file)


class RowXmlExporter(XmlItemExporter):
    """An XML exporter whose output is well-formed, whatever a list's columns are called."""

    def get_serialized_fields(
        self, item: Any, default_value: Any = None, include_empty: bool | None = None
    ) -> Iterable[tuple[str, Any]]:
        return _Elements(super().get_serialized_fields(item, default_value, include_empty)).items()


class _Elements:
    """Names and values made valid for XML. It is no dict, as two names may become the same."""

    def __init__(self, pairs: Iterable[tuple[str, Any]]) -> None:
        self._pairs = pairs

    def items(self) -> list[tuple[str, Any]]:
        return [(_NOT_IN_XML_NAMES.sub("_", name), _for_xml(value)) for name, value in self._pairs]


def _for_xml(value: Any) -> Any:
    if value is None or isinstance(value, str):
        return _NOT_IN_XML_TEXT.sub("", value or "")
    if hasattr(value, "items"):
        return _Elements(value.items())
    return [_for_xml(each) for each in value] if is_listlike(value) else value
