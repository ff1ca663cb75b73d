"""The model that tells main content from the rest. `python -m benchmarks.train` builds it."""

from dataclasses import asdict, dataclass
from functools import cache
from importlib.resources import files
from io import BytesIO
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np

from batchscraper.extract.content.features import Blocks, as_bytes
from batchscraper.extract.content.forest import Forest
from batchscraper.extract.content.outline import Array

FILE_NAME = "model.npz"


@dataclass(frozen=True)
class Lexicon:
    """What the words in elements' names say about the text inside, and about the page's type."""

    rows: dict[str, int]  # row 0 is for unknown words
    content: Array  # [word]
    page_type: Array  # [word, type]

    def look_up(self, words: list[str]) -> Array:
        return np.fromiter(map(self.rows.get, words, repeat(0)), np.intp, len(words))

    def features(self, blocks: Blocks, hint_words: list[str]) -> Array:
        outline, names = blocks.outline, blocks.names
        rows = self.look_up(names.words)
        own = np.bincount(names.word_name, self.content[rows] * names.word_share, names.count)
        own = own[names.of_element]
        own[0] = 0
        path = outline.above(own)
        at_block = path[outline.holder]
        scores = [
            at_block,
            at_block - (at_block * blocks.size).sum() / blocks.size.sum(),
            at_block - at_block[blocks.headline],
            at_block - path[blocks.levels[:3]],
            outline.inherited(own, np.minimum)[outline.holder] * 2,
            outline.inherited(own, np.maximum)[outline.holder] * 2,
        ]
        types = np.zeros(self.page_type.shape[1])
        for evidence in (rows, self.look_up(hint_words)):
            known = np.flatnonzero(np.bincount(evidence, minlength=1)[1:]) + 1
            types += self.page_type[known].sum(axis=0) / np.sqrt(len(known) + 1)
        page = np.outer(types, np.ones(len(outline)))
        return as_bytes([score * 16 + 128 for score in scores], [page])


@dataclass(frozen=True)
class Model:
    lexicon: Lexicon
    first: Forest  # judges each block by itself
    second: Forest  # judges it again, knowing what the first made of the blocks around it

    def belief(self, blocks: Blocks, hint_words: list[str]) -> Array:
        """For each block, the probability that it is main content."""
        features = np.concatenate([blocks.features(), self.lexicon.features(blocks, hint_words)])
        context = blocks.context(self.first.belief(features))
        return self.second.belief(np.concatenate([features, context]))

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = {
            "words": np.frombuffer("\n".join(self.lexicon.rows).encode(), np.uint8),
            "content": self.lexicon.content,
            "page_type": self.lexicon.page_type,
        }
        for name, forest in (("first", self.first), ("second", self.second)):
            arrays |= {f"{name}_{part}": array for part, array in asdict(forest).items()}
        np.savez_compressed(path, **arrays)

    @classmethod
    def load(cls, saved: bytes) -> "Model":
        with np.load(BytesIO(saved)) as arrays:
            words = arrays["words"].tobytes().decode().split("\n")
            rows = {word: row for row, word in enumerate(words, 1)}
            first, second = (
                Forest(*(arrays[f"{name}_{part}"] for part in Forest.__dataclass_fields__))
                for name in ("first", "second")
            )
            return cls(Lexicon(rows, arrays["content"], arrays["page_type"]), first, second)


@cache
def packaged_model() -> Model:
    return Model.load(files("batchscraper.extract.content").joinpath(FILE_NAME).read_bytes())
