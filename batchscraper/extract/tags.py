"""What HTML's tags mean for a reader of text."""

import copy

from turbohtml import Document, Element, parse
from turbohtml.clean import strip_comments_node

HEADING_TAGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BLOCKS = (
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset "
    "figcaption figure footer form header hgroup hr legend li main menu nav ol p pre section "
    "summary table tbody td tfoot th thead tr ul"
)
BLOCK_TAGS = frozenset([*HEADING_TAGS, *_BLOCKS.split()])
_TEXTLESS = (
    "script, style, template, svg, canvas, iframe, object, embed, video, audio, select, datalist, "
    "textarea, input, link, meta, title, map, rp, rt, noembed"
)


def parse_html(source: str) -> Document:
    # Shadow roots stay templates, where selectors and copies reach them.
    return parse(source, positions=False, allow_declarative_shadow_roots=False)


def visible_body(document: Document) -> Element:
    """A copy of the body, free to be changed, without the parts that hold no text to read."""
    body = next(document.iter_elements("body"), None)
    if body is None:
        return Element("body")
    body = copy.deepcopy(body)
    for template in reversed(list(body.iter_elements("template"))):
        if template.attr("shadowrootmode"):
            template.replace_with(*(node for content in template for node in content))
    return strip_comments_node(body.remove(_TEXTLESS))
