"""What HTML's tags mean for a reader of text."""

import copy

from turbohtml import Document, Element, parse
from turbohtml.clean import strip_comments_node

HEADING_TAGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCK_TAGS = frozenset(
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p "
    "pre section summary table tbody td tfoot th thead tr ul".split()  # noqa: SIM905
)
_TEXTLESS = (
    "script, style, template, svg, canvas, iframe, object, embed, video, audio, select, datalist, "
    "textarea, input, link, meta, title, map, rp, rt, noembed"
)


def parse_html(source: str) -> Document:
    # Shadow roots stay templates, where selectors and copies reach them.
    return parse(source, positions=False, allow_declarative_shadow_roots=False)


def visible_body(document: Document) -> Element:
    """A copy of the body, free to be changed, without the parts that hold no text to read."""
    body = document.select_one("body")
    if body is None:
        return Element("body")
    body = copy.deepcopy(body)
    for shadow in reversed(body.select("template[shadowrootmode]")):
        shadow.replace_with(*(node for content in shadow for node in content))
    return strip_comments_node(body.remove(_TEXTLESS))
