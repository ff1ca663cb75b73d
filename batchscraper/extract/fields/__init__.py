"""From a page to the fields that its contract asks for."""

from batchscraper.extract.fields.parser import Parsed, parse

__all__ = ["Parsed", "parse"]
