"""Scrapy's HTTP/1.1 handler, with guarded connections."""
