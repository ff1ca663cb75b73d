"""The model that tells a notice from a page. `python -m benchmarks.verdict.train` builds it.

Linear weights on n-grams score each line, and the page's opening, for sounding like a notice.
Boosted trees weigh those scores against the page's build. More linear weights name the kind.
"""

from dataclasses import asdict, dataclass, fields
from functools import cache
from io import BytesIO
from pathlib import Path

import numpy as np

from batchscraper.extract.content.forest import Forest
from batchscraper.extract.dom.outline import Array
from batchscraper.extract.verdict.evidence import Evidence, Role
from batchscraper.extract.verdict.features import OUTSPOKEN, Lines
from batchscraper.extract.verdict.finding import Finding, quoted
from batchscraper.extract.verdict.ngrams import Ngrams
from batchscraper.extract.verdict.vendors import DATA

FILE_NAME = "model.npz"
KINDS = (
    *("soft_404", "parked", "maintenance", "server_error", "http_error", "needs_browser"),
    *("access_denied", "rate_limit", "region_block", "bot_challenge", "captcha"),
    *("login_wall", "consent_wall", "paywall"),
)
_SUGGESTION = 4.0  # what a phrase or a clue adds to the log-odds of its kind


@dataclass(frozen=True)
class Model:
    """The verdict's classifier."""

    wording: Array  # [bucket, 2]: for a line, and for an opening
    bias: Array  # of the same two
    kind_wording: Array  # [bucket, kind]
    kind_facts: Array  # [fact, kind]
    cutoff: Array  # the trees' score above which a page is a notice
    forest: Forest

    def line_scores(self, plain: list[str]) -> Array:
        """For each line, the log-odds that it gives a notice."""
        return np.asarray(Ngrams.of(plain).scores(self.wording)[:, 0] + self.bias[0])

    def notice_in(self, evidence: Evidence) -> Finding | None:
        """The notice that a page gives in place of content."""
        if not evidence.lines:
            return None
        lines = Lines(evidence)
        scores, in_opening = lines.ngrams.scores(self.wording).T
        scores = scores + self.bias[0]
        opening = (in_opening * lines.opening()).sum() + self.bias[1]
        score = self.forest.score(lines.features(scores, opening)[:, None])[0]
        if score <= self.cutoff or lines.is_plain_note(scores):
            return None
        telling = lines.telling(scores)
        by_line = lines.ngrams.scores(self.kind_wording) * telling[:, None]
        by_facts = (lines.kind_facts()[:, None] * self.kind_facts).sum(axis=0)
        suggested = _SUGGESTION * np.array([evidence.suggested.count(kind) for kind in KINDS])
        kind = (by_line.sum(axis=0) + by_facts + suggested).argmax()
        line = evidence.lines[(by_line[:, kind] + telling).argmax()]
        outspoken = bool((scores[lines.role <= Role.BODY] > OUTSPOKEN).any())
        how = "it is headed" if line.block.heading else "it says"
        marked = f", and is marked {quoted(evidence.mark.name)}" if evidence.mark else ""
        said, guessed = f"{how} {quoted(line.text)}{marked}", KINDS[kind] not in evidence.suggested
        return Finding(KINDS[kind], said, outspoken=outspoken, guessed=guessed)

    def save(self, path: Path) -> None:
        arrays = asdict(self)
        np.savez(path, **arrays.pop("forest"), **arrays)

    @classmethod
    def load(cls, saved: bytes) -> "Model":
        with np.load(BytesIO(saved)) as arrays:
            forest = Forest(*(arrays[field.name] for field in fields(Forest)))
            weights = {field.name: arrays[field.name] for field in fields(cls)[:-1]}
            return cls(**weights, forest=forest)


@cache
def packaged_model() -> Model:
    return Model.load((DATA / FILE_NAME).read_bytes())
