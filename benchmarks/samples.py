"""Labelled pages, and their split by site into folds and a held-out fifth."""

import gzip
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from tldextract import TLDExtract

from batchscraper.model.capture import Capture

_split_host = TLDExtract(suffix_list_urls=(), cache_dir=None)


@dataclass(frozen=True)
class Sample:
    """One page with its labels. Only WCXB has a whole main text; `articles` has passages."""

    source: str  # "wcxb" or "articles"
    name: str
    url: str
    page_type: str
    path: Path
    main_text: str | None
    wanted: tuple[str, ...]  # passages of the main text
    unwanted: tuple[str, ...]  # passages from around it
    author: str | None
    date: str | None

    @cached_property
    def site(self) -> str:
        """The domain without its suffix, so that example.com and example.de are one site."""
        return _split_host(self.url).domain

    @property
    def is_held_out(self) -> bool:
        """Whether its site is among the fifth that no feature, rule or setting is chosen on."""
        return self.fold(5, "held out") == 0

    def fold(self, folds: int, salt: str = "") -> int:
        return int.from_bytes(sha256((salt + self.site).encode()).digest()[:4]) % folds

    def capture(self) -> Capture:
        body = gzip.decompress(self.path.read_bytes())
        # Most pages were saved as UTF-8, whatever they declare.
        is_utf8 = self.source == "wcxb" or body.decode(errors="ignore").encode() == body
        headers = {"content-type": "text/html; charset=utf-8" if is_utf8 else "text/html"}
        return Capture(self.url, self.url, 200, headers, body)
