"""Hints for the classifier from a page's title, URL and structured data."""

import re
from dataclasses import dataclass

from batchscraper.extract.dom import Dom

_SCHEMA_TYPE = re.compile(r'"@type"\s*:\s*"([A-Za-z]+)"')
_PATH_WORD = re.compile(r"[a-z]+")
_LONGEST_TITLE = 1000
_LONGEST_SCHEMA = 20_000
_LONGEST_STEP = 20  # a longer step of a path names the page, not its type


@dataclass(frozen=True, slots=True)
class Hints:
    """A page's title, and the words that suggest its type."""

    title: str
    words: list[str]  # evidence of the page's type, from its URL and its structured data

    @classmethod
    def of(cls, dom: Dom, url: str) -> "Hints":
        words = _url_words(url)
        for meta in dom.metadata["meta"]:
            if meta.attr("property") == "og:type":
                words.append(f"og:{meta.attr('content')}".lower())
        for data in dom.linked_data:
            words += [f"@{name}" for name in _SCHEMA_TYPE.findall(data, 0, _LONGEST_SCHEMA)]
        return cls(dom.title[:_LONGEST_TITLE], words)


def _url_words(url: str) -> list[str]:
    host, _, path = url.lower().partition("//")[2].partition("/")
    steps = [step for step in path.partition("?")[0].split("/") if step][:4]
    short_steps = " ".join(step for step in steps if len(step) < _LONGEST_STEP)
    words = [f"/{word}" for word in _PATH_WORD.findall(short_steps)]
    return [f"//{host.partition('.')[0]}", f"/{len(steps)}", *words]
