"""A scraped page's Markdown as HTML that can run nothing and load nothing."""

import re
from collections.abc import Sequence
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from batchscraper.export.html.templating import is_web_address

_LINE_BREAK = re.compile(r"<br ?/?>")
# The page's own headings go below the dashboard's two levels.
_HEADINGS = {f"h{level}": f"h{min(level + 2, 6)}" for level in range(1, 7)}


def to_html(markdown: str) -> str:
    tokens = _PARSER.parse(markdown)
    for token in tokens:
        token.tag = _HEADINGS.get(token.tag, token.tag)
        token.attrs.pop("style", None)  # a column's alignment, which the policy would refuse
    html: str = _PARSER.renderer.render(tokens, _PARSER.options, {})
    return html


def _link(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    """A relative link would point into the dashboard, so it gets no target."""
    target = str(tokens[index].attrs["href"])
    if not is_web_address(target):
        return "<a>"
    return f'<a href="{escape(target)}" target="_blank" rel="noreferrer">'


def _image(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    words = tokens[index].content
    return f'<span class="picture">Image{": " * bool(words)}{escape(words)}</span>'


def _tag(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    """Markup is text, but for the line break that a table's cell has no other way to write."""
    tag = tokens[index].content
    return "<br>" if _LINE_BREAK.fullmatch(tag) else escape(tag)


_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("html_block")
_PARSER.add_render_rule("link_open", _link)
_PARSER.add_render_rule("image", _image)
_PARSER.add_render_rule("html_inline", _tag)
