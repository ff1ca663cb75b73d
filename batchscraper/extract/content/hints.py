"""Hints for the classifier from a page's title and structured data.

The URL gives none, so that the same bytes have the same main content at any address.
"""

import re

from batchscraper.extract.dom import Dom

_SCHEMA_TYPE = re.compile(r'"@type"\s*:\s*"([A-Za-z]+)"')
_LONGEST_TITLE = 1000
_LONGEST_SCHEMA = 20_000


class Hints:
    """A page's title and summary, and the words that suggest its type."""

    def __init__(self, dom: Dom) -> None:
        self.title = dom.title[:_LONGEST_TITLE]
        self.summary = ""
        self.words: list[str] = []
        for meta in dom.metadata["meta"]:
            name = meta.attr("property") or meta.attr("name")
            if name == "og:type":
                self.words.append(f"og:{meta.attr('content')}".lower())
            elif name in ("description", "og:description"):
                self.summary = (meta.attr("content") or "")[:_LONGEST_TITLE] or self.summary
        for data in dom.linked_data:
            self.words += [f"@{name}" for name in _SCHEMA_TYPE.findall(data, 0, _LONGEST_SCHEMA)]
