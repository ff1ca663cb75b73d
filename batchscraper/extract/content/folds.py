"""Tells the hidden parts that a reader can open, such as tabs, from messages and templates."""

import re
from functools import cached_property

import numpy as np
from turbohtml import Element

from batchscraper.extract.dom.outline import Array, Outline

_CONTROLS = ("aria-controls", "data-target", "data-bs-target", "href")
_CONTROL = "[aria-controls], [data-target], [data-bs-target], a[href^='#']"
_FOLD_NAME = re.compile(
    r"(?<![a-z])(?:tabs?(?![a-z])|tab(?:bed|pane|content|item)|panel?(?![a-z])|more(?![a-z]))"
    r"|accordion|collaps|faq|answer|spoiler|toggle|expand|readmore|showmore|disclosure|transcript"
)
_MESSAGE_NAME = re.compile(
    r"error|success|alert|toast|templat|tmpl|loading|spinner|modal|popup|dialog|tooltip|popover"
    r"|dropdown|menu|no-?results|empty"
)
_MESSAGE_ROLES = ("alert", "status", "dialog", "alertdialog", "tooltip", "menu", "listbox")
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")


class Folds:
    """A page's hidden elements with text, as `folded` ones and `concealed` ones."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self.folded: list[int] = []
        self.concealed: list[int] = []
        has_text = outline.piece_count > 0
        for number in sorted(outline.hidden):
            # Beside the picture of a formula, its source is hidden.
            if has_text[number] and not any(outline.elements[number].iter_elements("math", True)):
                (self.folded if self._opens(number) else self.concealed).append(number)

    def concealed_words(self) -> Array:
        """For each piece, whether it is concealed within a block that shows other text."""
        outline = self._outline
        if not self.concealed:
            return np.zeros(len(outline.pieces), bool)
        depth = outline.above(np.bincount(self.concealed, minlength=len(outline.own)))
        by_piece = depth[outline.piece_parent]
        shown = np.minimum.reduceat(by_piece, outline.first_piece)
        return np.asarray(by_piece > shown[outline.piece_block])

    def _opens(self, number: int) -> bool:
        outline = self._outline
        element, name = outline.elements[number], self._name(number)
        role = element.attr("role")
        if role == "tabpanel" or element.attr("hidden") == "until-found":
            return True
        if role in _MESSAGE_ROLES or _MESSAGE_NAME.search(name):
            return False
        if _FOLD_NAME.search(name) or (role == "region" and element.attr("aria-labelledby")):
            return True
        if number in outline.ids and outline.ids[number] in self._controlled:
            return True
        if outline.block_around[number] != number:
            return False
        return bool(_FOLD_NAME.search(self._name(outline.parent[number]))) or _follows_switch(
            element
        )

    def _name(self, number: int) -> str:
        outline = self._outline
        name = f"{outline.shapes[outline.shape[number]][1][:200]} {outline.ids.get(number, '')}"
        return _WORD_START.sub(" ", name).lower()

    @cached_property
    def _controlled(self) -> set[str]:
        """The ids that a button or a link of the page opens."""
        controls = self._outline.elements[0].select(_CONTROL)
        targets = " ".join(filter(None, (c.attr(name) for c in controls for name in _CONTROLS)))
        return set(targets.replace("#", " ").split())


def _follows_switch(element: Element) -> bool:
    before = next((node for node in element.previous_siblings if isinstance(node, Element)), None)
    if before is None:
        return False
    is_question = before.text.rstrip().endswith(("?", "？"))
    return is_question or before.matches("dt, [aria-expanded], :has(> [aria-expanded])")
