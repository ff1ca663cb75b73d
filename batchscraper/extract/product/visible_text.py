"""The visible text around a product's heading, without what belongs to other products."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from turbohtml import Element

from batchscraper.extract.dom.hidden import is_hidden
from batchscraper.extract.dom.runs import BREAK, Runs
from batchscraper.extract.dom.text import text_of
from batchscraper.extract.fields.context import PageContext
from batchscraper.extract.product import weights
from batchscraper.extract.product.related_products import RelatedProducts
from batchscraper.extract.product.shown_text import MAX_ELEMENTS, ShownText, shorten, within_reach

_SKIPPED_TAGS = frozenset({"nav", "footer", "dialog", "pre"})
_SKIPPED_ABOVE = _SKIPPED_TAGS | {"header", "aside"}
_Reader = TypeVar("_Reader", bound=Callable[..., Any])


class VisibleText(ShownText):
    """The text around the heading. The heading itself is left out."""

    def __init__(self, context: PageContext, related: RelatedProducts, reach: int) -> None:
        """`reach` is the number of characters to read below the heading."""
        super().__init__(related.heading_path)
        self.related, self.reach = related, reach
        self.heading = related.heading
        self.results: dict[tuple[object, ...], Any] = {}  # of functions marked `once_per_text`
        self._elements_left = 0
        if context.runs:
            if self.heading:
                self._read_above(context.runs, self.heading, int(reach * weights.SHARE_ABOVE))
                self._read_prices_in(self.heading)
            self._read_below(context.runs, reach if self.heading else weights.HEADLESS_REACH)

    def _read_above(self, runs: Runs, heading: Element, reach: int) -> None:
        self._elements_left = MAX_ELEMENTS
        above = runs.before(
            heading, lambda element: self._skips(element, _SKIPPED_ABOVE), heading.closest("main")
        )
        for run in reversed(list(within_reach(above, reach))):
            self.add(*run)
        self.add(BREAK, heading)
        self.heading_end = self._length

    def _read_prices_in(self, heading: Element) -> None:
        """Classified ads put the price into the heading."""
        for tag in heading.select('[class*="price" i]')[:4]:
            is_innermost = not tag.select_one('[class*="price" i]')
            if is_innermost and not any(
                map(is_hidden, self.nearest_elements(tag, weights.WIDER_LEVELS))
            ):
                self.add(shorten(text_of(tag, as_price=True)) + " ", tag)
                self.add(BREAK, tag)

    def _read_below(self, runs: Runs, reach: int) -> None:
        self._elements_left = MAX_ELEMENTS
        below = runs.after(self.heading, lambda element: self._skips(element, _SKIPPED_TAGS))
        for run in within_reach(below, reach):
            self.add(*run)

    def _skips(self, element: Element, tags: frozenset[str]) -> bool:
        self._elements_left -= 1
        return self._elements_left < 0 or element.tag in tags or self.related.starts_at(element)


def once_per_text(function: _Reader) -> _Reader:
    """Cache a function of a VisibleText on that text. Telling a listing asks the same questions."""

    @wraps(function)
    def cached(visible: VisibleText, *arguments: object) -> Any:
        key = (function, *arguments)
        if key not in visible.results:
            visible.results[key] = function(visible, *arguments)
        return visible.results[key]

    return cast(_Reader, cached)
