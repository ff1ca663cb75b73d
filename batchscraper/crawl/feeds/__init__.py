"""Scrapy feed exports that hold every row exactly once."""
