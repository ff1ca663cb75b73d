"""The listing contract against WCXB's collection pages.

python -m benchmarks.listings DATA [--misses]

DATA/wcxb is the Web Content Extraction Benchmark. listings.jsonl beside this file is
model-labelled: for each page the number of products that its HTML lists, and for a sample of them
the price and hashes of the URL and of each title that counts as right.
"""

import argparse
import json
import re
import time
from collections import Counter, defaultdict
from hashlib import sha256
from pathlib import Path

from batchscraper.contracts import load_contract
from batchscraper.extract.reader import read
from batchscraper.model.reading import ReadSpec
from benchmarks import wcxb
from benchmarks.samples import Sample

LABELS = Path(__file__).with_suffix(".jsonl")
FEWEST, MOST = 0.8, 1.25  # times the labelled count, for a page to give its items
MEASURES = {
    "pages": "pages with products that give their items",
    "items": "sampled items with the right title and price",
    "empty": "pages without products that give no items",
    "refused": "pages that the contract product gives no price or range for",
}


def digest(text: str) -> str:
    """A hash of the letters and digits, so that the labels hold none of the pages' text."""
    return sha256(re.sub(r"[\W_]", "", text.casefold()).encode()).hexdigest()[:12]


def report(data: Path, *, misses: bool = False) -> None:
    labels = {label["page"]: label for label in map(json.loads, LABELS.read_text().splitlines())}
    scores: dict[tuple[str, bool], Counter[bool]] = defaultdict(Counter)
    samples = [sample for sample in wcxb.load(data / "wcxb") if sample.name in labels]
    seconds = 0.0
    for sample in samples:
        start = time.process_time()
        items = _data(sample, "listing").get("items") or []
        seconds += time.process_time() - start
        for measure, is_right, found in _checks(sample, items, labels[sample.name]):
            scores[measure, sample.fold(3, "listings") == 0][is_right] += 1
            if misses and not is_right:
                print(f"{sample.name} {measure}: {found}")
    print(f"Listings: {len(samples)} pages, {seconds / len(samples) * 1000:.0f} ms of CPU a page")
    print(f"{'':62}{'sites set aside':>18}{'the others':>18}")
    for measure, name in MEASURES.items():
        counts = (scores[measure, is_aside] for is_aside in (True, False))
        cells = (f"{c[True]}/{c.total()} {c[True] / max(1, c.total()):.1%}" for c in counts)
        print(f"{name:62}" + "".join(f"{cell:>18}" for cell in cells))


def _checks(sample: Sample, items: list[dict], label: dict) -> list[tuple[str, bool, object]]:
    product = _data(sample, "product")
    price = product.get("price") or product.get("price_min")
    checks: list[tuple[str, bool, object]] = [("refused", not price, price)]
    if count := label["count"]:
        checks.append(("pages", FEWEST * count <= len(items) <= MOST * count, len(items)))
    else:
        checks.append(("empty", not items, len(items)))
    by_url = {digest(item["url"]): item for item in reversed(items)}
    for wanted in label["items"]:
        item = by_url.get(wanted["url"], {"title": "", "price": None})
        is_right = digest(item["title"]) in wanted["titles"] and item["price"] == wanted["price"]
        checks.append(("items", is_right, (item["title"], item["price"])))
    return checks


def _data(sample: Sample, contract: str) -> dict:
    """Through the whole reader: a page that is taken for a wall has no fields."""
    return read(sample.capture(), ReadSpec(load_contract(contract).stored)).data or {}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--misses", action="store_true", help="list what is wrong or missing")
    arguments = parser.parse_args()
    report(arguments.data, misses=arguments.misses)
