"""Finds the browser."""

from batchscraper.model.options import Options


def require_browser(options: Options) -> None:
    """Raises InputError if the lane needs a browser that is not there."""
