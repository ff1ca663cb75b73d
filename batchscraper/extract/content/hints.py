"""What a page says about itself outside its body."""

import re
from dataclasses import dataclass

from turbohtml import Document

_SCHEMA_TYPE = re.compile(r'"@type"\s*:\s*"(\w+)"')
_SCHEMA_DESCRIPTION = re.compile(r'"description"\s*:\s*"([^"]{100,1500})')
_PATH_WORD = re.compile(r"[a-z]{1,12}")
_MAX_TITLE = 1000
_MAX_SCHEMA = 20_000


@dataclass(frozen=True, slots=True)
class Hints:
    title: str
    description: str
    words: list[str]  # evidence of the page's type: from its address and its structured data

    @classmethod
    def of(cls, document: Document, url: str) -> "Hints":
        title = description = ""
        described: list[str] = []
        host, _, path = url.lower().partition("//")[2].partition("/")
        steps = [step for step in path.partition("?")[0].split("/") if step]
        words = [f"//{host.partition('.')[0]}", f"/{min(len(steps), 4)}"]
        words += [
            f"/{word}" for step in steps[:4] if len(step) < 20 for word in _PATH_WORD.findall(step)
        ]
        for element in document.iter_elements(("title", "meta", "script")):
            if element.tag == "meta":
                name = element.attr("property") or element.attr("name")
                if name == "og:type":
                    words.append(f"og:{element.attr('content')}".lower())
                elif name in ("description", "og:description"):
                    description = description or element.attr("content") or ""
            elif element.tag == "script":
                if element.attr("type") == "application/ld+json":
                    data = element.text[:_MAX_SCHEMA]
                    words += [f"@{name}" for name in _SCHEMA_TYPE.findall(data)]
                    described += _SCHEMA_DESCRIPTION.findall(data)[:1]
            elif not title and not element.closest("svg"):
                title = " ".join(element.text[:_MAX_TITLE].split())
        return cls(title, " ".join([description[:_MAX_TITLE], *described[:2]]), words)
