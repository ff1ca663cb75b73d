"""A list of URLs in, exactly one row per entry out."""

__version__ = "0.1.0"
