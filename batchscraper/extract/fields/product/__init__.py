"""The product contract's parser: markup first, checked against what the page shows."""

from batchscraper.extract.fields.product.parser import parse_product

__all__ = ["parse_product"]
