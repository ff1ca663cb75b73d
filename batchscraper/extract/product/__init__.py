"""The product contract's parser: markup first, checked against what the page shows."""

from batchscraper.extract.product.parser import parse_product

__all__ = ["parse_product"]
