"""Writes the Markdown, with no more markup and escapes than its text needs."""

import re

from turbohtml import Element, Markdown, Text

from batchscraper.extract.markdown.code import tidy_code
from batchscraper.extract.markdown.images import tidy_images
from batchscraper.extract.markdown.links import tidy_links
from batchscraper.extract.markdown.tables import square
from batchscraper.extract.tags import HEADING_TAGS

_UNSEEN = {"\xa0": " ", "\u200b": "", "\xad": "", "\ufeff": ""}
_RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_EXPONENT = re.compile(r"[+−-]?[0-9]{1,3}")
_REDUNDANT_EMPHASIS = ":is(b, strong, h1, h2, h3, h4, h5, h6) :is(b, strong), :is(i, em) :is(i, em)"

_EXCESS = re.compile(
    r"""
    `(?P<ticks>`*+)(?s:.+?)(?<!`)`(?P=ticks)(?!`)      # code, which stays as it is
  | <(?P<tag>/?(?:strong|em|del|s)>)                   # emphasis that Markdown cannot place
  | \\(?:
        (?P<plain>
            (?<=[^\W_]\\)_(?=[^\W_])                   # snake_case
          | (?<=\ \\)\*(?=\ )                          # a * b
          | (?<=[\s(]\\)~(?=\w)                        # ~5 km
          | \+(?=\w)                                   # +1
        )
      | \[(?P<bracketed>[^][\\\n`<]{1,80})\\\](?![(:\[])  # [1]
      | (?P<line_break>\n)                             # one of several breaks in a row
      | .
    )
    """,
    re.VERBOSE,
)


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


def to_markdown(body: Element) -> str:
    markdown = body.to_markdown(_OPTIONS)
    if "\\" in markdown or "<" in markdown:
        markdown = _EXCESS.sub(_lean, markdown).strip()
    return markdown


def _lean(match: re.Match[str]) -> str:
    match match.lastgroup:
        case "tag":
            return ""
        case "plain":
            return match["plain"]
        case "bracketed":
            return f"[{match['bracketed']}]"
        case "line_break":
            return "\n"
    return match[0]


def _formula(element: Element, content: str) -> str:
    source = element.select_one('annotation[encoding="application/x-tex"]')
    tex = " ".join((source.text if source else element.attr("alttext") or "").split())
    # TeX goes out unescaped, so it must not be able to open a tag or a link.
    tex = tex.replace("<", "< ").replace("](", "] (").replace("`", "'")
    return f"${tex}$" if tex else content


_OPTIONS = Markdown(converters={"math": _formula})
