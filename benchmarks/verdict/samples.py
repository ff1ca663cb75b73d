"""The captured pages that the verdict is trained and measured on, and their split by site."""

import gzip
import json
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from tldextract import TLDExtract

from batchscraper.model.capture import Capture
from benchmarks import wcxb

SEED = "verdict-1"
FOLDS = 5
SHORT, ORDINARY = "short real", "ordinary"
# Junk and short real pages have no URL. All get this one, so that it tells nothing.
ANY_URL = "https://site.example/section/page"

# WCXB pages whose saved HTML is an application without its content. Model-labelled.
_WCXB_SHELLS = {
    *("4147", "4278", "4314", "4607", "4802", "4838", "4681", "4720", "4721", "4722", "4868"),
    *("4750", "4788"),
}
_split_host = TLDExtract(suffix_list_urls=(), cache_dir=None)


@dataclass(frozen=True)
class Sample:
    name: str
    kind: str  # of junk, or SHORT or ORDINARY
    site: str
    language: str
    url: str
    path: Path

    @property
    def is_junk(self) -> bool:
        return self.kind not in (SHORT, ORDINARY)

    @property
    def is_set_aside(self) -> bool:
        """True for a fifth of the sites, which no choice of features or settings has seen."""
        return bucket(f"aside {self.site}", 5) == 0

    @property
    def fold(self) -> int:
        return bucket(f"fold {self.site}", FOLDS)

    def capture(self) -> Capture:
        return bare_200(self.url, gzip.decompress(self.path.read_bytes()))


def bucket(key: str, buckets: int) -> int:
    return int.from_bytes(sha256(f"{SEED} {key}".encode()).digest()[:4]) % buckets


def bare_200(url: str, body: bytes) -> Capture:
    return Capture(url, url, 200, {"content-type": "text/html"}, body)


def load(data: Path) -> list[Sample]:
    """The pages of junk/, walls/, wcxb/, articles/ and products/."""
    return [*_junk(data), *_ordinary(data)]


def _junk(data: Path) -> Iterator[Sample]:
    for entry in _index(data / "junk"):
        kind = SHORT if entry["kind"] == "real" else entry["kind"]
        name = f"junk/{entry['file']}"
        yield Sample(name, kind, _site(entry["site"]), entry["lang"], ANY_URL, data / name)
    for entry in _index(data / "walls"):
        # One vendor's walls are alike on every site.
        site = entry["source_path"] if entry["vendor"] in ("site", "unknown") else entry["vendor"]
        name = f"walls/{entry['file']}"
        yield Sample(name, entry["kind"], site, "", ANY_URL, data / name)


def _ordinary(data: Path) -> Iterator[Sample]:
    for page in wcxb.load(data / "wcxb"):
        kind = "js_shell" if page.name in _WCXB_SHELLS else ORDINARY
        yield Sample(f"wcxb/{page.name}", kind, _site(page.url), "", page.url, page.path)
    for entry in _index(data / "articles"):
        name, url = f"articles/{entry['file']}", entry["url"]
        yield Sample(name, ORDINARY, _site(url), "", url, data / name)
    for name, truth in json.loads((data / "products/ground-truth.json").read_bytes()).items():
        url, path = truth["url"], data / f"products/html/{name}.html.gz"
        yield Sample(f"products/{name[:8]}", ORDINARY, _site(url), "", url, path)


def _index(folder: Path) -> list[dict]:
    return list(map(json.loads, (folder / "index.jsonl").read_bytes().splitlines()))


def _site(name: str) -> str:
    """A domain without its suffix, or the owner of a repository."""
    return _split_host(name).domain.lower()
