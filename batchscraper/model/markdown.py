"""Reads finished Markdown back as blocks, for the formats of documents and for chunks."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

FENCE = re.compile(r"([ >]*(?:(?:[-*+]|\d+[.)]) [ >]*)*)(`{3,}(?=[^`]*$)|~{3,})")
HEADING = re.compile(r"(#{1,6}) +(\S.*)")
PAGE_MARK = re.compile(r"<!-- page (\d{1,9}) -->")
_RULE = re.compile(r"[ >]*\|(?: *:?-+:? *\|)+ *")
_CELL = re.compile(r"((?:\\.|[^|\\])*+)\|")
_MARKUP = re.compile(
    r"""
    \\(?P<escaped>[!-/:-@\[-`{-~])
  | (?<!`)(?P<ticks>`++)(?P<code>.{1,2000}?)(?<!`)(?P=ticks)(?!`)
  | (?P<formula>\$(?![\s\d])[^$\n]{1,2000}(?<!\s)\$)
  | !?\[(?P<label>(?:\\.|[^][\\\n])*+)\]\((?:<[^<>\n]*+>|(?:[^\s()]|\([^\s()]*+\))*+)\)
  | (?P<sign>\*{1,3}|~~)(?P<stressed>[^\s*](?:\\.|[^\\\n]){0,2000}?)(?<!\s)(?P=sign)
  | \\$
    """,
    re.VERBOSE | re.MULTILINE,
)


class Block(NamedTuple):
    """A heading, a page mark, a fenced block, a table, or other lines up to a blank one."""

    kind: Literal["heading", "page", "code", "table", "text"]
    lines: list[str]

    @property
    def text(self) -> str:
        return "\n".join(self.lines)


def blocks_of(markdown: str) -> Iterator[Block]:
    lines = markdown.split("\n")
    start = 0
    while start < len(lines):
        if lines[start].strip():
            block = _marked_block(lines, start) or _text_block(lines, start)
            yield block
            start += len(block.lines)
        else:
            start += 1


def _marked_block(lines: list[str], start: int) -> Block | None:
    line, end = lines[start], start + 1
    if fence := FENCE.match(line):
        while end < len(lines) and not closes(fence[2], lines[end]):
            end += 1
        return Block("code", lines[start : end + 1])
    if _starts_table(lines, start):
        while end < len(lines) and lines[end].lstrip(" >").startswith("|"):
            end += 1
        return Block("table", lines[start:end])
    if HEADING.match(line):
        return Block("heading", [line])
    return Block("page", [line]) if PAGE_MARK.fullmatch(line) else None


def _text_block(lines: list[str], start: int) -> Block:
    end = start + 1
    while end < len(lines) and (line := lines[end]).strip():
        if HEADING.match(line) or FENCE.match(line) or _starts_table(lines, end):
            break
        end += 1
    return Block("text", lines[start:end])


def _starts_table(lines: list[str], at: int) -> bool:
    return "|" in lines[at] and at + 1 < len(lines) and bool(_RULE.fullmatch(lines[at + 1]))


def closes(fence: str, line: str) -> bool:
    """Whether the line ends the code block that these backticks or tildes opened."""
    signs = line.strip(" >")
    return signs.startswith(fence) and not signs.strip(fence[0])


def table_rows(table: Block) -> list[list[str]]:
    """The cells of the header and of each row, still as Markdown."""
    lines = (line.lstrip(" >").removeprefix("|") for line in table.lines[:1] + table.lines[2:])
    return [[cell.strip() for cell in _CELL.findall(f"{line}|")][:-1] for line in lines]


def write_table(rows: Iterable[list[str]]) -> str:
    header, *body = rows
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *body))


def plain_text(markdown: str) -> str:
    """Inline Markdown without its emphasis, link targets and escapes."""
    return _MARKUP.sub(_plain, markdown)


def _plain(match: re.Match[str]) -> str:
    kept = match["escaped"] or match["code"] or match["formula"]
    return kept or plain_text(match["label"] or match["stressed"] or "")
