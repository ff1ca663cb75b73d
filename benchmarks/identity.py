"""Real pages at the end of made-up redirects: how many are refused, rightly and wrongly.

python -m benchmarks.identity DATA [--held-out] [--show], where DATA holds wcxb/ and products/.
No set of real redirects with their pages is public, so each listed URL is a real one, or a real
one changed as sites change them. A third of the sites are held out.
"""

import json
import random
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from time import process_time
from urllib.parse import urljoin, urlsplit

from batchscraper.contracts import load_contract
from batchscraper.extract.identity import Subject, fingerprint_of, redirected_away
from batchscraper.extract.loader import load_page
from batchscraper.extract.page import Page
from batchscraper.model.identity import Known, paragraph_checksums
from batchscraper.model.outcomes import PageError
from batchscraper.model.reading import ReadSpec
from benchmarks import wcxb

SPEC = ReadSpec(load_contract("page").stored)


def samples(data: Path) -> list[wcxb.Sample]:
    found = [sample for sample in wcxb.load(data / "wcxb") if ".example/" not in sample.url]
    for name, truth in json.loads((data / "products/ground-truth.json").read_bytes()).items():
        file = data / "products" / "html" / f"{name}.html.gz"
        found.append(replace(found[0], name=name, url=truth["url"], page_type="product", path=file))
    return [sample for sample in found if urlsplit(sample.url).path.strip("/")]


def old_addresses(sample: wcxb.Sample, page: Page) -> Iterator[tuple[str, str]]:
    """Addresses that the page could have had, by the kind of move."""
    parts = urlsplit(sample.url)
    origin, path = f"{parts.scheme}://{parts.netloc}", parts.path.rstrip("/")
    folder, _, slug = path.rpartition("/")
    query = f"?{parts.query}" if parts.query else ""
    yield "locale", f"{origin}/en-us{path}{query}"
    yield "new folder", f"{origin}/2019/04/{slug}{query}"
    yield "new domain", f"https://old-name.com/content{path}{query}"
    yield "short link", "https://sho.rt/3xK9aQz"
    if sample.page_type in ("article", "product"):
        yield "id to slug", f"{origin}/index.php?id=58213"
    if len(words := slug.split("-")) > 2:
        words[len(words) // 2] = "former"
        yield "a word changed", f"{origin}{folder}/{'-'.join(words)}{query}"


def new_addresses(sample: wcxb.Sample, page: Page) -> Iterator[tuple[str, str]]:
    """Addresses that keep nothing of the real one, so that only the page can vouch for it."""
    words = re.findall(r"\w+", (Subject(page, {}).heading or page.title or "").lower())[:8]
    if sample.page_type in ("article", "product") and words:
        yield "slug rewritten from the heading", urljoin(sample.url, f"/new/{'-'.join(words)}")
        yield "slug to id", urljoin(sample.url, "/node/58213")


def refusal(page: Page, asked: str, known: Known | None = None) -> str | None:
    redirected = replace(page, capture=replace(page.capture, url=asked))
    outcome = redirected_away(Subject(redirected, {}), replace(SPEC, known=known))
    return outcome and outcome.detail


def report(data: Path, held_out: bool, show: bool) -> None:
    chosen = [each for each in samples(data) if (each.fold(3, "identity") == 0) == held_out]
    random.Random(1).shuffle(chosen)
    counts: dict[str, Counter[bool]] = defaultdict(Counter)
    last: dict[str, tuple[str, Known]] = {}
    seconds = 0.0

    def count(case: str, found: object, is_wrong: bool, *notes: object) -> None:
        counts[case][bool(found)] += 1
        if show and bool(found) == is_wrong:
            print(case, *notes, found or "", sep=" | ")

    for sample in chosen:
        capture = sample.capture()
        try:
            page = load_page(capture, capture.body).page
        except PageError:
            continue
        start = process_time()
        is_doubtful = fingerprint_of(Subject(page, {}))
        seconds += process_time() - start
        count("Waits as doubtful", bool(is_doubtful), True, sample.url, page.title)
        for move, asked in old_addresses(sample, page):
            count(f"Moved: {move}", refusal(page, asked), True, asked)
        for move, final in new_addresses(sample, page):
            moved = replace(page, capture=replace(capture, final_url=final))
            count(f"Moved: {move}", refusal(moved, sample.url), True, sample.url)
        # Another site's product or article, as if it had been on this one.
        host = urlsplit(sample.url).netloc
        target = "category" if sample.page_type in ("collection", "listing") else sample.page_type
        for kind, (url, known) in last.items():
            if target in ("category", kind):
                asked = urlsplit(url)._replace(netloc=host).geturl()
                case = f"Withdrawn: {kind} to {target}"
                count(case, refusal(page, asked), False, asked, sample.url)
                found = refusal(page, asked, known._replace(url=asked))
                count(f"{case}, seen before", found, False, asked, sample.url)
        if target in ("product", "article"):
            text = paragraph_checksums(page.markdown)
            last[target] = sample.url, Known(sample.url, page.title or "", None, None, text)
    print(*map(_line, sorted(counts.items())), sep="\n")
    print(f"CPU for a page that was not redirected: {1000 * seconds / len(chosen):.2f} ms")


def _line(counted: tuple[str, Counter[bool]]) -> str:
    case, found = counted
    return f"{case:48}{found[True]:5} of{found.total():5}{found[True] / found.total():8.1%}"


if __name__ == "__main__":
    report(Path(sys.argv[1]), "--held-out" in sys.argv, "--show" in sys.argv)
