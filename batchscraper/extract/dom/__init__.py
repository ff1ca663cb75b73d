"""An HTML page, parsed and walked once, for the content, the verdict and the field parsers."""

from batchscraper.extract.dom.document import Dom

__all__ = ["Dom"]
