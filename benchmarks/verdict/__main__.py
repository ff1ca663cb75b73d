"""Junk passed and real pages refused, by kind and language: python -m benchmarks.verdict DATA.

Every page is served as a bare 200, to a model that was trained without its site.
"""

from argparse import ArgumentParser
from collections import Counter, defaultdict
from pathlib import Path
from time import process_time

from batchscraper.extract.loader import load_page
from batchscraper.extract.verdict import classify
from batchscraper.extract.verdict.classifier import Model, packaged_model
from batchscraper.extract.verdict.pages import thin_page
from batchscraper.model.outcomes import WITH_CONTENT, Outcome, PageError
from benchmarks.verdict import peers
from benchmarks.verdict.cuts import SHELLS, cuts_of
from benchmarks.verdict.examples import CACHE_HELP, KIND_OF_LABEL, development_examples
from benchmarks.verdict.samples import FOLDS, ORDINARY, SHORT, Sample, load
from benchmarks.verdict.train import Trainer

# The reasons that are right for a kind, where they are not its name.
_RIGHT = {
    "bot_challenge": {"bot_challenge", "cloudflare_challenge"},
    "captcha": {"captcha", "cloudflare_challenge"},
    "server_error": {"maintenance", "http_error"},
    "needs_browser": {"needs_browser", "empty_content"},
}
_CUTS = 2  # of each real page
_FEWEST_PAGES = 8  # for a language to have a row of its own


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds junk/, walls/, wcxb/, articles/, products/")
    parser.add_argument("--set-aside", action="store_true", help="score the sites set aside")
    parser.add_argument("--peers", action="store_true", help="add Crawl4AI and trafilatura")
    parser.add_argument("--released", type=Path, help="add the rules of this checkout of 0.1.0")
    parser.add_argument("--cuts", action="store_true", help="add pages cut from the real ones")
    parser.add_argument("--cache", type=Path, help=CACHE_HELP)
    options = parser.parse_args()

    samples = load(options.data)
    scored = [sample for sample in samples if sample.is_set_aside == options.set_aside]
    if options.set_aside:
        models = [packaged_model()] * FOLDS
    else:
        examples = development_examples(samples, options.cache)
        models = [Trainer(examples.without(fold)).fit() for fold in range(FOLDS)]
    results = [classified(sample, models[sample.fold]) for sample in scored]
    outcomes = [outcome for outcome, _ in results]
    statuses = {"batchscraper": [outcome.status for outcome in outcomes]}
    if options.released:
        statuses["0.1.0"] = peers.released(scored, options.released)
    if options.peers:
        statuses |= {
            "Crawl4AI": peers.crawl4ai(scored),
            "trafilatura": peers.trafilatura_text(scored),
        }
    report(scored, outcomes, statuses)
    if options.cuts:
        report_cuts([sample for sample in scored if not sample.is_junk], models)
    print(f"CPU for the verdict: {1000 * sum(s for _, s in results) / len(results):.2f} ms a page")


def classified(sample: Sample, model: Model) -> tuple[Outcome, float]:
    """The outcome, and the CPU seconds that the verdict alone took."""
    capture = sample.capture()
    try:
        page = load_page(capture, capture.body).page
    except PageError as error:
        return error.outcome, 0.0
    start = process_time()
    return classify(page, model), process_time() - start


def report(samples: list[Sample], outcomes: list[Outcome], statuses: dict[str, list[str]]) -> None:
    wrong = {name: list(map(_is_wrong, samples, found)) for name, found in statuses.items()}
    kinds, junk_languages, real_languages, totals = (defaultdict(list) for _ in range(4))
    for at, sample in enumerate(samples):
        if sample.is_junk:
            kinds[sample.kind].append(at)
            totals[f"junk passed, of {sample.name.partition('/')[0]}/"].append(at)
        totals["junk passed" if sample.is_junk else f"{sample.kind} refused"].append(at)
        if sample.language:
            (junk_languages if sample.is_junk else real_languages)[sample.language].append(at)
    _table("Junk passed, by kind", kinds, wrong)
    _table("Junk passed, by language", _with_rest(junk_languages), wrong)
    _table("Short real refused, by language", _with_rest(real_languages), wrong)
    _table("In all", totals, wrong)

    pairs = list(zip(samples, outcomes, strict=True))
    caught = [(s.kind, outcome.reason) for s, outcome in pairs if s.is_junk and outcome.reason]
    named = [(KIND_OF_LABEL.get(label, label), reason) for label, reason in caught]
    right = sum(reason in _RIGHT.get(kind, {kind}) for kind, reason in named)
    print(f"Caught with the reason that the label gives: {right} of {len(caught)}")
    refused = Counter(o.reason for s, o in pairs if not s.is_junk and _is_wrong(s, o.status))
    print("Real pages refused as:", ", ".join(f"{why} {count}" for why, count in refused.items()))
    for sample, outcome in pairs:
        # Whoever reads the errors on the sites set aside can no longer measure on them.
        if sample.kind in (SHORT, ORDINARY) and outcome.reason and not sample.is_set_aside:
            print(f"  {sample.name}: {outcome.status}, {outcome.detail}")


def report_cuts(samples: list[Sample], models: list[Model]) -> None:
    sorts, wrong = defaultdict(list), []
    for sample in samples:
        capture = sample.capture()
        page = load_page(capture, capture.body).page
        if not page.dom or not (thin := thin_page(page, page.dom, 10**5)):
            continue
        for sort, cut in cuts_of(page, thin, sample.name, _CUTS):
            status = classify(load_page(cut, cut.body).page, models[sample.fold]).status
            sorts[f"{sort}, passed" if sort in SHELLS else f"{sort}, refused"].append(len(wrong))
            wrong.append((status in WITH_CONTENT) == (sort in SHELLS))
    _table("Real pages cut down to", sorts, {"batchscraper": wrong})


def _is_wrong(sample: Sample, status: str) -> bool:
    return status == "success" if sample.is_junk else status not in WITH_CONTENT


def _with_rest(groups: dict[str, list[int]]) -> dict[str, list[int]]:
    merged = defaultdict(list)
    for name, members in groups.items():
        merged[name if len(members) >= _FEWEST_PAGES else "(others)"] += members
    return merged


def _table(title: str, groups: dict[str, list[int]], wrong: dict[str, list[bool]]) -> None:
    print(f"{title:32}{'pages':>6}" + "".join(f"{name:>15}" for name in wrong))
    for name, members in sorted(groups.items()):
        counts = (sum(flags[at] for at in members) for flags in wrong.values())
        cells = "".join(f"{count:7} {count / len(members):7.1%}" for count in counts)
        print(f"{name:32}{len(members):6}{cells}")
    print()


if __name__ == "__main__":
    main()
