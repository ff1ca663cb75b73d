"""The Web Content Extraction Benchmark (Murrough Foley, CC BY 4.0): its pages and its score."""

import gzip
import json
import re
from collections import Counter
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from tldextract import TLDExtract

from batchscraper.model.capture import Capture

_IMAGE = re.compile(r"!\[(?:\\.|[^\]\\])*\]\((?:<[^>]*>|[^)]*)\)")
_LINK_TARGET = re.compile(r"\]\((?:<[^>]*>|[^)]*)\)")
_TAG = re.compile(r"</?[A-Za-z][^<>]*>")
_split_host = TLDExtract(suffix_list_urls=(), cache_dir=None)


@dataclass(frozen=True)
class Sample:
    name: str
    url: str
    page_type: str
    main_text: str
    path: Path

    @property
    def site(self) -> str:
        """The domain without its suffix, so that example.com and example.de are one site."""
        return _split_host(self.url).domain

    def fold(self, folds: int, salt: str = "") -> int:
        return int.from_bytes(sha256((salt + self.site).encode()).digest()[:4]) % folds

    def capture(self) -> Capture:
        headers = {"content-type": "text/html; charset=utf-8"}
        return Capture(self.url, self.url, 200, headers, gzip.decompress(self.path.read_bytes()))


def load(folder: Path) -> list[Sample]:
    """The development pages of a WCXB folder."""
    samples = []
    for path in sorted((folder / "dev" / "ground-truth").glob("*.json")):
        record = json.loads(path.read_bytes())
        samples.append(
            Sample(
                name=path.stem,
                url=record["url"] or f"https://page-{path.stem}.example/",
                page_type=record["_internal"]["page_type"]["primary"],
                main_text=record["ground_truth"].get("main_content") or "",
                path=folder / "dev" / "html" / f"{path.stem}.html.gz",
            )
        )
    if not samples:
        raise SystemExit(f"{folder} is no WCXB folder: it has no dev/ground-truth/*.json.")
    return samples


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def f1(markdown: str, main_text: str) -> float:
    """Word-level F1 of Markdown, less its images, link targets and tags, against the true text."""
    found = Counter(words(_TAG.sub(" ", _LINK_TARGET.sub("]", _IMAGE.sub(" ", markdown)))))
    wanted = Counter(words(main_text))
    total = found.total() + wanted.total()
    return 2 * (found & wanted).total() / total if total else 1.0
