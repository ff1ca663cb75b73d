"""The model that tells main content from the rest. `python -m benchmarks.train` builds it."""

from dataclasses import asdict, dataclass, fields
from functools import cache
from importlib.resources import files
from io import BytesIO
from pathlib import Path

import numpy as np

from batchscraper.extract.content.blocks import Blocks
from batchscraper.extract.content.features import block_features
from batchscraper.extract.content.forest import Forest, logistic
from batchscraper.extract.content.lexicon import Lexicon
from batchscraper.extract.dom.outline import Array

FILE_NAME = "model.npz"


@dataclass(frozen=True)
class Model:
    """The block classifier: a lexicon of the words in names and texts, and boosted trees."""

    lexicon: Lexicon
    forest: Forest

    def probability(self, blocks: Blocks, page_types: Array) -> Array:
        """For each block, the probability that it is main content."""
        features = [block_features(blocks), self.lexicon.features(blocks, page_types)]
        return logistic(self.forest.score(np.concatenate(features)))

    def save(self, path: Path) -> None:
        np.savez_compressed(path, **asdict(self.lexicon), **asdict(self.forest))

    @classmethod
    def load(cls, saved: bytes) -> "Model":
        with np.load(BytesIO(saved)) as arrays:
            lexicon = Lexicon(*(arrays[field.name] for field in fields(Lexicon)))
            return cls(lexicon, Forest(*(arrays[field.name] for field in fields(Forest))))


@cache
def packaged_model() -> Model:
    return Model.load(files("batchscraper.extract.content").joinpath(FILE_NAME).read_bytes())
