"""Downloader middlewares. They raise typed failures, which the spider's errback records."""
