"""Writes the Markdown, with no more markup and escapes than its text needs."""

import re

from turbohtml import Element, Markdown, Node, Text

from batchscraper.extract.markdown.code import tidy_code
from batchscraper.extract.markdown.images import tidy_images
from batchscraper.extract.markdown.links import tidy_links
from batchscraper.extract.markdown.polish import polish
from batchscraper.extract.markdown.tables import square
from batchscraper.extract.tags import HEADING_TAGS

_UNSEEN = {"\xa0": " ", "\u200b": "", "\xad": "", "\ufeff": ""}
_RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_EXPONENT = re.compile(r"[+−-]?[0-9]{1,3}")
_REDUNDANT_EMPHASIS = ":is(b, strong, h1, h2, h3, h4, h5, h6) :is(b, strong), :is(i, em) :is(i, em)"


def tidy(body: Element, base_url: str) -> None:
    """Change the tree so that it reads well as Markdown or as text."""
    text = body.text
    for unseen, replacement in _UNSEEN.items():
        if unseen in text:
            for node in body.descendants:
                if isinstance(node, Text) and unseen in node.data:
                    node.data = node.data.replace(unseen, replacement)
    if next(body.iter_elements("math"), None):
        body.remove(".katex-html, img[class*=mwe-math-fallback]")  # each formula's second copy
    for raised in body.select("sup"):
        if len(raised) == 1 and isinstance(raised[0], Text) and _EXPONENT.fullmatch(raised.text):
            raised.text = raised.text.translate(_RAISED)  # or a million would read "106"
    tidy_code(body)
    tidy_images(body)
    for table in body.select("table"):
        square(table)
    tidy_links(body, base_url)
    body.strip_tags(_REDUNDANT_EMPHASIS)
    for element in reversed(list(body.iter_elements((*HEADING_TAGS, "li", "blockquote")))):
        if not any(element.stripped_strings) and not element.select_one("img"):
            element.extract()
    for continued in body.select("ul + ul, ul > ul"):
        _join_list(continued)


def to_markdown(body: Element) -> str:
    return polish(body.to_markdown(_OPTIONS))


def _join_list(continued: Element) -> None:
    """Editors split one list into several, and put a sub-list beside its item."""
    before = next((n for n in continued.previous_siblings if not _is_blank(n)), None)
    if isinstance(before, Element) and before.tag == "ul":
        before.extend(list(continued))
        continued.extract()
    elif isinstance(before, Element) and before.tag == "li":
        before.append(continued)


def _is_blank(node: Node) -> bool:
    return isinstance(node, Text) and not node.data.strip()


def _formula(element: Element, content: str) -> str:
    source = element.select_one('annotation[encoding="application/x-tex"]')
    tex = " ".join((source.text if source else element.attr("alttext") or "").split())
    # TeX goes out unescaped, so it must not be able to open a tag or a link.
    tex = tex.replace("<", "< ").replace("](", "] (").replace("`", "'")
    return f"${tex}$" if tex else content


_OPTIONS = Markdown(converters={"math": _formula})
