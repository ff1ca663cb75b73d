"""HTML to Markdown. turbohtml writes it; the modules here first normalise the tree."""

from batchscraper.extract.markdown.writer import tidy, to_markdown

__all__ = ["tidy", "to_markdown"]
