"""Walls caught and real pages refused, beside what trafilatura accepts.

python -m benchmarks.walls DATA, where DATA holds walls/, wcxb/ and products/.
"""

import gzip
import json
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from time import process_time

import trafilatura

from batchscraper.extract.loader import load_page
from batchscraper.extract.verdict import classify
from batchscraper.model.capture import Capture
from batchscraper.model.outcomes import WITH_CONTENT, Outcome, PageError
from batchscraper.model.reasons import Status
from benchmarks import wcxb

# The reasons that are right for each kind of wall in walls/index.jsonl.
RIGHT_REASONS = {
    "challenge": {"bot_challenge", "cloudflare_challenge"},
    "captcha": {"captcha", "cloudflare_challenge"},
    "js_shell": {"needs_browser"},
}

# WCXB pages whose saved HTML is not the page: model-labelled, each after a look at its HTML.
JUNK = {
    **dict.fromkeys(
        ["4147", "4278", "4314", "4607", "4802", "4838"],
        "a forum application saved without its scripts or its posts",
    ),
    **dict.fromkeys(
        ["4681", "4720", "4721", "4722", "4868"],
        "an application saved without its scripts; WCXB gives it no main text",
    ),
}


def report(data: Path) -> None:
    _report_walls(data / "walls")
    _report_real_pages(data)


def _report_walls(folder: Path) -> None:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    missed = []
    for line in (folder / "index.jsonl").read_text(encoding="utf-8").splitlines():
        wall = json.loads(line)
        capture = _bare_200("https://site.example/section/page", folder / wall["file"])
        outcome, kind = _classified(capture)[0], wall["kind"]
        for row in (kind, "all"):
            counts[row].update(
                walls=1,
                caught=outcome.status != Status.SUCCESS,
                right=outcome.reason in RIGHT_REASONS.get(kind, {kind}),
                peer=not _trafilatura_accepts(capture),
            )
        if outcome.status == Status.SUCCESS:
            missed.append(f"{wall['file']} ({kind})")
    print("Walls, each served as a bare 200")
    print(f"{'':15}{'walls':>7}{'caught':>8}{'right reason':>14}{'trafilatura refuses':>21}")
    for kind in [*sorted(counts.keys() - {"all"}), "all"]:
        walls, caught, right, peer = (counts[kind][k] for k in ("walls", "caught", "right", "peer"))
        print(f"{kind:15}{walls:7}{caught:8}{right:14}{peer:21}")
    print(f"Missed: {', '.join(missed) or 'none'}\n")


def _report_real_pages(data: Path) -> None:
    counts: Counter[str] = Counter()
    seconds, notes = 0.0, []
    for name, capture in _real_pages(data):
        outcome, spent = _classified(capture)
        seconds += spent
        refused = int(outcome.status not in WITH_CONTENT)
        if name in JUNK:
            counts.update(junk=1, junk_refused=refused)
            continue
        counts.update(real=1, refused=refused, peer=not _trafilatura_accepts(capture))
        if outcome.status != Status.SUCCESS:
            counts.update(partial=1 - refused)
            notes.append(f"  {name}: {outcome.status}, {outcome.detail}")
    real, refused, peer = counts["real"], counts["refused"], counts["peer"]
    print(f"Real pages: {real}, from WCXB and the product pages")
    print(f"Refused: {refused} ({refused / real:.2%}); partial: {counts['partial']}")
    print(*notes, f"Refused by trafilatura: {peer} ({peer / real:.2%})", sep="\n")
    print(f"Left out as junk: {counts['junk']}, of which {counts['junk_refused']} were refused")
    print(f"CPU for the verdict: {1000 * seconds / (real + counts['junk']):.2f} ms a page")


def _real_pages(data: Path) -> Iterator[tuple[str, Capture]]:
    for sample in wcxb.load(data / "wcxb"):
        yield sample.name, sample.capture()
    products = data / "products"
    for name, truth in json.loads((products / "ground-truth.json").read_bytes()).items():
        yield name[:8], _bare_200(truth["url"], products / "html" / f"{name}.html.gz")


def _bare_200(url: str, file: Path) -> Capture:
    return Capture(url, url, 200, {"content-type": "text/html"}, gzip.decompress(file.read_bytes()))


def _classified(capture: Capture) -> tuple[Outcome, float]:
    """The outcome, and the CPU seconds that the verdict alone took."""
    try:
        page = load_page(capture, capture.body).page
    except PageError as error:
        return error.outcome, 0.0
    start = process_time()
    return classify(page), process_time() - start


def _trafilatura_accepts(capture: Capture) -> bool:
    return bool(trafilatura.extract(capture.body, url=capture.url))


if __name__ == "__main__":
    report(Path(sys.argv[1]))
