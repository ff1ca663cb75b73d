"""The product contract against Zyte's labelled product pages.

python -m benchmarks.products DATA [--misses]

DATA/products holds ground-truth.json and html/ of scrapinghub/product-extraction-benchmark.
"""

import argparse
import gzip
import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from batchscraper.contracts import load_contract
from batchscraper.contracts.field_types import CAN_BE_ORDERED
from batchscraper.extract.reader import read
from batchscraper.model.capture import Capture
from batchscraper.model.reading import ReadSpec

FIELDS = ("price", "sku", "availability", "OutOfStock", "gtin", "brand")


def report(data: Path, *, misses: bool = False) -> None:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    pages = 0
    for truth, row in _rows(data / "products"):
        pages += 1
        for field in FIELDS:
            labels = [float(v) if field == "price" else v for v in truth.get(field, ())]
            ours = _answer(field, row)
            is_hit = ours in labels
            counts[field].update(hits=is_hit, given=ours is not None, labelled=bool(labels))
            if misses and not is_hit and (labels or ours is not None):
                print(f"{field}: {ours!r}, labelled {labels}, {truth['url'][:100]}")
    print(f"Products: {pages} pages")
    print(f"{'field':14}{'F1':>7}{'precision':>11}{'recall':>8}{'labelled':>10}")
    for field, count in counts.items():
        hits, given, labelled = count["hits"], count["given"], count["labelled"]
        f1 = 2 * hits / max(1, given + labelled)
        precision, recall = hits / max(1, given), hits / max(1, labelled)
        print(f"{field:14}{f1:7.3f}{precision:11.3f}{recall:8.3f}{labelled:10}")


def _rows(folder: Path) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """Each page goes through the whole reader: one that is taken for a wall has no fields."""
    spec = ReadSpec(load_contract("product").stored)
    headers = {"content-type": "text/html; charset=utf-8"}
    for name, truth in json.loads((folder / "ground-truth.json").read_bytes()).items():
        body = gzip.decompress((folder / "html" / f"{name}.html.gz").read_bytes())
        yield truth, read(Capture(truth["url"], truth["url"], 200, headers, body), spec).data or {}


def _answer(field: str, row: dict[str, Any]) -> Any:
    """The labels know two kinds of availability only."""
    if field not in ("availability", "OutOfStock"):
        return row.get(field)
    stock = row.get("availability")
    stock = stock and ("InStock" if stock in CAN_BE_ORDERED else "OutOfStock")
    return stock if field == "availability" or stock == field else None


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--misses", action="store_true", help="list every wrong or missing value")
    arguments = parser.parse_args()
    report(arguments.data, misses=arguments.misses)
