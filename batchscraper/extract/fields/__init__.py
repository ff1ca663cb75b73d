"""From a page to the fields that its contract asks for."""

from batchscraper.extract.fields.parsed import Parsed
from batchscraper.extract.fields.parser import parse

__all__ = ["Parsed", "parse"]
