"""Feed exporters."""

import codecs
import re
from collections.abc import Mapping
from io import BytesIO
from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exporters import CsvItemExporter, XmlItemExporter

from batchscraper.crawl.spiders.batch import spider_of
from batchscraper.export.tabular import CSV_ENCODING, ResultColumns, cell
from batchscraper.model.row import ROW_KEYS

_NOT_IN_XML_NAMES = re.compile(r"[^\w.-]|^(?=[\d.-]|$)")
_NOT_IN_XML_TEXT = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class RowCsvExporter(CsvItemExporter):
    """The columns of results.csv, and any key that a pipeline added to the first row."""

    def __init__(self, file: BytesIO, columns: ResultColumns, **options: Any) -> None:
        if codecs.lookup(options.get("encoding") or "utf-8").name == "utf-8":
            options["encoding"] = CSV_ENCODING
        super().__init__(file, **options)
        self._columns = columns

    @classmethod
    def from_crawler(cls, crawler: Crawler, file: BytesIO, **options: Any) -> Self:
        batch = spider_of(crawler).run.exported
        assert batch
        return cls(file, ResultColumns(batch.stored), **options)

    def export_item(self, item: Any) -> None:
        row: Mapping[str, Any] = ItemAdapter(item)
        added = [key for key in row if key not in ROW_KEYS]
        self.fields_to_export = self.fields_to_export or [*self._columns.names, *added]
        flat = dict(zip(self._columns.names, self._columns.cells(row), strict=True))
        asked_too = [key for key in self.fields_to_export if key in row and key not in flat]
        super().export_item(flat | {key: cell(row[key]) for key in asked_too})


class RowXmlExporter(XmlItemExporter):
    """A list's column names become element names, so they must not be taken as markup."""

    def _export_xml_field(self, name: str, serialized_value: Any, depth: int) -> None:
        if serialized_value is None or isinstance(serialized_value, str):
            serialized_value = _NOT_IN_XML_TEXT.sub("", serialized_value or "")
        super()._export_xml_field(_NOT_IN_XML_NAMES.sub("_", name), serialized_value, depth)
