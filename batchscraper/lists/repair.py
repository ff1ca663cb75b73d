"""Repairs the XML that sites really serve as sitemaps and feeds, as it is read."""

import io
import re
from html.entities import html5
from typing import TextIO

from batchscraper.lists.limits import MAX_RECORD_CHARACTERS, too_large

_ILLEGAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_ENDS = {"<![CDATA[": re.compile(r"\]\]>"), "<!--": re.compile("-->")}
_PREFIX = r"(?:\w{1,30}:)?"
_SPECIAL = (
    r"<!\[CDATA\[|<!--|&(?!(?:amp|lt|gt|quot|apos|#\d{{1,7}}|#x[\da-fA-F]{{1,6}});)(?:\w{{1,32}};)?"
    r"|</{prefix}{root}\s*>"
)


class RepairedXml(io.TextIOBase):
    """XML without bare ampersands, HTML entities, control characters, or junk after its root.

    A second document after the first is joined to it. One that is cut short stays broken.
    """

    def __init__(self, text: TextIO, root: str, record: str) -> None:
        self._text = text
        self._special = re.compile(_SPECIAL.format(prefix=_PREFIX, root=root))
        self._resumption = re.compile(
            rf"<{_PREFIX}{root}\b[^<>]*+(?<!/)>|(?=<{_PREFIX}{record}[\s>])"
        )
        self._awaited = self._special  # or the end of the section that we are in
        self._root_end = self._held = ""

    def read(self, size: int | None = -1) -> str:
        while block := self._next_block(size or -1):
            if repaired := self._repair(_ILLEGAL.sub("", block)):
                return repaired
        end, self._root_end = self._root_end, ""
        return end

    def _next_block(self, size: int) -> str:
        """It ends with a `>`, so that it splits nothing that is searched for."""
        while more := self._text.read(size):
            if end := more.rfind(">") + 1:
                block, self._held = self._held + more[:end], more[end:]
                return block
            self._held += more
            if len(self._held) > MAX_RECORD_CHARACTERS:
                raise too_large("one XML element", MAX_RECORD_CHARACTERS)
        block, self._held = self._held, ""
        return block

    def _repair(self, block: str) -> str:
        parts, position = [], 0
        while found := self._awaited.search(block, position):
            if self._root_end:
                self._root_end, self._awaited = "", self._special
            else:
                parts += [block[position : found.start()], self._replacement(found[0])]
            position = found.end()
        return "".join(parts) + ("" if self._root_end else block[position:])

    def _replacement(self, token: str) -> str:
        if token.startswith("&"):
            named = html5.get(token[1:]) if token.endswith(";") else None
            return "".join(f"&#{ord(each)};" for each in named) if named else "&amp;" + token[1:]
        if token.startswith("</"):
            self._root_end, self._awaited = token, self._resumption
            return ""
        self._awaited = _ENDS.get(token, self._special)
        return token
