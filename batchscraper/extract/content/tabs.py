"""Puts each tab's label above its panel, since in Markdown all panels are open."""

from collections.abc import Iterator

import numpy as np
from turbohtml import Element, Text

from batchscraper.extract.dom.outline import Array, Outline

_TABS = "[role=tab], [data-toggle=tab], [data-bs-toggle=tab], .tabbed-labels > label"
_PANELS = "[role=tabpanel], .tab-pane, .tabbed-block"
_PANEL_CLASSES = ("tab-pane", "tabbed-block")


def label_panels(outline: Outline, kept_pieces: Array) -> None:
    """The labels are taken out of `kept_pieces`, and written anew in the panels that are kept."""
    if "tabpanel" not in outline.roles.values() and not any(map(outline.has_name, _PANEL_CLASSES)):
        return
    moved = np.zeros(len(outline.own))
    kept = outline.below(np.bincount(outline.piece_parent, kept_pieces, len(moved)))
    for tab, panel in _pairs(outline):
        label = " ".join(outline.elements[tab].text.split())
        first_line = next(iter(outline.elements[panel].stripped_strings), "")
        if kept[panel] and label and not outline.elements[tab].select_one("h2, h3, h4, h5"):
            moved[tab] = 1
            if label != first_line:
                bold = Element("strong", None, [Text(label)])
                outline.elements[panel].insert(0, Element("p", None, [bold]))
    kept_pieces &= outline.above(moved)[outline.piece_parent] == 0


def _pairs(outline: Outline) -> Iterator[tuple[int, int]]:
    """A row of tabs goes with as many sibling panels after it."""
    body, number = outline.elements[0], outline.number
    panels: dict[int, list[int]] = {}
    for panel in map(number.__getitem__, body.select(_PANELS)):
        panels.setdefault(outline.parent[panel], []).append(panel)
    if not panels:
        return
    tabs = np.array([number[tab] for tab in body.select(_TABS)], int)
    tabs = tabs[np.append(True, tabs[1:] >= outline.end[tabs[:-1]])[: len(tabs)]]
    for parent, row in panels.items():
        end = tabs.searchsorted(row[0])
        own = tabs[max(end - len(row), 0) : end].tolist()
        around = outline.parent[outline.parent[parent]]
        if len(own) == len(row) > 1 and own[0] > around:
            yield from zip(own, row, strict=True)
