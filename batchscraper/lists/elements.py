"""A streaming XML reader, for sitemaps and workbooks."""

from collections.abc import Container, Iterator
from functools import lru_cache
from typing import IO
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from batchscraper.lists.limits import MAX_RECORD_CHARACTERS, ListError, too_large

_BLOCK = 1 << 18
_MAX_NESTING = 100


def elements(stream: IO[str] | IO[bytes], names: Container[str]) -> Iterator[Element]:
    """The outermost elements of these names, with the prefixes taken off all tags."""
    collector = _Collector(names)
    # Many sites send blank lines before the XML declaration, where none are allowed.
    block = stream.read(_BLOCK).lstrip()
    while True:
        yield from collector.feed(block)
        if not block:
            return
        block = stream.read(_BLOCK)


class _Collector:
    """An XML parser that builds only the wanted elements, and bounds their size and depth."""

    def __init__(self, names: Container[str]) -> None:
        self._names = names
        self._parser = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.EntityDeclHandler = _refuse_entity
        self._builder = TreeBuilder()
        self._finished: list[Element] = []
        self._depth = self._nesting = 0  # inside a wanted element, and in the document
        self._unfinished = self._position = 0

    def feed(self, block: str | bytes) -> list[Element]:
        """The elements that end in this block. An empty block ends the document."""
        self._finished = []
        try:
            self._parser.Parse(block, not block)
        except expat.ExpatError as error:
            why = expat.ErrorString(error.code)
            raise ListError(
                f"its XML is broken or cut short on line {error.lineno}: {why}"
            ) from None
        self._check_size(len(block))
        return self._finished

    def _check_size(self, added: int) -> None:
        position = self._parser.CurrentByteIndex
        is_stalled = not self._finished and (self._depth or position == self._position)
        self._unfinished, self._position = self._unfinished + added if is_stalled else 0, position
        if self._unfinished > MAX_RECORD_CHARACTERS:
            raise too_large("one XML element", MAX_RECORD_CHARACTERS)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._nesting += 1
        if self._nesting > _MAX_NESTING:
            raise ListError("its XML is nested too deeply")
        name = _local(name)
        if not self._depth:
            if name not in self._names:
                return
            self._builder = TreeBuilder()
            self._parser.CharacterDataHandler = self._builder.data
        self._depth += 1
        self._builder.start(name, attributes)

    def _end(self, name: str) -> None:
        self._nesting -= 1
        if self._depth:
            self._depth -= 1
            element = self._builder.end(name)
            if not self._depth:
                self._parser.CharacterDataHandler = None
                self._finished.append(element)


def _refuse_entity(*_: object) -> None:
    raise ListError("its XML declares entities, which can expand without bound")


@lru_cache(maxsize=256)
def _local(name: str) -> str:
    return name.rpartition(":")[2]
