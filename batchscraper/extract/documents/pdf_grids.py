"""Reads a PDF's fully ruled tables from their rules, which keeps wrapped cells whole."""

import re
from itertools import islice, pairwise
from typing import NamedTuple

import pypdfium2

from batchscraper.extract.documents.converted import printable
from batchscraper.extract.documents.pdf_words import BROKEN

_NEAR = 2.5  # points: the thickest rule, and the widest gap where two rules meet
_MAX_PATHS, _MAX_RULES = 5000, 150  # more are a drawing
_LONGEST_CELL = 1500
# Rows without rules between them, which would be poured into one cell.
_NUMBER_LINES = re.compile(r"^[^\w\n]*\d[^A-Za-z\n]*\n[^\w\n]*\d[^A-Za-z\n]*$", re.MULTILINE)


class Grid(NamedTuple):
    """A ruled table: the text of its cells, and its edges in points."""

    rows: list[list[str]]  # a cell that spans slots is in the first of them
    left: float
    bottom: float
    right: float
    top: float

    def holds(self, x: float, y: float) -> bool:
        return self.left < x < self.right and self.bottom < y < self.top


class _Rule(NamedTuple):
    at: float  # the y of a level rule, the x of an upright one
    start: float
    end: float

    def reaches(self, position: float) -> bool:
        return self.start - _NEAR <= position <= self.end + _NEAR


def ruled_tables(page: pypdfium2.PdfPage, text: pypdfium2.PdfTextPage) -> list[Grid]:
    level, upright = _rules(page)
    if page.get_rotation() or max(len(level), len(upright)) > _MAX_RULES:
        return []
    grids = (_grid(*frame, text) for frame in _frames(level, upright))
    return [grid for grid in grids if grid]


def _rules(page: pypdfium2.PdfPage) -> tuple[list[_Rule], list[_Rule]]:
    level, upright = [], []
    paths = page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_PATH], max_depth=1)
    for path in islice(paths, _MAX_PATHS):
        left, bottom, right, top = path.get_bounds()
        if top - bottom <= _NEAR:
            level.append(_Rule((top + bottom) / 2, left, right))
        if right - left <= _NEAR:
            upright.append(_Rule((left + right) / 2, bottom, top))
    return _joined(level), _joined(upright)


def _joined(pieces: list[_Rule]) -> list[_Rule]:
    """Whole rules, from the pieces that are drawn cell by cell."""
    at, aligned = -1e9, []
    for piece in sorted(pieces):
        at = piece.at if piece.at - at > _NEAR else at
        aligned.append(piece._replace(at=at))
    rules: list[_Rule] = []
    for piece in sorted(aligned):
        if rules and rules[-1].at == piece.at and rules[-1].reaches(piece.start):
            rules[-1] = rules[-1]._replace(end=max(rules[-1].end, piece.end))
        else:
            rules.append(piece)
    return [rule for rule in rules if rule.end - rule.start > 2 * _NEAR]


def _frames(level: list[_Rule], upright: list[_Rule]) -> list[tuple[set[_Rule], set[_Rule]]]:
    """The groups of level and upright rules that touch."""
    frames: list[tuple[set[_Rule], set[_Rule]]] = []
    for rule in upright:
        across, down = {e for e in level if e.reaches(rule.at) and rule.reaches(e.at)}, {rule}
        for frame in [frame for frame in frames if frame[0] & across]:
            frames.remove(frame)
            across, down = across | frame[0], down | frame[1]
        frames.append((across, down))
    return frames


def _grid(level: set[_Rule], upright: set[_Rule], page: pypdfium2.PdfTextPage) -> Grid | None:
    xs = sorted({rule.at for rule in upright})
    ys = sorted({rule.at for rule in level}, reverse=True)
    if len(xs) < 3 or len(ys) < 3:
        return None
    rows = []
    for top, bottom in pairwise(ys):
        walls = {rule.at for rule in upright if rule.reaches((top + bottom) / 2)}
        cells = dict.fromkeys(xs[:-1], "")
        for left, right in pairwise(sorted(walls | {xs[0], xs[-1]})):
            floors = {rule.at for rule in level if rule.reaches((left + right) / 2)}
            if top in floors or top == ys[0]:
                floor = max((y for y in floors if y < top), default=ys[-1])
                text = page.get_text_bounded(left + 1, floor + 1, right - 1, top - 1)
                if len(text) > _LONGEST_CELL or _NUMBER_LINES.search(text):
                    return None
                cells[left] = printable(" ".join(re.sub("[\x02\ufffe]", BROKEN, text).split()))
        rows.append(list(cells.values()))
    filled = sum(sum(map(bool, row)) > 1 for row in rows)
    return Grid(rows, xs[0], ys[-1], xs[-1], ys[0]) if filled > 1 else None
