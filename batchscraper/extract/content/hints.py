"""What a page says about itself outside its text."""

import re
from dataclasses import dataclass

from turbohtml import Document

_SCHEMA_TYPE = re.compile(r'"@type"\s*:\s*"([A-Za-z]+)"')
_PATH_WORD = re.compile(r"[a-z]+")
_LONGEST_TITLE = 1000
_LONGEST_SCHEMA = 20_000
_LONGEST_STEP = 20  # a longer step of a path names the page, not its type


@dataclass(frozen=True, slots=True)
class Hints:
    title: str
    words: list[str]  # evidence of the page's type, from its address and its structured data

    @classmethod
    def of(cls, document: Document, url: str) -> "Hints":
        title, words = "", _address_words(url)
        for element in document.iter_elements(("title", "meta", "script")):
            tag = element.tag
            if tag == "meta" and element.attr("property") == "og:type":
                words.append(f"og:{element.attr('content')}".lower())
            elif tag == "script" and element.attr("type") == "application/ld+json":
                types = _SCHEMA_TYPE.findall(element.text, 0, _LONGEST_SCHEMA)
                words += [f"@{name}" for name in types]
            elif tag == "title" and not title and not element.closest("svg"):
                title = " ".join(element.text.split())[:_LONGEST_TITLE]
        return cls(title, words)


def _address_words(url: str) -> list[str]:
    host, _, path = url.lower().partition("//")[2].partition("/")
    steps = [step for step in path.partition("?")[0].split("/") if step][:4]
    short_steps = " ".join(step for step in steps if len(step) < _LONGEST_STEP)
    words = [f"/{word}" for word in _PATH_WORD.findall(short_steps)]
    return [f"//{host.partition('.')[0]}", f"/{len(steps)}", *words]
