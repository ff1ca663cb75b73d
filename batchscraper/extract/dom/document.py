"""A parsed page, and the outline through which its text is read."""

import copy
import re
from functools import cached_property
from itertools import count, filterfalse, takewhile

from turbohtml import Element, Text, parse
from turbohtml.clean import strip_comments_node

from batchscraper.extract.dom.menus import remove_menus
from batchscraper.extract.dom.outline import Outline
from batchscraper.extract.dom.streaming import place_streamed_parts
from batchscraper.extract.dom.tags import TEXTLESS_TAGS

_METADATA_TAGS = ("base", "meta", "script", "title")


class Dom:
    """An HTML page: the tree as it was sent, and the outline of its body.

    The outline is taken from a copy of the body without scripts, drawings and the site's menus.
    Content extraction cuts that copy down afterwards, so other readers use the outline's arrays
    and look an element up in `elements`, which has the originals under the same numbers.
    """

    def __init__(self, source: str) -> None:
        self.source = source
        # Shadow roots stay templates, where selectors and copies reach them.
        self.document = parse(source, positions=False, allow_declarative_shadow_roots=False)
        place_streamed_parts(self.document)
        self.body = self.document.select_one("body") or Element("body")
        # By tag, the elements that describe the page, wherever in it they stand.
        self.metadata = {tag: self.document.select(tag) for tag in _METADATA_TAGS}
        body = self.copy_body()
        self._menus = remove_menus(body)
        self.outline = Outline(body)

    def copy_body(self) -> Element:
        """A copy of the body, free to be changed, without the parts that hold no text to read."""
        body = copy.deepcopy(self.body)
        for element in reversed(list(body.iter_elements(("textarea", *TEXTLESS_TAGS)))):
            tag = element.tag
            if tag == "textarea":
                element.clear()
            elif tag == "script" and (element.attr("type") or "").startswith("math/tex"):
                _show_tex(element)
            elif tag == "template" and _is_shadow_root(element):
                element.replace_with(*(node for content in element for node in content))
            else:
                element.extract()
        return strip_comments_node(body)

    @cached_property
    def title(self) -> str:
        """The text of the title element, on one line."""
        titles = (title for title in self.metadata["title"] if not title.closest("svg"))
        return next(filter(None, (" ".join(title.text.split()) for title in titles)), "")

    @cached_property
    def linked_data(self) -> list[str]:
        """The text of each JSON-LD script."""
        scripts = self.metadata["script"]
        return [tag.text for tag in scripts if "ld+json" in (tag.attr("type") or "").lower()]

    @cached_property
    def elements(self) -> list[Element]:
        """The document's own elements, by their number in the outline. Never to be changed."""
        left_out: set[Element] = set()
        for element in self.body.iter_elements(TEXTLESS_TAGS):
            if element not in left_out:
                left_out.add(element)
                if not _is_shadow_root(element):
                    left_out.update(element.iter_elements())
        elements = list(filterfalse(left_out.__contains__, self.body.iter_elements(None, True)))
        if not self._menus:
            return elements
        # Each menu is one empty element in the outline.
        for number in map(self.outline.number.__getitem__, self._menus):
            inside = sum(inner not in left_out for inner in elements[number].iter_elements())
            del elements[number + 1 : number + 1 + inside]
        return elements

    def number_of(self, element: Element) -> int:
        """The number of one of the document's elements, or of its closest outlined ancestor."""
        numbers = self._numbers
        if element in numbers:
            return numbers[element]
        return next((numbers[outer] for outer in element.ancestors if outer in numbers), 0)

    @cached_property
    def _numbers(self) -> dict[object, int]:
        return dict(zip(self.elements, count()))


def _show_tex(script: Element) -> None:
    """MathJax 2 keeps a formula's source in a script, after its preview and its drawing."""
    for drawn in list(takewhile(_is_drawn_formula, script.previous_siblings)):
        for node in drawn.descendants:
            if isinstance(node, Text):
                node.data = ""
    form = r"\[{}\]" if "display" in (script.attr("type") or "") else r"\({}\)"
    script.replace_with(Text(form.format(re.sub(r"%? ?<!\[CDATA\[|%?\]\]>", "", script.text))))


def _is_drawn_formula(node: object) -> bool:
    return isinstance(node, Element) and "MathJax" in (node.attr("class") or "")


def _is_shadow_root(element: Element) -> bool:
    return element.tag == "template" and bool(element.attr("shadowrootmode"))
