"""XML read one small element at a time."""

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
    parser = expat.ParserCreate()
    parser.buffer_text = True
    finished: list[Element] = []
    builder = TreeBuilder()
    depth = nesting = 0  # inside a wanted element, and in the document

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal builder, depth, nesting
        nesting += 1
        if nesting > _MAX_NESTING:
            raise ListError("its XML is nested too deeply")
        name = _local(name)
        if not depth:
            if name not in names:
                return
            builder = TreeBuilder()
            parser.CharacterDataHandler = builder.data
        depth += 1
        builder.start(name, attributes)

    def end(name: str) -> None:
        nonlocal depth, nesting
        nesting -= 1
        if depth:
            depth -= 1
            element = builder.end(name)
            if not depth:
                parser.CharacterDataHandler = None
                finished.append(element)

    def refuse_entity(*_: object) -> None:
        raise ListError("its XML declares entities, which can expand without bound")

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.EntityDeclHandler = refuse_entity
    # Many sites send blank lines before the XML declaration, where none are allowed.
    block = stream.read(_BLOCK).lstrip()
    unfinished = progress = 0
    while True:
        try:
            parser.Parse(block, not block)
        except expat.ExpatError as error:
            why = expat.ErrorString(error.code)
            raise ListError(
                f"its XML is broken or cut short on line {error.lineno}: {why}"
            ) from None
        stalled = not finished and (depth or parser.CurrentByteIndex == progress)
        unfinished, progress = unfinished + len(block) if stalled else 0, parser.CurrentByteIndex
        if unfinished > MAX_RECORD_CHARACTERS:
            raise too_large("one XML element", MAX_RECORD_CHARACTERS)
        yield from finished
        finished.clear()
        if not block:
            return
        block = stream.read(_BLOCK)


@lru_cache(maxsize=256)
def _local(name: str) -> str:
    return name.rpartition(":")[2]
