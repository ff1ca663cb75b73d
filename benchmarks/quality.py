"""Main text, code, authors and dates, beside trafilatura: python -m benchmarks.quality DATA"""

import argparse
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from batchscraper.contracts import load_contract
from batchscraper.extract.content.classifier import Model
from batchscraper.extract.content.lexicon import PAGE_TYPES
from batchscraper.extract.reader import read
from batchscraper.model.outcomes import WITH_CONTENT
from batchscraper.model.reading import ReadSpec
from benchmarks import articles, peer, wcxb
from benchmarks.examples import examples_of
from benchmarks.samples import Sample
from benchmarks.scores import Result, code_blocks, counts
from benchmarks.train import train

FOLDS = 4
_PAGE, _ARTICLE = (ReadSpec(load_contract(name).stored) for name in ("page", "article"))


def _share(part: str, whole: str) -> Callable[[Counter], float]:
    return lambda found: found[part] / max(found[whole], 1)


def _passage_f(found: Counter) -> float:
    return 2 * found["hits"] / max(found["wanted"] + found["hits"] + found["false"], 1)


def _passage_precision(found: Counter) -> float:
    return found["hits"] / max(found["hits"] + found["false"], 1)


# A figure's name, the pages that it is taken on, what it counts, and its formula.
TEXT_FIGURES = [
    ("Code blocks kept", "wcxb", "code", _share("code kept", "code")),
    ("WCXB passages kept", "wcxb", "wanted", _share("hits", "wanted")),
    ("Passage F on articles", "articles", "pages", _passage_f),
    ("  precision", "articles", "pages", _passage_precision),
    ("  recall", "articles", "pages", _share("hits", "wanted")),
    ("WCXB word F1", "wcxb", "pages", _share("f1", "pages")),
    *((f"  {name}", f"wcxb {name}", "pages", _share("f1", "pages")) for name in PAGE_TYPES),
    ("CPU ms a WCXB page", "wcxb", "pages", lambda found: 1000 * found["seconds"] / found["pages"]),
]
FIELD_FIGURES = [
    (f"{name.title()}s {how} on {source}", source, name, _share(f"{name} {how}", name))
    for name in ("author", "date")
    for source in ("wcxb", "articles")
    for how in ("right", "wrong")
]


def our_text(sample: Sample, model: Model | None) -> Result:
    capture = sample.capture()
    start = time.process_time()
    reading = read(capture, _PAGE, model)
    seconds = time.process_time() - start
    has_content = reading.outcome.status in WITH_CONTENT
    return Result((reading.markdown or "") if has_content else "", None, None, seconds)


def our_fields(sample: Sample, model: Model | None) -> Result:
    data = read(sample.capture(), _ARTICLE, model).data or {}
    return Result("", data.get("author"), data.get("date"), 0)


def ours(sample: Sample, model: Model) -> Result:
    fields = our_fields(sample, model)
    return replace(our_text(sample, model), author=fields.author, date=fields.date)


def print_table(title: str, figures: list, results: dict[Sample, Result]) -> None:
    totals: dict[str, list[Counter]] = defaultdict(lambda: [Counter(), Counter()])
    for sample, result in results.items():
        code = code_blocks(sample)
        for tool, found in enumerate((result, peer.result(sample))):
            added = counts(sample, found, code)
            totals[sample.source][tool].update(added)
            totals[f"{sample.source} {sample.page_type}"][tool].update(added)
    print(f"\n{title}\n{'':<28}{'of':>6}{'batchscraper':>14}{peer.NAME:>19}")
    for name, pages, unit, formula in figures:
        if pages in totals:
            our, their = totals[pages]
            print(f"{name:<28}{our[unit]:>6}{formula(our):>14.3f}{formula(their):>19.3f}")


def report(development: list[Sample], held_out: list[Sample]) -> None:
    """Every page is read with a model that was trained from scratch without its site."""
    print("Training a model for each fold; this takes a few minutes.", flush=True)
    examples, figures = examples_of(development), TEXT_FIGURES + FIELD_FIGURES
    models = [train([e for e in examples if e.sample.fold(FOLDS) != n]) for n in range(FOLDS)]
    results = {sample: ours(sample, models[sample.fold(FOLDS)]) for sample in development}
    print_table(f"Development sites, cross-validated in {FOLDS} folds", figures, results)
    if held_out:
        model = train(examples)
        print_table("Held-out sites", figures, {s: ours(s, model) for s in held_out})


def report_fields(development: list[Sample], held_out: list[Sample]) -> None:
    for title, samples in (("Development sites", development), ("Held-out sites", held_out)):
        if samples:
            labelled = [sample for sample in samples if sample.author or sample.date]
            print_table(title, FIELD_FIGURES, {s: our_fields(s, None) for s in labelled})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds wcxb/ and articles/")
    parser.add_argument("--fields", action="store_true", help="authors and dates, with no training")
    parser.add_argument("--development", action="store_true", help="leave the held-out sites out")
    arguments = parser.parse_args()
    samples = wcxb.load(arguments.data / "wcxb") + articles.load(arguments.data / "articles")
    development = [sample for sample in samples if not sample.is_held_out]
    held_out = [sample for sample in samples if sample.is_held_out and not arguments.development]
    (report_fields if arguments.fields else report)(development, held_out)


if __name__ == "__main__":
    main()
