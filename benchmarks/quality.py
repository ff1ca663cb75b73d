"""Main text, walls and product fields, beside trafilatura: python -m benchmarks.quality DATA"""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable
from itertools import chain
from pathlib import Path
from statistics import mean

import trafilatura

from batchscraper.contracts import load_contract
from batchscraper.extract.content.classifier import Model
from batchscraper.extract.reader import read
from batchscraper.model.capture import Capture
from batchscraper.model.outcomes import WITH_CONTENT
from batchscraper.model.reading import ReadSpec
from benchmarks import products, walls, wcxb
from benchmarks.examples import examples_of
from benchmarks.train import train

FOLDS = 5
_SPEC = ReadSpec(load_contract("page").stored)


def fold_models(samples: list[wcxb.Sample]) -> list[Model]:
    """For each fold of sites, a model trained from scratch on the other folds."""
    examples = examples_of(samples)
    return [
        train([example for example in examples if example.sample.fold(FOLDS) != fold])
        for fold in range(FOLDS)
    ]


def ours(capture: Capture, model: Model | None = None) -> str | None:
    reading = read(capture, _SPEC, model)
    return reading.markdown if reading.outcome.status in WITH_CONTENT else None


def theirs(capture: Capture) -> str | None:
    return trafilatura.extract(capture.body, url=capture.url, output_format="markdown")


def timed(tool: Callable[[Capture], str | None], samples: list[wcxb.Sample]) -> tuple[list, float]:
    """What a tool makes of each page, and its mean CPU time in milliseconds."""
    tool(samples[0].capture())  # what loads once per process is no page's cost
    texts, seconds = [], 0.0
    for sample in samples:
        capture = sample.capture()
        start = time.process_time()
        texts.append(tool(capture))
        seconds += time.process_time() - start
    return texts, seconds / len(samples) * 1000


def report(data: Path) -> None:
    samples = wcxb.load(data / "wcxb")
    peer = f"trafilatura {trafilatura.__version__}"
    # The packaged model was trained on these pages: it is timed, but not scored.
    _, our_time = timed(ours, samples)
    their_texts, their_time = timed(theirs, samples)
    print(f"CPU a page: batchscraper {our_time:.1f} ms, {peer} {their_time:.1f} ms")

    print(f"Training {FOLDS} models for cross-validation; this takes a few minutes.", flush=True)
    models = fold_models(samples)
    scores = defaultdict(list)
    for sample, their_text in zip(samples, their_texts, strict=True):
        texts = ours(sample.capture(), models[sample.fold(FOLDS)]), their_text
        scores[sample.page_type].append([wcxb.f1(text or "", sample.main_text) for text in texts])

    print(f"\nMain text: word-level F1, cross-validated by site in {FOLDS} folds")
    print(f"{'page type':<14}{'pages':>6}{'batchscraper':>14}{peer:>19}")
    for page_type, pairs in [*sorted(scores.items()), ("all", list(chain(*scores.values())))]:
        our_score, their_score = map(mean, zip(*pairs, strict=True))
        print(f"{page_type:<14}{len(pairs):>6}{our_score:>14.3f}{their_score:>19.3f}")
    print(flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds wcxb/, walls/ and products/")
    data = parser.parse_args().data
    report(data)
    walls.report(data)
    products.report(data)


if __name__ == "__main__":
    main()
