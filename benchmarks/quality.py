"""Main text, walls and product fields, beside trafilatura: python -m benchmarks.quality DATA"""

import argparse
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean

import trafilatura

from batchscraper.contracts import load_contract
from batchscraper.extract.content.model import Model
from batchscraper.extract.reader import read
from batchscraper.model.capture import Capture
from batchscraper.model.outcomes import WITH_CONTENT
from batchscraper.model.reading import ReadSpec
from benchmarks import products, walls, wcxb
from benchmarks.examples import examples_of
from benchmarks.train import train

FOLDS = 5


def fold_models(samples: list[wcxb.Sample]) -> list[Model]:
    """For each fold of sites, a model trained from scratch on the other folds."""
    examples = examples_of(samples)
    return [
        train([example for example in examples if example.sample.fold(FOLDS) != fold])
        for fold in range(FOLDS)
    ]


def report(data: Path) -> None:
    samples = wcxb.load(data / "wcxb")
    print(f"Training {FOLDS} models for cross-validation; this takes a few minutes.", flush=True)
    models = fold_models(samples)
    spec = ReadSpec(load_contract("page").stored)

    def ours(sample: wcxb.Sample, capture: Capture) -> str | None:
        reading = read(capture, spec, models[sample.fold(FOLDS)])
        return reading.markdown if reading.outcome.status in WITH_CONTENT else None

    def theirs(sample: wcxb.Sample, capture: Capture) -> str | None:
        return trafilatura.extract(capture.body, url=sample.url, output_format="markdown")

    tools = {"batchscraper": ours, f"trafilatura {trafilatura.__version__}": theirs}
    scores = {name: defaultdict(list) for name in tools}
    seconds = dict.fromkeys(tools, 0.0)
    for name, tool in tools.items():
        tool(samples[0], samples[0].capture())  # what loads once per process is no page's cost
        for sample in samples:
            capture = sample.capture()
            start = time.process_time()
            markdown = tool(sample, capture)
            seconds[name] += time.process_time() - start
            score = wcxb.f1(markdown or "", sample.main_text)
            scores[name][sample.page_type].append(score)
            scores[name]["all"].append(score)

    print(f"\nMain text: word-level F1, cross-validated by site in {FOLDS} folds")
    print(f"{'page type':<18}{'pages':>6}", *(f"{name:>18}" for name in tools))
    for page_type in [*sorted({sample.page_type for sample in samples}), "all"]:
        columns = [by_type[page_type] for by_type in scores.values()]
        print(f"{page_type:<18}{len(columns[0]):>6}", *(f"{mean(c):>18.3f}" for c in columns))
    times = (f"{total / len(samples) * 1000:>18.1f}" for total in seconds.values())
    print(f"{'ms of CPU a page':<24}", *times, end="\n\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds wcxb/, walls/ and products/")
    data = parser.parse_args().data
    report(data)
    walls.report(data)
    products.report(data)


if __name__ == "__main__":
    main()
