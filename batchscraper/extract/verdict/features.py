"""Turns the evidence and the scores of its lines into the numbers that the model's trees read."""

from itertools import compress

import numpy as np

from batchscraper.extract.content.forest import logistic
from batchscraper.extract.dom.outline import Array
from batchscraper.extract.verdict.evidence import Evidence, Role, scaled
from batchscraper.extract.verdict.ngrams import Ngrams

OUTSPOKEN = 1.0  # the score of a line that plainly gives a notice
_OPENING = 600  # characters
_FEW_WORDS = 20
_PROSE = 60  # shorter lines are mostly menus, captions and prices
_ABSENT = -12.0  # the score of a line that is not there
_KIND_FACTS = ("passwords", "captcha", "leads to login", "trace", "forwards")
_SAY_BY_ROLE = (1, 1, 1, 0.3, 0.1, 0.05)


class Lines:
    """The lines of a page as arrays."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        lines = evidence.lines
        self.ngrams = Ngrams.of([line.plain for line in lines])
        self.role = np.array(evidence.roles)
        self.size = np.array([line.size for line in lines])
        self.in_body = (self.role == Role.LEAD) | (self.role == Role.BODY)

    def opening(self) -> Array:
        """A weight for each line, by which title, lead and first sentences count alike."""
        lengths = self.ngrams.lengths
        in_text = self.role == Role.BODY
        chosen = (self.role < Role.BODY) | in_text & (
            (lengths * in_text).cumsum() - lengths < _OPENING
        )
        totals = np.bincount(self.role, lengths * chosen).clip(1)
        return np.asarray(chosen * np.sqrt(lengths / totals[self.role]))

    def telling(self, scores: Array) -> Array:
        """A weight for each line, by how much of the notice it gives."""
        place = np.take(_SAY_BY_ROLE, self.role)
        weights = place * logistic(scores) * np.sqrt(self.ngrams.lengths.clip(max=_FEW_WORDS))
        return np.asarray(weights / np.sqrt((weights**2).sum() + 1e-12))

    def features(self, scores: Array, opening: float) -> Array:
        """The bytes that the trees read, given the scores of the lines and of the opening."""
        best = np.full(len(Role), _ABSENT)
        np.maximum.at(best, self.role, scores)
        said = logistic(scores) * self.size * self.in_body
        other = self.size * self.in_body - said
        in_body = np.where(self.in_body, scores, _ABSENT)
        # The trees may only rise with the first group, and only fall with the second.
        rising = [opening, *best, in_body.max(), best[: Role.CONTROL].clip(-3).sum()]
        falling = [other.sum(), other[self.size >= _PROSE].sum(), other[: in_body.argmax()].sum()]
        values = [
            *(128 + 8 * score for score in rising),
            100 * said.sum() / max(said.sum() + other.sum(), 1),
            *map(scaled, falling),
            *self.evidence.facts.values(),
        ]
        return np.clip(values, 0, 255).astype(np.uint8)

    def is_plain_note(self, scores: Array) -> bool:
        """Whether it is a heading and a few words, with no notice in them and no part of a wall."""
        evidence, facts = self.evidence, self.evidence.facts
        if evidence.suggested or any(facts[name] for name in (*_KIND_FACTS, "links", "fields")):
            return False
        is_tiny = facts["text"] <= scaled(2 * _FEW_WORDS)
        is_headed = any(line.block.heading for line in compress(evidence.lines, self.in_body))
        is_quiet = (scores[self.in_body] < 0).all() and scores.max() < OUTSPOKEN
        return bool(is_tiny and is_headed and is_quiet)

    def kind_facts(self) -> Array:
        """A one for the bias, and the facts that tell kinds of wall apart."""
        return np.array([1, *(bool(self.evidence.facts[name]) for name in _KIND_FACTS)], float)
