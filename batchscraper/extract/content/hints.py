"""Hints for the classifier from a page's title and structured data.

The URL gives none, so that the same bytes have the same main content at any address.
"""

import re

from batchscraper.extract.dom import Dom

_SCHEMA_TYPE = re.compile(r'"@type"\s*:\s*"([A-Za-z]+)"')
_LONGEST_TITLE = 1000
_LONGEST_SCHEMA = 20_000


class Hints:
    """A page's title, and the words that suggest its type."""

    def __init__(self, dom: Dom) -> None:
        self.title = dom.title[:_LONGEST_TITLE]
        self.words: list[str] = []
        for meta in dom.metadata["meta"]:
            if meta.attr("property") == "og:type":
                self.words.append(f"og:{meta.attr('content')}".lower())
        for data in dom.linked_data:
            self.words += [f"@{name}" for name in _SCHEMA_TYPE.findall(data, 0, _LONGEST_SCHEMA)]
